"""The documents of a corpus or model: their ids, lengths, metadata and stored text."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, repeat
from typing import NamedTuple

import numpy as np

from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.metadata.column import MetadataColumn
from topiccli.storage.blobs import Draft, Files, Value, blocks_of
from topiccli.storage.layout import (
    COLUMNS,
    DOCUMENTS,
    EXCERPTS,
    FINGERPRINTS,
    HELD_OUT,
    LENGTHS,
    ORIGINALS,
    SKIPPED,
    TEXTS,
    UNFILTERED_LENGTHS,
    VECTORS,
)

OWN_COLUMNS = ("id", "tokens")
_COLUMNS_A_PASS = 16


class DocumentRow(NamedTuple):
    id: str
    metadata: list[str]  # a cell for each of the table's `metadata_columns`


class SkipRecord(NamedTuple):
    """A file that was skipped, or a document that was emptied or left out as a copy."""

    id: str
    reason: str


@dataclass(frozen=True)
class DocumentTable(Value):
    """Rows are streamed from `files`, so a table costs memory only for the columns asked for."""

    files: Files
    size: int

    def __len__(self) -> int:
        return self.size

    @cached_property
    def metadata_columns(self) -> list[str]:
        return list(self.files.records(COLUMNS, str))

    @property
    def columns(self) -> list[str]:
        """The header of `cells`: id, tokens, and then the metadata."""
        return [*OWN_COLUMNS, *self.metadata_columns]

    def rows(self) -> Iterator[DocumentRow]:
        return self.files.records(DOCUMENTS, DocumentRow)

    def cells(self) -> Iterator[list[str]]:
        """Yield each document as a row of text under `columns`, for tables that show them all."""
        for row, tokens in zip(self.rows(), self.tokens, strict=True):
            yield [row.id, str(tokens), *row.metadata]

    def ids(self) -> Iterator[str]:
        return (row.id for row in self.rows())

    @cached_property
    def tokens(self) -> np.ndarray:
        """How many tokens each document has."""
        return self.files.array(LENGTHS)

    @cached_property
    def unfiltered_tokens(self) -> np.ndarray:
        """The same with the words that the vocabulary lacks, as far as those were counted."""
        if UNFILTERED_LENGTHS not in self.files:
            return self.tokens
        return self.files.array(UNFILTERED_LENGTHS)

    @cached_property
    def fingerprints(self) -> np.ndarray:
        """A 64-bit hash of each document's text."""
        return self.files.array(FINGERPRINTS)

    @cached_property
    def vectors(self) -> np.ndarray | None:
        """Each document's sentence embedding, in the form of `vectors.compact`, if it has any."""
        return self.files.array(VECTORS) if VECTORS in self.files else None

    @cached_property
    def has_vector(self) -> np.ndarray:
        """Whether each document has an embedding. An empty text has none."""
        if self.vectors is None:
            return np.zeros(self.size, bool)
        return np.concatenate([block.any(axis=1) for block in blocks_of(self.vectors)])

    @property
    def has_text(self) -> bool:
        """Whether any of the documents' text is stored."""
        return EXCERPTS in self.files

    def excerpts(self) -> Iterator[str]:
        """Yield the start of each document, or "" where no text is stored."""
        if not self.has_text:
            return repeat("", self.size)
        return (line.removesuffix("\n") for line in self.files.text(EXCERPTS))

    def texts(self) -> Iterator[str]:
        """Yield as much of each document as is stored. Private details are masked."""
        if TEXTS not in self.files:
            return self.excerpts()
        pairs = zip(self.files.records(TEXTS, str), self.excerpts(), strict=True)
        return (text or excerpt for text, excerpt in pairs)

    def texts_at(self, rows: Collection[int]) -> Iterator[tuple[int, str]]:
        """Yield these rows in rising order, each with its stored text. No other is decoded."""
        if not self.has_text:
            return ((row, "") for row in sorted(rows))
        wanted = self._mask_of(rows)
        excerpts = (line[:-1].decode() for line in compress(self.files[EXCERPTS].open(), wanted))
        texts: Iterable[str] = repeat("")
        if TEXTS in self.files:
            texts = self.files.records(TEXTS, str, wanted)
        found = zip(sorted(rows), texts, excerpts, strict=False)
        return ((row, text or excerpt) for row, text, excerpt in found)

    def sources_at(self, rows: Collection[int]) -> dict[int, str]:
        """Return the document that each of these rows is a passage of, if there are passages."""
        if not {"source", "passage"} <= set(self.metadata_columns):
            return {}
        return {row: cells["source"] for row, cells in self.metadata_at(rows).items()}

    def metadata_at(self, rows: Collection[int]) -> dict[int, dict[str, str]]:
        """Return the cells of each of these rows, by column."""
        records = self.files.records(DOCUMENTS, DocumentRow, self._mask_of(rows))
        cells = (dict(zip(self.metadata_columns, each.metadata, strict=True)) for each in records)
        return dict(zip(sorted(set(rows)), cells, strict=True))

    def _mask_of(self, rows: Collection[int]) -> bytearray:
        mask = bytearray(self.size)
        for row in rows:
            mask[row] = 1
        return mask

    def skipped(self) -> Iterator[SkipRecord]:
        return self.files.records(SKIPPED, SkipRecord)

    @cached_property
    def held_out(self) -> np.ndarray:
        """Whether each document is kept from training, to be scored."""
        if HELD_OUT not in self.files:
            return np.zeros(self.size, bool)
        return self.files.array(HELD_OUT)

    @cached_property
    def originals(self) -> np.ndarray:
        """The row that `dedupe` found each document to be a copy of, or else its own.

        In the batch of an update, a copy of the model's row r has -1 - r.
        """
        if ORIGINALS not in self.files:
            return np.arange(self.size)
        return self.files.array(ORIGINALS)

    @cached_property
    def is_copy(self) -> np.ndarray:
        if ORIGINALS not in self.files:
            return np.zeros(self.size, bool)
        return self.originals != np.arange(self.size)

    @property
    def is_learned(self) -> np.ndarray:
        return ~(self.held_out | self.is_copy)

    def holding_out(self, is_held: np.ndarray) -> "DocumentTable":
        """Return the table with these documents held out. A copy goes with its original."""
        is_within = self.originals >= 0
        draft = Draft(files=self.files)
        draft.write_array(HELD_OUT, is_within & is_held[np.where(is_within, self.originals, 0)])
        return replace(self, files=draft.files)

    def column(self, name: str, with_empty: bool = False) -> MetadataColumn:
        """Return the column of this name in any letter case.

        An empty document has no value in it, unless `with_empty`.
        """
        return next(self.columns_named([name], with_empty))

    def columns_named(self, names: list[str], with_empty: bool = False) -> Iterator[MetadataColumn]:
        """Yield some columns as `column` gives them. One pass over the rows reads several."""
        is_counted = (self.tokens > 0) | with_empty
        for start in range(0, len(names), _COLUMNS_A_PASS):
            places = [self._place_of(name) for name in names[start : start + _COLUMNS_A_PASS]]
            code_of: dict[int, dict[str, int]] = {place: {} for place in places}
            cells = (
                known.setdefault(row.metadata[place].strip(), len(known))
                for row in compress(self.rows(), is_counted.tolist())
                for place, known in code_of.items()
            )
            table = np.fromiter(cells, np.int32).reshape(-1, len(code_of))
            for own, (place, known) in zip(table.T, code_of.items(), strict=True):
                codes = np.full(self.size, -1)
                codes[is_counted] = own
                yield MetadataColumn(self.metadata_columns[place], list(known), codes)

    def _place_of(self, name: str) -> int:
        columns = self.metadata_columns
        if name in columns:
            return columns.index(name)
        folded = [column.strip().casefold() for column in columns]
        if name.strip().casefold() in folded:
            return folded.index(name.strip().casefold())
        if not columns:
            raise InputError(
                f"The documents have no metadata, so no column '{name}'. Train on subfolders, on a"
                f" table with more columns, or with {option('metadata')}."
            )
        raise InputError(f"The metadata has no column '{name}'. It has: {', '.join(columns)}.")


def held_by_id(ids: Iterable[str]) -> np.ndarray:
    """Return a mask of a tenth of the ids. A hash decides, so an id is held out or not for good."""
    digests = (hashlib.sha256(each.encode(errors="replace")).digest() for each in ids)
    return np.fromiter((int.from_bytes(digest[:8]) % 10 == 0 for digest in digests), bool)
