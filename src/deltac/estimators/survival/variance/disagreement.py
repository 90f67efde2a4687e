"""Each event's Σ_j (c^x_ij − c^y_ij)²: a dominance count in three dimensions."""

from typing import Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from deltac.estimators.arrays import Floats, Indices
from deltac.estimators.jit import intrinsic, kernel
from deltac.estimators.survival.pairs import PairSet

_LARGEST_FOR_BIT_SETS = 6000  # they take n² time and n²/4 bytes, and lose to the splits past here


def squared_disagreements(x: Indices, y: Indices, block_end: Indices, partners: Floats) -> Floats:
    """Over the subjects after each block. Those whose `partners` is 0 are passed over."""
    count = by_bit_sets if x.shape[1] <= _LARGEST_FOR_BIT_SETS else by_splits
    return count(x, y, block_end, partners)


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


def by_splits(
    x: Indices, y: Indices, block_end: Indices, partners: Floats, smallest: int = 2000
) -> Floats:
    """4(c^x − c^y)² = s_x² + s_y² − 2 s_x s_y, where s is the sign of a difference in rank."""
    x, y = sorted((x, y), key=np.max)  # the score with fewer ranks needs fewer splits
    rows = [slice(row, row + 1) for row in range(len(x))]
    products = [
        _sign_products(x[row], y[row], block_end[row], partners[row], smallest) for row in rows
    ]
    return (_untied(x, y, block_end) - 2 * np.vstack(products)) * (partners > 0) / 4


def _untied(x: Indices, y: Indices, block_end: Indices) -> Floats:
    """Σ_j (s_x² + s_y²) over later subjects."""
    return 2.0 * (x.shape[1] - block_end) - _later_ties(x, block_end) - _later_ties(y, block_end)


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


def _sign_products(
    x: Indices, y: Indices, block_end: Indices, partners: Floats, smallest: int
) -> Floats:
    """Σ_j s_x s_y over later subjects, for a batch of one, in O(n log² n).

    Split the subjects at the middle rank of x. Between the halves s_x is known, which leaves a
    sweep over y. Within each half the problem is the same, and smaller.
    """
    if not x.any():
        return np.zeros(x.shape)
    if x.size <= smallest:
        return _untied(x, y, block_end) / 2 - 2 * by_bit_sets(x, y, block_end, partners)
    products, upper = np.empty(x.shape), x > x.max() // 2
    everyone = np.array([0, x.size], np.uint32)
    for half, s_x in (upper, 1), (~upper, -1):
        members = np.flatnonzero(half)
        x_half, y_half = (_closed_up(rank.take(members, axis=1)) for rank in (x, y))
        end_half = half.cumsum(dtype=np.uint32).take(block_end.take(members, axis=1) - 1)
        within = _sign_products(x_half, y_half, end_half, partners.take(members, axis=1), smallest)
        across = PairSet(1.0 * half, 1.0 - half, block_end, block_end, everyone, y[None])
        between = across.by_first(np.zeros((1, *y.shape))).take(members)
        products[0, members] = within + 2 * s_x * between
    return products


def _closed_up(rank: Indices) -> Indices:
    """The same order, with no rank left unused."""
    used = np.zeros(rank.max() + 1, np.uint32)
    used[rank] = 1
    return used.cumsum(dtype=np.uint32).take(rank) - 1
