"""Moving tokens between topics. Only those of the edited topics move, so the others hold still."""

import logging
from collections.abc import Iterator

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.errors import InputError
from topiccli.model.model import Model
from topiccli.training.edit.splitting import TopicCells, bisect

log = logging.getLogger(__name__)

LEAST_COSINE = 0.96
"""A topic takes no more of a dropped one than leaves it so close to what it was."""
_LEAST_TOKENS, _TINY, _ROUNDS = 0.02, 1e-9, 30


class Assignment:
    """The expected tokens of each topic, by word and by document. `counts` is the model's text."""

    def __init__(self, model: Model, counts: Counts, is_learned: np.ndarray) -> None:
        topics, self._counts, self._is_learned = model.topics, counts, is_learned
        self.by_word = np.array([topics.word_counts(k) for k in range(len(topics))], np.float32)
        self.alpha = np.zeros(len(topics)) if topics.alpha is None else np.array(topics.alpha)
        self.beta = np.zeros(counts.vocabulary_size) if topics.beta is None else topics.beta
        priors = self.alpha if (own := model.own_priors(slice(None))) is None else own
        sizes = (counts.lengths() + priors.sum(axis=-1)).astype(np.float32)
        self.by_document = np.maximum(model.theta * sizes[:, None] - priors.astype("f4"), 0)

    def phi(self) -> np.ndarray:
        posterior = np.maximum(self.by_word + self.beta, 1e-20)
        return (posterior / posterior.sum(axis=1, keepdims=True)).astype(np.float32)

    def theta(self, rows: slice, priors: np.ndarray | None) -> np.ndarray:
        alpha = self.alpha if priors is None else priors
        posterior = self.by_document[rows] + np.maximum(alpha, 1e-20)
        return (posterior / posterior.sum(axis=1, keepdims=True)).astype(np.float32)

    def drop_words(self, columns: list[int]) -> None:
        is_dropped = np.isin(np.arange(len(self.beta)), columns)
        hits = is_dropped[self._counts.words]
        for cells, joint in self._joints(
            self._cells(self._counts.recounted(self._counts.counts * hits))
        ):
            joint *= (cells.tokens / joint.sum(axis=1))[:, None]
            np.subtract.at(self.by_document, cells.documents, joint)
        self._counts = self._counts.without_words(is_dropped)
        self.by_word, self.beta = self.by_word[:, ~is_dropped], self.beta[~is_dropped]
        np.maximum(self.by_document, 0, out=self.by_document)
        scale = self._counts.lengths() / np.maximum(self.by_document.sum(axis=1), _TINY)
        self.by_document *= scale[:, None].astype(np.float32)

    def regroup(self, groups: list[list[int]]) -> None:
        """Each group becomes one topic. Adding up is exact for a Dirichlet."""
        self.by_word = np.array([self.by_word[group].sum(axis=0) for group in groups])
        self.by_document = np.stack([self.by_document[:, g].sum(axis=1) for g in groups], axis=1)
        self.alpha = np.array([self.alpha[group].sum() for group in groups])

    def split(self, topic: int, empty: int, seed: int, name: int) -> None:
        """The smaller half goes to the topic `empty`. `name` is the number that the user knows."""
        cells = self._tokens_of(topic)
        if min(len(np.unique(ids)) for ids in cells[:2]) < 2:
            raise InputError(f"--split {name}: the topic has too few documents or words to divide.")
        moved = bisect(cells, seed) * cells.tokens
        moved = cells.tokens - moved if 2 * moved.sum() > cells.tokens.sum() else moved
        share, learned = moved.sum() / cells.tokens.sum(), self._is_learned[cells.documents]
        for table, ids, weights in (
            (self.by_word, cells.words, learned),
            (self.by_document.T, cells.documents, 1),
        ):
            part, whole = (
                np.bincount(ids, x * weights, table.shape[1]) for x in (moved, cells.tokens)
            )
            table[empty] = table[topic] * (part + share * 1e-3) / (whole + 1e-3)
            table[topic] -= table[empty]
        self.alpha[[topic, empty]] = self.alpha[topic] * np.array([1 - share, share])

    def drop_last(self) -> None:
        """Each token goes where its word and document are likeliest, as far as there is room."""
        cells, kept = self._tokens_of(-1), self.by_word[:-1]
        before, room = kept + self.beta.astype(np.float32), np.ones(len(kept), np.float32)
        for _ in range(_ROUNDS):
            by_word, by_document = self._destinations(cells, room)
            added = (by_word * self.by_word[-1, :, None]).T
            after = before + added
            squares = (before * after).sum(axis=1, dtype=float) ** 2
            squares /= np.square(before).sum(axis=1, dtype=float) * np.square(after).sum(
                axis=1, dtype=float
            )
            excess = (1 / squares - 1) / (1 / (LEAST_COSINE * LEAST_COSINE) - 1)
            if excess.max() <= 1:
                break
            room /= np.where(excess > 0.9, np.clip(1.3 * excess, 1, 30), 1).astype(np.float32)
            room = np.maximum(room / room.max(), 1e-12)
        else:
            log.warning(
                "The other topics are too few or too small to take the dropped tokens unchanged:"
                " the lowest cosine is %.2f. --merge may suit better.",
                np.sqrt(squares.min()),
            )
        growth = 1 + added.sum(axis=1) / np.maximum(kept.sum(axis=1), 1)
        self.by_document = self.by_document[:, :-1] + by_document * self.by_document[:, -1:]
        self.by_word, self.alpha = kept + added, self.alpha[:-1] * growth

    def _destinations(self, cells: TopicCells, room: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each word and each document, how its dropped tokens are shared among the others."""
        usual = room * (self.by_word[:-1].sum(axis=1) + np.float32(_TINY))
        usual = 1e-4 * usual / usual.sum()
        by_word = np.tile(usual, (len(self.beta), 1))
        by_document = np.tile(usual, (len(self.by_document), 1))
        for some, joint in self._joints(cells, 0.01):
            joint = joint[:, :-1] * (room / joint[:, :-1].max(axis=1, keepdims=True))
            joint *= (some.tokens / joint.sum(axis=1))[:, None]
            _add_rows(by_document, some.documents, joint)
            learned = self._is_learned[some.documents]
            _add_rows(by_word, some.words[learned], joint[learned])
        for table in (by_word, by_document):
            table /= table.sum(axis=1, keepdims=True)
        return by_word, by_document

    def _tokens_of(self, topic: int) -> TopicCells:
        holds = self.by_document[:, topic] > _LEAST_TOKENS
        cells = self._cells(self._counts)
        cells = cells.take(holds[cells.documents])
        parts = [joint[:, topic] / joint.sum(axis=1) for _, joint in self._joints(cells)]
        cells = cells._replace(tokens=cells.tokens * np.concatenate([np.zeros(0), *parts]))
        return cells.take(cells.tokens > _LEAST_TOKENS)

    @staticmethod
    def _cells(counts: Counts) -> TopicCells:
        return TopicCells(counts.cell_documents(), counts.words, counts.counts)

    def _joints(
        self, cells: TopicCells, least: float = _TINY
    ) -> Iterator[tuple[TopicCells, np.ndarray]]:
        """Some cells at a time, each with (n[d,k] + α[k]) φ[k,w] for every topic."""
        by_word = np.ascontiguousarray(self.phi().T)
        alpha, step = np.maximum(self.alpha, least).astype(np.float32), 1 + 2**19 // len(self.alpha)
        for start in range(0, len(cells.tokens), step):
            some = cells.take(slice(start, start + step))
            yield some, (self.by_document[some.documents] + alpha) * by_word[some.words]


def _add_rows(table: np.ndarray, rows: np.ndarray, values: np.ndarray) -> None:
    """`np.add.at`, many times faster."""
    order = np.argsort(rows, kind="stable")
    distinct, starts = np.unique(rows[order], return_index=True)
    if len(starts):
        table[distinct] += np.add.reduceat(values[order], starts)
