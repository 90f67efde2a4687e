"""The infinitesimal jackknife of the IPCW difference, the estimation of Ĝ included."""

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.inference import Spread
from deltac.estimators.survival.pairs import Pairs
from deltac.estimators.survival.variance import Resampling
from deltac.estimators.survival.weights import row_dot


def analytic(pairs: Pairs, _: Resampling) -> Spread:
    slopes = case_weight_derivatives(pairs)
    return Spread.normal(row_dot(slopes, slopes))


def case_weight_derivatives(pairs: Pairs) -> Floats:
    """(u_k + 2 m_k)/W, where m_k = Σ_s Q(s) [dN_k(s) − Y_k(s) d(s)/Y(s)] / (Y(s) − d(s))."""
    cohorts = pairs.cohorts
    rows, n = cohorts.event.shape
    led, u = pairs.h_sums()
    q = -led.cumsum(axis=1)  # h over the pairs of later events, since h sums to zero
    at_risk, survivors = n - cohorts.block_start, n - cohorts.block_end
    jump = q * (~cohorts.event & (survivors > 0)) / np.maximum(survivors, 1)
    last_in_block = cohorts.block_end + (n * np.arange(rows) - 1)[:, None]
    compensator = (jump / at_risk).cumsum(axis=1).take(last_in_block)
    return (u + 2 * (jump - compensator)) / pairs.total[:, None]
