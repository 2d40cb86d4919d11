"""A fitted model as a value, and its folder."""

import csv
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from topiccli.corpus.batches import Batch
from topiccli.corpus.documents import DOCUMENT_FILES, DocumentTable
from topiccli.corpus.vectorizer import CONFIG, Vectorizer
from topiccli.model.inferred import InferredBatch
from topiccli.model.names import Names, read_names
from topiccli.model.topics import Topics
from topiccli.storage.blobs import Draft, Files, Value, npy_sha256
from topiccli.storage.manifest import Manifest, fingerprint_of
from topiccli.storage.privacy import Restrictions
from topiccli.storage.snapshot import Snapshot

if TYPE_CHECKING:
    from topiccli.config.settings import Config
    from topiccli.engines.inference import Inference
    from topiccli.engines.prevalence import Covariates
    from topiccli.model.prevalence import Prevalence

THETA, COHERENCE, HISTORY, BETA_FILE = "theta.npy", "coherence.npy", "history.csv", "word-beta.txt"
DESIGN, COEFFICIENTS = "prevalence.json", "prevalence.npy"
_RESULT_FILES = (THETA, COHERENCE, HISTORY, BETA_FILE, DESIGN, COEFFICIENTS)
_TOPIC_ARRAYS = {
    name: f"{name}.npy" for name in ("phi", "alpha", "beta", "mass", "shares", "stability")
}
_LISTINGS = ("topics.md", "topics.csv")


@dataclass(frozen=True)
class Model(Value):
    topics: Topics
    vectorizer: Vectorizer
    documents: DocumentTable
    results: Files  # what is large or seldom needed: θ, coherence and history
    tokens: int
    fingerprints: dict[str, str]  # of its input, request and parent; and its lineage
    details: dict[str, Any]  # of how it was made
    names: Names
    path: Path | None = None  # where it was loaded from
    manifest: Manifest | None = None
    seconds: dict[str, float] | None = None  # of each phase, if it was just fitted
    restrictions: Restrictions = frozenset()  # who may not read it, or what is made from it

    @property
    def config(self) -> "Config":
        return self.vectorizer.config

    @cached_property
    def theta(self) -> np.ndarray:
        """Documents x topics."""
        return self.results.array(THETA)

    @cached_property
    def coherence(self) -> np.ndarray:
        """Topics x 2: NPMI and UMass of the top words in the text of the last training run."""
        return self.results.array(COHERENCE)

    def history(self) -> list[tuple[int, float]]:
        """(iteration, objective per token) wherever training measured it."""
        rows = csv.DictReader(self.results.text(HISTORY))
        return [(int(row["iteration"]), float(row["objective"])) for row in rows]

    @cached_property
    def named_topics(self) -> Topics:
        """With the user's names in place of the labels from training."""
        return replace(self.topics, labels=self.names.over(self.topics.labels))

    @property
    def sizes(self) -> dict[str, int]:
        topics, words = self.topics.phi.shape
        documents = len(self.documents)
        return {"documents": documents, "words": words, "tokens": self.tokens, "topics": topics}

    @property
    def name(self) -> str:
        """For a message."""
        return str(self.path or "the model")

    @property
    def fingerprint(self) -> str:
        if self.manifest:
            return self.manifest.fingerprint
        return fingerprint_of(self.fingerprints, npy_sha256(self.topics.phi))

    @cached_property
    def _inference(self) -> "Inference":
        from topiccli.engines.inference import Inference

        return Inference(self.topics.phi, self.topics.alpha)

    @cached_property
    def prevalence(self) -> "Prevalence | None":
        if DESIGN not in self.results:
            return None
        from topiccli.model.prevalence import Prevalence

        return Prevalence.read(self.results)

    @cached_property
    def covariates(self) -> "Covariates":
        """Of its own documents, if it has a prevalence."""
        assert self.prevalence
        return self.prevalence.of_table(self.documents)

    def own_priors(self, documents: np.ndarray | slice) -> np.ndarray | None:
        """α[d,k] of some of its own documents; None where all have the α of `topics`."""
        if self.prevalence is None or (alpha := self.topics.alpha) is None:
            return None
        return self.covariates.priors(alpha, self.prevalence.coefficients, documents)

    def priors(self, metadata: Sequence[Mapping[str, str]]) -> tuple[np.ndarray | None, int]:
        """The same for new documents, and how many of them lack a value that it knows."""
        if self.prevalence is None or (alpha := self.topics.alpha) is None or not metadata:
            return None, 0
        covariates = self.prevalence.of_rows(metadata)
        lacking = int(np.count_nonzero(covariates.places < 0))
        return covariates.priors(alpha, self.prevalence.coefficients, slice(None)), lacking

    def report_lacking(self, lacking: int, documents: int) -> None:
        if self.prevalence:
            self.prevalence.report_lacking(lacking, documents)

    def infer(self, batch: Batch, threads: int = 1) -> InferredBatch:
        """Return θ for new documents. It is the one way there, and safe from several threads."""
        priors, lacking = self.priors(batch.metadata)
        theta = self._inference.theta(batch.counts, threads, priors)
        return InferredBatch(batch, theta, lacking)

    def save(self, folder: Path) -> None:
        """Write its files into an empty folder. Sealing and publishing are the caller's."""
        for files in (self.vectorizer.files, self.documents.files, self.results):
            files.save(folder)
        for field, name in _TOPIC_ARRAYS.items():
            if (array := getattr(self.topics, field)) is not None:
                Draft(folder).write_array(name, array)


def load(source: str | os.PathLike[str] | Snapshot) -> Model:
    """Its files are read on first use, all from the moment of this call."""
    snapshot = source if isinstance(source, Snapshot) else Snapshot(source, "model")
    files, made = snapshot.files(), snapshot.manifest
    own = (*DOCUMENT_FILES, *_RESULT_FILES, *_TOPIC_ARRAYS.values(), *_LISTINGS)
    vectorizer = Vectorizer(files.without(own))
    arrays: dict[str, Any] = {
        field: files.array(name) if name in files else None for field, name in _TOPIC_ARRAYS.items()
    }
    is_gated = "  max_perplexity: null" not in files.lines(CONFIG)
    return Model(
        Topics(vectorizer.words, labels=made.details["labels"], **arrays),
        vectorizer,
        DocumentTable(files.only(DOCUMENT_FILES), made.sizes["documents"], is_gated),
        files.only(_RESULT_FILES),
        made.sizes["tokens"],
        made.fingerprints,
        made.details,
        read_names(snapshot.path),
        snapshot.path,
        made,
        restrictions=snapshot.restrictions,
    )
