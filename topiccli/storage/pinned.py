"""A file that stays readable after it is replaced or deleted, on as few descriptors as can be."""

import io
import mmap
import os
import weakref
from pathlib import Path
from typing import IO, Any

from topiccli.storage.blobs import Blob, InMemory

SMALL_BYTES = 2**18
"""A file up to this size is read at once. macOS lets a process keep only 256 files open."""


def pin(path: Path) -> tuple[Blob, os.stat_result]:
    """Return a file's content as it is at this moment, and its status."""
    with path.open("rb", buffering=0) as file:
        status = os.fstat(file.fileno())
        if status.st_size <= SMALL_BYTES:
            return InMemory(file.read()), status
        return _OpenFile(file.fileno()), status


class _OpenFile:
    """A file that is kept open for as long as anything reads it. Its arrays share one map."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = os.dup(descriptor)
        self._map: weakref.ref[mmap.mmap] | None = None
        weakref.finalize(self, os.close, self.descriptor)

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_Cursor(self), 2**18)

    def buffer(self) -> mmap.mmap:
        mapped = self._map() if self._map else None
        if mapped is None:
            mapped = mmap.mmap(self.descriptor, 0, access=mmap.ACCESS_READ)
            self._map = weakref.ref(mapped)
        return mapped


class _Cursor(io.RawIOBase):
    """A read position of its own in a file that other readers share."""

    def __init__(self, file: _OpenFile) -> None:
        self._file = file
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        size = os.preadv(self._file.descriptor, [buffer], self._position)
        self._position += size
        return size
