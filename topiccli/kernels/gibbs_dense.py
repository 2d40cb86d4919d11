"""The Gibbs sweep of a large corpus, in which n[w,k] stays as it was when the sweep began.

Documents are then independent, so any thread or machine can sweep any of them, and φ is worked out
once a sweep and not once a token. This is approximate distributed LDA (Newman et al. 2009), with
each document as a processor.
"""

from typing import Any, NamedTuple

import numpy as np

from topiccli.kernels.compiling import kernel
from topiccli.kernels.draws import (
    LAST_LEVEL,
    draw_lanes,
    halve,
    searchable_sums,
    top_level,
    uniform_lanes,
)
from topiccli.kernels.lanes import larger, load, local_row, spread, store
from topiccli.kernels.layout import LANES, aligned_zeros
from topiccli.kernels.scalars import get, get_bits, local_integers, prefetch, put
from topiccli.kernels.tokens import Assignments, count_document

_SQUARE = LANES * LANES
LEAST_SHARE = 1e-6
"""What is left of a topic's total, at least, when a token that is nearly all of it is taken out."""


class Streams(NamedTuple):
    """The working memory of one sweep. Each of `LANES` streams has a row."""

    rows: np.ndarray  # float32, width + LANES: n[d,k] + α[k] of the document that it is in
    sums: np.ndarray  # float32: the running sums of its weights, lane by lane
    counts: np.ndarray  # int32, one row of the width: all 0 between uses


def streams_for(width: int) -> Streams:
    rows, sums = aligned_zeros((LANES, width + LANES)), searchable_sums(LANES, width)
    return Streams(rows, sums, np.zeros(width, np.int32))


@kernel
def write_phi(
    counts: np.ndarray, beta: np.ndarray, extra: Any, inverses: np.ndarray, phi: np.ndarray
) -> None:
    """Write φ[w,k] = (n[w,k] + β[w] + extra[w,k]) · inverses[k] for some words."""
    width = len(inverses)
    for word in range(len(counts)):
        for at in range(0, width, LANES):
            cell = word * width + at
            row = load(counts, cell) + spread(get(beta, word))
            if extra is not None:
                row = row + load(extra, cell)
            store(phi, cell, row * load(inverses, at))


