"""A run of documents with the topics of their tokens: the part of a chain that one thread holds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.gibbs.sweeps import DenseSweep, SparseSweep, Sweep, document_keys
from topiccli.engines.signatures import NonzeroCells
from topiccli.kernels.layout import frozen
from topiccli.kernels.randomness import random_bits
from topiccli.kernels.tokens import COPIES, Assignments, count_by_document, repeat_words
from topiccli.runtime.ragged import offsets_of
from topiccli.runtime.threads import row_slices
from topiccli.storage.blobs import Value

DENSE_SHARDS, FEWEST_DENSE_CELLS, MOST_DENSE_CELLS = 64, 2**15, 2**18
MOST_SPARSE_CELLS = 2**21
_MOST_DOCUMENTS = 2**18
_MOST_BALLS = 2**24
"""Larger counts are scaled down before first topics are drawn from them."""
_ONCE = frozen(np.ones(1, np.uint32))


def shard_bounds(counts: Counts, sweep: type[Sweep], workers: int) -> list[int]:
    """Return the first row of each shard, and the end of the last.

    The dense sweep cuts each shard into streams, so its shards are set by the corpus alone. The
    sparse sweep draws alike in any shards, and pays for each word in each, so it gets few.
    """
    cells = len(counts.words)
    if sweep is DenseSweep:
        size = min(max(cells // DENSE_SHARDS, FEWEST_DENSE_CELLS), MOST_DENSE_CELLS)
        return counts.bounds(size, _MOST_DOCUMENTS)
    if sweep is SparseSweep:
        return even_bounds(counts, workers * (1 + cells // (workers * MOST_SPARSE_CELLS)))
    return [0, counts.documents]


def even_bounds(counts: Counts, parts: int) -> list[int]:
    """Return the bounds of at most so many shards with about equal cells."""
    cuts = np.searchsorted(counts.offsets, np.arange(parts) * len(counts.words) // parts)
    return np.unique(np.append(cuts, counts.documents)).tolist()


class Histogram(NamedTuple):
    """Distinct whole numbers, and how often each occurs."""

    values: np.ndarray
    repeats: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> "Histogram":
        return cls(*np.unique(values, return_counts=True))

    @classmethod
    def sum_of(cls, parts: Iterable["Histogram"]) -> "Histogram":
        values, repeats = map(np.concatenate, zip(*parts, strict=True))
        distinct, places = np.unique(values, return_inverse=True)
        return cls(distinct, np.bincount(places, repeats).astype(np.int64))


@dataclass(frozen=True)
class StartingTopics(Value):
    """Draws a token's first topic: in proportion to its word's counts, or else uniformly."""

    topic_count: int
    key: int
    counts: NonzeroCells | None
    words: int

    @cached_property
    def _urns(self) -> tuple[np.ndarray, np.ndarray]:
        """Each word's topics, as often as it has them, and where each word's part starts."""
        assert self.counts
        scale = min(_MOST_BALLS / max(self.counts.counts.sum(dtype=np.float64), 1), 1)
        balls = np.ceil(self.counts.counts * scale).astype(np.int64)
        starts = offsets_of(balls)[np.searchsorted(self.counts.words, np.arange(self.words + 1))]
        return np.append(np.repeat(self.counts.topics, balls), np.uint16(0)), starts

    def draw(self, tokens: Assignments, first: int) -> None:
        """Write the topics of these tokens, whose first document is row `first` of the corpus."""
        keys = np.repeat(document_keys(tokens, first), np.diff(tokens.offsets))
        for piece in row_slices(len(keys), 1, cells=2**16):
            bits = random_bits(self.key, keys[piece] + np.arange(piece.start, piece.stop))
            uniforms = (bits >> np.uint64(11)).view(np.int64) * 2.0**-53
            tokens.topics[piece] = uniforms * self.topic_count
            if self.counts:
                balls, starts = self._urns
                firsts = starts.take(tokens.words[piece])
                sizes = starts[1:].take(tokens.words[piece]) - firsts
                drawn = balls.take(firsts + (uniforms * sizes).astype(np.int64))
                np.copyto(tokens.topics[piece], drawn, where=sizes > 0)


class ChainShard:
    def __init__(
        self,
        first: int,
        offsets: np.ndarray,
        words: np.ndarray | Counts,
        repeats: np.ndarray = _ONCE,
    ) -> None:
        """The arrays are those of `Assignments`. Counts stand for their words, spelled out."""
        self.first = first
        """The row of its first document in the corpus."""
        self.offsets = frozen(offsets)
        self._words = words
        self._repeats = frozen(repeats)
        self.topics = np.empty(offsets[-1], np.uint16)
        self.document_sums: np.ndarray | None = None
        """Documents x width: n[d,k], summed over the samples so far."""

    @classmethod
    def of(cls, counts: Counts, first: int) -> "ChainShard":
        return cls(first, offsets_of(counts.lengths()), counts)

    @classmethod
    def tied(cls, counts: Counts, first: int) -> "ChainShard":
        """Return one in which a word's tokens in a document have one topic, and move as one."""
        return cls(first, counts.offsets, counts.words, counts.counts)

    @property
    def documents(self) -> int:
        return len(self.offsets) - 1

    def tokens(self) -> Assignments:
        words = self._words
        if isinstance(words, Counts):
            counts, words = words, np.empty(len(self.topics) + COPIES, np.uint32)
            repeat_words(frozen(counts.words), frozen(counts.counts), words)
            counts.release()
        return Assignments(
            self.offsets, frozen(words[: len(self.topics)]), self.topics, self._repeats
        )

    def keep_words(self) -> None:
        """Spend four bytes a token, to spell them out only once."""
        self._words = self.tokens().words

    def document_counts(self, width: int) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield n[d,k] in blocks, each with its rows in the shard."""
        for rows in row_slices(self.documents, width):
            table = np.zeros((rows.stop - rows.start, width), np.int32)
            offsets = self.offsets[rows.start : rows.stop + 1]
            count_by_document(Assignments(offsets, _ONCE, self.topics, self._repeats), table)
            yield rows, table

    def topic_count_pairs(self, width: int) -> Histogram:
        """Return the histogram of `n[d,k] << 16 | k`, over the counts that are not 0."""
        parts = []
        for _, table in self.document_counts(width):
            cells = np.flatnonzero(table != 0)
            counts = table.reshape(-1)[cells].astype(np.int64)
            parts.append(Histogram.of(counts << 16 | cells % width))
        return Histogram.sum_of(parts)

    def add_sample(self, width: int, sum_type: type[np.signedinteger]) -> None:
        if self.document_sums is None:
            self.document_sums = np.zeros((self.documents, width), sum_type)
        for rows, table in self.document_counts(width):
            self.document_sums[rows] += table
