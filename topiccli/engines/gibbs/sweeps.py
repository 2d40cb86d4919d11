"""The three ways to draw the topics of some tokens anew, and which one suits a corpus."""

from typing import NamedTuple

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.kernels.draws import searchable_sums
from topiccli.kernels.gibbs_dense import streams_for, sweep_dense, write_phi
from topiccli.kernels.gibbs_exact import sweep_exact
from topiccli.kernels.gibbs_sparse import TokensByWord, order_by_word, sweep_sparse
from topiccli.kernels.layout import LANES, aligned_empty, aligned_zeros, frozen, padded, width_of
from topiccli.kernels.tokens import Assignments
from topiccli.kernels.topic_lists import TopicLists, fill_lists
from topiccli.runtime.ragged import offsets_of
from topiccli.runtime.threads import row_slices, thread_map

MOST_EXACT_TOKENS = 2**16
MOST_DENSE_TOPICS = 256
MOST_KEPT_ORDER = 2**23
"""The sparse sweep keeps so many tokens in their order by word, and sorts the rest every time."""


class Priors(NamedTuple):
    """Topic k's prior for word w is `beta[w]`, plus `extra[w, k]` if there is that table."""

    alpha: np.ndarray  # float32: one row of the width, or one for each document of the corpus
    beta: np.ndarray  # float32
    extra: np.ndarray | None  # float32, words x width
    mass: np.ndarray  # each topic's prior, summed over the words

    @classmethod
    def of(
        cls, alpha: np.ndarray, beta: np.ndarray, extra: np.ndarray | None, extra_totals: np.ndarray
    ) -> "Priors":
        mass = beta.sum() + extra_totals
        return cls(padded(alpha[None]), frozen(beta.astype(np.float32)), extra, mass)

    def alpha_of(self, tokens: Assignments, first: int) -> np.ndarray:
        """Return the rows of α for the documents of these tokens, the first being row `first`."""
        if len(self.alpha) == 1:
            return self.alpha
        return self.alpha[first : first + len(tokens.offsets) - 1]


class WordCounts(NamedTuple):
    table: np.ndarray  # int32, words x width: n[w,k]
    totals: np.ndarray  # int64, width: n[k]

    @classmethod
    def zeros(cls, words: int, topics: int) -> "WordCounts":
        width = width_of(topics)
        return cls(aligned_zeros((words, width), np.int32), np.zeros(width, np.int64))

    def inverses(self, priors: Priors) -> np.ndarray:
        """Return 1 / (n[k] + Σβ[k]), as kernels take it."""
        return padded(1 / (self.totals[: len(priors.mass)] + priors.mass))


def document_keys(tokens: Assignments, first: int) -> np.ndarray:
    """Return for each document what makes its tokens' places into positions of random numbers.

    Those depend on the document's row in the corpus, and not on the shard that it is in.
    """
    rows = np.arange(first, first + len(tokens.offsets) - 1)
    return (rows << 32) - tokens.offsets[:-1]


class ExactSweep:
    """Every draw sees every earlier one. It takes the whole corpus, and keeps the counts."""

    def __init__(self, counts: WordCounts) -> None:
        self._counts = counts

    def begin(self, priors: Priors, threads: int) -> None:
        self._priors = priors

    def draw(self, tokens: Assignments, first: int, key: int) -> None:
        alpha, beta, extra, mass = self._priors
        table, totals = self._counts
        width, topic_count = len(totals), len(mass)
        mass = padded(np.append(mass, np.ones(width - topic_count)))
        scratch = np.zeros(width, np.int32), aligned_zeros((2, width))
        sweep_exact(tokens, alpha, beta, mass, extra, table, totals, topic_count, key, *scratch)


class DenseSweep:
    """It weighs every topic, by a table of φ that is made as the sweep begins."""

    def __init__(self, counts: WordCounts) -> None:
        self._counts = counts
        self._phi = aligned_empty(counts.table.shape)

    def begin(self, priors: Priors, threads: int) -> None:
        self._priors = priors
        self._inverses = self._counts.inverses(priors)

        def write(rows: slice) -> None:
            extra = None if priors.extra is None else priors.extra[rows]
            counts = self._counts.table[rows]
            write_phi(counts, priors.beta[rows], extra, self._inverses, self._phi[rows])

        thread_map(write, row_slices(*self._phi.shape, cells=2**20), threads)

    def draw(self, tokens: Assignments, first: int, key: int) -> None:
        alpha, topic_count = self._priors.alpha_of(tokens, first), len(self._priors.mass)
        streams = streams_for(len(self._inverses))
        key += first << 32
        sweep_dense(tokens, alpha, self._phi, self._inverses, topic_count, key, streams)


class SparseSweep:
    """It weighs a document's own topics. It reads the counts, which must wait until it ends."""

    def __init__(self, counts: WordCounts) -> None:
        self._counts = counts
        self._orders: dict[int, TokensByWord] = {}  # by a shard's first row

    def begin(self, priors: Priors, threads: int) -> None:
        self._priors = priors
        self._inverses = self._counts.inverses(priors)

    def draw(self, tokens: Assignments, first: int, key: int) -> None:
        alpha, beta, extra, mass = self._priors
        table = self._counts.table
        width = table.shape[1]
        sweep_sparse(
            tokens,
            self._by_word(tokens, first),
            _topic_lists(tokens, len(mass), key + document_keys(tokens, first)),
            alpha,
            table,
            beta,
            extra,
            self._inverses,
            len(mass),
            aligned_zeros((2, width + 2 * LANES)),
            searchable_sums(1, width),
        )

    def _by_word(self, tokens: Assignments, first: int) -> TokensByWord:
        if first in self._orders:
            return self._orders[first]
        offsets = np.zeros(len(self._counts.table) + 1, np.int64)
        documents, places = np.empty((2, len(tokens.words)), np.uint32)
        by_word = TokensByWord(offsets, documents, places)
        order_by_word(tokens, by_word)
        kept = sum(len(order.places) for order in self._orders.copy().values())
        if kept + len(places) <= MOST_KEPT_ORDER:
            self._orders[first] = by_word
        return by_word


def _topic_lists(tokens: Assignments, topic_count: int, keys: np.ndarray) -> TopicLists:
    # A new topic joins a list before the old one leaves it, hence one spare entry.
    room = (np.minimum(np.diff(tokens.offsets), topic_count) // LANES + 1) * LANES
    starts = offsets_of(room)
    lists = TopicLists(
        topics=aligned_empty((starts[-1],), np.uint16),
        counts=aligned_zeros((starts[-1],), np.int32),
        spans=np.column_stack([starts[:-1], starts[:-1], keys]),
    )
    lists.topics.fill(topic_count)
    fill_lists(tokens, lists, topic_count, np.zeros(topic_count, np.int32))
    return lists


Sweep = ExactSweep | DenseSweep | SparseSweep


def stale_sweep_for(topics: int) -> type[Sweep]:
    """Return the quicker of the two sweeps whose word counts are a sweep old."""
    return DenseSweep if topics <= MOST_DENSE_TOPICS else SparseSweep


def sweep_for(counts: Counts, topics: int, *, has_document_priors: bool) -> type[Sweep]:
    """Return the sweep of the chain whose estimate becomes the model."""
    if len(counts.words) < MOST_EXACT_TOKENS and counts.counts.sum() < MOST_EXACT_TOKENS:
        return ExactSweep
    return DenseSweep if has_document_priors else stale_sweep_for(topics)
