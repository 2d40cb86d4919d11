"""A Gibbs chain: each token's topic, the counts n[w,k] that follow, and a sweep over them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate, pairwise
from queue import SimpleQueue
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from topiccli.engines.gibbs.shards import ChainShard, Histogram, StartingTopics
from topiccli.engines.gibbs.sweeps import DenseSweep, ExactSweep, Priors, Sweep, WordCounts
from topiccli.engines.state import State, StateToSave
from topiccli.kernels.tokens import count_by_word, count_moves
from topiccli.runtime.threads import thread_map
from topiccli.storage.blobs import release

Item = TypeVar("Item")

MOST_KEPT_WORDS = 2**26
"""A chain of more tokens spells them out from the counts in every sweep, to save memory."""
_TOKENS_A_CELL = 4
"""Adding up a second table of counts pays only where a sweep has so many tokens for each cell."""


class Tallies(NamedTuple):
    """What is wanted of n[d,k] after a sweep."""

    pairs: bool = False
    """Whether the sweep returns the histogram of `ChainShard.topic_count_pairs`."""
    sum_type: type[np.signedinteger] | None = None
    """The type of the sums, if this sweep is a sample that is added to them."""


class Chain(Protocol):
    """It begins with `start` or `restore`. `remote.py` has one whose shards are on a cluster."""

    word_counts: WordCounts

    def lengths(self) -> Histogram:
        """Return those of the documents."""

    def start(self, topics: StartingTopics) -> None: ...

    def restore(self, state: State) -> None: ...

    def sweep(self, priors: Priors, key: int, tallies: Tallies) -> Histogram | None:
        """Draw every token's topic anew, and return the pairs if they are wanted."""

    def topics(self) -> Iterator[np.ndarray]:
        """Yield the topics of the tokens, shard by shard."""

    def document_sums(self) -> Iterator[np.ndarray]:
        """Yield n[d,k] summed over the samples, shard by shard."""


def state_of(chain: Chain, *, has_samples: bool) -> StateToSave:
    """Return what `restore` takes. It does not depend on the shards."""
    state: StateToSave = {"topics": chain.topics()}
    if has_samples:
        state["document_sums"] = chain.document_sums()
    return state


def saved_parts(array: np.ndarray, sizes: Iterable[int]) -> Iterator[np.ndarray]:
    """Yield a checkpoint's array in parts of so many rows, with few of its pages in memory."""
    for start, stop in pairwise(accumulate(sizes, initial=0)):
        yield array[start:stop]
        release(array)


