"""The jackknife's ratios ρ_i(s), by which removing a later subject of weight s changes i's weight.

A censoring that takes the risk set from Y to Y′ multiplies ρ(s) by ((1 − s/Y)/(1 − s/Y′))². One
power series in s then serves subjects of every weight. It converges slowly where s is a large share
of i's risk set, but few subjects can be that heavy, so their pairs are put right one by one.
"""

import math

import numpy as np

from deltac.estimators.arrays import Flags, Floats, Indices
from deltac.estimators.jit import kernel
from deltac.estimators.survival.cohort import CENSORED
from deltac.estimators.survival.timeline import Timeline

_HEAVY = 1 / 16  # of a risk set, which therefore holds at most 16 heavy subjects
_PRECISION = 1e-13


def ratio_series(line: Timeline, counted: Flags) -> tuple[Floats, Floats]:
    """Powers × 1 × places of ρ's coefficients, and each censoring's own step (Y′/Y)²."""
    share = line.weight.max() / line.at_risk.min(where=counted, initial=1e300)
    powers = max(math.ceil(math.log(_PRECISION) / math.log(min(share, _HEAVY))), 2)
    return _ratio_series(line.censored[0], line.at_risk[0], line.strata, powers)


@kernel
def _ratio_series(
    censored: Flags, at_risk: Floats, strata: Indices, powers: int
) -> tuple[Floats, Floats]:
    n = len(censored)
    series, own_step, ratio = np.empty((powers, 1, n)), np.ones((1, n)), np.empty(powers)
    for stratum in range(len(strata) - 1):
        ratio[:], ratio[0] = 0.0, 1.0
        for k in range(strata[stratum], strata[stratum + 1]):
            for power in range(powers):
                series[power, 0, k] = ratio[power]
            if censored[k] and k + 1 < strata[stratum + 1]:
                own_step[0, k] = (at_risk[k + 1] / at_risk[k]) ** 2
                for _ in range(2):
                    for power in range(powers - 1, 0, -1):  # times 1 − s/Y
                        ratio[power] -= ratio[power - 1] * (1 / at_risk[k])
                    for power in range(1, powers):  # over 1 − s/Y′
                        ratio[power] += ratio[power - 1] * (1 / at_risk[k + 1])
    return series, own_step


def beyond_the_series(
    line: Timeline,
    series: Floats,
    own_step: Floats,
    sums: Floats,
    first: Floats,
    rank: Indices | None,
) -> Floats:
    """What the total without each subject gains if the exact ρ serves wherever they are heavy.

    `sums` is over each event's pairs, of w (c − ½) for a score's `rank`, or else of w.
    """
    ranks = np.zeros(0, np.uint32) if rank is None else rank[0]
    subjects = line.weight[0], line.at_risk[0], line.status[0] == CENSORED, line.block_start[0]
    return _gains(subjects, line.strata, series[:, 0], own_step[0], sums[0], first[0], ranks)


@kernel
def _gains(
    subjects: tuple[Floats, Floats, Flags, Indices],
    strata: Indices,
    series: Floats,
    own_step: Floats,
    sums: Floats,
    first: Floats,
    rank: Indices,
) -> Floats:
    weight, at_risk, censored, block_start = subjects
    gains = np.zeros(len(sums))
    for stratum in range(len(strata) - 1):
        start, after = np.int64(strata[stratum]), 0.0
        for k in range(np.int64(strata[stratum + 1]) - 1, start - 1, -1):
            s, last_sound, exact = weight[k], k, 0.0  # the series is sound while k is not heavy
            while last_sound > start and s > _HEAVY * at_risk[last_sound]:
                last_sound -= 1
            for i in range(last_sound, k + 1 if last_sound < k else k):
                by_series = 0.0
                for power in range(len(series) - 1, -1, -1):
                    by_series = by_series * s + series[power, i]
                exact = by_series if i == last_sound else exact
                sign = np.sign(np.int64(rank[i]) - np.int64(rank[k])) / 2 if rank.size else 1.0
                own_pair = first[i] * s * sign * (i < block_start[k])
                scaled = own_step[k] * after if i == k else sums[i] - own_pair
                gains[k] += (exact - by_series) * scaled
                if i < k and censored[i] and at_risk[i + 1] > s:
                    exact *= ((1 - s / at_risk[i]) / (1 - s / at_risk[i + 1])) ** 2
            after += sums[k]
    return gains
