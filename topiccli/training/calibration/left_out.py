"""Scoring a model's own documents as if each had been left out of training.

A document's tokens are taken out of its topic, and a word that would be too rare without it is
unknown. Passages are left out with their whole source, as a new passage comes from a new source.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.engines.inference import Inference
from topiccli.kernels.randomness import key_of
from topiccli.model.fit.words import Learned, word_scores
from topiccli.model.model import Model
from topiccli.model.topics import Topics
from topiccli.storage.blobs import Blob, Files, OnDisk, Value, release
from topiccli.storage.layout import THETA
from topiccli.training.calibration.samples import cut_down

_FEWEST_SOURCES = 10
_BLOCK_CELLS = 2**17
_BLOCK_SHARES = 2**20
_BLOCK_DOCUMENTS = 2**12


class SourceSpan(NamedTuple):
    """Consecutive documents of a model, which are whole sources."""

    rows: slice
    sources: np.ndarray  # of each document, numbered from 0

    @property
    def has_passages(self) -> bool:
        """Whether any source has several documents."""
        return bool(self.sources[-1] < len(self.sources) - 1)


class SpanToScore(NamedTuple):
    """A `SourceSpan`, with all that a worker must be told of its documents."""

    rows: slice
    sources: np.ndarray
    unfiltered_tokens: np.ndarray
    is_learned: np.ndarray
    """A copy is judged as its original is. A held-out document shaped the vocabulary alone."""
    cut_rows: np.ndarray  # within the span: those that are also scored when cut down
    cut_lengths: np.ndarray


@dataclass(frozen=True)
class SpanScorer(Value):
    """The parts of a model that score its documents. θ stays in its file."""

    topics: Topics
    vectorizer: Vectorizer
    theta_file: Blob

    @classmethod
    def of(cls, model: Model) -> "SpanScorer":
        file = model.results[THETA]
        file = OnDisk(file.path.absolute()) if isinstance(file, OnDisk) else file
        return cls(model.topics, model.vectorizer, file)

    @cached_property
    def _theta(self) -> np.ndarray:
        return Files({THETA: self.theta_file}).array(THETA)

    @cached_property
    def _inference(self) -> Inference:
        return Inference(self.topics.phi, self.topics.alpha)

    def __call__(self, counts: Counts, span: SpanToScore) -> tuple[np.ndarray, np.ndarray]:
        """Return the score of each of the span's documents, and of each of its cuts."""
        left_out = _LeftOut(self, self._theta[span.rows], counts, span)
        of_cuts = np.zeros(0)
        if len(span.cut_rows):
            of_cuts = left_out.cut_scores(span.cut_rows, span.cut_lengths, self._inference)
        scores = left_out.scores()
        release(self._theta)
        return scores, of_cuts


class _LeftOut:
    """The words of a span's documents."""

    def __init__(
        self, model: SpanScorer, theta: np.ndarray, counts: Counts, span: SpanToScore
    ) -> None:
        sources, is_learned = span.sources, span.is_learned
        self._rows = span.rows
        self._model = model
        self._sources = sources
        self._theta = theta
        lengths = counts.lengths()
        self._tokens = np.maximum(span.unfiltered_tokens, lengths)

        documents = counts.cell_documents()
        word_tokens = counts.counts * is_learned[documents]
        word_documents = np.ones(len(documents), np.int64)
        self._lengths = lengths * is_learned
        self._source_lengths = np.bincount(sources, self._lengths)[sources]
        if SourceSpan(span.rows, sources).has_passages:
            keys = sources[documents] * counts.vocabulary_size + counts.words
            _, pair = np.unique(keys, return_inverse=True)
            word_tokens = np.bincount(pair, word_tokens)[pair]
            word_documents = np.bincount(pair)[pair]
            self._source_theta = _weighted_means(self._theta, self._lengths, sources)
        else:
            self._source_theta = self._theta

        elsewhere = model.vectorizer.document_frequencies[counts.words] - word_documents
        is_known = elsewhere >= model.vectorizer.config.vocabulary.min_docs
        self._counts = counts.recounted(counts.counts * is_known)
        self._word_tokens = word_tokens[is_known]

    def scores(self) -> np.ndarray:
        """Return the score of each document."""
        rows = np.arange(self._counts.documents)
        main_topics = self._theta.argmax(axis=1)
        return self._scores(self._counts, self._tokens, main_topics, rows, self._word_tokens)

    def cut_scores(self, rows: np.ndarray, lengths: np.ndarray, inference: Inference) -> np.ndarray:
        """Return the scores of some of the span's rows, each cut down to so many tokens."""
        key = key_of(0, "fit cuts", self._rows.start)
        counts, cells = cut_down(self._counts, self._tokens, rows, lengths, key)
        pieces = counts.batches(documents=1 + _BLOCK_SHARES // self._theta.shape[1])
        main_topics = np.concatenate([inference.theta(piece).argmax(axis=1) for _, piece in pieces])
        return self._scores(counts, lengths, main_topics, rows, self._word_tokens[cells])

    def _scores(
        self,
        counts: Counts,
        tokens: np.ndarray,
        main_topics: np.ndarray,
        rows: np.ndarray,
        word_tokens: np.ndarray,
    ) -> np.ndarray:
        shares = self._source_theta[self._sources[rows], main_topics].astype(np.float64)
        learned = Learned(word_tokens, shares, self._source_lengths[rows])
        model = self._model
        return word_scores(model.topics, model.vectorizer, counts, tokens, main_topics, learned)


def spans_of(model: Model, counts: Counts) -> list[SourceSpan]:
    """Return all of the model's documents, whose counts these are, in spans of a bounded size."""
    is_first = _starts_a_source(model)
    firsts = np.append(np.flatnonzero(is_first), len(is_first))
    most = min(_BLOCK_DOCUMENTS, 1 + _BLOCK_SHARES // len(model.topics))
    bounds = np.unique(firsts[np.searchsorted(firsts, counts.bounds(_BLOCK_CELLS, most))])
    return [
        SourceSpan(slice(start, stop), np.cumsum(is_first[start:stop]) - 1)
        for start, stop in pairwise(bounds.tolist())
    ]


def _starts_a_source(model: Model) -> np.ndarray:
    """Return whether each document does. Of very few sources, each passage counts as one."""
    table = model.documents
    if model.config.input.chunk and "source" in table.metadata_columns:
        place = table.metadata_columns.index("source")
        names = (row.metadata[place] for row in table.rows())
        is_first = np.array([True, *(last != name for last, name in pairwise(names))])
        if is_first.sum() >= _FEWEST_SOURCES:
            return is_first
    return np.ones(len(table), bool)


def _weighted_means(theta: np.ndarray, lengths: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Return θ of each source."""
    sums = np.zeros((sources[-1] + 1, theta.shape[1]))
    np.add.at(sums, sources, theta * lengths[:, None])
    return sums / np.maximum(np.bincount(sources, lengths), 1)[:, None]
