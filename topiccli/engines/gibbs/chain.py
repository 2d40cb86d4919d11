"""A Gibbs chain: each token's topic, the counts that follow from them, and a sweep over them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.gibbs.partition import Partition, block_orders
from topiccli.engines.state import State
from topiccli.kernels.blocks import Assignments, Priors, Rounds, tally
from topiccli.kernels.gibbs_dense import dense_sampler
from topiccli.kernels.gibbs_sparse import TopicLists, sparse_sampler
from topiccli.kernels.layout import LANES, aligned_zeros, width_of
from topiccli.kernels.randomness import random_bits
from topiccli.runtime.ragged import offsets_of
from topiccli.runtime.threads import row_slices, thread_map

MOST_DENSE_TOPICS = 320


class Chain(ABC):
    """`assigned` has a topic for each token of `blocks`, and becomes its own."""

    by_word: bool
    _documents: Any
    """n[d,k], in the form that the kernel takes."""
    document_counts: np.ndarray
    """The same as a table, which only the dense chain has."""

    def __init__(
        self, blocks: Partition, topics: int, assigned: np.ndarray, state: State | None = None
    ) -> None:
        self.topics, self.width, groups = topics, width_of(topics), blocks.groups
        self.blocks, self.lengths = blocks, blocks.lengths
        self.tokens = Assignments(blocks.documents, blocks.words, assigned, blocks.repeats)
        self.word_topic_counts = self._tally(blocks.words, blocks.word_totals)
        totals = np.zeros((groups + 1, self.width), np.int64)
        totals[0] = self.word_topic_counts.sum(axis=0)
        counters = np.zeros(groups**2, np.int64), aligned_zeros((1,), np.int64)
        self._rounds = Rounds(blocks.starts, blocks.stops, totals, *counters)
        self.topic_totals = totals[0, :topics]
        self._count_documents(state)

    def sampler(
        self, priors: Priors, extra: np.ndarray | None
    ) -> Callable[[int, np.ndarray], None]:
        """One thread's kernel, lacking its key and blocks. `extra` adds to beta, topic by topic."""
        tables = self.tokens, self._documents, self.word_topic_counts, extra
        return partial(self._kernel(), *tables, priors, self._rounds, self.topics)

    def load_kernel(self, priors: Priors, extra: np.ndarray | None) -> None:
        """Sweep no blocks, so that the first sweep takes no longer than any other."""
        self.sampler(priors, extra)(0, np.empty(0, np.int64))

    def sweep(self, priors: Priors, extra: np.ndarray | None, key: int, threads: int) -> None:
        def work(blocks: np.ndarray) -> None:
            self.sampler(priors, extra)(key, blocks)

        thread_map(work, block_orders(self.blocks.groups, threads), threads)
        totals = self._rounds.totals
        totals[0], totals[1:] = totals.sum(axis=0), 0
        self._rounds.claims[:] = self._rounds.finished[:] = 0

    def state(self) -> dict[str, np.ndarray]:
        return {"topics": self.tokens.topics}

    def _tally(self, rows: np.ndarray, totals: np.ndarray) -> np.ndarray:
        """A count table, in 16 bits if its rows' `totals` allow: twice as much fits a cache."""
        kind = np.uint16 if totals.max() < 2**16 else np.int32
        table = aligned_zeros((len(totals), self.width), kind)
        tally(rows, self.tokens.topics, self.tokens.repeats, table)
        return table

    @abstractmethod
    def _count_documents(self, state: State | None) -> None: ...

    @abstractmethod
    def _kernel(self) -> Callable[..., None]: ...

    @abstractmethod
    def nonzero_document_counts(self, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        """The topic and the count of each non-zero n[d,k] of these documents."""

    @abstractmethod
    def add_document_counts(self, sums: np.ndarray, rows: slice) -> None:
        """Add n[d,k] to `sums` (documents x width)."""


class DenseChain(Chain):
    by_word = False

    def _count_documents(self, state: State | None) -> None:
        self._documents = self.document_counts = self._tally(self.blocks.documents, self.lengths)

    def _kernel(self) -> Callable[..., None]:
        return dense_sampler(self.width, self.blocks.streams)

    def nonzero_document_counts(self, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        counts = self._documents[rows].reshape(-1)
        cells = np.flatnonzero(counts != 0)
        return cells % self.width, counts[cells]

    def add_document_counts(self, sums: np.ndarray, rows: slice) -> None:
        sums[rows] += self._documents[rows]


class SparseChain(Chain):
    by_word = True

    def _count_documents(self, state: State | None) -> None:
        # A new topic joins a list before the old one leaves it, hence one spare entry.
        room = (np.minimum(self.lengths, self.topics) // LANES + 1) * LANES
        self._starts = starts = offsets_of(room)
        bits = self.topics.bit_length()
        entries = aligned_zeros((int(starts[-1]),), np.int32)
        if state is not None and "entries" in state:
            entries[:] = state["entries"]
        else:
            entries[:] = self.topics
            self._fill(entries, bits)
        used = np.add.reduceat(entries != self.topics, starts[:-1], dtype=np.int32)
        self._documents = TopicLists(entries, np.stack([starts[:-1], starts[:-1] + used], 1), bits)

    def _fill(self, entries: np.ndarray, bits: int) -> None:
        by_token, _, starts, stops, groups = self.blocks[:5]
        for group in range(groups):
            span = slice(starts[group::groups].min(), stops[group::groups].max())
            pairs = by_token[span].astype(np.int64) << bits | self.tokens.topics[span]
            pairs, counts = np.unique(pairs, return_counts=True)
            documents = pairs >> bits
            places = np.arange(len(pairs)) - np.searchsorted(documents, documents)
            entries[self._starts[documents] + places] = counts << bits | pairs & (2**bits - 1)

    def state(self) -> dict[str, np.ndarray]:
        # The order within each list decides which topic a uniform picks.
        return super().state() | {"entries": self._documents.entries}

    def _kernel(self) -> Callable[..., None]:
        return sparse_sampler(self.width)

    def nonzero_document_counts(self, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        entries = self._documents.entries[self._starts[rows.start] : self._starts[rows.stop]]
        entries = entries[entries != self.topics]
        return entries & (2**self._documents.bits - 1), entries >> self._documents.bits

    def add_document_counts(self, sums: np.ndarray, rows: slice) -> None:
        topics, counts = self.nonzero_document_counts(rows)
        first, last = self._documents.spans[rows].T
        cells = np.repeat(np.arange(rows.start, rows.stop) * self.width, last - first) + topics
        np.add.at(sums.reshape(-1), cells, counts.astype(sums.dtype))


def chain_for(counts: Counts, topics: int) -> type[Chain]:
    """The sparse draw for many topics, if every document's counts fit beside a topic number."""
    if topics > MOST_DENSE_TOPICS and counts.lengths().max() + 1 < 2 ** (31 - topics.bit_length()):
        return SparseChain
    return DenseChain


def first_topics(
    words: np.ndarray, topics: int, key: int, table: np.ndarray | None = None, threads: int = 1
) -> np.ndarray:
    """A topic for each token: in proportion to its word's row of `table`, or else uniformly."""
    assigned = np.empty(len(words), np.uint16)
    if table is not None:
        cells, totals = np.flatnonzero(table), table.sum(axis=1, dtype=np.int64)
        ends, firsts = np.cumsum(table.reshape(-1)[cells], dtype=np.int64), offsets_of(totals)
        owners = np.append(cells % table.shape[1], 0)

    def draw(piece: slice) -> None:
        uniforms = random_bits(key, np.arange(piece.start, piece.stop)) * 2.0**-64 * (1 - 2.0**-52)
        assigned[piece] = uniforms * topics
        if table is not None:
            total = totals[words[piece]]
            points = firsts[words[piece]] + (uniforms * total).astype(np.int64)
            drawn = owners[np.searchsorted(ends, points, "right")]
            assigned[piece] = np.where(total, drawn, assigned[piece])

    thread_map(draw, row_slices(len(words), 1, cells=2**16), threads)
    return assigned
