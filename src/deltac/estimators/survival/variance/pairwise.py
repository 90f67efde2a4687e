"""What Kang's variance and the perturbation share: one contrast of a cohort with no design.

One score is treated as a comparison with a constant score, whose c_ij is always ½. So Δ is
C_x − C_y for two scores and C − ½ for one, and h_ij = w_i (c^x_ij − c^y_ij − Δ).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.sums import row_dot
from deltac.estimators.survival.pairs import Pairs
from deltac.estimators.survival.variance.disagreement import squared_disagreements
from deltac.estimators.threads import in_threads
from deltac.estimators.uncertainty import Contrast, contrasted


class HSums(NamedTuple):
    as_first: Floats  # Σ_j h_ij
    u: Floats  # the sum over a subject's pairs, in either place
    squares: Floats  # Σh², for each replicate


def h_sums(pairs: Pairs, contrasts: Sequence[Contrast]) -> list[HSums]:
    (pair_set,) = pairs.sets()
    as_second, block_end = pair_set.by_second(), pairs.prepared.timeline.block_end

    def sums(contrast: Contrast) -> HSums:
        delta = contrasted(pairs.above_half, contrast)[:, None]
        signed = contrasted(pairs.sums, contrast)
        as_first = signed - delta * pairs.weight
        u = as_first + contrasted(as_second, contrast) - delta * as_second[-1]
        x, y, *_ = *(pair_set.ranks[score] for score in contrast), np.zeros(u.shape, np.uint32)
        squares = squared_disagreements(x, y, block_end, pairs.weight)
        w = pair_set.first
        return HSums(as_first, u, row_dot(w, w * squares - delta * (signed + as_first)))

    return in_threads(sums, contrasts, pair_set.workers)
