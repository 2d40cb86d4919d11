"""The prior that a code gives a document, whether a person gave it or it was inferred.

α[d,k] = base[d,k] + (n[d] + EXTRA_TOKENS) · p(k | d)

For a coded row, p is `CODED_WEIGHT` at its code: more than its words and vector can outweigh.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from topiccli.engines.document_priors import DocumentPriors
from topiccli.engines.embedding.priors import EXTRA_TOKENS, evidence_of
from topiccli.engines.state import State

CODED_WEIGHT = 4


def prior_counts(chances: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Return what these p(k | d) add to α[d,k] for documents of so many known tokens."""
    return (chances * (lengths + EXTRA_TOKENS)[:, None]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class CodePriors(DocumentPriors):
    added: np.ndarray  # the `prior_counts` of every document of the corpus
    base: DocumentPriors | None = None

    def for_run(self, state: State | None) -> Self:
        return replace(self, base=self.base and self.base.for_run(state))

    def state(self) -> dict[str, np.ndarray]:
        return self.base.state() if self.base else {}

    @property
    def is_informative(self) -> bool:
        return True

    def alphas(self, alpha: np.ndarray, documents: np.ndarray | slice) -> np.ndarray:
        base = self.base.alphas(alpha, documents) if self.base else alpha
        return base + self.added[documents]

    def measure(self, alpha: np.ndarray, counts: np.ndarray, steps: int = 0) -> float:
        if self.base and steps:
            self.base.measure(alpha, counts, steps)
        return evidence_of(self, alpha, counts)
