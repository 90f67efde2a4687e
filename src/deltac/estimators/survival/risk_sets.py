"""The risk sets of Cox's partial likelihood, and its derivatives as sums over them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deltac.estimators.arrays import Flags, Floats, Indices
from deltac.estimators.jit import inner_kernel, kernel, summing_kernel
from deltac.estimators.survival.sweeps import accumulate, fill_sums
from deltac.estimators.survival.timeline import Timeline

_PLACES_AT_ONCE = 256  # every term's values for so many stay in the fastest cache


class RiskSets(NamedTuple):
    """Arrays of fits × places, or of one row for all fits. Tied failures form a block."""

    weight: Floats
    failures: Floats  # the weight of each failure, and 0 for the others
    mass: Floats  # the same, but averaged over each block under Efron's rule
    gone: Floats  # Efron's share of the block that has already left; empty under Breslow's rule
    block_start: Indices
    block_end: Indices
    entered_at: Indices  # empty without delayed entry
    strata: Indices

    @classmethod
    def of(
        cls, timeline: Timeline, failed: Flags, efron: bool, weight: Floats | None = None
    ) -> "RiskSets":
        """`weight` may have several rows for one cohort, with zeros for those left out."""
        weight = timeline.weight if weight is None else weight
        start, end, entered_at = (
            np.zeros((1, 0), np.uint32) if each is None else each
            for each in (timeline.block_start, timeline.block_end, timeline.entered_at)
        )
        failures = weight * failed
        tied = efron and bool((failed & (timeline.block_end - timeline.block_start > 1)).any())
        mass, gone = _efron(failures, end) if tied else (failures, np.zeros((1, 0)))
        return cls(weight, failures, mass, gone, start, end, entered_at, timeline.strata)

    def sums(self, values: Floats) -> Floats:
        """For each failure, the sum over its risk set."""
        return _over_every_risk_set(self, values)

    def while_at_risk(self, steps: Floats) -> Floats:
        """For each subject, the sum of the failures' steps over their time at risk."""
        return _over_every_follow_up(self, steps)

    def mean_over_ties(self, values: Floats) -> Floats:
        """For one cohort. Only under Efron's rule do tied failures have different values."""
        if not self.gone.size:
            return values
        block = self.block_start[0]
        return (np.bincount(block, values[0])[block] / np.bincount(block)[block])[None]


@kernel
def _efron(failures: Floats, block_end: Indices) -> tuple[Floats, Floats]:
    mass, gone = failures.copy(), np.zeros(failures.shape)
    for fit in range(len(failures)):
        start = 0
        while start < failures.shape[1]:
            end, count, total, before = np.int64(block_end[fit % len(block_end), start]), 0, 0.0, 0
            for k in range(start, end):
                count += failures[fit, k] > 0
                total += failures[fit, k]
            for k in range(start, end if count > 1 else start):
                if failures[fit, k] > 0:
                    mass[fit, k], gone[fit, k] = total / count, before / count
                    before += 1
            start = int(end)
    return mass, gone


@kernel
def _over_every_risk_set(sets: RiskSets, values: Floats) -> Floats:
    sums, scratch = values.copy(), np.empty((2, values.shape[1] + 1))
    for fit in range(len(values)):
        _sum_over_risk_sets(sums[fit], *_layout(sets, fit), scratch)
    return sums


@kernel
def _over_every_follow_up(sets: RiskSets, steps: Floats) -> Floats:
    sums, scratch = steps.copy(), np.empty((2, steps.shape[1] + 1))
    for fit in range(len(steps)):
        _sum_while_at_risk(sums[fit], *_layout(sets, fit), scratch)
    return sums


@inner_kernel
def _layout(sets: RiskSets, fit: int) -> tuple[Indices, Indices, Floats, Indices, Indices]:
    row, gone = fit % len(sets.block_end), sets.gone[fit % len(sets.gone)]
    return sets.block_start[row], sets.block_end[row], gone, sets.entered_at[0], sets.strata


