"""Drawing from weights that lie in rows of lanes: first a lane, by its sum, and then a row."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from topiccli.kernels.compiling import helper
from topiccli.kernels.lanes import (
    FLOATS,
    INTS,
    emit_address,
    emit_load,
    emit_shuffle,
    emit_spread,
    emit_store,
    lanes,
    load,
    store,
)
from topiccli.kernels.layout import LANES, padded
from topiccli.kernels.scalars import get_bits
from topiccli.runtime.hashing import MIX

LAST_LEVEL = LANES.bit_length() - 1
_WORD = ir.IntType(64)


def _emit_mix(builder: Any, counter: Any) -> Any:
    """Emit `randomness.random_bits` of one counter or of a vector, less its last step."""
    x = builder.mul(counter, _like(counter, MIX[0]))
    for shift, factor in ((30, MIX[1]), (27, MIX[2])):
        x = builder.mul(builder.xor(x, builder.lshr(x, _like(x, shift))), _like(x, factor))
    return x


def _like(value: Any, number: float) -> Any:
    is_vector = isinstance(value.type, ir.VectorType)
    return value.type([number] * value.type.count if is_vector else number)


@intrinsic
def uniforms(_: Any, counter: Any) -> Any:
    """Return two float32 in [0, 1): the top 48 bits of `random_bits`, less its last step."""
    result = types.UniTuple(types.float32, 2)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        real, x = ir.FloatType(), _emit_mix(builder, args[0])
        halves = (builder.and_(builder.lshr(x, _WORD(at)), _WORD(2**24 - 1)) for at in (40, 16))
        draws = [builder.fmul(builder.sitofp(half, real), real(2.0**-24)) for half in halves]
        return context.make_tuple(builder, result, draws)

    return result(types.int64), emit


@intrinsic
def uniform_lanes(_: Any, counter: Any) -> Any:
    """Return the `uniforms` of eight counters in a row: the first of each, and then the second."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        first = emit_shuffle(builder, emit_spread(builder, args[0]), range(LANES // 2))
        x = _emit_mix(builder, builder.add(first, first.type(list(range(LANES // 2)))))
        halves = (builder.lshr(x, _like(x, shift)) for shift in (40, 16))
        bits = builder.trunc(builder.shuffle_vector(*halves, INTS(list(range(LANES)))), INTS)
        draws = builder.sitofp(builder.and_(bits, _like(bits, 2**24 - 1)), FLOATS)
        return builder.fmul(draws, _like(draws, 2.0**-24))

    return lanes(types.int64), emit


@intrinsic
def mass_left(_: Any, weights: Any, uniform: Any) -> Any:
    """Return for each lane how far a uniform point of the whole mass lies past the lanes before it.

    Lanes come in the order 0, 8, 1, 9, ..., so that all but the first sum need only half a vector.
    """
    half = LANES // 2

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        low, high = (emit_shuffle(builder, args[0], range(at, at + half)) for at in (0, half))
        whole, before = builder.fadd(low, high), None
        for step in (1, 2, 4):
            other = emit_shuffle(builder, whole, [i ^ step for i in range(half)])
            earlier = emit_shuffle(builder, other, [i if i & step else -1 for i in range(half)])
            before = earlier if before is None else builder.fadd(before, earlier)
            whole = builder.fadd(whole, other)
        uniforms = emit_shuffle(builder, emit_spread(builder, args[1]), range(half))
        left = builder.fsub(builder.fmul(whole, uniforms), before)
        return builder.shuffle_vector(
            left, builder.fsub(left, low), ir.Constant(INTS, list(range(LANES)))
        )

    return lanes(lanes, types.float32), emit


@intrinsic
def drawn_lane(_: Any, left: Any) -> Any:
    """Return the lane that holds the point of `mass_left`: the last that it does not lie before."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        signs = builder.icmp_signed("<", builder.bitcast(args[0], INTS), ir.Constant(INTS, None))
        word = ir.IntType(64)
        after = builder.ctpop(builder.zext(builder.bitcast(signs, ir.IntType(LANES)), word))
        order = sum((i // 2 + i % 2 * 8) << 4 * (LANES - 1 - i) for i in range(LANES))
        return builder.and_(builder.lshr(word(order), builder.shl(after, word(2))), word(15))

    return types.int64(lanes), emit


def _emit_transpose(builder: Any, rows: list[Any]) -> list[Any]:
    for step in (8, 4, 2, 1):
        lows = INTS([LANES + (i ^ step) if i & step else i for i in range(LANES)])
        highs = INTS([LANES + i if i & step else i | step for i in range(LANES)])
        rows = [
            builder.shuffle_vector(rows[i & ~step], rows[i | step], highs if i & step else lows)
            for i in range(LANES)
        ]
    return rows


@intrinsic
def draw_lanes(_: Any, sums: Any, uniform: Any, drawn: Any, lefts: Any) -> Any:
    """Make sixteen draws at once, from the sixteen vectors of `sums`.

    Once these are transposed, each lane descends its own binary tree of sums. Writes to `drawn`
    the lanes as int32, and to `lefts` how far each point lies past the lanes before its own.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        starts = [_WORD(i * LANES) for i in range(LANES)]
        places = [emit_address(context, builder, signature, (args[0], at)) for at in starts]
        levels = [_emit_transpose(builder, [emit_load(builder, at, FLOATS) for at in places])]
        while len(nodes := levels[0]) > 1:
            levels.insert(0, list(map(builder.fadd, nodes[::2], nodes[1::2])))
        left, lane = builder.fmul(levels[0][0], args[1]), INTS(None)
        turns: list[Any] = []
        for nodes in levels[1:]:
            firsts = nodes[::2]
            for turn in turns:
                half = len(firsts) // 2
                firsts = [builder.select(turn, firsts[half + i], firsts[i]) for i in range(half)]
            turns.append(turn := builder.fcmp_ordered(">=", left, firsts[0]))
            left = builder.select(turn, builder.fsub(left, firsts[0]), left)
            lane = builder.add(builder.add(lane, lane), builder.zext(turn, INTS))
        emit_store(builder, args[2], lane)
        emit_store(builder, args[3], left)

    return types.void(sums, lanes, drawn, lefts), emit


def searchable_sums(rows: int, width: int) -> np.ndarray:
    """Return rows for `width` running sums each, filled up with infinity for `halve`."""
    return padded(np.full((rows, 1 << (width - 1).bit_length()), np.inf))


@helper
def halve(sums: Any, at: int, level: int, left: int) -> int:
    """Take one step of a binary search for the first running sum over `left`, and return `at`.

    The sums are LANES apart, and the one sought lies within 2 << `level` cells of `at`. `left` is
    as `scalars.get_bits` gives it. LLVM would turn any choice but this shift into a branch.
    """
    is_passed = get_bits(sums, at + (1 << level) - LANES) <= left
    return at + (is_passed << level)


@helper
def top_level(width: int) -> int:
    """Return the first level for `halve` in so many sums. The last is `LAST_LEVEL`."""
    level = LAST_LEVEL - 1
    while 2 << level < width:
        level += 1
    return level


@helper
def draw_one(sums: Any, width: int, uniform: float) -> int:
    """Return the place that is drawn from so many running sums, of which it overwrites the last."""
    last = width - LANES
    lefts = mass_left(load(sums, last), uniform)
    store(sums, last, lefts)
    place = lane = drawn_lane(lefts)
    for at in range(0, last, LANES):
        place += LANES * (get_bits(sums, at + lane) <= get_bits(sums, last + lane))
    return place
