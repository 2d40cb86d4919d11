"""A corpus as a value: counts, with their vocabulary and documents. A store is its folder."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from topiccli.config.settings import TEXT_SECTIONS
from topiccli.corpus.counts import Counts
from topiccli.corpus.documents import DocumentTable
from topiccli.corpus.migrations import migrated
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.runtime.ragged import offsets_of
from topiccli.storage.blobs import Draft, Files, Value, npy_sha256
from topiccli.storage.layout import COUNTS, FREQUENCIES, OFFSETS, WORDS, Owner
from topiccli.storage.manifest import Fingerprints, Manifest, fingerprint_of
from topiccli.storage.privacy import Restrictions
from topiccli.storage.snapshot import Snapshot

if TYPE_CHECKING:
    from topiccli.corpus.update.plan import UpdatePlan


@dataclass(frozen=True)
class Corpus(Value):
    vectorizer: Vectorizer
    documents: DocumentTable
    count_files: Files
    fingerprints: Fingerprints
    tallies: dict[str, int]  # how much was skipped and removed
    path: Path | None = None  # the folder that holds `count_files`
    manifest: Manifest | None = None  # of a store
    restrictions: Restrictions = frozenset()  # who may not read that store
    plan: "UpdatePlan | None" = None  # how it joins a model, if it is the batch of an update

    @classmethod
    def of(
        cls, files: Files, fingerprints: Fingerprints, tallies: dict[str, int], path: Path | None
    ) -> "Corpus":
        """Return the corpus that these files hold."""
        documents = DocumentTable(files.owned_by(Owner.DOCUMENTS), len(files.array(OFFSETS)) - 1)
        count_files = files.owned_by(Owner.COUNTS)
        return cls(Vectorizer.of(files), documents, count_files, fingerprints, tallies, path)

    @cached_property
    def counts(self) -> Counts:
        return stored_counts(self.count_files, len(self.vectorizer.term_frequencies))

    @cached_property
    def sizes(self) -> dict[str, int]:
        return {
            "documents": len(self.documents),
            "tokens": int(self.documents.tokens.sum()),
            "nonzeros": len(self.counts.words),
            "words": self.counts.vocabulary_size,
        }

    @property
    def name(self) -> str:
        """What a message calls it."""
        return str(self.path) if self.manifest else "the corpus"

    @property
    def fingerprint(self) -> str:
        if self.manifest:
            return self.manifest.fingerprint
        frequencies = npy_sha256(self.vectorizer.files.array(FREQUENCIES))
        return fingerprint_of(self.fingerprints, self.sizes, frequencies)

    def holding_out(self, is_held: np.ndarray) -> "Corpus":
        return replace(self, documents=self.documents.holding_out(is_held))

    def batches_of(self, is_chosen: np.ndarray) -> Iterator[Counts]:
        """Yield the counts of the chosen documents, some at a time."""
        for start, batch in self.counts.batches():
            yield batch.take(np.flatnonzero(is_chosen[start : start + batch.documents]))

    def counts_of(self, is_chosen: np.ndarray, draft: Draft) -> Counts:
        """Return the same rows, with all but the chosen ones emptied."""
        with draft.rows(WORDS, "<u4") as add_words, draft.rows(COUNTS, "<u4") as add_counts:
            for batch in self.batches_of(is_chosen):
                add_words(batch.words)
                add_counts(batch.counts)
        draft.write_array(OFFSETS, offsets_of(np.diff(self.counts.offsets) * is_chosen))
        return stored_counts(draft.files, self.counts.vocabulary_size)

    def save(self, folder: Path) -> None:
        """Write its files into an empty folder. Sealing and publishing are the caller's."""
        from topiccli.corpus.listings import write_listings

        files = Files(self.vectorizer.all_files() | self.documents.files | self.count_files)
        files.save(folder).check_fit(self.sizes)
        write_listings(self.vectorizer, self.documents, TEXT_SECTIONS, Draft(folder))


def stored_counts(files: Files, words: int) -> Counts:
    return Counts(files.array(OFFSETS), files.array(WORDS), files.array(COUNTS), words)


def open_store(source: str | os.PathLike[str] | Snapshot) -> Corpus:
    """Return the corpus in a store. Its files are read on first use, all from this moment."""
    snapshot = source if isinstance(source, Snapshot) else Snapshot(source, "store")
    folder = migrated(snapshot)
    fingerprints = msgspec.convert(snapshot.manifest.fingerprints, Fingerprints)
    corpus = Corpus.of(folder.files, fingerprints, folder.details, snapshot.path)
    return replace(corpus, manifest=snapshot.manifest, restrictions=snapshot.restrictions)
