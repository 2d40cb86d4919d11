"""A corpus as a value: counts, with their vocabulary and documents. A store is its folder."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.corpus.documents import DOCUMENT_FILES, DocumentTable
from topiccli.corpus.vectorizer import FREQUENCIES, Vectorizer
from topiccli.runtime.ragged import offsets_of
from topiccli.storage.blobs import Draft, Files, Value, npy_sha256
from topiccli.storage.manifest import Manifest, fingerprint_of
from topiccli.storage.privacy import Restrictions
from topiccli.storage.snapshot import Snapshot

OFFSETS, WORDS, COUNTS = COUNT_FILES = "offsets.npy", "words.npy", "counts.npy"


@dataclass(frozen=True)
class Corpus(Value):
    vectorizer: Vectorizer
    documents: DocumentTable
    arrays: Files  # of the counts
    sizes: dict[str, int]
    fingerprints: dict[str, str]  # of the input, and of the request: input and settings
    details: dict[str, Any]  # how much was skipped and removed
    path: Path | None = None  # the folder that holds `arrays`
    manifest: Manifest | None = None  # of a store
    restrictions: Restrictions = frozenset()  # who may not read that store

    @cached_property
    def counts(self) -> Counts:
        return _counts(self.arrays, self.sizes["words"])

    @property
    def name(self) -> str:
        return str(self.path) if self.manifest else "the corpus"

    @property
    def fingerprint(self) -> str:
        if self.manifest:
            return self.manifest.fingerprint
        frequencies = npy_sha256(self.vectorizer.files.array(FREQUENCIES))
        return fingerprint_of(self.fingerprints, self.sizes, frequencies)

    def holding_out(self, held: np.ndarray) -> "Corpus":
        return replace(self, documents=self.documents.holding_out(held))

    def batches_of(self, chosen: np.ndarray) -> Iterator[Counts]:
        """The counts of the documents for which `chosen` is true."""
        for start, batch in self.counts.batches():
            yield batch.take(np.flatnonzero(chosen[start : start + batch.documents]))

    def counts_of(self, chosen: np.ndarray, draft: Draft) -> Counts:
        """The same rows, with all but the chosen ones emptied."""
        with draft.rows(WORDS, "<u4") as words, draft.rows(COUNTS, "<u4") as values:
            for batch in self.batches_of(chosen):
                words(batch.words)
                values(batch.counts)
        draft.write_array(OFFSETS, offsets_of(np.diff(self.counts.offsets) * chosen))
        return _counts(draft.files, self.sizes["words"])

    def save(self, folder: Path) -> None:
        for files in (self.vectorizer.files, self.documents.files, self.arrays):
            files.save(folder)


def _counts(files: Files, words: int) -> Counts:
    return Counts(files.array(OFFSETS), files.array(WORDS), files.array(COUNTS), words)


def corpus_of(files: Files, sizes: dict[str, int], *facts: Any) -> Corpus:
    """`facts` are the fields that follow `sizes`."""
    vectorizer = Vectorizer(files.without([*DOCUMENT_FILES, *COUNT_FILES]))
    documents = DocumentTable(files.only(DOCUMENT_FILES), sizes["documents"])
    return Corpus(vectorizer, documents, files.only(COUNT_FILES), sizes, *facts)


def open_store(source: str | os.PathLike[str] | Snapshot) -> Corpus:
    snapshot = source if isinstance(source, Snapshot) else Snapshot(source, "store")
    made = snapshot.manifest
    facts = made.fingerprints, made.details, snapshot.path, made, snapshot.restrictions
    return corpus_of(snapshot.files(), made.sizes, *facts)
