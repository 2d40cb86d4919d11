"""Moving tokens between topics. Only those of the edited topics move, so the others hold still."""

import logging
from collections.abc import Iterator

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.model import regrouping
from topiccli.model.model import Model
from topiccli.runtime.threads import row_slices
from topiccli.training.edit.splitting import TopicCells, bisect

log = logging.getLogger(__name__)

LEAST_COSINE = 0.96
"""A topic takes no more of a dropped one than leaves it so close to what it was."""
_MOST_ROUNDS = 30
"""Of sharing out a dropped topic, each with less room in the topics that took too much."""
_LEAST_TOKENS = 0.02
"""A topic's expected tokens of a word in a document are left out of a split or drop below this."""
_TINY = 1e-9


class TopicTokens:
    """The expected tokens of each topic, by word and by document. `counts` is the model's text.

    PLSA has no priors, so its `alpha` and `beta` are zeros here.
    """

    def __init__(self, model: Model, counts: Counts) -> None:
        topics = model.topics
        self.counts = counts
        self._is_learned = model.documents.is_learned
        self.alpha = np.zeros(len(topics)) if topics.alpha is None else np.array(topics.alpha)
        self.beta = np.zeros(counts.vocabulary_size) if topics.beta is None else topics.beta
        self.by_word = regrouping.word_counts(topics, range(len(topics)))
        """Topics x words."""
        own_priors = model.priors.own(slice(None))
        priors = self.alpha if own_priors is None else own_priors
        sizes = (counts.lengths() + priors.sum(axis=-1)).astype(np.float32)
        self.by_document = np.maximum(model.theta * sizes[:, None] - priors.astype(np.float32), 0)
        """Documents x topics."""

    def theta(self, rows: slice, priors: np.ndarray | None) -> np.ndarray:
        """Return θ of some documents, given their α[d,k] if they have their own."""
        alpha = self.alpha if priors is None else priors
        posterior = self.by_document[rows] + np.maximum(alpha, regrouping.LEAST_COUNT)
        return (posterior / posterior.sum(axis=1, keepdims=True)).astype(np.float32)

    def drop_words(self, is_dropped: np.ndarray) -> None:
        """Remove the tokens of these words from whichever topics they are expected to be in."""
        dropped = self.counts.recounted(self.counts.counts * is_dropped[self.counts.words])
        for cells, weights in self._topic_weights(_cells_of(dropped)):
            weights *= (cells.tokens / weights.sum(axis=1))[:, None]
            np.subtract.at(self.by_document, cells.documents, weights)
        self.counts = self.counts.without_words(is_dropped)
        self.by_word = self.by_word[:, ~is_dropped]
        self.beta = self.beta[~is_dropped]
        np.maximum(self.by_document, 0, out=self.by_document)
        scale = self.counts.lengths() / np.maximum(self.by_document.sum(axis=1), _TINY)
        self.by_document *= scale[:, None].astype(np.float32)

    def regroup(self, groups: regrouping.Sources) -> None:
        """Make one topic of each group. An empty group gives an empty topic."""
        self.by_word = np.array([self.by_word[group].sum(axis=0) for group in groups])
        self.by_document = regrouping.summed_columns(self.by_document, groups)
        self.alpha = regrouping.summed_alpha(self.alpha, groups)

    def split(
        self, topic: int, empty: int, seed: int, old_number: int, shares: np.ndarray | None = None
    ) -> None:
        """Move the smaller half of a topic to an `empty` one. The user knows its `old_number`.

        `shares` says how much of each document moves. Without them, the words decide.
        """
        cells = self._cells_in(topic)
        if len(np.unique(cells.documents)) < 2 or len(np.unique(cells.words)) < 2:
            raise InputError(
                f"{option('split', old_number)}: the topic has too few documents or words to"
                " divide."
            )
        if shares is None:
            moved = bisect(cells, seed) * cells.tokens
            if 2 * moved.sum() > cells.tokens.sum():
                moved = cells.tokens - moved
        else:
            moved = shares[cells.documents] * cells.tokens
        share = moved.sum() / cells.tokens.sum()

        def divide(table: np.ndarray, columns: np.ndarray, which: np.ndarray | slice) -> None:
            """Divide the topic's row as these cells were, and by `share` where there is none."""
            part = np.bincount(columns[which], moved[which], table.shape[1])
            whole = np.bincount(columns[which], cells.tokens[which], table.shape[1])
            table[empty] = table[topic] * (part + share * 1e-3) / (whole + 1e-3)
            table[topic] -= table[empty]

        divide(self.by_word, cells.words, self._is_learned[cells.documents])
        divide(self.by_document.T, cells.documents, slice(None))
        self.alpha[[topic, empty]] = self.alpha[topic] * np.array([1 - share, share])

    def drop_last_topic(self) -> None:
        """Send each of its tokens where its word and document are likeliest, if there is room."""
        cells = self._cells_in(-1)
        kept, dropped = self.by_word[:-1], self.by_word[-1]
        before = kept + self.beta.astype(np.float32)
        room = np.ones(len(kept), np.float32)
        for _ in range(_MOST_ROUNDS):
            word_shares, document_shares = self._destinations(cells, room)
            added = (word_shares * dropped[:, None]).T
            squared_cosines = _squared_cosines(before, before + added)
            # How far each topic has turned, against how far it may, both as tan² of the angle.
            excess = (1 / squared_cosines - 1) / (1 / (LEAST_COSINE * LEAST_COSINE) - 1)
            if excess.max() <= 1:
                break
            room /= np.where(excess > 0.9, np.clip(1.3 * excess, 1, 30), 1).astype(np.float32)
            room = np.maximum(room / room.max(), 1e-12)
        else:
            log.warning(
                "The other topics are too few or too small to take the dropped topic's words and"
                " stay as they were: one has a cosine of only %.2f to its old self. Try %s"
                " instead.",
                np.sqrt(squared_cosines.min()),
                option("merge"),
            )
        growth = 1 + added.sum(axis=1) / np.maximum(kept.sum(axis=1), 1)
        self.alpha = self.alpha[:-1] * growth
        self.by_word = kept + added
        self.by_document = self.by_document[:, :-1] + document_shares * self.by_document[:, -1:]

    def _destinations(self, cells: TopicCells, room: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return how each word's dropped tokens are shared among the topics, and each document's.

        `room` weighs each topic. Where `cells` say nothing, the topics' sizes decide.
        """
        by_size = room * (self.by_word[:-1].sum(axis=1) + np.float32(_TINY))
        by_size = 1e-4 * by_size / by_size.sum()
        word_shares = np.tile(by_size, (len(self.beta), 1))
        document_shares = np.tile(by_size, (len(self.by_document), 1))
        for piece, all_weights in self._topic_weights(cells, least_alpha=0.01):
            weights = all_weights[:, :-1]
            weights = weights * (room / weights.max(axis=1, keepdims=True))
            weights *= (piece.tokens / weights.sum(axis=1))[:, None]
            _add_rows(document_shares, piece.documents, weights)
            is_learned = self._is_learned[piece.documents]
            _add_rows(word_shares, piece.words[is_learned], weights[is_learned])
        for table in (word_shares, document_shares):
            table /= table.sum(axis=1, keepdims=True)
        return word_shares, document_shares

    def _cells_in(self, topic: int) -> TopicCells:
        """Return a topic's expected tokens of each word in each document."""
        has_topic = self.by_document[:, topic] > _LEAST_TOKENS
        cells = _cells_of(self.counts)
        cells = cells.take(has_topic[cells.documents])
        shares = [np.zeros(0)]
        for _, weights in self._topic_weights(cells):
            shares.append(weights[:, topic] / weights.sum(axis=1))
        cells = cells._replace(tokens=cells.tokens * np.concatenate(shares))
        return cells.take(cells.tokens > _LEAST_TOKENS)

    def _topic_weights(
        self, cells: TopicCells, least_alpha: float = _TINY
    ) -> Iterator[tuple[TopicCells, np.ndarray]]:
        """Yield some cells at a time, with (n[d,k] + α[k]) φ[k,w] of each for every topic."""
        by_word = np.ascontiguousarray(regrouping.posterior_phi(self.by_word, self.beta).T)
        alpha = np.maximum(self.alpha, least_alpha).astype(np.float32)
        for rows in row_slices(len(cells.tokens), 1, cells=1 + 2**19 // len(alpha)):
            piece = cells.take(rows)
            yield piece, (self.by_document[piece.documents] + alpha) * by_word[piece.words]


def _cells_of(counts: Counts) -> TopicCells:
    return TopicCells(counts.cell_documents(), counts.words, counts.counts)


def _squared_cosines(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the squared cosine of each row of `a` to the same row of `b`."""
    products = (a * b).sum(axis=1, dtype=np.float64)
    a_squares = np.square(a).sum(axis=1, dtype=np.float64)
    b_squares = np.square(b).sum(axis=1, dtype=np.float64)
    return products**2 / (a_squares * b_squares)


def _add_rows(table: np.ndarray, rows: np.ndarray, values: np.ndarray) -> None:
    """Do what `np.add.at(table, rows, values)` does, many times faster."""
    order = np.argsort(rows, kind="stable")
    distinct, starts = np.unique(rows[order], return_index=True)
    if len(starts):
        table[distinct] += np.add.reduceat(values[order], starts)
