"""The infinitesimal jackknife of the IPCW difference, the estimation of Ĝ included."""

import numpy as np

from deltac.estimators.arrays import Flags, Floats, Indices
from deltac.estimators.inference import Spread
from deltac.estimators.jit import kernel
from deltac.estimators.sums import row_dot
from deltac.estimators.survival.pairs import Pairs, h_sums
from deltac.estimators.survival.variance import Resampling


def analytic(pairs: Pairs, _: Resampling) -> Spread:
    slopes = case_weight_derivatives(pairs, *h_sums(pairs))
    return Spread.normal(row_dot(slopes, slopes))


def case_weight_derivatives(pairs: Pairs, led: Floats, u: Floats) -> Floats:
    """Of Δ, for each subject: (u_k + 2 m_k)/W."""
    cohorts = pairs.cohorts
    m = _censoring_terms(cohorts.event, cohorts.block_start, cohorts.block_end, led)
    return (u + 2 * m) / pairs.total[:, None]


@kernel
def _censoring_terms(event: Flags, block_start: Indices, block_end: Indices, led: Floats) -> Floats:
    """m_k = Σ_s Q(s) [1{k censored at s} − 1{k at risk at s} d(s)/Y(s)] / (Y(s) − d(s))."""
    rows, n = event.shape
    m = np.empty((rows, n))
    for row in range(rows):
        q = compensator = 0.0
        for k in range(n):
            q -= led[row, k]  # h over the pairs of later events, since h sums to zero
            at_risk, survivors = n - block_start[row, k], n - block_end[row, k]
            jump = q * ((not event[row, k]) & (survivors > 0)) / max(survivors, 1)
            compensator += (block_start[row, k] == k) * jump * (at_risk - survivors) / at_risk
            m[row, k] = jump - compensator
    return m