class LocalChain:
    """A chain whose shards are in this process, and are shared out among threads."""

    def __init__(
        self,
        shards: list[ChainShard],
        words: int,
        topic_count: int,
        sweep: type[Sweep],
        threads: int = 1,
    ) -> None:
        self.shards = shards
        self._threads = threads
        self.word_counts = WordCounts.zeros(words, topic_count)
        self._sweep = sweep(self.word_counts)
        self._token_count = sum(len(shard.topics) for shard in shards)
        self._most_shard_tokens = max(len(shard.topics) for shard in shards)
        spare = self._token_count // (_TOKENS_A_CELL * self.word_counts.table.size)
        self._spare_counts = [
            WordCounts.zeros(words, topic_count) for _ in range(min(spare, threads - 1))
        ]

    def lengths(self) -> Histogram:
        return Histogram.sum_of(Histogram.of(np.diff(shard.offsets)) for shard in self.shards)

    def start(self, topics: StartingTopics) -> None:
        self._keep_words()
        thread_map(lambda each: topics.draw(each.tokens(), each.first), self.shards, self._threads)
        self.count_words()

    def restore(self, state: State) -> None:
        self._keep_words()
        sizes = (len(shard.topics) for shard in self.shards)
        for shard, topics in zip(self.shards, saved_parts(state["topics"], sizes), strict=True):
            shard.topics[:] = topics
        if "document_sums" in state:
            parts = saved_parts(state["document_sums"], (each.documents for each in self.shards))
            for shard, sums in zip(self.shards, parts, strict=True):
                shard.document_sums = np.array(sums)
        self.count_words()

    def _keep_words(self) -> None:
        if self._token_count <= MOST_KEPT_WORDS:
            thread_map(ChainShard.keep_words, self.shards, self._threads)

    def count_words(self) -> None:
        """Add the tokens to `word_counts`."""
        with self._counts_in_turn() as turns:

            def count(shard: ChainShard) -> None:
                tokens = shard.tokens()
                with _taken(turns) as counts:
                    count_by_word(tokens, *counts)

            thread_map(count, self.shards, self._threads)

    def sweep(self, priors: Priors, key: int, tallies: Tallies) -> Histogram | None:
        self.draw(self.shards, priors, key)
        width = len(self.word_counts.totals)
        if sum_type := tallies.sum_type:
            thread_map(lambda shard: shard.add_sample(width, sum_type), self.shards, self._threads)
        if not tallies.pairs:
            return None
        pairs = thread_map(lambda shard: shard.topic_count_pairs(width), self.shards, self._threads)
        return Histogram.sum_of(pairs)

    def draw(self, shards: list[ChainShard], priors: Priors, key: int) -> None:
        """Draw the topics of these shards anew, and bring the counts up to date."""
        sweep = self._sweep
        sweep.begin(priors, self._threads)
        if isinstance(sweep, ExactSweep):
            (shard,) = shards
            sweep.draw(shard.tokens(), shard.first, key)
        elif isinstance(sweep, DenseSweep):
            self._draw_and_count(shards, key)
        else:
            self._draw_then_count(shards, key)

    def _draw_and_count(self, shards: list[ChainShard], key: int) -> None:
        """Count each shard's moves at once, while its tokens are in the cache."""
        # Fresh memory for each shard would cost a fault for each of its pages.
        spaces = _in_turn(np.empty((self._threads, self._most_shard_tokens), np.uint16))
        with self._counts_in_turn() as turns:

            def draw(shard: ChainShard) -> None:
                tokens = shard.tokens()
                with _taken(spaces) as space:
                    before = space[: len(shard.topics)]
                    before[:] = shard.topics
                    self._sweep.draw(tokens, shard.first, key)
                    with _taken(turns) as counts:
                        count_moves(tokens, before, *counts)

            thread_map(draw, shards, self._threads)

    def _draw_then_count(self, shards: list[ChainShard], key: int) -> None:
        """Count the moves only when no shard reads the counts any more."""
        befores = [shard.topics.copy() for shard in shards]
        thread_map(
            lambda each: self._sweep.draw(each.tokens(), each.first, key), shards, self._threads
        )
        for shard, before in zip(shards, befores, strict=True):
            count_moves(shard.tokens(), before, *self.word_counts)

    @contextmanager
    def _counts_in_turn(self) -> Iterator[SimpleQueue[WordCounts]]:
        """Give tables that threads take in turn to add to, and sum them in the end.

        The counts are whole numbers, so it does not matter which table gets what.
        """
        yield _in_turn([self.word_counts, *self._spare_counts])
        for spare in self._spare_counts:
            for total, part in zip(self.word_counts, spare, strict=True):
                total += part
                part.fill(0)

    def topics(self) -> Iterator[np.ndarray]:
        return (shard.topics for shard in self.shards)

    def document_sums(self) -> Iterator[np.ndarray]:
        return (shard.document_sums for shard in self.shards if shard.document_sums is not None)

    def document_counts(self) -> Iterator[np.ndarray]:
        """Yield n[d,k] in blocks of rows."""
        width = len(self.word_counts.totals)
        return (table for shard in self.shards for _, table in shard.document_counts(width))


def _in_turn(items: Iterable[Item]) -> SimpleQueue[Item]:
    """Return a queue from which threads borrow the items, by `_taken`."""
    turns: SimpleQueue[Item] = SimpleQueue()
    for item in items:
        turns.put(item)
    return turns


@contextmanager
def _taken(turns: SimpleQueue[Item]) -> Iterator[Item]:
    item = turns.get()
    try:
        yield item
    finally:
        turns.put(item)
