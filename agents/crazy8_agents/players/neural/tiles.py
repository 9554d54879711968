"""Matrix products for compiled code, in square tiles that fit the fastest cache.

Two thirds of a network's features and activations are zero, and their rows of a tile are never read. Each sum is made
in one order, so a row's result does not depend on the batch around it.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 64


def groups_for(width: int) -> int:
    return -(-width // LANES)


def in_tiles(matrix: np.ndarray) -> np.ndarray:
    """``[inputs, outputs]`` as float32 ``[groups of inputs, groups of outputs, LANES, LANES]``, padded with zeros."""
    inputs, outputs = map(groups_for, matrix.shape)
    padded = np.pad(matrix, [(0, -size % LANES) for size in matrix.shape])
    tiles = on_cache_lines((inputs, outputs, LANES, LANES))
    tiles[...] = padded.reshape(inputs, LANES, outputs, LANES).swapaxes(1, 2)
    return tiles


def on_cache_lines(shape: tuple[int, ...]) -> np.ndarray:
    """An empty float32 array. A vector that straddled two cache lines would take twice as long to load."""
    size = int(np.prod(shape))
    memory = np.empty(size + 16, np.float32)
    start = -memory.ctypes.data % 64 // memory.itemsize
    return memory[start : start + size].reshape(shape)


@intrinsic
def add_product(_typing: Any, total: Any, inputs: Any, tile: Any) -> Any:
    """``total += inputs @ tile``, for contiguous vectors of `LANES`. The total stays in registers meanwhile."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector, bits = ir.VectorType(ir.FloatType(), LANES), ir.IntType(LANES)
        starts = [
            context.make_array(kind)(context, builder, arg).data for kind, arg in zip(signature.args, args, strict=True)
        ]
        total_at, inputs_at, tile_at = (builder.bitcast(start, vector.as_pointer()) for start in starts)
        present = builder.fcmp_unordered("!=", builder.load(inputs_at, align=4), vector(None))
        left = cgutils.alloca_once_value(builder, builder.bitcast(present, bits))
        running = cgutils.alloca_once_value(builder, builder.load(total_at, align=4))
        with cgutils.for_range(builder, builder.ctpop(builder.load(left))):
            index = builder.cttz(remaining := builder.load(left), cgutils.true_bit)
            builder.store(builder.and_(remaining, builder.sub(remaining, bits(1))), left)
            factor = builder.insert_element(vector(None), builder.load(builder.gep(starts[1], [index])), bits(0))
            factors = builder.shuffle_vector(factor, factor, ir.VectorType(ir.IntType(32), LANES)(None))
            term = builder.fmul(factors, builder.load(builder.gep(tile_at, [index]), align=4), flags=["contract"])
            builder.store(builder.fadd(builder.load(running), term, flags=["contract"]), running)
        builder.store(builder.load(running), total_at, align=4)

    return types.none(total, inputs, tile), generate
