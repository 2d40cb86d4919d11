"""What inference finds: for a batch, for each of its documents, and in sum."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from topiccli.corpus.batches import Batch

Status = Literal["ok", "empty", "unknown_words"]


class Inferred(NamedTuple):
    """One document's topics. Unless `status` is `ok`, `theta` is the prior mean."""

    id: str
    status: Status
    tokens: int
    known_tokens: int
    top_topic: int | None
    theta: np.ndarray


@dataclass
class InferenceTotals:
    """Totals over the documents of a run."""

    documents: int = 0
    empty: int = 0
    unknown_words: int = 0
    tokens: int = 0
    known_tokens: int = 0
    lacking_metadata: int = 0

    def add(self, other: "InferenceTotals") -> None:
        for name, count in vars(other).items():
            setattr(self, name, getattr(self, name) + count)


class InferredBatch(NamedTuple):
    batch: Batch
    theta: np.ndarray  # documents x topics
    lacking_metadata: int  # documents that lack a value which the model's prevalence needs

    def documents(self) -> list[Inferred]:
        """Return a record for each document."""
        rows = zip(
            self.batch.ids,
            self.batch.tokens.tolist(),
            self.batch.counts.lengths().tolist(),
            self.theta.argmax(axis=1).tolist(),
            self.theta,
            strict=True,
        )
        return [
            Inferred(name, "ok", tokens, known, top_topic, theta)
            if known
            else Inferred(name, "unknown_words" if tokens else "empty", tokens, 0, None, theta)
            for name, tokens, known, top_topic, theta in rows
        ]

    def totals(self) -> InferenceTotals:
        tokens = self.batch.tokens
        known = self.batch.counts.lengths()
        return InferenceTotals(
            documents=self.batch.documents,
            empty=int(np.count_nonzero(tokens == 0)),
            unknown_words=int(np.count_nonzero((tokens > 0) & (known == 0))),
            tokens=int(tokens.sum()),
            known_tokens=int(known.sum()),
            lacking_metadata=self.lacking_metadata,
        )
