"""The fit of new documents."""

from functools import cached_property

import numpy as np

from topiccli.corpus.batches import Batch
from topiccli.corpus.documents import DocumentTable
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.model.fit.scale import Scale, guessed_scale
from topiccli.model.fit.vectors import VectorEvidence
from topiccli.model.fit.words import word_scores
from topiccli.model.topics import Topics
from topiccli.storage.blobs import Files
from topiccli.storage.layout import FIT, FIT_CENTRES, FIT_SCALE

UNMEASURED = -1.0
"""The stored fit of a document that was learned before models measured it."""


class Judge:
    """Gives the fit of documents to one model."""

    def __init__(
        self, topics: Topics, vectorizer: Vectorizer, documents: DocumentTable, results: Files
    ) -> None:
        self._topics = topics
        self._vectorizer = vectorizer
        self._documents = documents
        self._results = results

    @cached_property
    def scale(self) -> Scale:
        if FIT_SCALE in self._results:
            return Scale(self._results.array(FIT_SCALE))
        return guessed_scale(self._vectorizer)

    @cached_property
    def own_fit(self) -> np.ndarray:
        """Of the model's own documents, or NaN where it was not measured."""
        if FIT not in self._results:
            return np.full(len(self._documents), np.nan)
        stored = self._results.array(FIT)
        return np.where(stored == UNMEASURED, np.nan, stored)

    @cached_property
    def vector_evidence(self) -> VectorEvidence | None:
        return VectorEvidence.read(self._results) if FIT_CENTRES in self._results else None

    def fit(self, batch: Batch, theta: np.ndarray) -> np.ndarray:
        """Return each document's fit. A text that was trained on has the fit that it got then."""
        tokens = batch.tokens
        main_topics = theta.argmax(axis=1)
        scores = word_scores(self._topics, self._vectorizer, batch.counts, tokens, main_topics)
        fit = self.scale.fit(scores, tokens)
        if batch.vectors is not None and (evidence := self.vector_evidence):
            nearness = evidence.scores(batch.vectors, main_topics)
            # The vector of a far shorter text is far from every centre, whatever its subject.
            is_comparable = (tokens >= self._shortest_comparable) | (scores == 0)
            fit = evidence.fit(fit, nearness * is_comparable, tokens)

        places, own_rows = self._own_documents(batch, scores > 0)
        fit[places] = self.own_fit[own_rows]
        return fit

    def _own_documents(self, batch: Batch, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows of a batch that the model has measured, and their rows in the model."""
        fingerprints, rows = self._by_fingerprint
        nearest = fingerprints.searchsorted(batch.fingerprints)
        places = np.flatnonzero(among & (nearest < len(rows)))
        places = places[fingerprints[nearest[places]] == batch.fingerprints[places]]
        own_vectors = self._documents.vectors
        if batch.vectors is not None and own_vectors is not None:
            is_same = batch.vectors[places] == own_vectors[rows[nearest[places]]]
            places = places[is_same.all(axis=1)]
        return places, rows[nearest[places]]

    @cached_property
    def _by_fingerprint(self) -> tuple[np.ndarray, np.ndarray]:
        """The sorted fingerprints of the documents that were measured, and the row of each."""
        rows = np.flatnonzero(~np.isnan(self.own_fit) & (self._documents.tokens > 0))
        fingerprints, firsts = np.unique(self._documents.fingerprints[rows], return_index=True)
        return fingerprints, rows[firsts]

    @cached_property
    def _shortest_comparable(self) -> int:
        """Half the tokens of the model's short documents: a twentieth of them have fewer."""
        tokens = np.sort(self._documents.unfiltered_tokens)
        return int(tokens[len(tokens) // 20]) // 2
