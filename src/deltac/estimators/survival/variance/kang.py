"""The unbiased variance of Kang et al., as in R's compareC."""

import numpy as np

from deltac.estimators.inference import Spread
from deltac.estimators.sums import row_dot
from deltac.estimators.survival.disagreement import sum_of_squared_h
from deltac.estimators.survival.pairs import Pairs, h_sums
from deltac.estimators.survival.variance import Resampling


def kang(pairs: Pairs, _: Resampling) -> Spread:
    """n(n−1)/((n−2)(n−3)) · (Σu² − Σh²)/W². It can be negative in tiny samples."""
    _led, u = h_sums(pairs)
    n = u.shape[1]
    factor = n * (n - 1) / ((n - 2) * (n - 3)) if n > 3 else np.nan
    squared_u = row_dot(u, u)
    excess = squared_u - sum_of_squared_h(pairs)
    excess[np.abs(excess) < 1e-12 * squared_u] = 0  # what rounding leaves of equal sums
    return Spread.normal(factor * excess / pairs.total**2)
