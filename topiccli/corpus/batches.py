"""New documents in a model's terms, a bounded number at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from topiccli.corpus.build.segments import Segment
from topiccli.corpus.counting import count_tokens
from topiccli.corpus.counts import Counts

BATCH_DOCUMENTS = 2**12


class Batch(NamedTuple):
    ids: list[str]
    tokens: np.ndarray  # words after stop words, known or not
    counts: Counts  # in the model's columns
    fingerprints: np.ndarray
    metadata: list[dict[str, str]]

    def split(self, documents: int) -> Iterator["Batch"]:
        for start in range(0, len(self.ids), documents):
            some = slice(start, min(start + documents, len(self.ids)))
            rows = self.counts.rows(some.start, some.stop)
            yield Batch(
                self.ids[some],
                self.tokens[some],
                rows,
                self.fingerprints[some],
                self.metadata[some],
            )

    def capped(self, most: int | None) -> "Batch":
        """The repeats beyond `model.max_count` are not tokens at all, known or unknown."""
        if most is None:
            return self
        counts = self.counts.capped(most)
        surplus = self.counts.lengths() - counts.lengths()
        return self._replace(tokens=self.tokens - surplus, counts=counts)


def batches_of(segment: Segment, column_of: dict[str, int], most: int | None) -> Iterator[Batch]:
    tokens = segment.tokens
    counts = count_tokens(tokens, tokens.columns(column_of), len(column_of))
    whole = Batch(segment.ids, tokens.lengths(), counts, segment.fingerprints, segment.metadata)
    return whole.capped(most).split(BATCH_DOCUMENTS)
