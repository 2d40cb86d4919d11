"""The E step over one shard of documents: the unit of work of PLSA and variational LDA.

Shards depend on the corpus and K alone. A shard's counts by word are rounded to integers, in units
of 2^-30 of the word's tokens, so shards add up the same in any order and on any machine.
"""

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
_PIECES = 32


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


def most_shard_documents(topics: int) -> int:
    return SHARD_TABLE_CELLS // width_of(topics)


def shard_bounds(counts: Counts, topics: int) -> list[tuple[int, int]]:
    return list(pairwise(counts.bounds(SHARD_CELLS, most_shard_documents(topics))))


def shard_of(counts: Counts) -> Shard:
    sizes = np.bincount(counts.words, minlength=counts.vocabulary_size)
    words = np.flatnonzero(sizes).astype(np.uint32)
    keys = counts.words.astype(np.uint64) << np.uint64(32) | np.arange(
        len(counts.words), dtype=np.uint64
    )
    cells = np.sort(keys).astype(np.uint32)
    by_word = ByWord(words, offsets_of(sizes[words]), counts.cell_documents()[cells], cells)
    return Shard(counts, counts.lengths(), by_word)


def by_document(counts: Counts) -> ByDocument:
    return ByDocument(frozen(counts.offsets), frozen(counts.words), frozen(counts.counts))


def units_of(word_totals: np.ndarray) -> np.ndarray:
    """How many integer units make one token of each word."""
    return (WHOLE_WORD / np.maximum(word_totals, 1)).astype(np.float32)


def expect(
    shard: Shard,
    task: Task,
    word_weights: np.ndarray,
    units: np.ndarray,
    topic_counts: np.ndarray,
    word_sums: np.ndarray,
    threads: int,
) -> np.ndarray:
    """Improve `topic_counts` in place, and add the shard's counts by word to `word_sums`.

    Gives the shard's part of the objective, followed, if variational, by the slopes of alpha.
    """
    width, cells, by_word = topic_counts.shape[1], by_document(shard.counts), shard.by_word
    fit_documents, sum_by_word = document_fitter(width, task.variational), word_summer(width)
    fit = Fit(
        topic_counts, aligned_empty(topic_counts.shape), np.empty(len(cells.words), np.float32)
    )
    word_weights, units, alpha = frozen(word_weights), frozen(units), padded(task.alpha)
    by_word = ByWord(*map(frozen, by_word))

    def fit_piece(bounds: tuple[int, int]) -> np.ndarray:
        start, stop = bounds
        fit_documents(cells, word_weights, alpha, fit, task.steps, task.tolerance, start, stop)
        objective = log_normalizers(
            cells.counts, fit.ratios, cells.offsets[start], cells.offsets[stop]
        )
        if not task.variational:
            return np.array([objective])
        rows = slice(start, stop)
        bound, slopes = _document_terms(
            fit.topic_counts[rows], fit.weights[rows], shard.lengths[rows], task.alpha
        )
        return np.append(objective + bound, slopes)

    def sum_piece(bounds: tuple[int, int]) -> None:
        sum_by_word(by_word, word_weights, fit, units, word_sums, *bounds)

    results = thread_map(fit_piece, _pieces(cells.offsets), threads)
    thread_map(sum_piece, _pieces(by_word.offsets), threads)
    return np.sum(results, axis=0)


def _pieces(offsets: np.ndarray) -> list[tuple[int, int]]:
    """Runs of rows with about equal work, for threads to take."""
    work = offsets + np.arange(len(offsets))
    pieces = int(np.clip(work[-1] >> 13, 1, _PIECES))
    cuts = np.searchsorted(work, np.arange(pieces + 1) * work[-1] // pieces)
    return list(pairwise(cuts.tolist()))


def _document_terms(
    topic_counts: np.ndarray, weights: np.ndarray, lengths: np.ndarray, alpha: np.ndarray
) -> tuple[float, np.ndarray]:
    """log Δ(n + α) / Δ(α) - Σ n log a: the documents' terms of the bound at γ = α + n."""
    found = np.flatnonzero(topic_counts.reshape(-1) > NEGLIGIBLE)
    counts = topic_counts.reshape(-1)[found].astype(np.float64)
    cells = DocumentTopicCounts(found % topic_counts.shape[1], counts, 1, lengths, 1)
    used = (counts * portable.log(weights.reshape(-1)[found])).sum()
    return cells.evidence(alpha) - used, cells.slopes(alpha)
