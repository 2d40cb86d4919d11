"""The fit of new documents."""

from functools import cached_property

import numpy as np

from topiccli.corpus.batches import Batch
from topiccli.corpus.documents import DocumentTable
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.model.fit.scale import Scale, guessed_scale
from topiccli.model.fit.words import word_scores
from topiccli.model.topics import Topics
from topiccli.storage.blobs import Files
from topiccli.storage.layout import FIT, FIT_SCALE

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

    def fit(self, batch: Batch, theta: np.ndarray) -> np.ndarray:
        """Return each document's fit. A text that was trained on has the fit that it got then."""
        main_topics = theta.argmax(axis=1)
        scores = word_scores(
            self._topics, self._vectorizer, batch.counts, batch.tokens, main_topics
        )
        fit = self.scale.fit(scores, batch.tokens)

        fingerprints, known_fit = self._by_fingerprint
        if not len(fingerprints):
            return fit
        nearest = np.minimum(fingerprints.searchsorted(batch.fingerprints), len(fingerprints) - 1)
        is_own = (fingerprints[nearest] == batch.fingerprints) & (scores > 0)
        return np.where(is_own, known_fit[nearest], fit)

    @cached_property
    def _by_fingerprint(self) -> tuple[np.ndarray, np.ndarray]:
        """The sorted fingerprints of the documents that were measured, and the fit of each."""
        rows = np.flatnonzero(~np.isnan(self.own_fit) & (self._documents.tokens > 0))
        fingerprints, firsts = np.unique(self._documents.fingerprints[rows], return_index=True)
        return fingerprints, self.own_fit[rows[firsts]]
