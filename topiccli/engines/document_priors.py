"""A prior for each document: something besides its words says which topics it is likely to have."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np

from topiccli.engines.state import State


class DocumentPriors(ABC):
    """α[d,k] for the documents of a corpus, given the α[k] that they would otherwise share.

    The Gibbs chain takes it in `EngineSettings` and hands it back, as learned, in its `Estimate`.
    Inference takes the rows that `alphas` returns. `PriorRegression` makes them of metadata.
    """

    @abstractmethod
    def for_run(self, state: State | None) -> Self:
        """Return a copy for one chain to change, as it was at `state` if there is one."""

    @abstractmethod
    def state(self) -> dict[str, np.ndarray]:
        """Return what it has learned, for a checkpoint."""

    @property
    @abstractmethod
    def is_informative(self) -> bool:
        """Whether any document's prior differs from the shared α yet."""

    @abstractmethod
    def alphas(self, alpha: np.ndarray, documents: np.ndarray | slice) -> np.ndarray:
        """Return α[d,k] of some documents, named by their rows in the corpus."""

    @abstractmethod
    def measure(self, alpha: np.ndarray, counts: np.ndarray, steps: int = 0) -> float:
        """Learn from n[d,k] (documents x width) in so many steps, and return its log evidence."""
