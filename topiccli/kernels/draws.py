"""Drawing from weights that lie in rows of lanes: first a lane, by its sum, and then a row."""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from topiccli.kernels.lanes import (
    FLOATS,
    INT,
    INTS,
    emit_address,
    emit_load,
    emit_shuffle,
    emit_spread,
    emit_store,
    lanes,
)
from topiccli.kernels.layout import LANES
from topiccli.runtime.hashing import MIX

_WORD = ir.IntType(64)


def emit_mix(builder: Any, counter: Any) -> Any:
    """Emit `randomness.random_bits` of one counter or of a vector, less its last step."""
    x = builder.mul(counter, _like(counter, MIX[0]))
    for shift, factor in ((30, MIX[1]), (27, MIX[2])):
        x = builder.mul(builder.xor(x, builder.lshr(x, _like(x, shift))), _like(x, factor))
    return x


def _like(value: Any, number: float) -> Any:
    return value.type([number] * LANES if isinstance(value.type, ir.VectorType) else number)


@intrinsic
def uniform_lanes(_: Any, counter: Any) -> Any:
    """Return the first of `blocks.uniforms` for sixteen counters in a row."""

    def emit(_: Any, builder: Any, __: Any, args: Any) -> Any:
        first = emit_spread(builder, args[0])
        x = emit_mix(builder, builder.add(first, first.type(list(range(LANES)))))
        draws = builder.sitofp(builder.trunc(builder.lshr(x, _like(x, 40)), INTS), FLOATS)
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
def draw_lanes(
    _: Any, sums: Any, start: Any, stride: Any, uniform: Any, drawn: Any, lefts: Any
) -> Any:
    """Make sixteen draws at once, from the vectors that lie `stride` cells apart in `sums`.

    Once these are transposed, each lane descends its own binary tree of sums. Writes to `drawn`
    the lanes as int32, and to `lefts` how far each point lies past the lanes before its own.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        starts = [builder.add(args[1], builder.mul(args[2], _WORD(i))) for i in range(LANES)]
        places = [emit_address(context, builder, signature, (args[0], at)) for at in starts]
        levels = [_emit_transpose(builder, [emit_load(builder, at, FLOATS) for at in places])]
        while len(nodes := levels[0]) > 1:
            levels.insert(0, list(map(builder.fadd, nodes[::2], nodes[1::2])))
        left, lane = builder.fmul(levels[0][0], args[3]), INTS(None)
        turns: list[Any] = []
        for nodes in levels[1:]:
            firsts = nodes[::2]
            for turn in turns:
                half = len(firsts) // 2
                firsts = [builder.select(turn, firsts[half + i], firsts[i]) for i in range(half)]
            turns.append(turn := builder.fcmp_ordered(">=", left, firsts[0]))
            left = builder.select(turn, builder.fsub(left, firsts[0]), left)
            lane = builder.add(builder.add(lane, lane), builder.zext(turn, INTS))
        emit_store(builder, args[4], lane)
        emit_store(builder, args[5], left)

    return types.void(sums, types.int64, types.int64, lanes, drawn, lefts), emit


@intrinsic(prefer_literal=True)
def drawn_row(_: Any, sums: Any, start: Any, rows: Any, left: Any) -> Any:
    """Return the first of `rows` running sums, LANES apart, that is over `left`, or else the last.

    `rows` is a constant, and `left` is as `scalars.get_bits` gives it. Many rows are searched in
    two steps, with no branch.
    """
    size = rows.literal_value
    step = math.isqrt(size) if size > 8 else 1

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def passed(first: Any, offsets: range) -> Any:
            count = _WORD(0)
            for offset in offsets:
                at = builder.mul(builder.add(first, _WORD(offset)), _WORD(LANES))
                cell = args[0], builder.add(args[1], at)
                place = emit_address(context, builder, signature, cell, 1)
                # LLVM would turn plain loads into gathers, which are slower.
                bits = builder.load_atomic(builder.bitcast(place, INT.as_pointer()), "unordered", 4)
                is_passed = builder.icmp_unsigned("<=", bits, args[3])
                count = builder.add(count, builder.zext(is_passed, _WORD))
            return count

        first = builder.mul(passed(_WORD(0), range(step - 1, size - 1, step)), _WORD(step))
        if size % step:
            highest = _WORD(size - step)
            first = builder.select(builder.icmp_signed("<", first, highest), first, highest)
        return builder.add(first, passed(first, range(step - 1)))

    return types.int64(sums, types.int64, rows, types.uint32), emit
