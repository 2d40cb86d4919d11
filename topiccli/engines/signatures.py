"""A topic in brief, by which the topics of different chains are compared."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

SIGNATURE_WORDS = 100


class NonzeroCells(NamedTuple):
    """The cells of a table of whole counts n[w,k] that are not 0."""

    words: np.ndarray  # uint32
    topics: np.ndarray  # uint16
    counts: np.ndarray

    @classmethod
    def of(cls, table: np.ndarray) -> "NonzeroCells":
        flat = table.reshape(-1)
        cells = np.flatnonzero(flat != 0)
        words, topics = np.divmod(cells, table.shape[1])
        return cls(words.astype(np.uint32), topics.astype(np.uint16), flat[cells])


class Signatures(NamedTuple):
    """Each topic's commonest words, as a unit vector of √n[w,k]. Spare places have weight 0."""

    words: np.ndarray  # uint32, topics x SIGNATURE_WORDS
    weights: np.ndarray  # float32, of the same shape

    @classmethod
    def of(cls, cells: NonzeroCells, topic_count: int) -> "Signatures":
        by_topic_then_count = (cells.topics.astype(np.int64) << 47) - cells.counts.astype(np.int64)
        order = np.argsort(by_topic_then_count, kind="stable")
        topics = cells.topics[order]
        ranks = np.arange(len(order)) - np.searchsorted(topics, np.arange(topic_count))[topics]
        is_top = ranks < SIGNATURE_WORDS
        places = topics[is_top], ranks[is_top]

        words = np.zeros((topic_count, SIGNATURE_WORDS), np.uint32)
        words[places] = cells.words[order[is_top]]
        shares = np.zeros(words.shape)
        shares[places] = cells.counts[order[is_top]]
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
        return cls(words, np.sqrt(shares).astype(np.float32))

    @classmethod
    def joined(cls, parts: Sequence["Signatures"]) -> "Signatures":
        """Return the topics of each part in turn."""
        words = np.concatenate([part.words for part in parts])
        return cls(words, np.concatenate([part.weights for part in parts]))

    def take(self, topics: np.ndarray | slice) -> "Signatures":
        return Signatures(self.words[topics], self.weights[topics])
