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

from topiccli.kernels.compiling import helper
from topiccli.kernels.randomness import MIX
from topiccli.kernels.scalars import atomic_add, atomic_get, get, put

_SPINS = 200_000


class Assignments(NamedTuple):
    documents: np.ndarray  # uint32
    words: np.ndarray  # uint32
    topics: np.ndarray  # uint16: z, which a sweep changes


class Priors(NamedTuple):
    """All float32. Topic k's prior for word w is `beta[w]`, plus `prior_counts[w, k]` if given."""

    alpha: np.ndarray  # width, or for the dense kernel documents x width; 0 past the last topic
    beta: np.ndarray  # words
    mass: np.ndarray  # width: each topic's prior summed over the words; 1 past the last topic


class Rounds(NamedTuple):
    """All int64. Blocks are numbered round by round."""

    starts: np.ndarray  # each block's first token
    stops: np.ndarray
    totals: np.ndarray  # (rounds + 1) x width: row 0 has n[k], row r + 1 round r's changes
    claims: np.ndarray  # how many threads have asked for each block
    finished: np.ndarray  # one cell: the blocks that are done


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
def await_round(rounds: Rounds, block: int) -> bool:
    """Gives False after a short while, so that a thread without a core of its own can sleep."""
    earlier, spins = block - block % (rounds.totals.shape[0] - 1), 0
    while atomic_get(rounds.finished, 0) < earlier:
        spins += 1
        if spins == _SPINS:
            return False
    return True


@helper
def open_block(rounds: Rounds, block: int, opening: Any) -> bool:
    """Unless another thread has it, take a block and set the float32 `opening` to n[k]."""
    if atomic_add(rounds.claims, block, 1):
        return False
    groups, width = rounds.totals.shape[0] - 1, rounds.totals.shape[1]
    for topic in range(width):
        count = 0
        for row in range(block // groups + 1):
            count += get(rounds.totals, row * width + topic)
        put(opening, topic, count)
    return True


@helper
def close_block(rounds: Rounds, block: int, changes: Any) -> None:
    """Hand in and clear a block's int32 `changes` to n[k]."""
    groups, width = rounds.totals.shape[0] - 1, rounds.totals.shape[1]
    row = block // groups + 1
    for topic in range(width):
        atomic_add(rounds.totals, row * width + topic, get(changes, topic))
        put(changes, topic, 0)
    atomic_add(rounds.finished, 0, 1)
