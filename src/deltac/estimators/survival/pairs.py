"""The weighted pairs of a cohort: which they are, and each event's sums over them.

Every estimate is Σ w_ij c_ij / Σ w_ij over pairs in which i has the event first. Whatever the
design, those pairs fall into a few `PairSet`s, and a sweep sums each in O(n log n).

*Sums* are arrays of layers × replicates × places: a layer of Σ w_ij (c_ij − ½) for each score, and
a last one of Σ w_ij.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from deltac.estimators.arrays import Flags, Floats, Indices
from deltac.estimators.jit import kernel, summing_kernel
from deltac.estimators.sorting import sort_groups
from deltac.estimators.survival.cohort import COMPETING
from deltac.estimators.survival.prepared import Prepared
from deltac.estimators.survival.sweeps import add_pair_sums
from deltac.estimators.threads import in_threads

NO_RANKS = np.empty((0, 0, 0), np.uint32)


class PairSet(NamedTuple):
    """The pairs (i, j) with j from `boundary`_i on, each weighing first_i × second_j.

    If j has had a competing event, j stands before the boundary instead.
    """

    first: Floats
    second: Floats
    boundary: Indices
    mirror: Indices  # for each j, the place of the first i whose boundary lies past j
    strata: Indices
    ranks: Indices  # scores × replicates × places
    workers: int = 1
    power: int = 1
    competing: bool = False
    order: Indices | None = None  # of the js, if it is not that of the timeline

    def by_first(self, sums: Floats | None = None, second_ranks: Indices | None = None) -> Floats:
        """For each i, the sums over j. They are added to `sums`, if that is given."""
        second, theirs = self.second, self.ranks if second_ranks is None else second_ranks
        if self.order is not None:
            second, theirs = self._in_js_order(second), self._in_js_order(theirs)
        sweep = self.first, 1.0, self.boundary, second, self.strata, self.competing
        return self._add(sums, sweep, self.ranks, theirs)

    def by_second(self, sums: Floats | None = None) -> Floats:
        """For each j, the sums over i."""
        rest = -1.0, self.mirror, self.first, self.strata, not self.competing
        if self.order is None:
            return self._add(sums, (self.second, *rest), self.ranks, self.ranks)
        sweep = self._in_js_order(self.second), *rest
        added = self._add(None, sweep, self._in_js_order(self.ranks), self.ranks)
        sums = np.zeros(added.shape) if sums is None else sums
        sums[:, :, self.order] += added
        return sums

    def _in_js_order(self, values: Any) -> Any:
        return values.take(self.order, axis=-1) if values.size else values

    def _add(self, sums: Floats | None, sweep: Any, own: Indices, others: Indices) -> Floats:
        if sums is None:
            sums = np.zeros((len(own) + 1, *self.first.shape))
        if self.workers == 1:
            add_pair_sums(sums, own, others, *sweep)
        else:
            layers = [
                (sums[k : k + 1], own[k : k + 1], others[k : k + 1]) for k in range(len(sums))
            ]
            in_threads(lambda layer: add_pair_sums(*layer, *sweep), layers, self.workers)
        return sums


class Scope(NamedTuple):
    """Which pairs count: those of the `counted` events, with everyone who outlasts the clock."""

    counted: Flags
    ranks: Indices = NO_RANKS
    at: float | None = None  # the clock of an AUC; that of a C index is each event's own time


def pair_sets(prepared: Prepared, scope: Scope) -> Iterator[PairSet]:
    line, censoring, (counted, ranks, at) = prepared.timeline, prepared.censoring, scope
    boundary, mirror, clock = line.block_end, line.block_start, None
    if at is not None:
        boundary = line.of_stratum(line.first_controls(at))
        mirror = _count_up_to(boundary)
        clock = np.minimum(boundary, line.of_stratum(line.strata[1:] - 1))
    layout = boundary, mirror, line.strata, ranks, prepared.workers
    for at_clock, of_survivor, power in censoring.series(at, counted):
        first = _first_weights(counted, line.weight, censoring.inverse, at_clock)
        survivors = PairSet(first, of_survivor, *layout, power)
        yield survivors
        if line.entered_at is not None:  # take back those who had not yet entered
            entered = _count_up_to(line.entered_at)
            entered = entered if clock is None else entered.take(clock)
            yield survivors._replace(
                first=-first,
                boundary=entered,
                mirror=_count_up_to(entered),
                order=sort_groups(line.entered_at[0])[0],
            )
    if prepared.cohort.competing:
        failed = line.weight * censoring.inverse
        rivals = np.where(line.status == COMPETING, failed, 0.0)
        yield PairSet(np.where(counted, failed, 0.0), rivals, *layout, competing=True)


@kernel
def _first_weights(counted: Flags, weight: Floats, inverse: Floats, at_clock: Floats) -> Floats:
    first = np.empty(weight.shape)
    for row in range(len(weight)):
        for k in range(weight.shape[1]):
            product = weight[row, k] * inverse[row, k] * at_clock[row, k]
            first[row, k] = product if counted[row, k] else 0.0
    return first


def _count_up_to(places: Indices) -> Indices:
    """For each place of one cohort, how many of `places` are at or before it."""
    n = places.shape[1]
    return np.bincount(places[0], minlength=n)[None, :n].cumsum(axis=1, dtype=np.uint32)


class Pairs(NamedTuple):
    """For each event, sums over the pairs in which it fails first."""

    prepared: Prepared
    scope: Scope
    steps: Sequence[Scope]  # the scope, cut wherever the ranks change with time
    sums: Floats
    total: Floats  # W for each replicate, or NaN if no pair is comparable
    above_half: Floats  # scores × replicates: the estimate less ½

    @property
    def weight(self) -> Floats:
        """v_i = Σ_j w_ij"""
        return self.sums[-1]

    def sets(self) -> Iterator[PairSet]:
        for step in self.steps:
            yield from pair_sets(self.prepared, step)


def sum_pairs(prepared: Prepared, scope: Scope, steps: Sequence[Scope] = ()) -> Pairs:
    steps, sums = steps or [scope], None
    for step in steps:
        sums = _summed(pair_sets(prepared, step), sums)
    return Pairs(prepared, scope, steps, sums, *_totals(sums))  # type: ignore[arg-type]


def event_weights(prepared: Prepared) -> Floats:
    """The weight of each event's pairs in a C index with no horizon."""
    return _summed(pair_sets(prepared, Scope(prepared.timeline.event)), None)[0]


def _summed(sets: Iterable[PairSet], sums: Any) -> Floats:
    for each in sets:
        before = None if each.order is None else sums[-1].copy()
        sums = each.by_first(sums)
        if before is not None:  # where all were taken back, leave no rounding error
            sums[-1][sums[-1] <= 1e-11 * before] = 0
    return sums


@summing_kernel
def _totals(sums: Floats) -> tuple[Floats, Floats]:
    layers, rows, n = sums.shape
    total, above_half = np.empty(rows), np.empty((layers - 1, rows))
    for row in range(rows):
        for layer in range(layers - 1, -1, -1):
            added = 0.0
            for k in range(n):
                added += sums[layer, row, k]
            if layer == layers - 1:
                total[row] = added if added > 0 else np.nan
            else:
                share = added / total[row]
                above_half[layer, row] = -0.5 if share < -0.5 else 0.5 if share > 0.5 else share
    return total, above_half
