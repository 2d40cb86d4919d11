"""A fitted model as a value, and its folder."""

import os
from collections.abc import Sequence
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
from topiccli.engines.embedding.discriminant import Discriminant
from topiccli.model import embedding, name_drift, regrouping
from topiccli.model.codes import Codes
from topiccli.model.fit.judge import Judge
from topiccli.model.fit.scale import LEAST_FIT
from topiccli.model.inferred import InferredBatch
from topiccli.model.names import Names, read_names
from topiccli.model.priors import ModelPriors
from topiccli.model.provenance import NameBasis, Provenance
from topiccli.model.topics import Topics
from topiccli.storage.blobs import Draft, Files, Value, npy_sha256
from topiccli.storage.layout import (
    COHERENCE,
    DOCUMENT_CODES,
    FOUND_NAMES,
    HISTORY,
    HISTORY_CSV,
    THEMES,
    THETA,
    Owner,
    owned_by,
)
from topiccli.storage.manifest import Fingerprints, Manifest, fingerprint_of
from topiccli.storage.privacy import Restrictions
from topiccli.storage.snapshot import Snapshot

if TYPE_CHECKING:
    from topiccli.engines.inference import Inference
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
    earlier_names: Sequence[str] = ()  # found for the topics before; each stays while it holds
    finer: "Model | None" = None  # what it was coarsened from, which says how documents fit
    groups: regrouping.Sources = ()  # the topics of `finer` that each of its own is made of

    @property
    def config(self) -> Config:
        """Every setting that shaped it."""
        return self.vectorizer.config

    @cached_property
    def theta(self) -> np.ndarray:
        """Documents x topics."""
        return self.results.array(THETA)

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.topics, self.vectorizer, self.documents, self.results)

    @property
    def fit(self) -> np.ndarray:
        """Of each document, as if it were new: from 0 to 1, or NaN if it was never measured."""
        return self.judge.own_fit

    @cached_property
    def has_shares(self) -> np.ndarray:
        """Whether each document's θ says anything: it has a known word, a vector or a code."""
        return (self.documents.tokens > 0) | self.documents.has_vector | self.is_coded

    @cached_property
    def has_top_topic(self) -> np.ndarray:
        """Whether each document counts for its largest topic: it was coded so, or it fits."""
        return self.has_shares & ~(self.fit < LEAST_FIT) | self.is_coded

    @cached_property
    def is_coded(self) -> np.ndarray:
        """Whether each document was given a code that has a topic."""
        if self.codes is None:
            return np.zeros(len(self.documents), bool)
        return np.append(self.codes.topics.any(axis=1), False)[self.results.array(DOCUMENT_CODES)]

    @cached_property
    def npmi(self) -> np.ndarray:
        """The coherence of each topic's top words in the text of the last training run."""
        return self.results.array(COHERENCE)[:, 0]

    @cached_property
    def umass(self) -> np.ndarray:
        """The same on UMass's scale."""
        return self.results.array(COHERENCE)[:, 1]

    @cached_property
    def themes(self) -> np.ndarray | None:
        """The theme of each topic, or None if it has one level."""
        return self.results.array(THEMES) if THEMES in self.results else None

    def history(self) -> list[Measurement]:
        """Return the objective wherever training measured it."""
        return list(self.results.records(HISTORY, Measurement))

    @cached_property
    def given_names(self) -> list[str]:
        """Each topic's name from the user, or else its label from training, or else ""."""
        return self.names.over(self.topics.labels)

    @cached_property
    def found_names(self) -> list[str]:
        """Each topic's name from its own text. They are sought on first use, unless stored."""
        given = self.given_names
        earlier = self.earlier_names
        if FOUND_NAMES in self.results:
            earlier = list(self.results.records(FOUND_NAMES, str))
            shown = {name.casefold() for name, own in zip(earlier, given, strict=True) if not own}
            if shown.isdisjoint(name.casefold() for name in given if name):
                return earlier
        from topiccli.model.naming.choice import find_names
        from topiccli.model.naming.groups import names_of_groups

        if finer := self.finer:
            return names_of_groups(
                self.topics,
                finer.topics,
                self.groups,
                self.vectorizer,
                finer.found_names,
                earlier,
                given,
            )
        return find_names(self.topics, self.vectorizer, self.documents, self.theta, earlier, given)

    @cached_property
    def loose_names(self) -> dict[int, NameBasis]:
        """The topics that are no longer what their given names were for."""
        bases = self.provenance.named
        return name_drift.loose_names(bases, self.given_names, self.topics, self.vectorizer)

    def named_after(self, earlier: Sequence[str]) -> "Model":
        """Return it with names yet to be found, which will be the `earlier` where those hold."""
        return replace(self, results=self.results.without([FOUND_NAMES]), earlier_names=earlier)

    @cached_property
    def named_topics(self) -> Topics:
        """The topics as they are shown: each one's label is its given name, or else its found.

        A given name that has come loose is shown as a former one.
        """
        given = self.given_names
        labels = [name or self.found_names[topic] for topic, name in enumerate(given)]
        for topic in self.loose_names:
            labels[topic] = name_drift.loose_label(given[topic], self.found_names[topic])
        unnamed = frozenset(topic for topic, name in enumerate(given) if not name)
        return replace(
            self.topics, labels=labels, unnamed=unnamed, languages=self.vectorizer.languages
        )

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
    def inference(self) -> "Inference":
        from topiccli.engines.inference import Inference

        return Inference(self.topics.phi, self.topics.alpha)

    @cached_property
    def priors(self) -> ModelPriors:
        return ModelPriors(self.topics, self.vectorizer, self.documents, self.results)

    @property
    def prevalence(self) -> "Prevalence | None":
        return self.priors.prevalence

    @property
    def codes(self) -> Codes | None:
        return self.priors.codes

    @property
    def discriminant(self) -> Discriminant | None:
        """What says how likely each topic is for a vector, if it was trained with embeddings."""
        return self.priors.discriminant

    @cached_property
    def centres(self) -> np.ndarray | None:
        """Topics x dimensions: the mean direction of each one's documents, or zeros for none."""
        if self.documents.vectors is None:
            return None
        return embedding.topic_centres(self.documents, self.theta)

    def infer(self, batch: Batch, threads: int = 1) -> InferredBatch:
        """Return θ and the fit of new documents. It is thread-safe."""
        priors = self.priors.new(batch)
        theta = self.inference.theta(batch.counts, threads, priors.alphas)
        fit = self.finer.infer(batch, threads).fit if self.finer else self.judge.fit(batch, theta)
        return InferredBatch(batch, theta, fit, priors.lacking_metadata)

    def save(self, folder: Path) -> None:
        """Write its files into an empty folder. Sealing and publishing are the caller's."""
        from topiccli.corpus.listings import write_listings

        files = Files(self.vectorizer.all_files() | self.documents.files | self.results)
        files = files.without([FOUND_NAMES])
        draft = Draft(folder, files.save(folder))
        for name, field in _FIELD_OF.items():
            if (array := getattr(self.topics, field)) is not None:
                draft.write_array(name, array)
        draft.write_records(FOUND_NAMES, self.found_names)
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
