"""The weighted pairs of a cohort: which they are, and each event's sums over them.

Every estimate is Σ w_ij c_ij / Σ w_ij over pairs in which i has the event first. Whatever the
design, those pairs fall into a few `PairSet`s, and a sweep sums each in O(n log n).
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from deltac.estimators.arguments import design_matrix, renumbered
from deltac.estimators.arrays import Flags, Floats, Indices
from deltac.estimators.jit import kernel
from deltac.estimators.sorting import sort_groups
from deltac.estimators.sums import masked, row_sums
from deltac.estimators.survival import ranks, sweeps
from deltac.estimators.survival.censoring import Censoring, IgnoredCensoring
from deltac.estimators.survival.censoring.cox import CoxCensoring
from deltac.estimators.survival.censoring.kaplan_meier import KaplanMeier
from deltac.estimators.survival.censoring.shared import SharedCensoring
from deltac.estimators.survival.outcome import COMPETING, Outcome
from deltac.estimators.survival.timeline import Timeline, arrange
from deltac.estimators.threads import in_threads


class Cohort(NamedTuple):
    """A batch of cohorts, sorted once by time and once by each score."""

    outcome: Outcome
    scores: Sequence[Floats]  # in the order of the input
    timeline: Timeline
    ranks: list[Indices]  # in the order of the timeline
    censoring: Censoring
    workers: int

    @property
    def ipcw(self) -> bool:
        return self.censoring.ipcw


def weigh(outcome: Outcome, timeline: Timeline, ipcw: bool) -> Censoring:
    if not ipcw:
        return IgnoredCensoring(timeline)
    if outcome.curve is not None or outcome.fold is not None:
        by_curve = outcome.stratum if outcome.curve is None else outcome.curve
        regrouped = outcome._replace(stratum=by_curve, curve=None, fold=None)
        return SharedCensoring(timeline, weigh(regrouped, arrange(regrouped), ipcw))
    if outcome.censoring_covariates:
        return CoxCensoring(timeline, *design_matrix(outcome.censoring_covariates))
    return KaplanMeier(timeline)


def prepare(
    outcome: Outcome, scores: Sequence[Floats], ipcw: bool, workers: int, exact_times: bool = False
) -> Cohort:
    within = outcome.stratum
    if (fold := outcome.fold) is not None:
        within = fold if within is None else renumbered(within * (fold.max() + 1) + fold)
    sorts: list[Callable[[], Any]] = [
        lambda: weigh(outcome, arrange(outcome._replace(stratum=within), exact_times), ipcw),
        *(partial(ranks.rank, score, within) for score in scores),
    ]
    censoring, *ranked = in_threads(lambda task: task(), sorts, workers)
    timeline = censoring.timeline
    arranged = in_threads(lambda rank: ranks.in_order(rank, timeline.order), ranked, workers)
    return Cohort(outcome, scores, timeline, arranged, censoring, workers)


class PairSet(NamedTuple):
    """The pairs (i, j) with j from `boundary`_i on, each weighing first_i × second_j.

    If j has had a competing event, j stands before the boundary instead.
    """

    first: Floats
    second: Floats
    boundary: Indices
    mirror: Indices  # for each j, the place of the first i whose boundary lies past j
    strata: Indices
    competing: bool = False
    order: Indices | None = None  # of the js, if it is not that of the timeline
    power: int = 1

    def by_first(self, rank: Indices | None, second_rank: Indices | None = None) -> Floats:
        """For each i: Σ_j w_ij (c_ij − ½), or Σ_j w_ij if there is no rank."""
        second_rank = rank if second_rank is None else second_rank
        sums = self._sums(
            self.boundary, self._js(self.second), self.competing, rank, self._js(second_rank)
        )
        return _scale(sums, self.first, 1.0)

    def by_second(self, rank: Indices | None) -> Floats:
        """For each j: the same sums over i."""
        sums = self._sums(self.mirror, self.first, not self.competing, self._js(rank), rank)
        if self.order is not None:
            sums[0, self.order] = sums[0].copy()
        return _scale(sums, self.second, 1.0 if rank is None else -1.0)

    def _js(self, values: Any) -> Any:
        return values if self.order is None or values is None else values.take(self.order, axis=1)

    def _sums(
        self,
        boundary: Indices,
        values: Floats,
        before: bool,
        own: Indices | None,
        others: Indices | None,
    ) -> Floats:
        if own is None or others is None:
            return (sweeps.sums_before if before else sweeps.sums_from)(
                boundary, values, self.strata
            )
        sweep = sweeps.signed_sums_before if before else sweeps.signed_sums_from
        return sweep(boundary, values, self.strata, own, others)


@kernel
def _scale(sums: Floats, weight: Floats, sign: float) -> Floats:
    for row in range(len(sums)):
        for k in range(sums.shape[1]):
            sums[row, k] *= sign * weight[row, k]
    return sums


class Scope(NamedTuple):
    """Which pairs count: those of the `counted` events, with everyone who outlasts the clock."""

    counted: Flags
    at: float | None = None  # the clock of an AUC; that of a C index is each event's own time

    @classmethod
    def of_auc(cls, censoring: Censoring, at: float) -> "Scope":
        # If follow-up ends by then, the event-free are unknown, and no weight can stand for them.
        line = censoring.fitted.timeline
        ends = line.strata[1:]
        reached = line.first_controls(at) < ends
        reached |= ~line.censored[:, ends - 1] | (censoring.fitted.inverse[:, ends - 1] == 0)
        cases = line.event & line.up_to(at) & line.of_stratum(reached)
        return cls(censoring.from_fitted(cases), at)


def pair_sets(cohort: Cohort, scope: Scope) -> Iterator[PairSet]:
    line, censoring = cohort.timeline, cohort.censoring
    boundary, mirror, clock = line.block_end, line.block_start, None
    if scope.at is not None:
        boundary = line.of_stratum(line.first_controls(scope.at))
        mirror = _count_up_to(boundary)
        clock = np.minimum(boundary, line.of_stratum(line.strata[1:] - 1))
    failed = censoring.inverse if cohort.outcome.weight is None else line.weight * censoring.inverse
    first, _ = masked(failed, scope.counted)
    for term in censoring.series(scope.at, scope.counted):
        survivors = PairSet(
            first * term.at_clock, term.of_survivor, boundary, mirror, line.strata, power=term.power
        )
        yield survivors
        if line.entered_at is not None:  # take back those who had not yet entered
            entered = _count_up_to(line.entered_at)
            entered = entered if clock is None else entered.take(clock)
            yield survivors._replace(
                first=-survivors.first,
                boundary=entered,
                mirror=_count_up_to(entered),
                order=sort_groups(line.entered_at[0])[0],
            )
    if cohort.outcome.competing:
        rivals = failed * (line.status == COMPETING)
        yield PairSet(first, rivals, boundary, mirror, line.strata, competing=True)


def _count_up_to(places: Indices) -> Indices:
    """For each place of one cohort, how many of `places` are at or before it."""
    n = places.shape[1]
    return np.bincount(places[0], minlength=n)[None, :n].cumsum(axis=1, dtype=np.uint32)


class Pairs(NamedTuple):
    """For each event, sums over the pairs in which it fails first."""

    cohort: Cohort
    scope: Scope
    weight: Floats  # v_i = Σ_j w_ij
    signed: list[Floats]  # for each score, Σ_j w_ij (c_ij − ½)
    total: Floats  # W = Σ v_i for each replicate, or NaN if no pair is comparable
    above_half: Floats  # scores × replicates: the estimate less ½

    @classmethod
    def of(cls, cohort: Cohort, scope: Scope, sums: Sequence[tuple[Floats, Floats]]) -> "Pairs":
        """From each score's sums and then the weight's, each beside its totals."""
        *signed, (weight, total) = sums
        total = np.where(total > 0, total, np.nan)
        above_half = np.array([each[1] for each in signed]).reshape(-1, len(total)) / total
        above_half = np.minimum(np.maximum(above_half, -0.5), 0.5)
        return cls(cohort, scope, weight, [each[0] for each in signed], total, above_half)

    def only(self, events: Flags) -> "Pairs":
        """The pairs of some of the events."""
        scope = self.scope._replace(counted=self.scope.counted & events)
        arrays, workers = [*self.signed, self.weight], self.cohort.workers
        return Pairs.of(
            self.cohort, scope, in_threads(lambda a: masked(a, events), arrays, workers)
        )


def sum_pairs(cohort: Cohort, scope: Scope) -> Pairs:
    sums: list[Floats] = []
    for pairs in pair_sets(cohort, scope):
        added = in_threads(pairs.by_first, [*cohort.ranks, None], cohort.workers)
        if pairs.order is not None:  # where all were taken back, leave no rounding error
            added[-1] = np.where(sums[-1] + added[-1] > 1e-11 * sums[-1], added[-1], -sums[-1])
        sums = [np.add(a, b, out=a) for a, b in zip(sums, added, strict=True)] if sums else added
    return Pairs.of(cohort, scope, [(each, row_sums(each)) for each in sums])
