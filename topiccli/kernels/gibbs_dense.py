"""The Gibbs sweep that weighs every topic for every token."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from topiccli.kernels.blocks import (
    DONE,
    NO_TICKET,
    TAKEN,
    Priors,
    Schedule,
    Tokens,
    close_block,
    open_block,
    uniforms,
)
from topiccli.kernels.cells import atomic_add, bump, get, prefetch, put
from topiccli.kernels.compiling import kernel
from topiccli.kernels.lanes import count_within, load, local_row, mass_left, spread, store
from topiccli.kernels.layout import LANES, aligned_zeros, width_of


class _Scratch(NamedTuple):
    """One thread's own."""

    totals: np.ndarray  # int64, 2 x width
    inverse: np.ndarray  # float32, width


@cache
def _sweep_for(width: int) -> Callable[..., int]:
    """The kernel for rows of this width, compiled with its loops over topics unrolled."""

    @kernel
    def sweep(
        tokens: Tokens,
        document_topic_counts: np.ndarray,
        word_topic_counts: np.ndarray,
        prior_counts: Any,
        priors: Priors,
        schedule: Schedule,
        scratch: _Scratch,
        ranking: np.ndarray,
        streams: int,
        key: int,
        ticket: int,
    ) -> int:
        """Resample blocks until none is left, and give DONE, or else the ticket still held.

            p(z = k) ∝ (n[w,k] + β[w,k]) / (n[k] + Σβ[k]) · (n[d,k] + α[k])

        The count tables are int32, rows x width. One chain of draws is bound by latency, so a
        block is cut into `streams` distant runs, and a step takes one token out of each, draws
        them all and puts them back. One stream is the exact sampler.
        """
        documents, words, assigned = tokens
        alpha, beta, mass = priors
        totals, inverse = scratch
        sums = local_row(width)

        def count(token: int, change: int) -> None:
            topic = get(assigned, token)
            bump(document_topic_counts, get(documents, token) * width + topic, change)
            bump(word_topic_counts, get(words, token) * width + topic, change)
            size = np.float32(bump(totals, topic, change)) + get(mass, topic)
            put(inverse, topic, np.float32(1) / size)

        if ticket == NO_TICKET:
            ticket = atomic_add(schedule.counters, TAKEN, 1)
        while ticket < len(schedule.starts):
            if not open_block(schedule, ticket, mass, totals, inverse):
                return ticket
            start, stop = get(schedule.starts, ticket), get(schedule.stops, ticket)
            run = (stop - start + streams - 1) // streams
            for first in range(start, start + run):
                token = first
                while token < stop:
                    count(token, -1)
                    token += run
                token = first
                while token < stop:
                    word = get(words, token)
                    in_word, in_document = word * width, get(documents, token) * width
                    upcoming = get(words, min(token + 1, stop - 1)) * width
                    running = spread(0)
                    for at in range(0, width, LANES):
                        prefetch(word_topic_counts, upcoming + at)
                        by_word = load(word_topic_counts, in_word + at) + spread(get(beta, word))
                        if prior_counts is not None:
                            by_word = by_word + load(prior_counts, in_word + at)
                        by_document = load(document_topic_counts, in_document + at) + load(
                            alpha, at
                        )
                        running = running + by_word * load(inverse, at) * by_document
                        store(sums, at, running)
                    left, rank = mass_left(running, uniforms(key + token)[0]), 0
                    for at in range(0, width, LANES):
                        rank += count_within(load(sums, at), left)
                    put(assigned, token, get(ranking, rank))
                    token += run
                token = first
                while token < stop:
                    count(token, 1)
                    token += run
            ticket = close_block(schedule, ticket, totals)
        return DONE

    return sweep


@cache
def _ranking(topics: int) -> np.ndarray:
    """The topics in the order of a draw: lane by lane, then along the row.

    Rounding can land on a place past the last topic, which stands for the topic before it.
    """
    ranking = np.append(np.arange(width_of(topics)).reshape(-1, LANES).T, topics)
    real = np.maximum.accumulate(np.arange(len(ranking)) * (ranking < topics))
    return ranking[real].astype(np.uint16)


def dense_sampler(
    tokens: Tokens,
    document_topic_counts: np.ndarray,
    word_topic_counts: np.ndarray,
    prior_counts: np.ndarray | None,
    priors: Priors,
    schedule: Schedule,
    topics: int,
    streams: int,
) -> Callable[[int, int], int]:
    """The kernel with one thread's scratch, still lacking its key and ticket."""
    width = word_topic_counts.shape[1]
    scratch = _Scratch(aligned_zeros((2, width), np.int64), aligned_zeros((width,)))
    tables = tokens, document_topic_counts, word_topic_counts, prior_counts, priors
    return partial(_sweep_for(width), *tables, schedule, scratch, _ranking(topics), streams)
