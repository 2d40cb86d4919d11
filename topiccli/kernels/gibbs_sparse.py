"""The Gibbs sweep for many topics: it weighs only those that a token's document holds."""

from collections.abc import Callable
from functools import partial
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
from topiccli.kernels.lanes import load, pick_lane, spread, store
from topiccli.kernels.layout import LANES, aligned_zeros
from topiccli.kernels.topic_lists import find_entry, load_column, weigh_entries

PAGE = LANES * LANES
"""Topics are summed in pages: a page's sixteen column sums make one vector."""
_REFRESH = 256
"""Column sums are kept by increments, and summed anew after so many tokens of one word."""


class TopicLists(NamedTuple):
    entries: np.ndarray  # int32; see topic_lists.py
    spans: np.ndarray  # int64, documents x 2: where each list starts, and where its used part stops
    bits: int


class _Scratch(NamedTuple):
    """One thread's own. The float32 arrays are zero past the last topic, up to a whole page."""

    totals: np.ndarray  # int64, 2 x width
    inverse: np.ndarray
    factors: np.ndarray  # f[k] of the word at hand
    smoothing: np.ndarray  # α[k] f[k]
    columns: np.ndarray  # its column sums, page by page
    sums: np.ndarray


@kernel
def _sweep(
    tokens: Tokens,
    lists: TopicLists,
    word_topic_counts: np.ndarray,
    prior_counts: Any,
    priors: Priors,
    schedule: Schedule,
    scratch: _Scratch,
    topics: int,
    key: int,
    ticket: int,
) -> int:
    """Resample blocks until none is left, and give DONE, or else the ticket still held.

        p(z = k) ∝ n[d,k] f[k] + α[k] f[k],  where f[k] = (n[w,k] + β[w,k]) / (n[k] + Σβ[k])

    A block's tokens come word by word, so f changes in two cells a token. The first term has one
    weight for each entry of the document's list, the second one for each column of a page.
    """
    documents, words, assigned = tokens
    entries, spans, bits = lists
    alpha, beta, mass = priors
    totals, inverse, factors, smoothing, columns, sums = scratch
    width, column_count = word_topic_counts.shape[1], len(columns)
    one = 1 << bits

    def count(word: int, topic: int, change: int) -> None:
        share = np.float32(1) / (np.float32(bump(totals, topic, change)) + get(mass, topic))
        put(inverse, topic, share)
        cell = word * width + topic
        factor = np.float32(bump(word_topic_counts, cell, change)) + get(beta, word)
        if prior_counts is not None:
            factor += get(prior_counts, cell)
        put(factors, topic, factor * share)
        smooth, column = factor * share * get(alpha, topic), (topic >> 8 << 4) | (topic & 15)
        put(columns, column, get(columns, column) + (smooth - get(smoothing, topic)))
        put(smoothing, topic, smooth)

    if ticket == NO_TICKET:
        ticket = atomic_add(schedule.counters, TAKEN, 1)
    while ticket < len(schedule.starts):
        if not open_block(schedule, ticket, mass, totals, inverse):
            return ticket
        stop, current, refresh_at = get(schedule.stops, ticket), -1, 0
        for token in range(get(schedule.starts, ticket), stop):
            prefetch(spans, 2 * get(documents, min(token + 8, stop - 1)))
            upcoming = get(spans, 2 * get(documents, min(token + 3, stop - 1)))
            prefetch(entries, upcoming)
            prefetch(entries, upcoming + LANES)
            prefetch(entries, upcoming + 2 * LANES)
            word, old, span = get(words, token), get(assigned, token), 2 * get(documents, token)
            count(word, old, -1)
            if word != current or token == refresh_at:
                current, refresh_at = word, token + _REFRESH
                for page in range(0, width, PAGE):
                    column_sums = spread(0)
                    for at in range(page, min(page + PAGE, width), LANES):
                        row = load(word_topic_counts, word * width + at) + spread(get(beta, word))
                        if prior_counts is not None:
                            row = row + load(prior_counts, word * width + at)
                        row = row * load(inverse, at)
                        store(factors, at, row)
                        row = row * load(alpha, at)
                        store(smoothing, at, row)
                        column_sums = column_sums + row
                    store(columns, page >> 4, column_sums)

            first, last = get(spans, span), get(spans, span + 1)
            running, own, listed = spread(0), first, 0
            while first + listed < last:
                weights, lane = weigh_entries(entries, first + listed, bits, old, factors)
                own = first + listed + lane if lane < LANES else own
                running = running + weights
                store(sums, listed, running)
                listed += LANES
            for at in range(0, column_count, LANES):
                running = running + load(columns, at)
                store(sums, listed + at, running)
            uniform, second_uniform = uniforms(key + token)
            lane, left = pick_lane(running, uniform)
            drawn = lane
            for at in range(0, listed + column_count - LANES, LANES):
                drawn += LANES * (get(sums, at + lane) <= left)

            if drawn < listed:
                entry = min(first + drawn, last - 1)
                new = get(entries, entry) & (one - 1)
            else:
                top = ((drawn - listed) >> 4 << 8) + lane
                depth, _ = pick_lane(load_column(smoothing, top), second_uniform)
                new, entry = min(top + depth * LANES, topics - 1), last
                for at in range(first, last, LANES):
                    lane = find_entry(entries, at, bits, new)
                    entry = at + lane if lane < LANES else entry
                put(entries, entry, get(entries, entry) >> bits << bits | new)
                last += entry == last
            bump(entries, entry, one)
            if bump(entries, own, -one) < one:
                last -= 1
                put(entries, own, get(entries, last))
                put(entries, last, topics)
            put(spans, span + 1, last)
            put(assigned, token, new)
            count(word, new, 1)
        ticket = close_block(schedule, ticket, totals)
    return DONE


def sparse_sampler(
    tokens: Tokens,
    lists: TopicLists,
    word_topic_counts: np.ndarray,
    prior_counts: np.ndarray | None,
    priors: Priors,
    schedule: Schedule,
    topics: int,
) -> Callable[[int, int], int]:
    """The kernel with one thread's scratch, still lacking its key and ticket."""
    width = word_topic_counts.shape[1]
    pages = -(-width // PAGE)
    inverse, factors, smoothing, sums = aligned_zeros((4, pages * (PAGE + LANES) + LANES))
    totals, columns = aligned_zeros((2, width), np.int64), aligned_zeros((pages * LANES,))
    scratch = _Scratch(totals, inverse, factors, smoothing, columns, sums)
    return partial(
        _sweep, tokens, lists, word_topic_counts, prior_counts, priors, schedule, scratch, topics
    )
