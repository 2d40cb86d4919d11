"""Bringing a folder of an earlier format up to date, in memory, as it loads.

No other code asks how old a folder is. A step derives its files when they are first read, so an
old folder opens as quickly as a new one, and is never changed on disk.
"""

import csv
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice
from typing import Any

import msgspec
import numpy as np

from topiccli.config.settings import Config
from topiccli.corpus.documents import DocumentRow, DocumentTable, held_by_id
from topiccli.corpus.removals import RemovedWord
from topiccli.corpus.stored_text import stored_cells, stored_text, stored_word, without_text
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.storage import layout
from topiccli.storage.blobs import Derived, Files, InMemory
from topiccli.storage.csv_text import unguard
from topiccli.storage.manifest import DamagedError, Kind
from topiccli.storage.snapshot import Snapshot

_LONGEST_CELL = 2**31 - 1


@dataclass
class Folder:
    """What a store or model holds. A migration changes it in place."""

    kind: Kind
    files: Files
    sizes: dict[str, int]
    details: dict[str, Any]


def migrated(snapshot: Snapshot) -> Folder:
    """Return a folder's contents as today's release would have written them."""
    manifest = snapshot.manifest
    folder = Folder(manifest.kind, snapshot.files(), manifest.sizes, deepcopy(manifest.details))
    for version, step in MIGRATIONS:
        if manifest.format_version < version:
            step(folder)
    if unknown := sorted(folder.files.keys() - layout.LAYOUT.keys()):
        raise DamagedError(snapshot.path, f"{unknown[0]} is no file of a {manifest.kind}")
    return folder


def _record_held_out(folder: Folder) -> None:
    """Add what a gated model held out. Format 1 has no record of that, but the ids decide it."""
    files = Files(folder.files)
    if folder.kind == "model" and _yaml_config(files).gate.max_perplexity is not None:
        folder.files[layout.HELD_OUT] = Derived.of_array(
            lambda: held_by_id(cells[0] for cells in _csv_rows(files, layout.DOCUMENTS_CSV))
        )


def _copy_files_for_people(folder: Folder) -> None:
    """Until format 3, the config and the tables for people were also the ones read back."""
    files = Files(folder.files)

    def columns() -> list[str]:
        return next(_csv_rows(files, layout.DOCUMENTS_CSV, with_header=True))[2:]

    def documents() -> Iterator[DocumentRow]:
        return (DocumentRow(name, cells) for name, _, *cells in rows(layout.DOCUMENTS_CSV))

    def lengths() -> np.ndarray:
        return np.fromiter((int(tokens) for _, tokens, *_ in rows(layout.DOCUMENTS_CSV)), np.int64)

    def removed() -> Iterator[tuple[str, str, int]]:
        return ((word, reason, int(number)) for word, reason, number in rows(layout.REMOVED_CSV))

    def history() -> Iterator[tuple[int, float]]:
        return ((int(step), float(objective)) for step, objective in rows(layout.HISTORY_CSV))

    def rows(name: str) -> Iterator[list[str]]:
        return _csv_rows(files, name)

    folder.files[layout.SETTINGS_FILE] = InMemory(msgspec.json.encode(_yaml_config(files)))
    folder.files[layout.COLUMNS] = Derived.of_records(columns)
    folder.files[layout.DOCUMENTS] = Derived.of_records(documents)
    folder.files[layout.LENGTHS] = Derived.of_array(lengths)
    folder.files[layout.SKIPPED] = Derived.of_records(lambda: rows(layout.SKIPPED_CSV))
    folder.files[layout.REMOVED] = Derived.of_records(removed)
    if folder.kind == "model":
        folder.files[layout.HISTORY] = Derived.of_records(history)


def _forget_reading_revision(folder: Folder) -> None:
    folder.files.pop("revision.txt", None)


