"""What the Gibbs kernels share: their arrays, their draws, and how threads take blocks.

Tokens lie in a grid of (document group, word group) blocks. The blocks of one round share no
document and no word, so threads sample them at once. Each starts from the topic totals of the
round's start; their changes are integers, which add up the same in any order.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from topiccli.kernels.cells import atomic_add, atomic_get, get, put
from topiccli.kernels.compiling import helper
from topiccli.kernels.randomness import MIX

TAKEN, FINISHED = 0, 16
"""Cells of `Schedule.counters`, a cache line apart."""
DONE, NO_TICKET = -1, -2
_SPINS = 200_000


class Tokens(NamedTuple):
    documents: np.ndarray  # uint32
    words: np.ndarray  # uint32
    topics: np.ndarray  # uint16: z, which a sweep changes


class Priors(NamedTuple):
    """All float32. Topic k's prior for word w is `beta[w]`, plus `prior_counts[w, k]` if given."""

    alpha: np.ndarray  # width; 0 past the last topic
    beta: np.ndarray  # words
    mass: np.ndarray  # width: each topic's prior summed over the words; 1 past the last topic


class Schedule(NamedTuple):
    starts: np.ndarray  # int64: where the block of each ticket starts; tickets go round by round
    stops: np.ndarray
    totals: np.ndarray  # int64, (rounds + 1) x width: row 0 has n[k], row r + 1 round r's changes
    counters: np.ndarray  # int64: the tickets taken and the blocks finished


@intrinsic
def uniforms(_: Any, counter: Any) -> Any:
    """Two float32 in [0, 1): the top 48 bits of `randomness.random_bits`, less its last step."""
    result = types.UniTuple(types.float32, 2)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        word, real = ir.IntType(64), ir.FloatType()
        x = builder.mul(args[0], word(MIX[0]))
        for shift, factor in ((30, MIX[1]), (27, MIX[2])):
            x = builder.mul(builder.xor(x, builder.lshr(x, word(shift))), word(factor))
        halves = (builder.and_(builder.lshr(x, word(shift)), word(2**24 - 1)) for shift in (40, 16))
        draws = [builder.fmul(builder.sitofp(half, real), real(2.0**-24)) for half in halves]
        return context.make_tuple(builder, result, draws)

    return result(types.int64), emit


@helper
def open_block(schedule: Schedule, ticket: int, mass: Any, totals: Any, inverse: Any) -> bool:
    """Wait for a ticket's round, then set `totals` to n[k] and `inverse` to 1 / (n[k] + mass[k]).

    Gives False after a short while, so that a thread without a core of its own can sleep instead.
    """
    groups, width = schedule.totals.shape[0] - 1, schedule.totals.shape[1]
    rounds_before, spins = ticket // groups, 0
    while atomic_get(schedule.counters, FINISHED) < rounds_before * groups:
        spins += 1
        if spins == _SPINS:
            return False
    for topic in range(width):
        count = 0
        for row in range(rounds_before + 1):
            count += get(schedule.totals, row * width + topic)
        put(totals, topic, count)
        put(totals, width + topic, count)
        put(inverse, topic, np.float32(1) / (np.float32(count) + get(mass, topic)))
    return True


@helper
def close_block(schedule: Schedule, ticket: int, totals: Any) -> int:
    """Hand in a block's changes to the totals, and take the next ticket."""
    groups, width = schedule.totals.shape[0] - 1, schedule.totals.shape[1]
    row = ticket // groups + 1
    for topic in range(width):
        change = get(totals, topic) - get(totals, width + topic)
        atomic_add(schedule.totals, row * width + topic, change)
    atomic_add(schedule.counters, FINISHED, 1)
    return atomic_add(schedule.counters, TAKEN, 1)
