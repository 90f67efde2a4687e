"""Exact sorting of each row of a batch, several times faster than `np.argsort`."""

import numpy as np
from numpy.typing import NDArray

from deltac.estimators.arrays import Codes, Floats, Indices
from deltac.estimators.jit import kernel

_NO_PRECEDENCE = np.zeros((0, 0), np.uint8)


def sort_rows(values: Floats, precedence: Codes = _NO_PRECEDENCE) -> tuple[Indices, Floats]:
    """Each row's stable sorting order and sorted values. `precedence`, 0 to 3, orders equals.

    numpy sorts integers much faster than it finds an order, so each value's lowest bits give way
    to its index. The rare values that differ only in those bits are put right as they are unpacked,
    or by a second sort if there are many.
    """
    index_bits = (values.shape[1] - 1).bit_length()
    keys = _pack(values, precedence, index_bits)
    keys.sort()
    order, ordered, exact = _unpack(keys, values, index_bits)
    if not exact:
        repair = ordered.argsort(kind="stable")
        return np.take_along_axis(order, repair, 1), np.take_along_axis(ordered, repair, 1)
    return order, ordered


@kernel
def _pack(values: Floats, precedence: Codes, index_bits: int) -> NDArray[np.int64]:
    rows, n = values.shape
    bits = values.view(np.int64)
    keys = np.empty((rows, n), np.int64)
    value_mask = -4 << index_bits  # a key is the value's high bits, the precedence, and the index
    for row in range(rows):
        for k in range(n):
            magnitude = bits[row, k] & 0x7FFF_FFFF_FFFF_FFFF
            signed = -magnitude if bits[row, k] < 0 else magnitude  # −0.0 and 0.0 become one key
            keys[row, k] = (signed & value_mask) | k
        if precedence.size:
            for k in range(n):
                keys[row, k] |= np.int64(precedence[row, k]) << index_bits
    return keys


@kernel
def _unpack(
    keys: NDArray[np.int64], values: Floats, index_bits: int
) -> tuple[Indices, Floats, bool]:
    rows, n = values.shape
    order = np.empty((rows, n), np.uint32)
    ordered = np.empty((rows, n))
    index_mask, moves_left = (1 << index_bits) - 1, n * rows
    for row in range(rows):
        previous, exact = -np.inf, True
        for k in range(n):
            index = np.uint32(keys[row, k] & index_mask)
            value = values[row, index]
            order[row, k], ordered[row, k] = index, value
            exact &= value >= previous
            previous = value
        for k in range(0 if exact else n):  # an insertion sort, cut short before it turns quadratic
            index, value, place = order[row, k], ordered[row, k], k
            while place and ordered[row, place - 1] > value and moves_left:
                order[row, place], ordered[row, place] = (
                    order[row, place - 1],
                    ordered[row, place - 1],
                )
                place, moves_left = place - 1, moves_left - 1
            order[row, place], ordered[row, place] = index, value
    return order, ordered, moves_left > 0


@kernel
def in_order(values: Floats, order: Indices) -> Floats:
    """Each row by its own row of `order`."""
    arranged = np.empty(order.shape)
    for row in range(len(order)):
        for k in range(order.shape[1]):
            arranged[row, k] = values[row, order[row, k]]
    return arranged


@kernel
def out_of_order(arranged: Floats, order: Indices) -> Floats:
    """Every row as it stood before it was put in this one `order`."""
    values = np.empty(arranged.shape)
    for row in range(len(values)):
        for k in range(len(order)):
            values[row, order[k]] = arranged[row, k]
    return values


@kernel
def sort_groups(group: Indices) -> tuple[Indices, Indices]:
    """The stable order of small whole numbers, and the bounds of each one's run."""
    bounds = np.zeros(highest(group) + 2, np.uint32)
    for k in range(len(group)):
        bounds[group[k] + 1] += 1
    for g in range(1, len(bounds)):
        bounds[g] += bounds[g - 1]
    order, free = np.empty(len(group), np.uint32), bounds.copy()
    for k in range(len(group)):
        order[free[group[k]]] = k
        free[group[k]] += 1
    return order, bounds


def renumbered(codes: NDArray[np.integer]) -> Indices:
    """Codes from 0 with none unused, in the same order."""
    used = np.bincount(codes.ravel()) > 0
    return codes.astype(np.uint32) if used.all() else (used.cumsum(dtype=np.uint32) - 1)[codes]


@kernel
def highest(values: Indices) -> int:
    top = np.uint32(0)
    for k in range(len(values)):
        top = max(top, values[k])
    return np.int64(top)  # type: ignore[return-value]
