"""The Gibbs sweep that weighs every topic for every token."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from topiccli.kernels.blocks import (
    Assignments,
    Priors,
    Rounds,
    await_round,
    close_block,
    open_block,
    uniforms,
)
from topiccli.kernels.compiling import kernel
from topiccli.kernels.lanes import drawn_lane, load, local_row, mass_left, spread, store
from topiccli.kernels.layout import LANES, aligned_zeros
from topiccli.kernels.scalars import bump, get, get_bits, prefetch, put


class _Scratch(NamedTuple):
    """One thread's own."""

    opening: np.ndarray  # float32: n[k] when the block began
    changes: np.ndarray  # int32: what the block has added since
    sums: np.ndarray  # float32, streams x width: running sums of the weights, lane by lane


@cache
def _sweep_for(width: int) -> Callable[..., int]:
    """The kernel for rows of this width, compiled with its loops over topics unrolled."""

    @kernel
    def sweep(
        scratch: _Scratch,
        streams: int,
        tokens: Assignments,
        document_topic_counts: np.ndarray,
        word_topic_counts: np.ndarray,
        prior_counts: Any,
        priors: Priors,
        rounds: Rounds,
        topics: int,
        key: int,
        blocks: np.ndarray,
    ) -> int:
        """Resample those of `blocks` that no other thread takes. Gives how many it got past.

            p(z = k) ∝ (n[w,k] + β[w,k]) / (n[k] + Σβ[k]) · (n[d,k] + α[k])

        The count tables are int32, rows x width. One chain of draws is bound by latency, so a
        block is cut into `streams` distant runs, and a step takes one token out of each, draws
        them all and puts them back. One stream is the exact sampler.
        """
        documents, words, assigned = tokens
        alpha, beta, mass = priors
        opening, changes, sums = scratch
        inverse = local_row(width)

        def count(token: int, change: int) -> None:
            topic = get(assigned, token)
            bump(document_topic_counts, get(documents, token) * width + topic, change)
            bump(word_topic_counts, get(words, token) * width + topic, change)
            bump(changes, topic, change)

        for passed in range(len(blocks)):
            block = get(blocks, passed)
            if not await_round(rounds, block):
                return passed
            if not open_block(rounds, block, opening):
                continue
            start, stop = get(rounds.starts, block), get(rounds.stops, block)
            run = (stop - start + streams - 1) // streams
            for first in range(start, start + run):
                token = first
                while token < stop:
                    count(token, -1)
                    token += run
                for at in range(0, width, LANES):
                    size = load(opening, at) + load(changes, at) + load(mass, at)
                    store(inverse, at, spread(1) / size)
                token, row = first, 0
                while token < stop:
                    word = get(words, token)
                    in_word, in_document = word * width, get(documents, token) * width
                    in_alpha = in_document * (alpha.ndim - 1)
                    upcoming = get(words, min(token + 1, stop - 1)) * width
                    running, smoothing = spread(-0.0), spread(get(beta, word))
                    for at in range(0, width, LANES):
                        prefetch(word_topic_counts, upcoming + at)
                        by_word = load(word_topic_counts, in_word + at) + smoothing
                        if prior_counts is not None:
                            by_word = by_word + load(prior_counts, in_word + at)
                        by_document = load(document_topic_counts, in_document + at)
                        by_document = (by_document + load(alpha, in_alpha + at)) * load(inverse, at)
                        running = running + by_word * by_document
                        store(sums, row + at, running)
                    token, row = token + run, row + width
                token, row = first, width - LANES
                while token < stop:
                    store(sums, row, mass_left(load(sums, row), uniforms(key + token)[0]))
                    token, row = token + run, row + width
                token, row = first, 0
                while token < stop:
                    topic = lane = drawn_lane(load(sums, row + width - LANES))
                    left = get_bits(sums, row + width - LANES + lane)
                    for at in range(0, width - LANES, LANES):
                        topic += LANES * (get_bits(sums, row + at + lane) <= left)
                    put(assigned, token, min(topic, topics - 1))
                    token, row = token + run, row + width
                token = first
                while token < stop:
                    count(token, 1)
                    token += run
            close_block(rounds, block, changes)
        return len(blocks)

    return sweep


def dense_sampler(width: int, streams: int) -> Callable[..., int]:
    """The kernel with one thread's scratch."""
    opening, changes = aligned_zeros((width,)), aligned_zeros((width,), np.int32)
    scratch = _Scratch(opening, changes, aligned_zeros((streams, width)))
    return partial(_sweep_for(width), scratch, streams)
