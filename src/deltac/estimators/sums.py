"""Sums along the rows of a batch."""

import numpy as np
from numpy.typing import NDArray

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


@summing_kernel
def total_of(values: Floats) -> float:
    total = 0.0
    for k in range(len(values)):
        total += values[k]
    return total


def effective_count(weights: Floats) -> float:
    """Kish's: so many equal weights would carry as much information."""
    return float(weights.sum() ** 2 / max(np.square(weights).sum(), 1e-300))


def group_sums(group: NDArray[np.integer], values: Floats, groups: int = 0) -> Floats:
    """From one cohort's values, as a batch of one, to a sum for each group."""
    return np.asarray(np.bincount(group.ravel(), values[0], groups), np.float64)[None]
