"""Sums along the rows of a batch."""

import numpy as np

from deltac.estimators.arrays import Floats
from deltac.estimators.jit import summing_kernel


@summing_kernel
def row_dot(a: Floats, b: Floats) -> Floats:
    """Unlike BLAS, adds in the same order on any number of threads."""
    rows, n = a.shape
    sums = np.empty(rows)
    for row in range(rows):
        total = 0.0
        for k in range(n):
            total += a[row, k] * b[row, k]
        sums[row] = total
    return sums
