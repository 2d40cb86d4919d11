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

from topiccli.kernels.compiling import helper, kernel
from topiccli.kernels.draws import emit_mix
from topiccli.kernels.layout import padded
from topiccli.kernels.scalars import atomic_add, atomic_get, bump, get, put

_SPINS, _NAP_MICROSECONDS = 60_000, 20
_sleep: Any = types.ExternalFunction("usleep", types.int32(types.uint32))


class Assignments(NamedTuple):
    documents: np.ndarray  # uint32
    words: np.ndarray  # uint32
    topics: np.ndarray  # uint16: z, which a sweep changes
    repeats: np.ndarray = np.ones(1, np.uint8)
    """The tokens that each entry stands for, or one number for all. The sparse draw takes 1."""


class Priors(NamedTuple):
    """All float32. Topic k's prior for word w is `beta[w]`, plus `prior_counts[w, k]` if given."""

    alpha: np.ndarray  # width, or for the dense kernel documents x width; 0 past the last topic
    beta: np.ndarray  # words
    mass: np.ndarray  # width: each topic's prior summed over the words; 1 past the last topic


def priors_of(alpha: np.ndarray, beta: np.ndarray, totals: np.ndarray) -> Priors:
    """Return the priors as kernels take them. `totals` sums `prior_counts` over the words."""
    mass = padded(beta.sum() + totals)
    mass[len(totals) :] = 1
    return Priors(padded(alpha), beta.astype(np.float32), mass)


class Rounds(NamedTuple):
    """All int64. Blocks are numbered round by round."""

    starts: np.ndarray  # each block's first token
    stops: np.ndarray
    totals: np.ndarray  # (rounds + 1) x width: row 0 has n[k], row r + 1 round r's changes
    claims: np.ndarray  # how many threads have asked for each block
    finished: np.ndarray  # one cell: the blocks that are done


@intrinsic
def uniforms(_: Any, counter: Any) -> Any:
    """Return two float32 in [0, 1): the top 48 bits of `random_bits`, less its last step."""
    result = types.UniTuple(types.float32, 2)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        word, real = ir.IntType(64), ir.FloatType()
        x = emit_mix(builder, args[0])
        halves = (builder.and_(builder.lshr(x, word(shift)), word(2**24 - 1)) for shift in (40, 16))
        draws = [builder.fmul(builder.sitofp(half, real), real(2.0**-24)) for half in halves]
        return context.make_tuple(builder, result, draws)

    return result(types.int64), emit


@helper
def open_block(rounds: Rounds, block: int, opening: Any) -> bool:
    """Wait for a block's round. Unless another thread has it, take it and set `opening` to n[k].

    A long wait means that some thread has lost its core, so this one sleeps and leaves it its own.
    """
    groups, width = rounds.totals.shape[0] - 1, rounds.totals.shape[1]
    spins = 0
    while atomic_get(rounds.finished, 0) < block - block % groups:
        spins += 1
        if spins > _SPINS:
            _sleep(min(spins - _SPINS, 10) * _NAP_MICROSECONDS)
    if atomic_add(rounds.claims, block, 1):
        return False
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


@kernel
def tally(rows: np.ndarray, topics: np.ndarray, repeats: np.ndarray, table: np.ndarray) -> None:
    """Add each token to its cell of a count table."""
    for token in range(len(rows)):
        cell = get(rows, token) * table.shape[1] + get(topics, token)
        bump(table, cell, get(repeats, min(token, len(repeats) - 1)))
