"""Asking for a game before it is needed. The processor cannot guess a stride as long as a game's."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from crazy8_env.engine.state import GAME, SEAT

_CACHE_LINE = 64
_BUSY_BYTES = GAME.fields["seats"][1] + 4 * SEAT.itemsize  # type: ignore[index]


@intrinsic
def prefetch(_typing: Any, game: Any) -> Any:
    """Start loading the game's table and first seats into the cache."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in range(0, _BUSY_BYTES, _CACHE_LINE):
            address = builder.gep(builder.bitcast(args[0], cgutils.voidptr_t), [number(offset)])
            builder.call(function, [address, number(1), number(3), number(1)])  # to write, to keep, as data

    return types.none(game), generate
