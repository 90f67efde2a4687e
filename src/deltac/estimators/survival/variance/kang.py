"""The unbiased variance of Kang et al., as in R's compareC."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from deltac.estimators.sums import row_dot
from deltac.estimators.survival.pairs import Pairs
from deltac.estimators.survival.variance.pairwise import h_sums
from deltac.estimators.uncertainty import Contrast, Errors, Uncertainty


def kang(pairs: Pairs) -> Errors:
    return partial(_kang, pairs)


def _kang(pairs: Pairs, contrasts: Sequence[Contrast]) -> list[Uncertainty]:
    """n(n−1)/((n−2)(n−3)) · (Σu² − Σh²)/W². It can be negative in tiny samples."""
    n, found = pairs.weight.shape[1], []
    factor = n * (n - 1) / ((n - 2) * (n - 3)) if n > 3 else np.nan
    for h in h_sums(pairs, contrasts):
        squared_u = row_dot(h.u, h.u)
        excess = squared_u - h.squares
        excess[np.abs(excess) < 1e-12 * squared_u] = 0  # what rounding leaves of equal sums
        found.append(Uncertainty.normal(factor * excess / pairs.total**2))
    return found
