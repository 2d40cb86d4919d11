"""A fitted model as a value, and its folder."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
import numpy as np

from topiccli.config.settings import SECTIONS, Config
from topiccli.corpus.batches import Batch
from topiccli.corpus.documents import DocumentTable
from topiccli.corpus.migrations import migrated
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.model.inferred import InferredBatch
from topiccli.model.names import Names, read_names
from topiccli.model.provenance import Provenance
from topiccli.model.topics import Topics
from topiccli.storage.blobs import Draft, Files, Value, npy_sha256
from topiccli.storage.layout import COHERENCE, DESIGN, HISTORY, HISTORY_CSV, THETA, Owner, owned_by
from topiccli.storage.manifest import Fingerprints, Manifest, fingerprint_of
from topiccli.storage.privacy import Restrictions
from topiccli.storage.snapshot import Snapshot

if TYPE_CHECKING:
    from topiccli.engines.inference import Inference
    from topiccli.engines.prevalence import Covariates
    from topiccli.model.prevalence import Prevalence

_FIELD_OF = {name: name.removesuffix(".npy") for name in owned_by(Owner.TOPICS)}
"""Each of these files holds the field of `Topics` that has its name."""


class Measurement(NamedTuple):
    iteration: int
    objective: float  # per token


@dataclass(frozen=True)
class Model(Value):
    topics: Topics
    vectorizer: Vectorizer
    documents: DocumentTable
    results: Files  # what is large or seldom needed, such as θ, coherence and history
    fingerprints: Fingerprints
    provenance: Provenance
    names: Names
    path: Path | None = None  # where it was loaded from
    manifest: Manifest | None = None
    seconds: dict[str, float] | None = None  # of each phase, if it was just fitted
    restrictions: Restrictions = frozenset()  # who may not read it, or what is made from it

    @property
    def config(self) -> Config:
        """Every setting that shaped it."""
        return self.vectorizer.config

    @cached_property
    def theta(self) -> np.ndarray:
        """Documents x topics."""
        return self.results.array(THETA)

    @cached_property
    def npmi(self) -> np.ndarray:
        """The coherence of each topic's top words in the text of the last training run."""
        return self.results.array(COHERENCE)[:, 0]

    @cached_property
    def umass(self) -> np.ndarray:
        """The same on UMass's scale."""
        return self.results.array(COHERENCE)[:, 1]

    def history(self) -> list[Measurement]:
        """Return the objective wherever training measured it."""
        return list(self.results.records(HISTORY, Measurement))

    @cached_property
    def named_topics(self) -> Topics:
        """With the user's names in place of the labels from training."""
        return replace(self.topics, labels=self.names.over(self.topics.labels))

    @property
    def sizes(self) -> dict[str, int]:
        topics, words = self.topics.phi.shape
        tokens = int(self.vectorizer.term_frequencies.sum())
        documents = len(self.documents)
        return {"documents": documents, "words": words, "tokens": tokens, "topics": topics}

    @property
    def name(self) -> str:
        """What a message calls it."""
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
        """Return α[d,k] of some of its own documents, or None if all have the α of `topics`."""
        if self.prevalence is None or (alpha := self.topics.alpha) is None:
            return None
        return self.covariates.priors(alpha, self.prevalence.coefficients, documents)

    def priors(self, metadata: Sequence[Mapping[str, str]]) -> tuple[np.ndarray | None, int]:
        """Return α[d,k] of new documents, and how many of them lack a value that it knows."""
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
        from topiccli.corpus.listings import write_listings

        files = Files(self.vectorizer.all_files() | self.documents.files | self.results)
        draft = Draft(folder, files.save(folder))
        for name, field in _FIELD_OF.items():
            if (array := getattr(self.topics, field)) is not None:
                draft.write_array(name, array)
        draft.files.check_fit(self.sizes)
        write_listings(self.vectorizer, self.documents, SECTIONS, draft)
        rows = (f"{iteration},{objective:.7f}" for iteration, objective in self.history())
        draft.write_lines(HISTORY_CSV, [",".join(Measurement._fields), *rows])

    def details(self) -> dict[str, Any]:
        """Return what the manifest records of it, beside its sizes and fingerprints."""
        return {**msgspec.to_builtins(self.provenance), "labels": self.topics.labels}


def load(source: str | os.PathLike[str] | Snapshot) -> Model:
    """Return the model in a folder. Its files are read on first use, all from this moment."""
    snapshot = source if isinstance(source, Snapshot) else Snapshot(source, "model")
    folder = migrated(snapshot)
    files = folder.files
    vectorizer = Vectorizer.of(files)
    arrays: dict[str, Any] = {
        field: files.array(name) if name in files else None for name, field in _FIELD_OF.items()
    }
    return Model(
        topics=Topics(vectorizer.words, labels=folder.details["labels"], **arrays),
        vectorizer=vectorizer,
        documents=DocumentTable(files.owned_by(Owner.DOCUMENTS), folder.sizes["documents"]),
        results=files.owned_by(Owner.RESULTS),
        fingerprints=msgspec.convert(snapshot.manifest.fingerprints, Fingerprints),
        provenance=msgspec.convert(folder.details, Provenance, str_keys=True),
        names=read_names(snapshot.path),
        path=snapshot.path,
        manifest=snapshot.manifest,
        restrictions=snapshot.restrictions,
    )
