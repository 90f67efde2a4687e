"""Each subject's sum of c_ij − ½ over its comparable pairs, in O(n log n).

c_ij − ½ is half the sign of score_i − score_j, where i is the subject with the earlier event.
"""

import numpy as np

from deltac.estimators.arrays import Floats, Indices
from deltac.estimators.jit import kernel
from deltac.estimators.survival.sign_tree import AHEAD, empty_tree, expect, insert, look_up


@kernel
def rank_count(rank: Indices) -> int:
    highest = 0
    for k in range(len(rank)):
        highest = max(highest, int(rank[k]))
    return highest + 1


@kernel
def sums_over_later(rank: Indices, block_end: Indices, copies: Floats) -> Floats:
    """For each i: Σ copies_j (c_ij − ½) over the subjects j after its block."""
    rows, n = rank.shape
    sums = np.empty((rows, n))
    ranks = rank_count(rank.ravel())
    tree = empty_tree(ranks)
    for row in range(rows):
        tree[:] = 0
        j = n
        for i in range(n - 1, -1, -1):
            expect(tree, ranks, rank[row, np.uint64(max(i - AHEAD, 0))])
            while j > block_end[row, np.uint64(i)]:
                j -= 1
                insert(tree, ranks, rank[row, np.uint64(j)], copies[row, np.uint64(j)])
            sums[row, np.uint64(i)] = look_up(tree, ranks, rank[row, np.uint64(i)]) / 2
    return sums


@kernel
def sums_over_earlier(rank: Indices, block_start: Indices, weight: Floats) -> Floats:
    """For each j: Σ weight_i (c_ij − ½) over the subjects i before its block."""
    rows, n = rank.shape
    sums = np.empty((rows, n))
    ranks = rank_count(rank.ravel())
    tree = empty_tree(ranks)
    for row in range(rows):
        tree[:] = 0
        i = 0
        for j in range(n):
            expect(tree, ranks, rank[row, np.uint64(min(j + AHEAD, n - 1))])
            while i < block_start[row, j]:
                insert(tree, ranks, rank[row, np.uint64(i)], weight[row, np.uint64(i)])
                i += 1
            sums[row, j] = -look_up(tree, ranks, rank[row, j]) / 2
    return sums
