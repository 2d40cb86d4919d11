"""The Gibbs sweep that weighs every topic for every token."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from topiccli.kernels.blocks import Assignments, Priors, Rounds, close_block, open_block, uniforms
from topiccli.kernels.compiling import kernel
from topiccli.kernels.draws import draw_lanes, drawn_lane, drawn_row, mass_left, uniform_lanes
from topiccli.kernels.lanes import load, local_row, spread, store
from topiccli.kernels.layout import LANES, aligned_zeros
from topiccli.kernels.scalars import bump, get, get_bits, prefetch, put


class _DenseScratch(NamedTuple):
    """The working memory of one thread."""

    opening: np.ndarray  # float32: n[k] when the block began
    changes: np.ndarray  # int32: what the block has added since
    sums: np.ndarray  # float32, LANES x width: each stream's running sums of weights, lane by lane


@cache
def _sweep_for(width: int) -> Callable[..., None]:
    """Return the kernel for rows of this width, compiled with its loops over topics unrolled."""
    rows, last = width // LANES, width - LANES

    @kernel
    def sweep(
        scratch: _DenseScratch,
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
    ) -> None:
        """Resample those of `blocks` that no other thread takes.

            p(z = k) ∝ (n[w,k] + β[w,k]) / (n[k] + Σβ[k]) · (n[d,k] + α[k])

        The count tables are uint16 or int32, rows x width. One chain of draws is bound by latency,
        so a block may interleave up to LANES distant runs of tokens: a step takes the next token
        of each out of the counts, draws them all and puts them back. One stream is the exact
        sampler.
        """
        documents, words, assigned, repeats = tokens
        repeats_mask = -1 if len(repeats) > 1 else 0  # One number may stand for all tokens.
        alpha, beta, mass = priors
        opening, changes, sums = scratch
        inverse, drawn, lefts = local_row(width), local_row(LANES), local_row(LANES)

        def count(token: int, sign: int) -> None:
            topic, change = get(assigned, token), sign * get(repeats, token & repeats_mask)
            bump(document_topic_counts, get(documents, token) * width + topic, change)
            bump(word_topic_counts, get(words, token) * width + topic, change)
            bump(changes, topic, change)

        def assign(token: int, row: int, lane: int, left: int) -> None:
            topic = lane + LANES * drawn_row(sums, row + lane, rows, left)
            put(assigned, token, min(topic, topics - 1))

        for block in blocks:
            if not open_block(rounds, block, opening):
                continue
            first, stop = get(rounds.starts, block), get(rounds.stops, block)
            while first < stop:
                size = min(streams, stop - first)
                ahead = min(first + LANES, stop - size)
                for stream in range(size):
                    count(first + stream, -1)
                for at in range(0, width, LANES):
                    total = load(opening, at) + load(changes, at) + load(mass, at)
                    store(inverse, at, spread(1) / total)
                for stream in range(size):
                    prefetch(word_topic_counts, get(words, ahead + stream) * width, width)
                    prefetch(document_topic_counts, get(documents, ahead + stream) * width, width)
                    word = get(words, first + stream)
                    in_word, in_document = word * width, get(documents, first + stream) * width
                    in_alpha = in_document * (alpha.ndim - 1)  # 0 if documents share one row
                    running, smoothing = spread(-0.0), spread(get(beta, word))
                    for at in range(0, width, LANES):
                        by_word = load(word_topic_counts, in_word + at) + smoothing
                        if prior_counts is not None:
                            prefetch(prior_counts, get(words, ahead + stream) * width + at, 1)
                            by_word = by_word + load(prior_counts, in_word + at)
                        by_document = load(document_topic_counts, in_document + at)
                        by_document = by_document + load(alpha, in_alpha + at)
                        running = running + by_word * (by_document * load(inverse, at))
                        store(sums, stream * width + at, running)
                if size == 1:
                    left = mass_left(load(sums, last), uniforms(key + first)[0])
                    store(lefts, 0, left)
                    assign(first, 0, drawn_lane(left), get_bits(lefts, drawn_lane(left)))
                else:
                    draw_lanes(sums, last, width, uniform_lanes(key + first), drawn, lefts)
                    for stream in range(size):
                        lane, row = get_bits(drawn, stream), stream * width
                        assign(first + stream, row, lane, get_bits(lefts, stream))
                for stream in range(size):
                    count(first + stream, 1)
                first += size
            close_block(rounds, block, changes)

    return sweep


def dense_sampler(width: int, streams: int) -> Callable[..., None]:
    """Return the kernel with one thread's scratch."""
    opening, changes = aligned_zeros((width,)), aligned_zeros((width,), np.int32)
    scratch = _DenseScratch(opening, changes, aligned_zeros((LANES, width)))
    return partial(_sweep_for(width), scratch, streams)
