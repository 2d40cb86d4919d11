"""The Gibbs sweep for many topics: it weighs only those that a token's document holds.

The split into two terms is that of SparseLDA (Yao, Mimno and McCallum 2009), taken word by word.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from topiccli.kernels.blocks import (
    Assignments,
    Priors,
    Rounds,
    close_block,
    open_block,
    uniforms,
)
from topiccli.kernels.compiling import kernel
from topiccli.kernels.draws import drawn_lane, mass_left
from topiccli.kernels.lanes import load, spread, store
from topiccli.kernels.layout import LANES, aligned_zeros
from topiccli.kernels.scalars import bump, get, get_bits, prefetch, put
from topiccli.kernels.topic_lists import find_entry, load_column, weigh_entries

PAGE = LANES * LANES
"""Topics are summed in pages: a page's sixteen column sums make one vector."""
_REFRESH = 256
"""Column sums are kept by increments, and summed anew after so many tokens of one word."""


class TopicLists(NamedTuple):
    entries: np.ndarray  # int32; see topic_lists.py
    spans: np.ndarray  # int64, documents x 2: where each list starts, and where its used part stops
    bits: int


class _SparseScratch(NamedTuple):
    """The working memory of one thread. Floats are 0 past the last topic, up to a whole page."""

    opening: np.ndarray  # n[k] when the block began
    changes: np.ndarray  # int32: what the block has added since
    inverse: np.ndarray  # 1 / (n[k] + Σβ[k])
    factors: np.ndarray  # f[k] of the word at hand
    smoothing: np.ndarray  # α[k] f[k]
    columns: np.ndarray  # its column sums, page by page
    sums: np.ndarray  # the running sums of one draw, lane by lane


@kernel
def _sweep(
    scratch: _SparseScratch,
    tokens: Assignments,
    lists: TopicLists,
    word_topic_counts: np.ndarray,
    prior_counts: Any,
    priors: Priors,
    rounds: Rounds,
    topics: int,
    key: int,
    blocks: np.ndarray,
) -> None:
    """Resample those of `blocks` that no other thread takes.

        p(z = k) ∝ n[d,k] f[k] + α[k] f[k],  where f[k] = (n[w,k] + β[w,k]) / (n[k] + Σβ[k])

    A block's tokens come word by word, so f changes in two cells a token. The first term has one
    weight for each entry of the document's list, the second one for each column of a page.
    """
    documents, words, assigned, _ = tokens
    entries, spans, bits = lists
    alpha, beta, mass = priors
    opening, changes, inverse, factors, smoothing, columns, sums = scratch
    width, column_count = word_topic_counts.shape[1], len(columns)
    one = 1 << bits
    # This is LANES. LLVM cannot tell, and so leaves short loops whole, with fewer branches to miss.
    step = column_count // ((width + PAGE - 1) // PAGE)

    def count(word: int, topic: int, change: int) -> None:
        size = get(opening, topic) + np.float32(bump(changes, topic, change))
        share = np.float32(1) / (size + get(mass, topic))
        put(inverse, topic, share)
        cell = word * width + topic
        factor = np.float32(bump(word_topic_counts, cell, change)) + get(beta, word)
        if prior_counts is not None:
            factor += get(prior_counts, cell)
        put(factors, topic, factor * share)
        smooth, column = factor * share * get(alpha, topic), (topic >> 8 << 4) | (topic & 15)
        put(columns, column, get(columns, column) + (smooth - get(smoothing, topic)))
        put(smoothing, topic, smooth)

    for block in blocks:
        if not open_block(rounds, block, opening):
            continue
        for at in range(0, width, LANES):
            store(inverse, at, spread(1) / (load(opening, at) + load(mass, at)))
        stop, current, refresh_at = get(rounds.stops, block), -1, 0
        for token in range(get(rounds.starts, block), stop):
            prefetch(spans, 2 * get(documents, min(token + 8, stop - 1)), 1)
            upcoming = get(spans, 2 * get(documents, min(token + 3, stop - 1)))
            prefetch(entries, upcoming, 1)
            prefetch(entries, upcoming + LANES, 1)
            prefetch(entries, upcoming + 2 * LANES, 1)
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
            at = 0
            while at < column_count:
                running = running + load(columns, at)
                store(sums, listed + at, running)
                at += step
            uniform, second_uniform = uniforms(key + token)
            top, lefts = listed + column_count - LANES, mass_left(running, uniform)
            store(sums, top, lefts)
            drawn = lane = drawn_lane(lefts)
            left = get_bits(sums, top + lane)
            at = 0
            while at < top:
                drawn += LANES * (get_bits(sums, at + lane) <= left)
                at += step

            if drawn < listed:
                entry = min(first + drawn, last - 1)
                new = get(entries, entry) & (one - 1)
            else:
                top = ((drawn - listed) >> 4 << 8) + lane
                depth = drawn_lane(mass_left(load_column(smoothing, top), second_uniform))
                new, entry = min(top + depth * LANES, topics - 1), last
                at = first
                while at < last:
                    lane = find_entry(entries, at, bits, new)
                    entry = at + lane if lane < LANES else entry
                    at += step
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
        close_block(rounds, block, changes)


def sparse_sampler(width: int) -> Callable[..., None]:
    """Return the kernel with one thread's scratch."""
    pages = -(-width // PAGE)
    opening, inverse, factors, smoothing, sums = aligned_zeros((5, pages * (PAGE + LANES) + LANES))
    changes, columns = aligned_zeros((width,), np.int32), aligned_zeros((pages * LANES,))
    scratch = _SparseScratch(opening, changes, inverse, factors, smoothing, columns, sums)
    return partial(_sweep, scratch)
