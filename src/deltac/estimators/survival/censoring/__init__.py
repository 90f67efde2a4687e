"""Estimators of censoring. Each supplies the inverse probability that a subject is still followed.

A pair's weight is the product of its two members' inverse probabilities. One who has failed is
weighed at their own time. A survivor is weighed at the pair's *clock*: the time of the earlier
event for a C index, or the horizon for an AUC.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from deltac.estimators.arrays import Flags, Floats, Indices
from deltac.estimators.once import once
from deltac.estimators.survival.timeline import Timeline


class SeriesTerm(NamedTuple):
    """A survivor j's weight at i's clock is the sum, over terms, of at_clock_i × of_survivor_j."""

    at_clock: Floats
    of_survivor: Floats  # times the sampling weight
    power: int = 1  # the term's derivative in the log of either factor's base, over the term


class SumsByWeight(NamedTuple):
    """Sums of a statistic over pairs, by the weight through which censoring can move them."""

    at_own_time: Floats  # for each subject, over the pairs in which they have failed
    at_clock: Floats  # for each event, power × its pairs with survivors
    as_survivor: Floats  # for each subject, power × the pairs in which they are the survivor


class Censoring(ABC):
    """`inverse` is each subject's inverse probability just before their own time."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.inverse = self._inverse()

    @abstractmethod
    def _inverse(self) -> Floats: ...

    @property
    def fitted(self) -> "Censoring":
        """The estimator itself, on a timeline with a group for each of its curves."""
        return self

    @property
    def for_means(self) -> "Censoring":
        """The estimator for a mean over subjects, such as a Brier score."""
        return self

    @once
    def of_failures(self) -> Floats:
        """`inverse`, but 0 for the censored."""
        return self.inverse * ~self.timeline.censored

    def from_fitted(self, values: Any) -> Any:
        return values

    def series(self, at: float | None, counted: Flags) -> Iterator[SeriesTerm]:
        """The clock is `at` that time, or else at each event's own. Only the `counted` matter."""
        yield SeriesTerm(self._at_clock(self.inverse, at), self.timeline.weight)

    def at_time(self, at: float) -> tuple[Floats, Floats | float]:
        """Each survivor's inverse probability then, and its `power` as in a `SeriesTerm`."""
        return self._at_clock(self.inverse, at), 1.0

    @abstractmethod
    def derivatives(self, by_weight: SumsByWeight, at: float | None = None) -> Floats | float:
        """How the statistic moves with each subject's log case weight, through this estimator."""

    def _clocks(self, at: float) -> Indices:
        """For each group, the place of its first control, or else of its last subject."""
        line = self.timeline
        return np.minimum(line.first_controls(at), line.strata[1:] - 1)

    def _at_clock(self, values: Floats, at: float | None) -> Floats:
        return values if at is None else self.timeline.of_stratum(values.take(self._clocks(at)))

    def _summed_at_clock(self, values: Floats, at: float | None, added_to: Floats) -> Floats:
        if at is None or values.size == 1:
            return added_to + values
        summed = added_to.copy()
        summed[0, self._clocks(at)] += np.add.reduceat(values[0], self.timeline.strata[:-1])
        return summed


class IgnoredCensoring(Censoring):
    """Harrell's choice: every weight is 1."""

    def _inverse(self) -> Floats:
        return np.ones(self.timeline.time.shape)

    def derivatives(self, by_weight: SumsByWeight, at: float | None = None) -> float:
        return 0.0
