"""How likely each topic is for a document's words, by naive Bayes and by the nearest centroid.

Both work on weighted words (Rennie et al. 2003). Naive Bayes does better where many words each say
a little, and centroids (Rocchio 1971) where one word names the subject, so their scores are added.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.kernels import portable

OPENING_LETTERS = 4
SMOOTHING = 0.02
CENTROID_WEIGHT = 10
GUESS_WEIGHT = 0.2
"""What a document whose topic is only inferred counts for, against a coded one."""
_BATCH_CELLS = 2**21
_LEAST_SCORE = -40.0


class Weighted(NamedTuple):
    """The features of some documents. Each array has an entry for each feature of each document."""

    documents: np.ndarray  # ascending
    features: np.ndarray
    values: np.ndarray  # of unit length in each document
    size: int  # how many documents there are

    def sums(self, rows: np.ndarray) -> np.ndarray:
        """Return for each document the sum of its features' rows of a table, times their values."""
        columns = [
            np.bincount(self.documents, column[self.features] * self.values, self.size)
            for column in np.ascontiguousarray(rows.T)
        ]
        return np.stack(columns, axis=1).astype(np.float64)


class Features:
    """A word gives two features: itself, and its first letters, which join its forms and slips."""

    def __init__(self, words: Sequence[str], frequencies: np.ndarray, documents: int) -> None:
        """`frequencies` has the number of the `documents` that each word is in."""
        _, openings = np.unique([word[:OPENING_LETTERS] for word in words], return_inverse=True)
        self._openings = openings
        both = np.concatenate([frequencies, np.bincount(openings, frequencies)])
        rarity = portable.log((documents + 1) / np.clip(both, 1, documents))
        self._weights = np.sqrt(rarity * np.sqrt(rarity))
        self.background = SMOOTHING * (1 + both / max(both.mean(), 1)) / 2
        """What every topic has of each feature before any document."""
        self._corpus_mass = np.sqrt(2.0 * frequencies.sum() * documents)

    def of(self, counts: Counts) -> Weighted:
        words = counts.words.astype(np.int64)
        features = np.column_stack([words, len(self._openings) + self._openings[words]]).ravel()
        documents = np.repeat(counts.cell_documents().astype(np.int64), 2)
        values = np.repeat(1 + portable.log(counts.counts), 2) * self._weights[features]
        lengths = np.sqrt(np.bincount(documents, values * values, counts.documents))
        return Weighted(documents, features, values / lengths[documents], counts.documents)

    def of_topics(self, word_counts: np.ndarray) -> np.ndarray:
        """Return the features x topics that the documents behind n[k,w] would about add up to."""
        columns = [np.append(row, np.bincount(self._openings, row)) for row in word_counts]
        table = np.stack(columns, axis=1) * self._weights[:, None]
        return table * (GUESS_WEIGHT * self._corpus_mass / max(table.sum(), 1e-9))


class WordCoder:
    """Scores by a table of features x topics, which holds the sums of each topic's documents."""

    def __init__(self, features: Features, table: np.ndarray, bias: np.ndarray) -> None:
        self._features = features
        self._table = table
        self._bias = bias
        self._totals = table.sum(axis=0) + features.background.sum()
        self._lengths = np.sqrt(np.square(table).sum(axis=0)) + 1e-9

    def scores(self, text: Weighted) -> np.ndarray:
        """Return log p(topic | words) plus a constant of the row. A row depends on no other."""
        used, places = np.unique(text.features, return_inverse=True)
        rows = self._table[used]
        chances = (rows + self._features.background[used, None]) / self._totals
        weights = portable.log(chances) + CENTROID_WEIGHT * rows / self._lengths
        return text._replace(features=places).sums(weights) + self._bias

    def own_gain(self, text: Weighted, topics: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Return what each document's score for a topic owes to its own share in that sum."""
        cell_topics, own = topics[text.documents], shares[text.documents] * text.values
        counts = self._table[text.features, cell_topics] + self._features.background[text.features]
        gains = portable.log(counts / np.maximum(counts - own, 1e-9))
        gains += CENTROID_WEIGHT * own / self._lengths[cell_topics]
        return np.bincount(text.documents, gains * text.values, text.size)

    def probabilities(self, counts: Counts) -> Iterator[np.ndarray]:
        """Yield p(topic | words) in blocks of rows. A document with no known word has zeros."""
        for _, batch in counts.batches(cells=1 + _BATCH_CELLS // len(self._bias)):
            has_words = np.diff(batch.offsets) > 0
            yield softmax(self.scores(self._features.of(batch))) * has_words[:, None]


def softmax(scores: np.ndarray) -> np.ndarray:
    weights = portable.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), _LEAST_SCORE))
    return weights / weights.sum(axis=1, keepdims=True)