@inner_kernel
def _sum_over_risk_sets(
    values: Floats,
    block_start: Indices,
    block_end: Indices,
    gone: Floats,
    entered_at: Indices,
    strata: Indices,
    scratch: Floats,
) -> None:
    """Replace each failure's value by the sum over those at risk."""
    running, absent = scratch[0], scratch[1, :-1]
    if entered_at.size:
        absent[:] = 0
        for k in range(len(entered_at)):
            absent[entered_at[k]] += values[k]
        fill_sums(absent, block_end, absent, strata, running, False)
    for stratum in range(len(strata) - 1):
        start, stop = strata[stratum], strata[stratum + 1]
        accumulate(running, values, start, stop, False)
        for k in range(start, stop):
            values[k] = running[block_start[k]]
            if gone.size:
                values[k] -= gone[k] * (values[k] - running[block_end[k]])
    for k in range(len(entered_at)):
        values[k] -= absent[k]


@inner_kernel
def _sum_while_at_risk(
    hazard: Floats,
    block_start: Indices,
    block_end: Indices,
    gone: Floats,
    entered_at: Indices,
    strata: Indices,
    scratch: Floats,
) -> None:
    """Replace the hazard's steps by each subject's sum of them, over their time at risk."""
    running, missed = scratch[0], scratch[1, :-1]
    if entered_at.size:
        fill_sums(missed, entered_at, hazard, strata, running, True)
    own = 0.0
    for k in range(len(gone)):
        if block_start[k] == k:
            own = 0.0
            for tied in range(k, block_end[k]):
                own += gone[tied] * hazard[tied]
        missed[k] = missed[k] + own if entered_at.size else own
    fill_sums(hazard, block_end, hazard, strata, running, True)
    for k in range(len(hazard) if gone.size or entered_at.size else 0):
        hazard[k] -= missed[k]


@summing_kernel
def slopes_and_informations(
    sets: RiskSets,
    x: Floats,
    fits: NDArray[np.intp],
    relative_risk: Floats,
    work: Floats,
    scratch: Floats,
) -> tuple[Floats, Floats]:
    """With e a subject's expected failures and m a risk set's mean: Σ(δ − e)x; Σe xxᵀ − Σδ mmᵀ.

    It writes over two long rows of `scratch`, and over `work`, which has two rows of places and
    one more for each term. Without those, it finds no information.
    """
    _, terms, n = x.shape
    slope, information = np.zeros((len(fits), terms)), np.zeros((len(fits), terms, terms))
    total, expected, sums = work[0], work[1], work[2:]
    for line, fit in enumerate(fits):
        own, risk, layout = x[fit % len(x)], relative_risk[line], _layout(sets, fit)
        for k in range(n):
            total[k] = risk[k] = sets.weight[fit, k] * risk[k]
        _sum_over_risk_sets(total, *layout, scratch)
        for a in range(len(sums)):
            for k in range(n):
                sums[a, k] = risk[k] * own[a, k]
            _sum_over_risk_sets(sums[a], *layout, scratch)
        mass_over_square = total
        for k in range(n):
            share = 1 / total[k] if sets.mass[fit, k] > 0 else 0.0
            expected[k] = sets.mass[fit, k] * share
            mass_over_square[k] = expected[k] * share
        _sum_while_at_risk(expected, *layout, scratch)
        for k in range(n):
            expected[k] *= risk[k]

        for first in range(0, n, _PLACES_AT_ONCE):
            places = range(np.uint32(first), np.uint32(min(first + _PLACES_AT_ONCE, n)))
            for a in range(terms):
                added = 0.0
                for k in places:
                    added += (sets.failures[fit, k] - expected[k]) * own[a, k]
                slope[line, a] += added
                for b in range(min(a + 1, len(sums))):
                    added = 0.0
                    for k in places:
                        added += expected[k] * own[a, k] * own[b, k]
                        added -= mass_over_square[k] * sums[a, k] * sums[b, k]
                    information[line, a, b] += added
                    information[line, b, a] = information[line, a, b]
    return slope, information
