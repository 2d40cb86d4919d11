"""The E step of PLSA and of variational LDA, fused with the sums that their M steps need.

With document weights a[d,k] and word weights b[w,k], a token's responsibilities are
r[k] = a[d,k] b[w,k] / Z[d,w]. They are never stored: one kernel sums them by document and keeps
n(d,w) / Z[d,w] for each cell, and a second sums them by word. Every sum has one owner and one
order. All tables are float32, rows x width, and b is 0 past the last topic.
"""

from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from topiccli.kernels.compiling import kernel
from topiccli.kernels.lane_math import digamma, exp, log
from topiccli.kernels.lanes import add_whole, larger, largest, load, local_row, spread, store, total
from topiccli.kernels.layout import LANES
from topiccli.kernels.scalars import get, prefetch, put
from topiccli.kernels.uncompiled import LOWEST_THETA

_RUN_BYTES = 20_000
"""A document's words are taken in runs whose rows of weights fit the fastest cache."""
_UNROLLED_FROM = 2**17
"""The work on so many cells repays the second or two that a compiler takes."""
_LEAST_CAPACITY = 1024
_cells_by_width: Counter[int] = Counter()


class Build(NamedTuple):
    """Which compiled form of a kernel runs. They all give the same bits."""

    capacity: int  # the widest rows that it takes
    is_unrolled: bool  # whether it takes only those, and so is twice as quick


def build_for(width: int, cells: int) -> Build:
    """Return the build for so many more cells.

    That is one which any K shares, until this process has met enough work at this width.
    """
    _cells_by_width[width] += cells
    if _cells_by_width[width] >= _UNROLLED_FROM:
        return Build(width, is_unrolled=True)
    return Build(max(_LEAST_CAPACITY, 1 << (width - 1).bit_length()), is_unrolled=False)


class ByDocument(NamedTuple):
    offsets: np.ndarray  # int64
    words: np.ndarray  # uint32
    counts: np.ndarray  # uint32


class ByWord(NamedTuple):
    """The same cells, word by word."""

    words: np.ndarray  # uint32: each word that occurs
    offsets: np.ndarray  # int64
    documents: np.ndarray  # uint32
    cells: np.ndarray  # uint32: the cell's place in `ByDocument`


class Fit(NamedTuple):
    topic_counts: np.ndarray  # n[d,k] = Σ_w n(d,w) r[k]
    weights: np.ndarray  # the a[d,k] that gave them
    ratios: np.ndarray  # n(d,w) / Z[d,w] of each cell


