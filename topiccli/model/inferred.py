"""What inference finds: for a batch, for each of its documents, and in sum."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from topiccli.corpus.batches import Batch
from topiccli.model.fit.scale import LEAST_FIT

Status = Literal["ok", "no_fit", "empty", "unknown_words"]


class Inferred(NamedTuple):
    """One document's topics. Only the status `ok` has a `top_topic`."""

    id: str
    status: Status
    tokens: int
    known_tokens: int
    top_topic: int | None
    theta: np.ndarray  # the prior mean, unless it `has_shares`
    fit: float

    @property
    def has_shares(self) -> bool:
        return self.status in ("ok", "no_fit")


@dataclass
class InferenceTotals:
    """Totals over the documents of a run."""

    documents: int = 0
    empty: int = 0
    unknown_words: int = 0
    no_fit: int = 0
    tokens: int = 0
    known_tokens: int = 0
    lacking_metadata: int = 0

    def add(self, other: "InferenceTotals") -> None:
        for name, count in vars(other).items():
            setattr(self, name, getattr(self, name) + count)


class InferredBatch(NamedTuple):
    batch: Batch
    theta: np.ndarray  # documents x topics
    fit: np.ndarray  # from 0 to 1 for each document
    lacking_metadata: int  # documents that lack a value which the model's prevalence needs

    @property
    def has_shares(self) -> np.ndarray:
        """Whether the model knew anything of each document: a word, or its vector."""
        has_words = np.diff(self.batch.counts.offsets) > 0
        vectors = self.batch.vectors
        return has_words if vectors is None else has_words | vectors.any(axis=1)

    @property
    def has_top_topic(self) -> np.ndarray:
        """Whether each document counts for its largest topic."""
        return self.has_shares & (self.fit >= LEAST_FIT)

    def statuses(self) -> list[Status]:
        conditions = [self.has_top_topic, self.has_shares, self.batch.tokens > 0]
        return np.select(conditions, ["ok", "no_fit", "unknown_words"], "empty").tolist()

    def documents(self) -> list[Inferred]:
        """Return a record for each document."""
        rows = zip(
            self.batch.ids,
            self.statuses(),
            self.batch.tokens.tolist(),
            self.batch.counts.lengths().tolist(),
            self.theta.argmax(axis=1).tolist(),
            self.theta,
            self.fit.tolist(),
            strict=True,
        )
        return [
            Inferred(name, status, tokens, known, topic if status == "ok" else None, theta, fit)
            for name, status, tokens, known, topic, theta, fit in rows
        ]

    def totals(self) -> InferenceTotals:
        statuses = Counter(self.statuses())
        return InferenceTotals(
            documents=self.batch.documents,
            empty=statuses["empty"],
            unknown_words=statuses["unknown_words"],
            no_fit=statuses["no_fit"],
            tokens=int(self.batch.tokens.sum()),
            known_tokens=int(self.batch.counts.lengths().sum()),
            lacking_metadata=self.lacking_metadata,
        )
