"""Who of a censored cohort has a known status at a time, and how much each of them weighs."""

from typing import Any

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.curves import Curves
from deltac.estimators.fit import Fit
from deltac.estimators.known import Estimate, Known
from deltac.estimators.request import Request, Window
from deltac.estimators.risks import require_origin, risks_by
from deltac.estimators.sorting import in_order
from deltac.estimators.sums import group_sums
from deltac.estimators.survival.censoring import SumsByWeight
from deltac.estimators.survival.controls import controls_of, followed_to, outlasting
from deltac.estimators.survival.follow_up import describe
from deltac.estimators.survival.prepared import Prepared


class Statuses(Known):
    """In the order of the censoring curves' timeline: here, strata only choose the curve."""

    def __init__(self, prepared: Prepared, at: float) -> None:
        require_origin(prepared.cohort.entry is not None, "entry")
        self._censoring = censoring = prepared.censoring_by_curve.for_means
        self._line = line = censoring.timeline
        self._at, cluster = at, prepared.cohort.cluster
        self.unit = None if cluster is None else line.arranged(cluster).astype(np.intp)
        self.units = line.units(prepared.cohort)
        outlasts, (inverse, power) = outlasting(line, at), censoring.at_time(at)
        self._through_clock, self._through_own_time = outlasts * power, 1.0 * ~outlasts
        inverse = np.where(outlasts, inverse, censoring.of_failures)
        self.size = line.weight * followed_to(censoring, at)
        self.weight = self.size * inverse
        self.case = line.events_up_to(np.array([at])) & (self.size > 0)

    @classmethod
    def of(cls, prepared: Prepared, at: float) -> "Statuses":
        """Those of the latest time are kept, for its other measures."""
        if prepared.latest_statuses is None or prepared.latest_statuses._at != at:
            prepared.latest_statuses = cls(prepared, at)
        return prepared.latest_statuses

    def scores(self, prepared: Prepared, needs: str) -> dict[str, Any]:
        predictions, directions = prepared.cohort.predictions, prepared.cohort.reading.directions
        found = risks_by(self._at, predictions, directions)
        if needs != "risks":  # a model's score is its risk, if it has one
            for name, score in zip(predictions, prepared.scores_at(self._at), strict=True):
                if found[name] is None or not isinstance(predictions[name], Curves):
                    found[name] = score
        order = self._line.order
        return {k: each if each is None else in_order(each, order) for k, each in found.items()}

    def by_unit(self, values: Floats) -> Floats:
        return values if self.unit is None else group_sums(self.unit, values)

    def influence(self, estimate: Estimate) -> Floats:
        survivors = estimate.by_weight * self._through_clock
        sums = SumsByWeight(estimate.by_weight * self._through_own_time, survivors, survivors)
        moved = self._censoring.derivatives(sums, self._at)
        moved += estimate.by_weight
        moved += estimate.by_size
        return moved

    def described(self, fit: Fit, prepared: Prepared, window: Window, request: Request) -> Fit:
        line, cohort, to_pairs = self._line, prepared.cohort, prepared.censoring.from_fitted
        as_case = self.weight * self.case
        controls = controls_of(line, cohort, self._at, self.weight - as_case)
        estimand, most_df, _ = describe(
            fit.measure, prepared, window, request, to_pairs(as_case), to_pairs(self.case), controls
        )
        most_df = np.minimum(fit.most_df, most_df)
        return fit._replace(estimand=estimand, most_df=most_df, units=self.units)