@cache
def document_fitter(build: Build, variational: bool) -> Callable[..., None]:
    """Return `fit_documents`, compiled as the build says."""
    capacity, is_unrolled = build

    @kernel
    def fit_documents(
        cells: ByDocument,
        word_weights: np.ndarray,
        alpha: np.ndarray,
        fit: Fit,
        steps: int,
        tolerance: float,
        start: int,
        stop: int,
    ) -> None:
        """Improve `fit.topic_counts` of these documents, and write the rest of `fit`.

        A step sets a[k] ∝ n[k] + α[k], or ∝ exp ψ(n[k] + α[k]) if variational, then n from r. A
        document is done after `steps`, or when a step moves under `tolerance` of its tokens.
        Unless variational, `alpha` may have a row for each document.
        """
        offsets, words, counts = cells
        topic_counts, weights, ratios = fit
        width = capacity if is_unrolled else word_weights.shape[1]
        own, sums, last_cell = local_row(capacity), local_row(capacity), len(words) - 1
        for document in range(start, stop):
            row = document * width
            in_alpha = row * (alpha.ndim - 1)  # 0 if documents share one row
            for _ in range(steps):
                if variational:
                    peak = spread(-np.inf)
                    for at in range(0, width, LANES):
                        store(own, at, digamma(load(topic_counts, row + at) + load(alpha, at)))
                        peak = larger(peak, load(own, at))
                    peak = spread(largest(peak))
                    for at in range(0, width, LANES):
                        store(own, at, exp(load(own, at) - peak))
                else:
                    mass = spread(LOWEST_THETA)
                    for at in range(0, width, LANES):
                        store(own, at, load(topic_counts, row + at) + load(alpha, in_alpha + at))
                        mass = mass + load(own, at)
                    mass = spread(np.float32(1) / total(mass))
                    for at in range(0, width, LANES):
                        store(own, at, larger(load(own, at) * mass, spread(LOWEST_THETA)))

                for at in range(0, width, LANES):
                    store(sums, at, spread(0))
                first, end = get(offsets, document), get(offsets, document + 1)
                while first < end:
                    # Two short loops overlap better than one, and the rows stay in the cache.
                    last = min(first + _RUN_BYTES // (4 * width) + 1, end)
                    for cell in range(first, last):
                        word = get(words, cell) * width
                        upcoming = get(words, min(cell + 12, last_cell)) * width
                        products = spread(-0.0)
                        for at in range(0, width, LANES):
                            prefetch(word_weights, upcoming + at, 1)
                            products = products + load(own, at) * load(word_weights, word + at)
                        put(ratios, cell, np.float32(get(counts, cell)) / total(products))
                    for cell in range(first, last):
                        word, ratio = get(words, cell) * width, spread(get(ratios, cell))
                        for at in range(0, width, LANES):
                            store(sums, at, load(sums, at) + ratio * load(word_weights, word + at))
                    first = last

                moved, length = spread(0), spread(0)
                for at in range(0, width, LANES):
                    new = load(own, at) * load(sums, at)
                    moved = moved + larger(new - load(topic_counts, row + at), spread(0))
                    length = length + new
                    store(topic_counts, row + at, new)
                    store(weights, row + at, load(own, at))
                if total(moved) <= tolerance * total(length):
                    break

    return fit_documents


@cache
def word_summer(build: Build) -> Callable[..., None]:
    """Return `sum_by_word`, compiled as the build says."""
    capacity, is_unrolled = build

    @kernel
    def sum_by_word(
        cells: ByWord,
        word_weights: np.ndarray,
        fit: Fit,
        units: np.ndarray,
        word_sums: np.ndarray,
        start: int,
        stop: int,
    ) -> None:
        """Add units[w] Σ_d n(d,w) r[k], rounded, to the int32 `word_sums` of these listed words."""
        words, offsets, documents, places = cells
        _, weights, ratios = fit
        width = capacity if is_unrolled else word_weights.shape[1]
        sums, last_cell = local_row(capacity), len(places) - 1
        for index in range(start, stop):
            word = get(words, index)
            for at in range(0, width, LANES):
                store(sums, at, spread(0))
            for cell in range(get(offsets, index), get(offsets, index + 1)):
                row, ratio = get(documents, cell) * width, spread(get(ratios, get(places, cell)))
                upcoming = get(documents, min(cell + 14, last_cell)) * width
                prefetch(ratios, get(places, min(cell + 24, last_cell)), 1)
                for at in range(0, width, LANES):
                    prefetch(weights, upcoming + at, 1)
                    store(sums, at, load(sums, at) + ratio * load(weights, row + at))
            for at in range(0, width, LANES):
                counts = load(sums, at) * load(word_weights, word * width + at)
                add_whole(
                    word_sums, word * width + at, counts * spread(get(units, word)) + spread(0.5)
                )

    return sum_by_word


@kernel
def log_normalizers(counts: np.ndarray, ratios: np.ndarray, start: int, stop: int) -> float:
    """Return Σ n(d,w) log Z[d,w] over these cells. For PLSA it is the log-likelihood."""
    result, whole = 0.0, stop - (stop - start) % LANES
    for at in range(start, whole, LANES):
        result += total(load(counts, at) * log(load(counts, at) / load(ratios, at)))
    for cell in range(whole, stop):
        count = spread(get(counts, cell))
        result += largest(count * log(count / spread(get(ratios, cell))))
    return result


@kernel
def take_counts(
    word_sums: np.ndarray, units: np.ndarray, table: np.ndarray, totals: np.ndarray
) -> None:
    """Turn rows of `word_sums` into counts in `table`, and add them to `totals`.

    A count rounded to nothing keeps half a unit, so no word is impossible in any topic.
    """
    width = table.shape[1]
    for word in range(len(table)):
        row, unit = word * width, spread(np.float32(1) / get(units, word))
        for at in range(0, width, LANES):
            counts = larger(load(word_sums, row + at), spread(0.5)) * unit
            store(table, row + at, counts)
            store(totals, at, load(totals, at) + counts)


@kernel
def weigh_words(
    table: np.ndarray, offsets: np.ndarray, is_topic: np.ndarray, shifts: np.ndarray
) -> None:
    """Turn rows of λ[w,k] into exp(E log φ[k,w] - shifts[w]), and write the shifts.

    `offsets` is ψ(Σ_w λ[w,k]), and huge past the last topic, where `is_topic` is 0. The shift makes
    a row's largest weight 1, because exp ψ(β) alone would underflow.
    """
    width = table.shape[1]
    for word in range(len(table)):
        row, peak = word * width, spread(-np.inf)
        for at in range(0, width, LANES):
            store(table, row + at, digamma(load(table, row + at)) - load(offsets, at))
            peak = larger(peak, load(table, row + at))
        put(shifts, word, largest(peak))
        peak = spread(get(shifts, word))
        for at in range(0, width, LANES):
            store(table, row + at, exp(load(table, row + at) - peak) * load(is_topic, at))
