"""The C indices, and the sums over comparable pairs from which every variance is built.

One score is treated as a comparison with a constant score, whose c_ij is always ½. So Δ below is
C_x − C_y for two scores and C − ½ for one, and each variance is written once.
"""

from typing import NamedTuple

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.jit import kernel
from deltac.estimators.sums import row_dot
from deltac.estimators.survival.cohorts import Cohorts
from deltac.estimators.survival.sweeps import sums_over_earlier, sums_over_later
from deltac.estimators.survival.weights import event_weights

SIDES = 1.0, -1.0  # how x and y enter Δ


class Pairs(NamedTuple):
    cohorts: Cohorts
    ipcw: bool
    weight: Floats  # w_i
    lead: Floats  # Σ_j (c^x_ij − c^y_ij) over the pairs that i leads, unweighted
    total: Floats  # W, or NaN if no pair is comparable
    c: Floats  # scores × replicates
    delta: Floats


@kernel
def count_pairs(cohorts: Cohorts, ipcw: bool) -> Pairs:
    weight = event_weights(cohorts.event, cohorts.partners, ipcw, 0)
    total = row_dot(weight, cohorts.partners)
    once, c = np.ones(weight.shape), np.empty(cohorts.ranks.shape[:2])
    lead, delta = np.zeros(weight.shape), np.zeros(len(weight))
    for score, rank in enumerate(cohorts.ranks):
        own_lead = sums_over_later(rank, cohorts.block_end, once)
        _add(lead, SIDES[score], own_lead)
        for row, above_half in enumerate(row_dot(weight, own_lead)):
            total[row] = total[row] or np.nan
            c[score, row] = 0.5 + above_half / total[row]
            delta[row] += SIDES[score] * above_half / total[row]
    return Pairs(cohorts, ipcw, weight, lead, total, c, delta)


@kernel
def trails(cohorts: Cohorts, weight: Floats) -> Floats:
    """Σ_i weight_i (c^x_ij − c^y_ij) over the pairs in which j comes second."""
    trail = sums_over_earlier(cohorts.ranks[0], cohorts.block_start, weight)
    for score in range(1, len(cohorts.ranks)):
        _add(
            trail,
            SIDES[score],
            sums_over_earlier(cohorts.ranks[score], cohorts.block_start, weight),
        )
    return trail


@kernel
def _add(sums: Floats, side: float, values: Floats) -> None:
    """sums += side * values, which as array arithmetic is slow to compile."""
    for row in range(len(sums)):
        for k in range(sums.shape[1]):
            sums[row, k] += side * values[row, k]


@kernel
def h_sums(pairs: Pairs) -> tuple[Floats, Floats]:
    """h_ij = w_i (c^x_ij − c^y_ij − Δ) summed over the pairs a subject leads, and all (u_k)."""
    cohorts, weight, lead, delta = pairs.cohorts, pairs.weight, pairs.lead, pairs.delta
    partners, block_start, trail = cohorts.partners, cohorts.block_start, trails(cohorts, weight)
    rows, n = weight.shape
    led, u = np.empty((rows, n)), np.empty((rows, n))
    for row in range(rows):
        weight_so_far = weight_before_block = 0.0
        for k in range(n):
            weight_before_block = weight_so_far if block_start[row, k] == k else weight_before_block
            led[row, k] = weight[row, k] * (lead[row, k] - delta[row] * partners[row, k])
            u[row, k] = led[row, k] + trail[row, k] - delta[row] * weight_before_block
            weight_so_far += weight[row, k]
    return led, u
