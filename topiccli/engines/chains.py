"""A Gibbs chain: each token's topic, the counts that follow from them, and a sweep over them."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from topiccli.corpus.counts import Counts, offsets_of
from topiccli.engines.engine import State
from topiccli.engines.grid import groups_for, lay_out, turns
from topiccli.engines.team import row_slices, share_out
from topiccli.kernels.blocks import Priors, Schedule, Tokens
from topiccli.kernels.gibbs_dense import dense_sampler
from topiccli.kernels.gibbs_sparse import TopicLists, sparse_sampler
from topiccli.kernels.layout import LANES, aligned_zeros, width_of
from topiccli.kernels.randomness import random_bits

STREAMS = 8
MOST_DENSE_TOPICS = 320


class Chain(ABC):
    """Starts from `state`, or else from topics drawn uniformly with `key`."""

    by_word: bool

    def __init__(
        self, counts: Counts, topics: int, key: int, state: State | None = None, groups: int = 0
    ) -> None:
        self.topics, self.width = topics, width_of(topics)
        self.lengths = counts.lengths()
        groups = groups or groups_for(int(self.lengths.sum()))
        self.grid = grid = lay_out(counts, groups, by_word=self.by_word)
        self.tokens = Tokens(grid.documents, grid.words, np.empty(len(grid.words), np.uint16))
        for piece in row_slices(len(grid.words), 1):
            if state is None:
                draws = random_bits(key, np.arange(piece.start, piece.stop)) >> np.uint64(32)
                self.tokens.topics[piece] = draws * np.uint64(topics) >> np.uint64(32)
            else:
                self.tokens.topics[piece] = state["topics"][piece]
        self.word_topic_counts = self._tally(grid.words, counts.vocabulary_size)
        totals = np.zeros((groups + 1, self.width), np.int64)
        totals[0] = self.word_topic_counts.sum(axis=0)
        counters = np.zeros(groups**2, np.int64), aligned_zeros((1,), np.int64)
        self._schedule = Schedule(grid.starts, grid.stops, totals, *counters)
        self._count_documents(state)

    @property
    def topic_totals(self) -> np.ndarray:
        return self._schedule.totals[0, : self.topics]

    def load_kernel(self, priors: Priors, prior_counts: np.ndarray | None) -> None:
        """Compile it, or read it from the cache, so that the first sweep is like any other."""
        self._sampler(priors, prior_counts)(0, np.empty(0, np.int64))

    def sweep(
        self, priors: Priors, prior_counts: np.ndarray | None, key: int, threads: int
    ) -> None:
        def work(blocks: np.ndarray) -> None:
            sample = self._sampler(priors, prior_counts)
            while len(blocks := blocks[sample(key, blocks) :]):
                time.sleep(0)

        share_out(work, turns(self.grid.groups, threads), threads)
        totals = self._schedule.totals
        totals[0], totals[1:] = totals.sum(axis=0), 0
        self._schedule.claims[:] = self._schedule.finished[:] = 0

    def state(self) -> dict[str, np.ndarray]:
        return {"topics": self.tokens.topics}

    def _tally(self, rows: np.ndarray, size: int) -> np.ndarray:
        table = aligned_zeros((size, self.width), np.int32)
        for piece in row_slices(len(rows), 1):
            cells = rows[piece].astype(np.int64) * self.width + self.tokens.topics[piece]
            np.add.at(table.reshape(-1), cells, np.int32(1))
        return table

    @abstractmethod
    def _count_documents(self, state: State | None) -> None: ...

    @abstractmethod
    def _sampler(self, priors: Priors, prior_counts: np.ndarray | None) -> Callable[..., int]:
        """The kernel with one thread's scratch, still lacking its key and blocks."""

    @abstractmethod
    def document_cells(self, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        """The topic and the count of each non-zero n[d,k] of these documents."""

    @abstractmethod
    def add_document_counts(self, sums: np.ndarray, rows: slice) -> None:
        """Add n[d,k] to `sums` (documents x width)."""


class DenseChain(Chain):
    by_word = False

    def _count_documents(self, state: State | None) -> None:
        self._counts = self._tally(self.grid.documents, len(self.lengths))

    def _sampler(self, priors: Priors, prior_counts: np.ndarray | None) -> Callable[..., int]:
        tables = self.tokens, self._counts, self.word_topic_counts, prior_counts, priors
        streams = 1 if self.grid.groups == 1 else STREAMS
        return dense_sampler(*tables, self._schedule, self.topics, streams)

    def document_cells(self, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        counts = self._counts[rows].reshape(-1)
        cells = np.flatnonzero(counts != 0)
        return cells % self.width, counts[cells]

    def add_document_counts(self, sums: np.ndarray, rows: slice) -> None:
        sums[rows] += self._counts[rows]


class SparseChain(Chain):
    by_word = True

    def _count_documents(self, state: State | None) -> None:
        # A new topic joins a list before the old one leaves it, hence one spare entry.
        room = (np.minimum(self.lengths, self.topics) // LANES + 1) * LANES
        self._starts = starts = offsets_of(room)
        bits = self.topics.bit_length()
        entries = aligned_zeros((int(starts[-1]),), np.int32)
        entries[:] = self.topics if state is None else state["entries"]
        if state is None:
            self._fill(entries, bits)
        used = np.add.reduceat(entries != self.topics, starts[:-1], dtype=np.int32)
        self._lists = TopicLists(entries, np.stack([starts[:-1], starts[:-1] + used], 1), bits)

    def _fill(self, entries: np.ndarray, bits: int) -> None:
        grid = self.grid
        for group in range(grid.groups):
            span = slice(
                grid.starts[group :: grid.groups].min(), grid.stops[group :: grid.groups].max()
            )
            pairs = grid.documents[span].astype(np.int64) << bits | self.tokens.topics[span]
            pairs, counts = np.unique(pairs, return_counts=True)
            documents = pairs >> bits
            places = np.arange(len(pairs)) - np.searchsorted(documents, documents)
            entries[self._starts[documents] + places] = counts << bits | pairs & (2**bits - 1)

    def state(self) -> dict[str, np.ndarray]:
        # The order within each list decides which topic a uniform picks.
        return super().state() | {"entries": self._lists.entries}

    def _sampler(self, priors: Priors, prior_counts: np.ndarray | None) -> Callable[..., int]:
        tables = self.tokens, self._lists, self.word_topic_counts, prior_counts, priors
        return sparse_sampler(*tables, self._schedule, self.topics)

    def document_cells(self, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        entries = self._lists.entries[self._starts[rows.start] : self._starts[rows.stop]]
        entries = entries[entries != self.topics]
        return entries & (2**self._lists.bits - 1), entries >> self._lists.bits

    def add_document_counts(self, sums: np.ndarray, rows: slice) -> None:
        topics, counts = self.document_cells(rows)
        first, last = self._lists.spans[rows].T
        cells = np.repeat(np.arange(rows.start, rows.stop) * self.width, last - first) + topics
        np.add.at(sums.reshape(-1), cells, counts.astype(sums.dtype))


def chain_for(counts: Counts, topics: int) -> type[Chain]:
    """The sparse draw for many topics, if every document's counts fit beside a topic number."""
    if topics > MOST_DENSE_TOPICS and counts.lengths().max() + 1 < 2 ** (31 - topics.bit_length()):
        return SparseChain
    return DenseChain
