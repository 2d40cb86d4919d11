"""Whether a text has any topics to find: whether its words keep company more than shuffled ones do.

Every algorithm returns K topics for any text, and on shuffled text some of them even come back,
as "the documents that have the word card". So the text itself is tested, against copies of it whose
tokens are dealt out anew. The idea is that of Horn (1965), A rationale and test for the number of
factors in factor analysis.
"""

from typing import NamedTuple

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.ward import sparse_products
from topiccli.kernels.randomness import key_of, shuffled
from topiccli.runtime.ragged import offsets_of

MOST_SURPRISE = 10
"""The most that one pair of words can count for, as a log likelihood ratio."""
FEWEST_DOCUMENTS = 128
"""Long documents are thinned, so that a look takes in this many."""


class _Look(NamedTuple):
    tokens: int
    words: int  # the commonest so many are paired
    shuffles: int
    least_excess: float  # over the shuffled copies, in their standard deviations


_LOOKS = (
    _Look(tokens=2**13, words=64, shuffles=10, least_excess=12),
    _Look(tokens=2**18, words=400, shuffles=24, least_excess=4),
)
"""A glance settles it for most real text. The closer look is for the rest."""


def has_structure(counts: Counts) -> bool:
    """Return whether words meet in documents more than chance explains.

    It depends on the counts alone, and so is the same for every algorithm, K and seed.
    """
    return any(_excess(counts, look) > look.least_excess for look in _LOOKS)


def _excess(counts: Counts, look: _Look) -> float:
    """Return how far the text stands out from shuffled copies, in their standard deviations."""
    documents, words = _random_tokens(counts, look.tokens)
    if len(words) < 2 or np.bincount(documents).max() < 2:
        return 0.0
    meetings = _Meetings(documents, words, look.words)
    # The tokens are in a random order, so turning their words round deals them out anew.
    turns = len(words) * np.arange(1, look.shuffles + 1) // (look.shuffles + 1)
    by_chance = [meetings.surprise(turn) for turn in turns.tolist()]
    spread = max(float(np.std(by_chance, ddof=1)), 1)
    return (meetings.surprise(0) - float(np.mean(by_chance))) / spread


def _random_tokens(counts: Counts, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the document and the word of at most so many tokens, in a random order."""
    rows = np.flatnonzero(np.diff(counts.offsets))
    wanted = max(most * len(rows) // max(len(counts.words), 1), FEWEST_DOCUMENTS)
    if wanted < len(rows):
        rows = np.sort(rows[shuffled(key_of(0, "documents"), len(rows), np.arange(wanted))])
    sample = counts.gather(rows)
    cell_ends = np.cumsum(sample.counts, dtype=np.int64)
    tokens = int(sample.counts.sum(dtype=np.int64))
    chosen = shuffled(key_of(0, "tokens"), tokens, np.arange(min(most, tokens)))
    cells = np.searchsorted(cell_ends, chosen.astype(np.int64), "right")
    return sample.cell_documents()[cells].astype(np.int64), sample.words[cells]


class _Meetings:
    """How often each pair of the commonest words meets: Σ_d n[d,a] n[d,b] / √n[d]."""

    def __init__(self, documents: np.ndarray, words: np.ndarray, most_words: int) -> None:
        _, places, totals = np.unique(words, return_inverse=True, return_counts=True)
        by_total = np.argsort(-totals, kind="stable")
        self._ranks = np.argsort(by_total)[places]
        self._size = min(most_words, len(totals))
        self._documents = documents

        # The scale gives the meetings a variance near their mean, as a Poisson count has.
        lengths = np.maximum(np.bincount(documents), 1)
        pairs = (np.sqrt(lengths) * (lengths - 1)).sum()
        scale = pairs / (lengths - 1).sum()
        self._weights = np.sqrt(scale / np.sqrt(lengths))
        common = totals[by_total[: self._size]]
        self._expected = np.outer(common, common) * (scale * pairs / len(words) / (len(words) - 1))

    def surprise(self, turn: int) -> float:
        """Return how far pairs meet too often, once each token has passed its word `turn` on.

        A word's closest partner is left out, as the halves of "top-up" meet in any text.
        """
        ratios = np.maximum(self._counted(turn) / self._expected, 1)
        surprises = self._expected * (ratios * np.log(ratios) - ratios + 1)
        np.fill_diagonal(surprises, 0)
        squares = np.square(np.minimum(surprises, MOST_SURPRISE))
        return float(squares.sum() - squares.max(axis=1).sum())

    def _counted(self, turn: int) -> np.ndarray:
        ranks = np.roll(self._ranks, turn)
        is_common = ranks < self._size
        cells = self._documents[is_common] * self._size + ranks[is_common]
        cells, counts = np.unique(cells, return_counts=True)
        documents, words = np.divmod(cells, self._size)
        offsets = offsets_of(np.bincount(documents))
        values = (counts * self._weights[documents]).astype(np.float32)
        return sparse_products(offsets, words.astype(np.int32), values, self._size)
