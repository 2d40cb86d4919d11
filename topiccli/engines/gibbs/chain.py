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
    """The state of a chain. `assigned` has a topic for each token, and is changed in place."""

    by_word: bool
    """Whether its kernel wants the tokens of a block word by word."""
    _documents: Any
    """n[d,k], in the form that the kernel takes."""
    document_counts: np.ndarray
    """The same as a table, which only the dense chain has."""

    def __init__(
        self, partition: Partition, topics: int, assigned: np.ndarray, state: State | None = None
    ) -> None:
        self.topics = topics
        self.width = width_of(topics)
        self.partition = partition
        self.lengths = partition.lengths
        self.tokens = Assignments(partition.documents, partition.words, assigned, partition.repeats)
        self.word_topic_counts = self._tally(partition.words, partition.word_totals)
        totals = np.zeros((partition.groups + 1, self.width), np.int64)
        totals[0] = self.word_topic_counts.sum(axis=0)
        self.topic_totals = totals[0, :topics]
        self._rounds = Rounds(
            starts=partition.starts,
            stops=partition.stops,
            totals=totals,
            claims=np.zeros(partition.groups**2, np.int64),
            finished=aligned_zeros((1,), np.int64),
        )
        self._count_documents(state)

    def _sweep_blocks(
        self, priors: Priors, extra: np.ndarray | None, key: int, blocks: np.ndarray
    ) -> None:
        """Run the kernel on this thread, over those of `blocks` that no other thread takes."""
        self._kernel()(
            self.tokens,
            self._documents,
            self.word_topic_counts,
            extra,
            priors,
            self._rounds,
            self.topics,
            key,
            blocks,
        )

    def load_kernel(self, priors: Priors, extra: np.ndarray | None) -> None:
        """Sweep no blocks, so that the first sweep takes no longer than any other."""
        self._sweep_blocks(priors, extra, 0, np.empty(0, np.int64))

    def sweep(self, priors: Priors, extra: np.ndarray | None, key: int, threads: int) -> None:
        """Draw every token's topic anew. `extra` adds to beta, topic by topic."""
        work = partial(self._sweep_blocks, priors, extra, key)
        thread_map(work, block_orders(self.partition.groups, threads), threads)
        rounds = self._rounds
        rounds.totals[0] = rounds.totals.sum(axis=0)
        rounds.totals[1:] = 0
        rounds.claims[:] = 0
        rounds.finished[:] = 0

    def state(self) -> dict[str, np.ndarray]:
        return {"topics": self.tokens.topics}

    def _tally(self, rows: np.ndarray, totals: np.ndarray) -> np.ndarray:
        """Return a count table, in 16 bits if its rows' `totals` allow, to spare the cache."""
        kind = np.uint16 if totals.max() < 2**16 else np.int32
        table = aligned_zeros((len(totals), self.width), kind)
        tally(rows, self.tokens.topics, self.tokens.repeats, table)
        return table

    @abstractmethod
    def _count_documents(self, state: State | None) -> None: ...

    @abstractmethod
    def _kernel(self) -> Callable[..., None]:
        """Return the kernel, with scratch memory for one thread."""

    @abstractmethod
    def nonzero_document_counts(self, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        """Return the topic and the count of each non-zero n[d,k] of these documents."""

    @abstractmethod
    def add_document_counts(self, sums: np.ndarray, rows: slice) -> None:
        """Add n[d,k] to `sums` (documents x width)."""


class DenseChain(Chain):
    """Holds n[d,k] as a table, and weighs every topic for every token."""

    by_word = False

    def _count_documents(self, state: State | None) -> None:
        self._documents = self.document_counts = self._tally(self.partition.documents, self.lengths)

    def _kernel(self) -> Callable[..., None]:
        return dense_sampler(self.width, self.partition.streams)

    def nonzero_document_counts(self, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        counts = self._documents[rows].reshape(-1)
        cells = np.flatnonzero(counts != 0)
        return cells % self.width, counts[cells]

    def add_document_counts(self, sums: np.ndarray, rows: slice) -> None:
        sums[rows] += self._documents[rows]


class SparseChain(Chain):
    """Holds a list of each document's topics, so that a draw costs little with many topics."""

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
        spans = np.stack([starts[:-1], starts[:-1] + used], axis=1)
        self._documents = TopicLists(entries, spans, bits)

    def _fill(self, entries: np.ndarray, bits: int) -> None:
        """Write each document's list from its tokens' topics, a group of documents at a time."""
        partition, groups = self.partition, self.partition.groups
        for group in range(groups):
            span = slice(
                partition.starts[group::groups].min(), partition.stops[group::groups].max()
            )
            pairs = partition.documents[span].astype(np.int64) << bits | self.tokens.topics[span]
            pairs, counts = np.unique(pairs, return_counts=True)
            documents = pairs >> bits
            topics = pairs & (2**bits - 1)
            places = np.arange(len(pairs)) - np.searchsorted(documents, documents)
            entries[self._starts[documents] + places] = counts << bits | topics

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
    """Return the sparse chain for many topics, if a count and a topic fit in one list entry."""
    if topics > MOST_DENSE_TOPICS and counts.lengths().max() + 1 < 2 ** (31 - topics.bit_length()):
        return SparseChain
    return DenseChain


def first_topics(
    words: np.ndarray, topics: int, key: int, table: np.ndarray | None = None, threads: int = 1
) -> np.ndarray:
    """Draw a topic for each token: in proportion to its word's row of `table`, or uniformly."""
    assigned = np.empty(len(words), np.uint16)
    if table is not None:
        # The table's counts lie end to end on a line, and a token takes a point in its word's part.
        cells = np.flatnonzero(table)
        cell_ends = np.cumsum(table.reshape(-1)[cells], dtype=np.int64)
        cell_topics = np.append(cells % table.shape[1], 0)
        totals = table.sum(axis=1, dtype=np.int64)
        word_starts = offsets_of(totals)

    def draw(piece: slice) -> None:
        uniforms = random_bits(key, np.arange(piece.start, piece.stop)) * 2.0**-64 * (1 - 2.0**-52)
        assigned[piece] = uniforms * topics
        if table is not None:
            total = totals[words[piece]]
            points = word_starts[words[piece]] + (uniforms * total).astype(np.int64)
            drawn = cell_topics[np.searchsorted(cell_ends, points, "right")]
            assigned[piece] = np.where(total, drawn, assigned[piece])

    thread_map(draw, row_slices(len(words), 1, cells=2**16), threads)
    return assigned
