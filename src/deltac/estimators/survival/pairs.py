"""The C indices, and the sums over comparable pairs from which every variance is built.

One score is treated as a comparison with a constant score, whose c_ij is always ½. So Δ below is
C_x − C_y for two scores and C − ½ for one, and each variance is written once.
"""

from typing import NamedTuple

import numpy as np

from deltac.estimators.arrays import Floats, Indices
from deltac.estimators.jit import kernel
from deltac.estimators.sums import row_dot
from deltac.estimators.survival.cohorts import Cohorts
from deltac.estimators.survival.sweeps import sums_over_earlier, sums_over_later
from deltac.estimators.survival.weights import event_weights


class Pairs(NamedTuple):
    cohorts: Cohorts
    ipcw: bool
    weight: Floats  # w_i
    lead: Floats  # Σ_j (c^x_ij − c^y_ij) over the pairs that i leads, unweighted
    total: Floats  # W, or NaN if no pair is comparable
    c: list[Floats]  # for each score
    delta: Floats

    def trail(self, weight: Floats) -> Floats:
        """Σ_i weight_i (c^x_ij − c^y_ij) over the pairs in which j comes second."""
        start = self.cohorts.block_start
        return contrast([sums_over_earlier(rank, start, weight) for rank in self.cohorts.ranks])

    def h_sums(self) -> tuple[Floats, Floats]:
        """h_ij = w_i (c^x_ij − c^y_ij − Δ) summed over the pairs a subject leads, and all (u_k)."""
        cohorts, trail = self.cohorts, self.trail(self.weight)
        return _h_sums(
            self.weight, self.lead, trail, cohorts.partners, cohorts.block_start, self.delta
        )


def count_pairs(cohorts: Cohorts, ipcw: bool) -> Pairs:
    weight = event_weights(cohorts.event, cohorts.partners, ipcw, 0)
    total = row_dot(weight, cohorts.partners)
    total[total == 0] = np.nan
    once = np.ones(weight.shape)
    leads = [sums_over_later(rank, cohorts.block_end, once) for rank in cohorts.ranks]
    above_half = [row_dot(weight, lead) / total for lead in leads]
    c = [0.5 + excess for excess in above_half]
    return Pairs(cohorts, ipcw, weight, contrast(leads), total, c, contrast(above_half))


def contrast(per_score: list[Floats]) -> Floats:
    """x − y, or x alone."""
    return per_score[0] - per_score[1] if len(per_score) == 2 else per_score[0]


@kernel
def _h_sums(
    weight: Floats,
    lead: Floats,
    trail: Floats,
    partners: Floats,
    block_start: Indices,
    delta: Floats,
) -> tuple[Floats, Floats]:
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
