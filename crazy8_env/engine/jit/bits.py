"""Sets of cards or actions, held in one 64-bit integer."""

from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from crazy8_env.cards import NUM_CARDS
from crazy8_env.engine.jit.compiler import inlined

ALL_CARDS = (1 << NUM_CARDS) - 1
_CLUBS = ALL_CARDS // 15


@intrinsic
def count(_typing: Any, bits: Any) -> Any:
    """How many members a set has."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def lowest(_typing: Any, bits: Any) -> Any:
    """The lowest member of a set, or 64 if it is empty."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.cttz(args[0], cgutils.false_bit)


@intrinsic(prefer_literal=True)
def spread(_typing: Any, out: Any, at: Any, width: Any, bits: Any, more: Any) -> Any:
    """``out[at + i] = (i in bits) + (i in more)`` for each ``i`` below the constant ``width``.

    This is most of an observation. Using the bits as a vector's mask beats what LLVM makes of a plain loop.
    """
    if not isinstance(width, types.IntegerLiteral):
        return None
    size = width.literal_value
    lanes = min(1 << size.bit_length() - 1, 512 // out.dtype.bitwidth)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        array = context.make_array(out)(context, builder, args[0])
        vector = ir.VectorType(context.get_value_type(out.dtype), lanes)
        # Without signed zeros, LLVM drops the sum wherever ``more`` is a constant 0.
        add = partial(builder.fadd, flags=["nsz"]) if out.dtype == types.float32 else builder.add

        def address(offset: int) -> Any:
            index = builder.add(args[1], args[1].type(offset))
            return cgutils.get_item_pointer(context, builder, out, array, [index], False, context.enable_boundscheck)

        def flags(members: Any, start: int) -> Any:
            some = builder.trunc(builder.lshr(members, members.type(start)), ir.IntType(lanes))
            present = builder.bitcast(some, ir.VectorType(ir.IntType(1), lanes))
            return builder.select(present, vector([1] * lanes), vector([0] * lanes))

        address(size - 1)
        for start in [*range(0, size - lanes, lanes), size - lanes]:
            total = add(flags(args[3], start), flags(args[4], start))
            builder.store(total, builder.bitcast(address(start), vector.as_pointer()), align=1)

    return types.none(out, types.int64, width, types.int64, types.int64), generate


@intrinsic
def scale_four(_typing: Any, out: Any, at: Any, counts: Any, factor: Any) -> Any:
    """``out[at : at + 4] = counts * factor``, from four bytes. LLVM would convert them one by one."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        floats, first = ir.VectorType(ir.FloatType(), 4), ir.IntType(32)(0)
        source = context.make_array(counts)(context, builder, args[2]).data
        target = builder.gep(context.make_array(out)(context, builder, args[0]).data, [args[1]])
        four = builder.load(builder.bitcast(source, ir.VectorType(ir.IntType(8), 4).as_pointer()), align=1)
        factors = builder.insert_element(floats(None), args[3], first)
        factors = builder.shuffle_vector(factors, factors, ir.VectorType(first.type, 4)(None))
        scaled = builder.fmul(builder.sitofp(four, floats), factors)
        builder.store(scaled, builder.bitcast(target, floats.as_pointer()), align=1)

    return types.none(out, types.int64, counts, types.float32), generate


@inlined
def has(bits: int, member: int) -> bool:
    return bits >> member & 1 == 1


@inlined
def nth(bits: int, index: int) -> int:
    """The member that has ``index`` members below it. It halves the range, which leaves no branch to mispredict."""
    member = 0
    for halving in range(6):
        half = 32 >> halving
        below = count(bits >> member & (1 << half) - 1)
        beyond = index >= below
        member, index = member + half * beyond, index - below * beyond
    return member


@inlined
def rank_of(card: int) -> int:
    return card >> 2


@inlined
def suit_of(card: int) -> int:
    return card & 3


@inlined
def of_rank(rank: int) -> int:
    """The four cards of a rank. `state.NO_RANK` has none."""
    return 15 << 4 * rank & ALL_CARDS


@inlined
def of_suit(suit: int) -> int:
    return _CLUBS << suit
