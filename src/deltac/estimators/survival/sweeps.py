"""Sums over the subjects of a stratum who stand from some place on, or before it.

Each subject has their own such boundary. The unsigned sums take O(n). The signed ones weigh each
term by c − ½, half the sign of a difference in rank, and take O(n log n). Their boundaries
must not fall.
"""

from typing import Any

import numpy as np

from deltac.estimators.arrays import Floats, Indices
from deltac.estimators.jit import inner_kernel, kernel
from deltac.estimators.sorting import highest
from deltac.estimators.survival.sign_tree import AHEAD, empty_tree, expect, insert, look_up


def sums_from(boundary: Indices, values: Floats, strata: Indices) -> Floats:
    """For each i: Σ values_j over j ≥ boundary_i."""
    return _sums(boundary, values, strata, False)


def sums_before(boundary: Indices, values: Floats, strata: Indices) -> Floats:
    """For each i: Σ values_j over j < boundary_i."""
    return _sums(boundary, values, strata, True)


@kernel
def _sums(boundary: Indices, values: Floats, strata: Indices, before: bool) -> Floats:
    sums, running = np.empty(values.shape), np.empty(values.shape[1] + 1)
    for row in range(len(values)):
        fill_sums(sums[row], boundary[row], values[row], strata, running, before)
    return sums


@inner_kernel
def fill_sums(
    sums: Floats, boundary: Indices, values: Floats, strata: Indices, running: Floats, before: bool
) -> None:
    """For one row. `sums` may be `values` itself, and `running` is scratch with one place more."""
    for stratum in range(len(strata) - 1):
        start, stop = strata[stratum], strata[stratum + 1]
        accumulate(running, values, start, stop, before)
        for i in range(start, stop):
            sums[i] = running[boundary[i]]


@inner_kernel
def accumulate(running: Floats, values: Floats, start: int, stop: int, before: bool) -> None:
    """For each place from `start` to `stop`, the sum before it, or else from it on."""
    total = 0.0
    if before:
        for j in range(start, stop):
            running[j] = total
            total += values[j]
        running[stop] = total
    else:
        running[stop] = 0.0
        for back in range(stop - start):
            j = np.uint32(stop - 1 - back)  # type: ignore[assignment]
            total += values[j]
            running[j] = total


@kernel
def add_pair_sums(
    sums: Floats,
    ranks: Indices,
    others_ranks: Indices,
    factor: Floats,
    sign: float,
    boundary: Indices,
    values: Floats,
    strata: Indices,
    before: bool,
) -> None:
    """Add `factor`_i × i's sum to each layer of `sums`. The layers that have ranks get
    `sign` × Σ values_j · sign(rank_i − others_rank_j)/2, and one more may get Σ values_j."""
    for layer in range(len(ranks)):
        own, others = ranks[layer], others_ranks[layer]
        if before:
            _add_signed_before(sums[layer], factor, sign / 2, boundary, values, strata, own, others)
        else:
            _add_signed_from(sums[layer], factor, sign / 2, boundary, values, strata, own, others)
    if len(sums) > len(ranks):
        _add_unsigned(sums[-1], factor, boundary, values, strata, before)


@inner_kernel
def _bounds(strata: Indices, stratum: int) -> tuple[Any, Any]:
    """Signed, so that they can be counted down."""
    return np.int64(strata[stratum]), np.int64(strata[stratum + 1])


@inner_kernel
def _add_unsigned(
    sums: Floats, factor: Floats, boundary: Indices, values: Floats, strata: Indices, before: bool
) -> None:
    running = np.empty(values.shape[1] + 1)
    for row in range(len(values)):
        for stratum in range(len(strata) - 1):
            start, stop = strata[stratum], strata[stratum + 1]
            accumulate(running, values[row], start, stop, before)
            for i in range(start, stop):
                sums[row, i] += factor[row, i] * running[boundary[row, i]]


@inner_kernel
def _add_signed_from(
    sums: Floats,
    factor: Floats,
    scale: float,
    boundary: Indices,
    values: Floats,
    strata: Indices,
    rank: Any,
    others_rank: Any,
) -> None:
    for row in range(len(values)):
        for stratum in range(len(strata) - 1):
            start, stop = _bounds(strata, stratum)
            ranks = max(highest(rank[row, start:stop]), highest(others_rank[row, start:stop])) + 1
            tree, j = empty_tree(ranks), stop
            for i in range(stop - 1, start - 1, -1):
                expect(tree, ranks, rank[row, np.uint64(max(i - AHEAD, start))])
                own = np.uint64(i)
                while j > boundary[row, own]:
                    j -= 1
                    other = np.uint64(j)
                    insert(tree, ranks, others_rank[row, other], values[row, other], j)
                sums[row, own] += scale * factor[row, own] * look_up(tree, ranks, rank[row, own])


@inner_kernel
def _add_signed_before(
    sums: Floats,
    factor: Floats,
    scale: float,
    boundary: Indices,
    values: Floats,
    strata: Indices,
    rank: Any,
    others_rank: Any,
) -> None:
    for row in range(len(values)):
        for stratum in range(len(strata) - 1):
            start, stop = _bounds(strata, stratum)
            ranks = max(highest(rank[row, start:stop]), highest(others_rank[row, start:stop])) + 1
            tree, j = empty_tree(ranks), start
            for i in range(start, stop):
                expect(tree, ranks, rank[row, np.uint64(min(i + AHEAD, stop - 1))])
                own = np.uint64(i)
                while j < boundary[row, own]:
                    other = np.uint64(j)
                    insert(tree, ranks, others_rank[row, other], values[row, other], j)
                    j += 1
                sums[row, own] += scale * factor[row, own] * look_up(tree, ranks, rank[row, own])
