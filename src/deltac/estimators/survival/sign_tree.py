"""A running Σ weight · sign(rank − inserted rank), with insertion and look-up in O(log n).

It plays the part of a Fenwick tree. Each level resolves one base-8 digit of the rank: an insertion
adds +weight to the digits above its own and −weight to those below, in one vector instruction, and
a look-up adds one number from each level. Equal ranks never separate, so ties count zero.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from deltac.estimators.arrays import Floats
from deltac.estimators.jit import inner_kernel, intrinsic

_BITS = 3
_WIDTH = 1 << _BITS
_CACHE_LINE = 64
_CACHED_RANKS = 1 << 15
_SIGNS = np.sign(np.arange(_WIDTH, dtype=float) - np.arange(_WIDTH)[:, None])  # digit × slot
AHEAD = 24  # how many subjects before its turn a rank should be expected


@inner_kernel
def empty_tree(ranks: int) -> Floats:
    """A tree for ranks below `ranks`: its levels side by side, leaves first, on a cache line."""
    size, highest = 2 * _WIDTH, ranks - 1
    while highest >= _WIDTH:
        size += (highest | (_WIDTH - 1)) + 1
        highest >>= _BITS
    padded = np.zeros(size + _CACHE_LINE // 8)
    start = -np.int64(padded.ctypes.data) % _CACHE_LINE // 8
    return padded[start : start + size]


@intrinsic
def _add_signs(_: Any, tree: Any, slot: Any, weight: Any) -> Any:
    """Within the node that holds `slot`: tree[s] += weight · sign(s − slot), as one vector.

    Written in LLVM's own terms because numba leaves a loop this short scalar.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, slot, weight = arguments
        floats, digit = (
            ir.VectorType(weight.type, _WIDTH),
            builder.and_(slot, slot.type(_WIDTH - 1)),
        )
        first = builder.insert_element(floats(None), weight, slot.type(0))
        weights = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), _WIDTH)(None))
        rows = ir.ArrayType(floats, _WIDTH)([floats(row) for row in _SIGNS.tolist()])
        table = context.insert_unique_const(builder.module, "deltac_signs", rows)
        change = builder.fmul(weights, builder.load(builder.gep(table, [slot.type(0), digit])))
        data = context.make_array(signature.args[0])(context, builder, array).data
        node = builder.bitcast(builder.gep(data, [builder.sub(slot, digit)]), floats.as_pointer())
        builder.store(builder.fadd(builder.load(node, align=8), change), node, align=8)

    return types.void(tree, types.int64, types.float64), generate


@inner_kernel
def insert(tree: Floats, ranks: int, rank: int, weight: float, turn: int) -> None:
    """Every insertion would wait at the root for the one before, so two roots take turns."""
    level_start, highest = 0, ranks - 1
    while highest >= _WIDTH:
        _add_signs(tree, level_start + rank, weight)
        level_start += (highest | (_WIDTH - 1)) + 1
        rank, highest = rank >> _BITS, highest >> _BITS
    _add_signs(tree, level_start + _WIDTH * (turn & 1) + rank, weight)


@inner_kernel
def look_up(tree: Floats, ranks: int, rank: int) -> float:
    level_start, highest, total = 0, ranks - 1, 0.0
    while True:
        total += tree[np.uint64(level_start + rank)]
        if highest < _WIDTH:
            return total + tree[np.uint64(level_start + _WIDTH + rank)]
        level_start += (highest | (_WIDTH - 1)) + 1
        rank, highest = rank >> _BITS, highest >> _BITS


@intrinsic
def _prefetch(_: Any, tree: Any, slot: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, slot = arguments
        data = context.make_array(signature.args[0])(context, builder, array).data
        address, int32 = builder.gep(data, [slot]), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, int32, int32, int32])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(prefetch, [address, int32(1), int32(3), int32(1)])  # to write, to keep, data

    return types.void(tree, types.int64), generate


@inner_kernel
def expect(tree: Floats, ranks: int, rank: int) -> None:
    """Start fetching a coming rank's two lowest nodes, if the tree outgrows the fast caches."""
    if ranks > _CACHED_RANKS:
        _prefetch(tree, np.int64(rank))
        _prefetch(tree, ((ranks - 1) | (_WIDTH - 1)) + 1 + (rank >> _BITS))
