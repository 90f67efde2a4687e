"""Measures of each subject's status, which serve censored cohorts and diagnostic samples alike."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from deltac.errors import FitError
from deltac.estimators.arrays import Floats
from deltac.estimators.auc.sample import Sample
from deltac.estimators.auc.verified import Verified
from deltac.estimators.fit import Fit
from deltac.estimators.known import Estimate, Known
from deltac.estimators.measure import Measure
from deltac.estimators.request import Request, Window
from deltac.estimators.scales import Scale
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.survival.statuses import Statuses


class StatusMeasure(Measure):
    """A smooth function of weighted means. A subclass says which, in `estimate`."""

    needs = "risks"

    def estimate(self, known: Known, risk: Floats, request: Request) -> Estimate:
        """For one model. It may raise `FitError` with the end of a sentence about that model."""
        raise NotImplementedError

    def estimates(
        self, known: Known, scores: dict[str, Floats | None], request: Request
    ) -> Iterator[Estimate | str]:
        for name, score in scores.items():
            if score is None:
                yield f"{name} predicts ranks, and no risks."
                continue
            try:
                yield self.estimate(known, score, request)
            except FitError as cause:
                yield f"{name} has no {self.label}: {cause}."

    def fit(self, prepared: Prepared, window: Window, request: Request) -> Fit:
        known = Statuses.of(prepared, window.time)
        found = self.estimates(known, known.scores(prepared, self.needs), request)
        return known.described(
            known.fit(self, found, request.method.jackknife), prepared, window, request
        )

    def fit_diagnosis(self, sample: Sample, request: Request) -> Fit:
        known = Verified(sample.units, sample.sampling)
        found = self.estimates(known, sample.verified_scores(self.needs), request)
        return sample.described(known.fit(self, found, jackknife=True), request)


class Quantities(StatusMeasure):
    """Any estimates that are to be found together, such as the points of one score's curve."""

    name = label = "curve"

    def __init__(
        self,
        find: Callable[[Known, dict[str, Any]], Iterable[Estimate]],
        scale: Scale,
        needs: Any = "risks",
    ) -> None:
        self._find, self.scale, self.needs = find, scale, needs

    def estimates(
        self, known: Known, scores: dict[str, Floats | None], request: Request
    ) -> Iterator[Estimate | str]:
        yield from self._find(known, scores)
