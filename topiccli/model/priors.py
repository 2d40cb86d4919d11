"""The prior α[d,k] that a model gives a document: by its metadata, its code and its vector."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from topiccli.corpus.batches import Batch
from topiccli.corpus.documents import DocumentTable
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.engines.coding.priors import prior_counts
from topiccli.engines.coding.words import WordCoder
from topiccli.engines.embedding.discriminant import Discriminant
from topiccli.engines.embedding.priors import vector_counts
from topiccli.model.codes import Codes, word_coder
from topiccli.model.embedding import read_discriminant
from topiccli.model.topics import Topics
from topiccli.storage.blobs import Files
from topiccli.storage.layout import CODE_NAMES, DESIGN, DISCRIMINANT, DOCUMENT_CODES

if TYPE_CHECKING:
    from topiccli.engines.prevalence import Covariates
    from topiccli.model.prevalence import Prevalence


class NewPriors(NamedTuple):
    alphas: np.ndarray | None  # None if all have the α of the topics
    lacking_metadata: int  # documents that lack a value which the prevalence needs


class ModelPriors:
    """Gives the priors of documents under one model."""

    def __init__(
        self, topics: Topics, vectorizer: Vectorizer, documents: DocumentTable, results: Files
    ) -> None:
        self._topics = topics
        self._vectorizer = vectorizer
        self._documents = documents
        self._results = results

    @cached_property
    def prevalence(self) -> "Prevalence | None":
        if DESIGN not in self._results:
            return None
        from topiccli.model.prevalence import Prevalence

        return Prevalence.read(self._results)

    @cached_property
    def covariates(self) -> "Covariates":
        """Of the model's own documents, if it has a prevalence."""
        assert self.prevalence
        return self.prevalence.of_table(self._documents)

    @cached_property
    def codes(self) -> Codes | None:
        return Codes.read(self._results) if CODE_NAMES in self._results else None

    @cached_property
    def discriminant(self) -> Discriminant | None:
        return read_discriminant(self._results) if DISCRIMINANT in self._results else None

    def own(self, documents: np.ndarray | slice) -> np.ndarray | None:
        """Return α[d,k] of some of the model's documents, or None if all have the topics' α."""
        alphas = self.own_by_metadata(documents)
        lengths = self._documents.tokens[documents]
        if self.codes:
            chances = self.codes.chances(self._results.array(DOCUMENT_CODES)[documents])
            alphas = self._plus(alphas, prior_counts(chances, lengths))
        if self._documents.vectors is not None:
            alphas = self._with_vectors(alphas, self._documents.vectors[documents], lengths)
        return alphas

    def own_by_metadata(self, documents: np.ndarray | slice) -> np.ndarray | None:
        """Return `own` as it would be with no codes and no vectors."""
        if self.prevalence is None or (alpha := self._topics.alpha) is None:
            return None
        return self.covariates.priors(alpha, self.prevalence.coefficients, documents)

    def new(self, batch: Batch) -> NewPriors:
        """Return the priors of new documents."""
        alphas, lacking = self.new_by_metadata(batch.metadata)
        if self.codes and batch.documents:
            chances = np.concatenate(list(self._word_coder.probabilities(batch.counts)))
            alphas = self._plus(alphas, prior_counts(chances, batch.counts.lengths()))
        if batch.vectors is not None:
            alphas = self._with_vectors(alphas, batch.vectors, batch.counts.lengths())
        return NewPriors(alphas, lacking)

    def new_by_metadata(self, metadata: Sequence[Mapping[str, str]]) -> NewPriors:
        """Return `new` as it would be with no codes and no vectors."""
        if self.prevalence is None or (alpha := self._topics.alpha) is None or not metadata:
            return NewPriors(None, 0)
        covariates = self.prevalence.of_rows(metadata)
        alphas = covariates.priors(alpha, self.prevalence.coefficients, slice(None))
        return NewPriors(alphas, int(np.count_nonzero(covariates.places < 0)))

    def report_lacking(self, lacking: int, documents: int) -> None:
        if self.prevalence:
            self.prevalence.report_lacking(lacking, documents)

    @cached_property
    def _word_coder(self) -> WordCoder:
        assert self.codes
        return word_coder(self._topics, self._vectorizer, len(self._documents), self.codes)

    def _with_vectors(
        self, alphas: np.ndarray | None, vectors: np.ndarray, lengths: np.ndarray
    ) -> np.ndarray | None:
        if self.discriminant is None or self._topics.alpha is None:
            return alphas
        counts = vector_counts(self.discriminant, vectors, lengths, len(self._topics))
        return self._plus(alphas, counts)

    def _plus(self, alphas: np.ndarray | None, counts: np.ndarray) -> np.ndarray:
        """Return the priors so far, or else the topics' α, with these counts added."""
        assert self._topics.alpha is not None
        return (self._topics.alpha if alphas is None else alphas) + counts
