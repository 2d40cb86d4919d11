"""The documents of a corpus or model: ids, lengths, metadata and excerpts."""

import csv
import hashlib
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, repeat

import msgspec
import numpy as np

from topiccli.errors import InputError
from topiccli.metadata.column import MetadataColumn
from topiccli.storage.blobs import Draft, Files, Value
from topiccli.storage.csv_text import unguard

DOCUMENTS, EXCERPTS, FINGERPRINTS = "documents.csv", "excerpts.txt", "fingerprints.npy"
SKIPPED, HELD_OUT, TEXTS = "skipped.csv", "held-out.npy", "texts.jsonl"
ORIGINALS = "originals.npy"
DOCUMENT_FILES = (DOCUMENTS, EXCERPTS, TEXTS, FINGERPRINTS, SKIPPED, HELD_OUT, ORIGINALS)
OWN_COLUMNS = ("id", "tokens")
EXCERPT_CHARACTERS, TEXT_CHARACTERS = 200, 20_000


@dataclass(frozen=True)
class DocumentTable(Value):
    """Rows are streamed from `files`, so a table costs memory only for the columns asked for."""

    files: Files
    size: int
    is_held_by_id: bool = False  # as in a gated model of format 1, which has no record of it

    def __len__(self) -> int:
        return self.size

    @cached_property
    def columns(self) -> list[str]:
        """id, tokens, then the metadata."""
        return next(self._read(DOCUMENTS))

    def rows(self) -> Iterator[list[str]]:
        return islice(self._read(DOCUMENTS), 1, None)

    def ids(self) -> Iterator[str]:
        return (row[0] for row in self.rows())

    @cached_property
    def tokens(self) -> np.ndarray:
        """How many each document has."""
        return np.fromiter((int(row[1]) for row in self.rows()), np.int64)

    @cached_property
    def fingerprints(self) -> np.ndarray:
        """A 64-bit hash of each document's text."""
        return self.files.array(FINGERPRINTS)

    def excerpts(self) -> Iterator[str]:
        """The start of each document; empty where excerpts are turned off."""
        if EXCERPTS not in self.files:
            return repeat("", self.size)
        return (line[:-1] for line in self.files.text(EXCERPTS))

    def texts(self) -> Iterator[str]:
        """Each document as `kept_text` gave it, or its excerpt in a table that has no more."""
        if TEXTS not in self.files:
            return self.excerpts()
        texts = map(msgspec.json.Decoder(str).decode, self.files[TEXTS].open())
        return (text or excerpt for text, excerpt in zip(texts, self.excerpts(), strict=True))

    def skipped(self) -> Iterator[list[str]]:
        """The id of each skipped file or emptied document, and why."""
        return islice(self._read(SKIPPED), 1, None)

    @cached_property
    def held_out(self) -> np.ndarray:
        """Whether each document is kept from training, to be scored."""
        if HELD_OUT in self.files:
            return self.files.array(HELD_OUT)
        return held_by_id(self.ids()) if self.is_held_by_id else np.zeros(self.size, bool)

    @cached_property
    def originals(self) -> np.ndarray:
        """The row that `dedupe` found each document to be a copy of, or else its own."""
        return self.files.array(ORIGINALS) if ORIGINALS in self.files else np.arange(self.size)

    @cached_property
    def is_copy(self) -> np.ndarray:
        if ORIGINALS not in self.files:
            return np.zeros(self.size, bool)
        return self.originals != np.arange(self.size)

    @property
    def is_learned(self) -> np.ndarray:
        return ~(self.held_out | self.is_copy)

    def holding_out(self, held: np.ndarray) -> "DocumentTable":
        """A copy goes with its original."""
        draft = Draft(files=self.files)
        draft.write_array(HELD_OUT, held[self.originals])
        return replace(self, files=draft.files)

    def column(self, name: str) -> MetadataColumn:
        """By its name in any letter case. Documents without tokens have no value."""
        at, codes = self._position(name), dict[str, int]()
        coded = (
            codes.setdefault(row[at].strip(), len(codes)) if row[1] != "0" else -1
            for row in self.rows()
        )
        numbers = np.fromiter(coded, np.int64)
        return MetadataColumn(self.columns[at], list(codes), numbers)

    def _position(self, name: str) -> int:
        metadata = self.columns[2:]
        for spelled in (str, lambda name: name.strip().casefold()):
            if spelled(name) in (names := [*map(spelled, metadata)]):
                return 2 + names.index(spelled(name))
        if not metadata:
            raise InputError(
                f"The documents have no metadata, so no column '{name}'. Train on subfolders, on a"
                " table with more columns, or with --metadata FILE."
            )
        raise InputError(f"The metadata has no column '{name}'. It has: {', '.join(metadata)}.")

    def _read(self, name: str) -> Iterator[list[str]]:
        csv.field_size_limit(sys.maxsize)
        return ([unguard(cell) for cell in row] for row in csv.reader(self.files.text(name)))


def kept_text(text: str) -> str:
    return text if len(text) <= TEXT_CHARACTERS else text[:TEXT_CHARACTERS] + "…"


@contextmanager
def text_writer(draft: Draft) -> Iterator[Callable[[Sequence[str]], None]]:
    """Give a function that appends texts and their excerpts. A short text is stored only once."""

    def append(texts: Sequence[str]) -> None:
        starts = [*map(_excerpt, texts)]
        excerpts.write("\n".join([*starts, ""]))
        longer = ["" if text == start else text for text, start in zip(texts, starts, strict=True)]
        whole.write(msgspec.json.Encoder().encode_lines(longer))

    with draft.text(EXCERPTS) as excerpts, draft.create(TEXTS) as whole:
        yield append


def _excerpt(text: str) -> str:
    start = text[: EXCERPT_CHARACTERS + 1]
    if "\n" in start or "  " in start or not start.isprintable():
        start = " ".join(text[: 2 * EXCERPT_CHARACTERS].split())
    if len(start) <= EXCERPT_CHARACTERS and len(text) <= 2 * EXCERPT_CHARACTERS:
        return start
    space = start.rfind(" ", EXCERPT_CHARACTERS - 30, EXCERPT_CHARACTERS)
    return start[: space if space > 0 else EXCERPT_CHARACTERS - 1] + "…"


def held_by_id(ids: Iterable[str]) -> np.ndarray:
    """A tenth, by a hash: an id is held out or not for good, whatever else the corpus holds."""
    digests = (hashlib.sha256(each.encode(errors="replace")).digest() for each in ids)
    return np.fromiter((int.from_bytes(digest[:8]) % 10 == 0 for digest in digests), bool)
