"""The prior that a document's vector gives it.

    α[d,k] = base[d,k] + (n[d] + EXTRA_TOKENS) · p(k | vector[d])

The base is the shared α, or what metadata makes of it. The vector's part grows with the document's
n[d] tokens, as a constant would be lost in a long one, whose words would then drift to its style.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from topiccli.engines.document_priors import DocumentPriors
from topiccli.engines.embedding.discriminant import Discriminant
from topiccli.engines.priors import RisingFactorials
from topiccli.engines.state import State
from topiccli.runtime.threads import row_slices
from topiccli.storage.blobs import release

EXTRA_TOKENS = 2
"""They give a document with no known word its topic."""


def vector_counts(
    discriminant: Discriminant, vectors: np.ndarray, lengths: np.ndarray, topics: int
) -> np.ndarray:
    """Return what the vectors add to α[d,k], as float32, for documents of so many known tokens."""
    counts = discriminant.probabilities(vectors, topics)
    counts *= (lengths + EXTRA_TOKENS).astype(np.float32)[:, None]
    return counts


@dataclass(frozen=True, kw_only=True, eq=False)
class EmbeddingPriors(DocumentPriors):
    """Each array has a row for each document of the corpus. The chain does not change them."""

    topics: int
    vectors: np.ndarray  # compact
    lengths: np.ndarray  # known tokens, also of the documents that are not learned
    is_learned: np.ndarray
    anchors: np.ndarray | None = None
    """The topic that a document must start in, or -1. Such topics are the first ones."""
    rare_topics: tuple[int, ...] = ()
    """Those that start with their anchors alone, as their subject would not fill a cluster."""
    is_multilingual: bool = False
    """Then words get no say in the start, as they would keep the languages apart."""
    base: DocumentPriors | None = None
    discriminant: Discriminant | None = None
    """An earlier model's, or None, until the start has found this run's."""

    @cached_property
    def _counts(self) -> np.ndarray:
        assert self.discriminant
        counts = np.empty((len(self.vectors), self.topics), np.float32)
        for rows in row_slices(*self.vectors.shape, cells=2**22):
            vectors, lengths = self.vectors[rows], self.lengths[rows]
            counts[rows] = vector_counts(self.discriminant, vectors, lengths, self.topics)
            release(self.vectors)
        return counts

    def for_run(self, state: State | None) -> Self:
        discriminant = self.discriminant
        if state is not None:
            weights, topics = state["discriminant-weights"], state["discriminant-topics"]
            discriminant = Discriminant(np.array(weights), np.array(topics))
        return replace(self, base=self.base and self.base.for_run(state), discriminant=discriminant)

    def state(self) -> dict[str, np.ndarray]:
        assert self.discriminant
        state = self.base.state() if self.base else {}
        state["discriminant-weights"] = self.discriminant.weights
        state["discriminant-topics"] = self.discriminant.topics
        return state

    @property
    def is_informative(self) -> bool:
        return True

    def alphas(self, alpha: np.ndarray, documents: np.ndarray | slice) -> np.ndarray:
        base = self.base.alphas(alpha, documents) if self.base else alpha
        return base + self._counts[documents]

    def measure(self, alpha: np.ndarray, counts: np.ndarray, steps: int = 0) -> float:
        if self.base and steps:
            self.base.measure(alpha, counts, steps)
        return evidence_of(self, alpha, counts)


def evidence_of(priors: DocumentPriors, alpha: np.ndarray, counts: np.ndarray) -> float:
    """Return the log evidence of n[d,k] (documents x width) under these priors."""
    evidence = 0.0
    for rows in row_slices(*counts.shape):
        alphas, own = priors.alphas(alpha, rows), counts[rows, : len(alpha)]
        is_used = own != 0
        evidence += RisingFactorials(alphas[is_used], own[is_used]).evidence()
        evidence -= RisingFactorials(alphas.sum(axis=1), own.sum(axis=1)).evidence()
    return evidence
