"""The mean squared error of the predicted risks: as it is, scaled, and averaged over time."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.fit import Fit
from deltac.estimators.known import Estimate, Known
from deltac.estimators.measure import Measure
from deltac.estimators.measures.status import StatusMeasure
from deltac.estimators.request import Request, Window
from deltac.estimators.scales import LOG_OF_REST
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.survival.windows import in_window


def brier(known: Known, risk: Floats) -> Estimate:
    return known.mean(np.square(known.case - risk))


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
        contributions: Any = 0.0
        for share, each in zip(shares, self._windows, strict=True):
            fit = Brier().fit(in_window(prepared, request, each), each, request)
            estimates += share * fit.estimates
            contributions += share * fit.by_unit()
        errors, units = request.method.errors_from(contributions), np.sort(fit.units)
        return fit._replace(measure=self, estimates=estimates, variances=errors, units=units)
