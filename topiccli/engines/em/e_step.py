"""The E step over one shard of documents: the unit of work of PLSA and variational LDA.

Shards depend on the corpus and K alone. A shard's counts by word are rounded to integers, in units
of 2^-30 of the word's tokens, so shards add up the same in any order and on any machine.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.priors import DocumentTopicCounts
from topiccli.kernels import portable
from topiccli.kernels.expectation import (
    ByDocument,
    ByWord,
    Fit,
    build_for,
    document_fitter,
    log_normalizers,
    word_summer,
)
from topiccli.kernels.layout import aligned_empty, frozen, padded, width_of
from topiccli.runtime.ragged import offsets_of
from topiccli.runtime.threads import thread_map

SHARD_CELLS, SHARD_TABLE_CELLS = 2**20, 2**22
WHOLE_WORD = 2.0**30
NEGLIGIBLE = 1e-6
"""Expected counts below this are left out of the bound and of the priors' updates."""
_MOST_PIECES, _LEAST_PIECE_WORK = 32, 2**13


class Shard(NamedTuple):
    counts: Counts
    lengths: np.ndarray
    by_word: ByWord


class Task(NamedTuple):
    """What a pass asks of every shard."""

    topics: int
    alpha: np.ndarray
    variational: bool
    steps: int
    tolerance: float


class DocumentTerms(NamedTuple):
    """What the E step finds that adds up over documents."""

    objective: float
    alpha_slopes: np.ndarray
    """As `improved_alpha` takes them. PLSA has none."""

    @classmethod
    def sum_of(cls, parts: Sequence["DocumentTerms"]) -> "DocumentTerms":
        sums = np.sum([np.append(part.objective, part.alpha_slopes) for part in parts], axis=0)
        return cls(float(sums[0]), sums[1:])


def most_shard_documents(topics: int) -> int:
    return SHARD_TABLE_CELLS // width_of(topics)


def shard_bounds(counts: Counts, topics: int) -> list[tuple[int, int]]:
    return list(pairwise(counts.bounds(SHARD_CELLS, most_shard_documents(topics))))


def shard_of(counts: Counts) -> Shard:
    """Return the counts with an index of their cells by word."""
    sizes = np.bincount(counts.words, minlength=counts.vocabulary_size)
    words = np.flatnonzero(sizes).astype(np.uint32)
    # Sorting (word, cell) as one number is much faster than a stable argsort.
    keys = counts.words.astype(np.uint64) << np.uint64(32)
    keys |= np.arange(len(keys), dtype=np.uint64)
    cells = np.sort(keys).astype(np.uint32)
    by_word = ByWord(words, offsets_of(sizes[words]), counts.cell_documents()[cells], cells)
    return Shard(counts, counts.lengths(), by_word)


def by_document(counts: Counts) -> ByDocument:
    return ByDocument(frozen(counts.offsets), frozen(counts.words), frozen(counts.counts))


def units_of(word_totals: np.ndarray) -> np.ndarray:
    """Return how many integer units make one token of each word."""
    return (WHOLE_WORD / np.maximum(word_totals, 1)).astype(np.float32)


def expect(
    shard: Shard,
    task: Task,
    word_weights: np.ndarray,
    units: np.ndarray,
    topic_counts: np.ndarray,
    word_sums: np.ndarray,
    threads: int,
) -> DocumentTerms:
    """Improve `topic_counts` in place, and add the shard's counts by word to `word_sums`."""
    build = build_for(topic_counts.shape[1], len(shard.counts.words))
    fit_documents = document_fitter(build, task.variational)
    sum_by_word = word_summer(build)
    cells = by_document(shard.counts)
    by_word = ByWord(*map(frozen, shard.by_word))
    fit = Fit(
        topic_counts=topic_counts,
        weights=aligned_empty(topic_counts.shape),
        ratios=np.empty(len(cells.words), np.float32),
    )
    word_weights = frozen(word_weights)
    units = frozen(units)
    alpha = padded(task.alpha)

    def fit_piece(rows: slice) -> DocumentTerms:
        start, stop = rows.start, rows.stop
        fit_documents(cells, word_weights, alpha, fit, task.steps, task.tolerance, start, stop)
        by_words = log_normalizers(
            cells.counts, fit.ratios, cells.offsets[start], cells.offsets[stop]
        )
        if not task.variational:
            return DocumentTerms(by_words, np.empty(0))
        by_topics = _topic_terms(
            fit.topic_counts[rows], fit.weights[rows], shard.lengths[rows], task.alpha
        )
        return DocumentTerms(by_words + by_topics.objective, by_topics.alpha_slopes)

    def sum_piece(rows: slice) -> None:
        sum_by_word(by_word, word_weights, fit, units, word_sums, rows.start, rows.stop)

    terms = thread_map(fit_piece, _pieces(cells.offsets), threads)
    thread_map(sum_piece, _pieces(by_word.offsets), threads)
    return DocumentTerms.sum_of(terms)


def _pieces(offsets: np.ndarray) -> list[slice]:
    """Return runs of rows with about equal work, for threads to take."""
    work = offsets + np.arange(len(offsets))
    pieces = int(np.clip(work[-1] // _LEAST_PIECE_WORK, 1, _MOST_PIECES))
    cuts = np.searchsorted(work, np.arange(pieces + 1) * work[-1] // pieces)
    return [slice(start, stop) for start, stop in pairwise(cuts.tolist())]


def _topic_terms(
    topic_counts: np.ndarray, weights: np.ndarray, lengths: np.ndarray, alpha: np.ndarray
) -> DocumentTerms:
    """Return log Δ(n + α) / Δ(α) - Σ n log a: the documents' terms of the bound at γ = α + n."""
    found = np.flatnonzero(topic_counts.reshape(-1) > NEGLIGIBLE)
    counts = topic_counts.reshape(-1)[found].astype(np.float64)
    cells = DocumentTopicCounts(
        topics=found % topic_counts.shape[1],
        counts=counts,
        repeats=1,
        lengths=lengths,
        length_repeats=1,
    )
    used = (counts * portable.log(weights.reshape(-1)[found])).sum()
    return DocumentTerms(cells.evidence(alpha) - used, cells.slopes(alpha))
