"""The mean squared error of the predicted risks: as it is, scaled, and averaged over time."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.fit import Fit, in_units_order
from deltac.estimators.known import Estimate, Known
from deltac.estimators.measure import Measure
from deltac.estimators.measures.status import StatusMeasure
from deltac.estimators.request import Request, Window
from deltac.estimators.scales import LOG_OF_REST
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.survival.statuses import Statuses
from deltac.estimators.survival.windows import in_window


def brier(known: Known, risk: Floats) -> Estimate:
    error = known.case - risk
    return known.mean(np.square(error, out=error))


class Brier(StatusMeasure):
    name, label = "brier", "Brier score"
    better, citation = "lower", "Graf"

    def estimate(self, known: Known, risk: Floats, request: Request) -> Estimate:
        return brier(known, risk)


class ScaledBrier(StatusMeasure):
    """The share that is saved of the Brier score of giving everyone the observed risk."""

    name, label = "scaled_brier", "scaled Brier score"
    scale, neutral, citation = LOG_OF_REST, 0.0, "Kattan"

    def estimate(self, known: Known, risk: Floats, request: Request) -> Estimate:
        observed = known.mean(known.case)
        # The constant is estimated too, which matters if the weights do not add up to the size.
        slope = 2 * known.mean(observed.value - known.case).value
        constant = brier(known, observed.value).moving_with(observed, slope)
        ratio = brier(known, risk).over(constant)
        return ratio.changed(1 - ratio.value, -1.0)


class IntegratedBrier(Measure):
    """The mean over time, by the trapezoid rule between the windows' horizons."""

    name, label = "integrated_brier", "integrated Brier score"
    needs, better = "risks", "lower"

    def __init__(self, windows: Sequence[Window]) -> None:
        self._windows = sorted(windows, key=lambda window: window.time)

    def fit(self, prepared: Prepared, window: Window, request: Request) -> Fit:
        widths = np.diff([each.time for each in self._windows])
        shares = (np.append(widths, 0) + np.append(0, widths)) / (2 * widths.sum())
        estimates: Any = 0.0
        sums: dict[Prepared, Any] = {}  # strata may share other curves, in another order, by then
        for share, each in zip(shares, self._windows, strict=True):
            seen = in_window(prepared, request, each)
            known = Statuses.of(seen, each.time)
            found = Brier().estimates(known, known.scores(seen, self.needs), request)
            fit = known.fit(self, found, request.method.jackknife)
            estimates += share * fit.estimates
            sums[seen] = sums.get(seen, 0.0) + share * fit.contributions
        contributions: Any = sum(
            in_units_order(own, each.latest_statuses.units) for each, own in sums.items()
        )
        errors, units = request.method.errors_from(contributions), np.sort(known.units)
        fit = known.described(fit, seen, each, request)
        return fit._replace(estimates=estimates, variances=errors, units=units)
