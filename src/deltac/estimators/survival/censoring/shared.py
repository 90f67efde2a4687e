"""One estimator of censoring for several strata, or for all the folds of a cross-validation."""

from collections.abc import Iterator

import numpy as np

from deltac.estimators.arrays import Flags, Floats
from deltac.estimators.survival.censoring import Censoring, SeriesTerm, SumsByWeight
from deltac.estimators.survival.timeline import Timeline


class SharedCensoring(Censoring):
    """Carries the weights from the timeline on which they were `fitted` to that of the pairs."""

    def __init__(self, timeline: Timeline, fitted: Censoring) -> None:
        self._fitted = fitted
        places = np.arange(timeline.order.size)
        place_of_row, self._to_fitted = np.empty_like(places), np.empty_like(places)
        place_of_row[fitted.timeline.order[0]] = places
        self._from_fitted = timeline.arranged(place_of_row)
        self._to_fitted[self._from_fitted] = places
        super().__init__(timeline)

    @property
    def fitted(self) -> Censoring:
        return self._fitted

    def from_fitted(self, values: Floats) -> Floats:
        return values.take(self._from_fitted, axis=1)

    def to_fitted(self, values: Floats) -> Floats:
        return values.take(self._to_fitted, axis=1) if values.size > 1 else values

    def _inverse(self) -> Floats:
        return self.from_fitted(self._fitted.inverse)

    def series(self, at: float | None, counted: Flags) -> Iterator[SeriesTerm]:
        for at_clock, of_survivor, power in self._fitted.series(at, self.to_fitted(counted)):  # type: ignore[arg-type]
            yield SeriesTerm(self.from_fitted(at_clock), self.from_fitted(of_survivor), power)

    def derivatives(self, by_weight: SumsByWeight, at: float | None = None) -> Floats:
        moved = SumsByWeight(*map(self.to_fitted, by_weight))
        return self.from_fitted(np.asarray(self._fitted.derivatives(moved, at)))
