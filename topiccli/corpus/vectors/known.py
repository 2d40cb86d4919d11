"""Vectors that need no encoding, found by the fingerprint of their text."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from topiccli.corpus.documents import DocumentTable
from topiccli.corpus.vectors.origin import Origin
from topiccli.storage.blobs import release

_KEPT_IN_MEMORY = 2**26
_RECORDS_AT_ONCE = 2**12


class _Index(NamedTuple):
    """It takes 16 bytes a text."""

    prints: np.ndarray  # sorted
    rows: np.ndarray

    def rows_of(self, prints: np.ndarray) -> np.ndarray:
        if not len(self.prints):
            return np.full(len(prints), -1)
        places = np.minimum(self.prints.searchsorted(prints), len(self.prints) - 1)
        return np.where(self.prints[places] == prints, self.rows[places], -1)


class FolderVectors:
    """The vectors of a store or model."""

    def __init__(self, table: DocumentTable) -> None:
        assert table.vectors is not None
        self._vectors = table.vectors
        prints, rows = np.unique(table.fingerprints, return_index=True)
        self._index = _Index(prints, rows)

    def rows_of(self, prints: np.ndarray) -> np.ndarray:
        """Return the row for each fingerprint, or -1."""
        return self._index.rows_of(prints)

    def read(self, rows: np.ndarray) -> np.ndarray:
        block = self._vectors[rows]
        release(self._vectors)
        return block


class Journal:
    """The vectors that a run has encoded, in a file that only grows."""

    def __init__(self, file: IO[bytes], dimensions: int) -> None:
        self._file = file
        self._record = np.dtype([("print", "<u8"), ("vector", np.int8, (dimensions,))])
        self._index = _Index(np.zeros(0, np.uint64), np.zeros(0, np.int64))
        # A kill may have cut the last record short.
        file.truncate(file.seek(0, os.SEEK_END) // self._record.itemsize * self._record.itemsize)

    def add(self, prints: np.ndarray, vectors: np.ndarray) -> None:
        records = np.empty(len(prints), self._record)
        records["print"] = prints
        records["vector"] = vectors
        self._file.seek(0, os.SEEK_END)
        self._file.write(records.tobytes())
        self._file.flush()

    def rows_of(self, prints: np.ndarray) -> np.ndarray:
        """Return the row for each fingerprint, or -1."""
        self._index_new_records()
        return self._index.rows_of(prints)

    def read(self, rows: np.ndarray) -> np.ndarray:
        data = bytearray()
        for row in rows.tolist():
            self._file.seek(row * self._record.itemsize)
            data += self._file.read(self._record.itemsize)
        return np.frombuffer(data, self._record)["vector"]

    def _index_new_records(self) -> None:
        first = len(self._index.rows)
        self._file.seek(first * self._record.itemsize)
        blocks = [np.zeros(0, np.uint64)]
        while data := self._file.read(_RECORDS_AT_ONCE * self._record.itemsize):
            blocks.append(np.frombuffer(data, self._record)["print"].copy())
        prints = np.concatenate(blocks)
        order = np.argsort(prints)
        places = self._index.prints.searchsorted(prints[order])
        self._index = _Index(
            prints=np.insert(self._index.prints, places, prints[order]),
            rows=np.insert(self._index.rows, places, first + order),
        )


@contextmanager
def open_journal(origin: Origin, folder: Path | None) -> Iterator[Journal]:
    """Give the journal that a run with this encoder left in `folder`, or else a passing one."""
    with (
        (folder / f"encoded-{origin.sha256}").open("a+b")
        if folder
        else tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY)
    ) as file:
        yield Journal(file, origin.dimensions)
