"""Σh², which needs each event's Σ_j (c^x_ij − c^y_ij)²: a dominance count in three dimensions."""

from typing import Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from deltac.estimators.arrays import Floats, Indices
from deltac.estimators.jit import intrinsic, kernel
from deltac.estimators.sums import row_dot
from deltac.estimators.survival.pairs import Pairs
from deltac.estimators.survival.sign_tree import empty_tree, insert, look_up
from deltac.estimators.survival.sweeps import rank_count

_LARGEST_FOR_BIT_SETS = 6000  # they take n² time and n²/4 bytes, and lose to the splits past here


def sum_of_squared_h(pairs: Pairs) -> Floats:
    cohorts, delta = pairs.cohorts, pairs.delta[:, None]
    x = cohorts.ranks[0]
    y = cohorts.ranks[1] if len(cohorts.ranks) == 2 else np.zeros_like(x)
    count = by_bit_sets if x.shape[1] <= _LARGEST_FOR_BIT_SETS else by_splits
    squares = count(x, y, cohorts.block_end, cohorts.partners)
    return row_dot(pairs.weight**2, squares - 2 * delta * pairs.lead + delta**2 * cohorts.partners)


@intrinsic
def _popcount(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, _, words: builder.ctpop(words[0])


@kernel
def _fill_sets_below(sets: NDArray[np.uint64], rank: Indices) -> None:
    """sets[word, r] marks, among that word's 64 subjects, those whose rank is below r."""
    sets[:] = 0
    for j in range(len(rank)):
        sets[j >> 6, rank[j] + 1] |= np.uint64(1) << np.uint64(j & 63)
    for word in range(len(sets)):
        below = np.uint64(0)
        for r in range(sets.shape[1]):
            below |= sets[word, r]
            sets[word, r] = below


@kernel
def by_bit_sets(x: Indices, y: Indices, block_end: Indices, partners: Floats) -> Floats:
    """2|c^x − c^y| = [j is below i on just one score] + [j is at most i on just one score]."""
    rows, n = x.shape
    words = (n + 63) >> 6
    below_x, below_y = np.empty((words, n + 1), np.uint64), np.empty((words, n + 1), np.uint64)
    squares = np.zeros((rows, n))
    for row in range(rows):
        _fill_sets_below(below_x, x[row])
        _fill_sets_below(below_y, y[row])
        for i in range(n):
            if partners[row, i] == 0:
                continue
            x_i, y_i, first = x[row, i], y[row, i], block_end[row, i]
            x_next, y_next = np.uint32(x_i + 1), np.uint32(y_i + 1)
            later = ~np.uint64(0) << np.uint64(first & 63)
            quarters = 0
            for word in range(np.uint64(first >> 6), np.uint64(words)):
                below = (below_x[word, x_i] ^ below_y[word, y_i]) & later
                at_most = (below_x[word, x_next] ^ below_y[word, y_next]) & later
                quarters += _popcount(below | at_most) + 3 * _popcount(below & at_most)
                later = ~np.uint64(0)
            squares[row, i] = quarters / 4
    return squares


def by_splits(x: Indices, y: Indices, block_end: Indices, partners: Floats) -> Floats:
    """4(c^x − c^y)² = s_x² + s_y² − 2 s_x s_y, where s is the sign of a difference in rank."""
    untied = 2 * partners - _later_ties(x, block_end) - _later_ties(y, block_end)
    products = [_sign_products(*cohort) for cohort in zip(x, y, block_end, strict=True)]
    return (untied - 2 * np.stack(products)) * (partners > 0) / 4


@kernel
def _later_ties(rank: Indices, block_end: Indices) -> Floats:
    rows, n = rank.shape
    ties = np.empty((rows, n))
    for row in range(rows):
        seen, j = np.zeros(n, np.uint32), n
        for i in range(n - 1, -1, -1):
            while j > block_end[row, i]:
                j -= 1
                seen[rank[row, j]] += 1
            ties[row, i] = seen[rank[row, i]]
    return ties


def _sign_products(x: Indices, y: Indices, block_end: Indices) -> Floats:
    """Σ_j s_x s_y over later subjects, in O(n log² n).

    The highest bit in which two ranks of x differ settles s_x. So, from the highest bit down, count
    the pairs that the bit splits, then split each group on it, keeping the time order within.
    """
    products = np.zeros(len(x))
    members = np.arange(len(x), dtype=np.uint32)
    for bit in reversed(range(int(x.max()).bit_length())):
        prefix = (x[members] >> bit).astype(np.uint32, copy=False)
        products[members] += _split_products(prefix, y[members], members, block_end[members])
        upper = (prefix & 1) == 1
        members = np.concatenate([members[~upper], members[upper]])
    return products


@kernel
def _split_products(prefix: Indices, y: Indices, place: Indices, block_end: Indices) -> Floats:
    """A group shares its prefix but for the last bit, which names each member's side."""
    ranks = rank_count(y)
    sides = (empty_tree(ranks), empty_tree(ranks))
    products = np.empty(len(y))
    j = group_end = len(y)
    for i in range(len(y) - 1, -1, -1):
        if prefix[i] >> 1 != prefix[group_end - 1] >> 1:
            for k in range(j, group_end):  # cheaper than clearing both trees
                insert(sides[prefix[k] & 1], ranks, y[k], -1.0)
            j = group_end = i + 1
        while place[j - 1] >= block_end[i]:
            j -= 1
            insert(sides[prefix[j] & 1], ranks, y[j], 1.0)
        side = prefix[i] & 1
        products[i] = (2 * side - 1.0) * look_up(sides[1 - side], ranks, y[i])
    return products