@kernel
def sweep_dense(
    tokens: Assignments,
    alpha: np.ndarray,
    phi: np.ndarray,
    inverses: np.ndarray,
    topic_count: int,
    key: int,
    streams: Streams,
) -> None:
    """Draw each token's topic anew, weighing every topic.

        p(z = k) ∝ φ[w,k] · (n[d,k] + α[k]),  with the token itself out of every count

    `inverses` has 1 / (n[k] + Σβ[k]), and 0 past the last topic. `alpha` has one row, or one for
    each document.

    One chain of draws would be bound by latency, so the tokens are cut into `LANES` streams, and a
    step draws the next token of each. A document that is cut has its own n[d,k] in each stream.
    """
    offsets, words, topics, repeats = tokens
    rows, sums, counts = streams
    width, stride = len(inverses), rows.shape[1]
    alpha_stride = width if len(alpha) > 1 else 0
    # This is LANES. LLVM cannot tell, and so leaves short loops whole, with fewer branches to miss.
    step = stride - width
    run = (len(words) + LANES - 1) // LANES
    last = len(words) - 1

    # Of each stream: its document, the step that leaves it, and its next two tokens' rows of φ.
    documents, ends = local_integers(LANES), local_integers(LANES)
    starts, upcoming = local_integers(LANES), local_integers(LANES)
    # Of each stream's token: its size, its topic's cell in `rows`, and that topic's three terms.
    sizes, cells = local_row(LANES), local_integers(LANES)
    by_document, by_word, by_topic = local_row(LANES), local_row(LANES), local_row(LANES)
    finals, drawn, lefts = local_row(_SQUARE), local_row(LANES), local_row(LANES)
    found, first_level = local_integers(LANES), top_level(width)

    def enter_document(stream: int, token: int) -> None:
        document = get(documents, stream)
        while get(offsets, document + 1) <= token:
            document += 1
        put(documents, stream, document)
        put(ends, stream, get(offsets, document + 1) - stream * run)
        count_document(tokens, document, counts, 0)
        at = 0
        while at < width:
            row = load(counts, at) + load(alpha, document * alpha_stride + at)
            store(rows, stream * stride + at, row)
            at += step
        for topic in range(width):
            put(counts, topic, 0)

    def look_up(stream: int, old: int) -> None:
        put(cells, stream, stream * stride + old)
        put(by_document, stream, get(rows, stream * stride + old))
        put(by_word, stream, get(phi, get(starts, stream) + old))
        put(by_topic, stream, get(inverses, old))

    def add_weights(running: Any, stream: int, at: int) -> Any:
        prefetch(phi, get(upcoming, stream) + at, 1)
        running = running + load(phi, get(starts, stream) + at) * load(rows, stream * stride + at)
        store(sums, stream * sums.shape[1] + at, running)
        return running

    def weigh_two(stream: int) -> None:
        first, second, at = spread(0), spread(0), 0
        while at < width:
            first = add_weights(first, stream, at)
            second = add_weights(second, stream + 1, at)
            at += step
        store(finals, stream * LANES, first)
        store(finals, (stream + 1) * LANES, second)

    def ask_ahead(token: int) -> None:
        """So many streams are more than the CPU follows by itself."""
        prefetch(words, token + 2 * LANES, 1)
        prefetch(topics, token + 4 * LANES, 1)
        prefetch(repeats, (token + 2 * LANES) * (len(repeats) > 1), 1)

    for stream in range(LANES):
        put(upcoming, stream, get(words, min(stream * run, last)) * width)
    store(sizes, 0, spread(get(repeats, 0)))

    next_entry = 0
    for place in range(run):
        active = (len(words) - place + run - 1) // run
        ask_ahead((place & (LANES - 1)) * run + place)
        for stream in range(LANES):
            put(starts, stream, get(upcoming, stream))
        for stream in range(active - (active * run - run + place == last)):
            put(upcoming, stream, get(words, stream * run + place + 1) * width)
        for stream in range(active if len(repeats) > 1 else 0):
            put(sizes, stream, get(repeats, stream * run + place))
        if place >= next_entry:
            next_entry = run
            for stream in range(active):
                if place == get(ends, stream):
                    enter_document(stream, stream * run + place)
                next_entry = min(next_entry, get(ends, stream))
        for stream in range(active):
            look_up(stream, get(topics, stream * run + place))

        # φ is shared, so the document's cell is scaled to take the token out of φ as well.
        others = load(by_document, 0) - load(sizes, 0)
        own = load(sizes, 0) * load(by_topic, 0)
        above = others * larger(load(by_word, 0) - own, spread(0))
        below = load(by_word, 0) * larger(spread(1) - own, spread(LEAST_SHARE))
        store(by_document, 0, others)
        store(by_word, 0, above / below)
        for stream in range(active):
            put(rows, get(cells, stream), get(by_word, stream))

        for stream in range(0, LANES, 2):
            weigh_two(stream)
        draw_lanes(finals, uniform_lanes(key + place * LANES), drawn, lefts)
        for stream in range(LANES):
            put(found, stream, stream * sums.shape[1] + get_bits(drawn, stream))
        for level in range(first_level, LAST_LEVEL - 1, -1):
            for stream in range(LANES):
                put(found, stream, halve(sums, get(found, stream), level, get_bits(lefts, stream)))
        for stream in range(active):
            new = min(get(found, stream) & (sums.shape[1] - 1), topic_count - 1)
            put(topics, stream * run + place, new)
            put(rows, get(cells, stream), get(by_document, stream))
        for stream in range(active):
            cell = stream * stride + get(topics, stream * run + place)
            put(rows, cell, get(rows, cell) + get(sizes, stream))
