"""Documents in a model's terms, a bounded number at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from topiccli.corpus.counts import Counts


class Batch(NamedTuple):
    """Everything that inference knows of some documents. Each field has a row for each of them."""

    ids: list[str]
    tokens: np.ndarray  # words after stop words, whether the model knows them or not
    counts: Counts  # in the model's columns
    fingerprints: np.ndarray
    metadata: list[dict[str, str]]
    vectors: np.ndarray | None = None  # as `DocumentTable.vectors`, if the model has them

    @property
    def documents(self) -> int:
        return len(self.ids)

    def rows(self, start: int, stop: int) -> "Batch":
        """Return a view of consecutive documents."""
        return Batch(
            ids=self.ids[start:stop],
            tokens=self.tokens[start:stop],
            counts=self.counts.rows(start, stop),
            fingerprints=self.fingerprints[start:stop],
            metadata=self.metadata[start:stop],
            vectors=None if self.vectors is None else self.vectors[start:stop],
        )

    def split(self, most: int) -> Iterator["Batch"]:
        """Yield runs of at most so many documents, and none that is empty."""
        for start in range(0, self.documents, most):
            yield self if self.documents <= most else self.rows(start, start + most)