def _type_edits(folder: Folder) -> None:
    """Until format 3, an edit was recorded as its command-line flags."""
    for record in folder.details.get("edits", ()):
        edits: dict[str, Any] = {"merges": [], "splits": [], "drops": [], "words": [], "names": {}}
        for flag, _, value in (edit.partition(" ") for edit in record["edits"]):
            match flag:
                case "--merge":
                    edits["merges"].append([int(topic) for topic in value.split(",")])
                case "--split":
                    edits["splits"].append(int(value))
                case "--drop":
                    edits["drops"].append(int(value))
                case "--drop-words":
                    edits["words"] += value.split(",")
                case "--name":
                    topic, _, name = value.partition("=")
                    edits["names"][topic] = name
        record["edits"] = edits


def _hash_boilerplate(folder: Folder) -> None:
    """Until format 3, the letters of each recurring line were stored."""
    files = Files(folder.files)

    def digests() -> list[str]:
        from topiccli.text.cleaning.boilerplate import digest_of

        return sorted(map(digest_of, files.lines(layout.BOILERPLATE)))

    if layout.BOILERPLATE in files:
        folder.files[layout.BOILERPLATE] = Derived.of_lines(digests)


def _sign_documents(folder: Folder) -> None:
    """Until format 3, `dedupe` kept no signatures. The stored text gives them, if there is any."""
    files = Files(folder.files)

    def signatures() -> np.ndarray:
        from topiccli.corpus.build.dedupe import signatures_of_texts

        texts = DocumentTable(files, folder.sizes["documents"]).texts()
        return signatures_of_texts(texts, Vectorizer.of(files).tokenizer)

    if layout.ORIGINALS in files:
        folder.files[layout.SIGNATURES] = Derived.of_array(signatures)


def _mask_private_details(folder: Folder) -> None:
    """Until format 3, text was stored as it came, and a private folder listed its rare words."""
    files = Files(folder.files)
    names = frozenset(files.lines(layout.PERSON_NAMES))

    def excerpts() -> Iterator[str]:
        return (stored_text(line[:-1], names) for line in files.text(layout.EXCERPTS))

    def texts() -> Iterator[str]:
        return (stored_text(text, names) for text in files.records(layout.TEXTS, str))

    def documents() -> Iterator[DocumentRow]:
        for row in files.records(layout.DOCUMENTS, DocumentRow):
            yield DocumentRow(row.id, stored_cells(row.metadata, names))

    def removed() -> Iterator[RemovedWord]:
        for removal in files.records(layout.REMOVED, RemovedWord):
            yield removal._replace(word=stored_word(removal.word))

    folder.files[layout.DOCUMENTS] = Derived.of_records(documents)
    folder.files[layout.REMOVED] = Derived.of_records(removed)
    if layout.EXCERPTS not in files:
        folder.files = without_text(folder.files)
        return
    folder.files[layout.EXCERPTS] = Derived.of_lines(excerpts)
    if layout.TEXTS in files:
        folder.files[layout.TEXTS] = Derived.of_records(texts)


def _mark_stability(folder: Folder) -> None:
    """Until format 3, stability went by top words alone, and common words could make it high."""
    if layout.STABILITY in folder.files:
        folder.details["is_stability_by_words"] = True


MIGRATIONS: list[tuple[int, Callable[[Folder], None]]] = [
    (2, _record_held_out),
    (3, _copy_files_for_people),
    (3, _forget_reading_revision),
    (3, _type_edits),
    (3, _hash_boilerplate),
    (3, _sign_documents),
    (3, _mask_private_details),
    (3, _mark_stability),
]
"""In order, each with the first format version that no longer needs it."""


def _yaml_config(files: Files) -> Config:
    from topiccli.config.loading import parse_config

    text = files.text(layout.CONFIG_YAML).read()
    return Config().changed(parse_config(text, layout.CONFIG_YAML))


def _csv_rows(files: Files, name: str, *, with_header: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(_LONGEST_CELL)
    rows = islice(csv.reader(files.text(name)), 0 if with_header else 1, None)
    return ([unguard(cell) for cell in cells] for cells in rows)
