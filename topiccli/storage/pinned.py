"""A file that stays readable after it is replaced or deleted, on as few descriptors as can be."""

import io
import mmap
import os
import weakref
from pathlib import Path
from typing import IO, Any

from topiccli.runtime.system import map_file, most_open_files, read_at
from topiccli.storage import blobs
from topiccli.storage.blobs import Blob, InMemory
from topiccli.storage.moving import to_keep


def pin(path: Path) -> tuple[Blob, os.stat_result]:
    """Return a file's content as it is at this moment, and its status."""
    with path.open("rb", buffering=0) as file:
        status = os.fstat(file.fileno())
        # A new descriptor has the lowest free number, and each one that is kept may need a second.
        has_descriptors = file.fileno() < most_open_files() // 3
        if status.st_size <= blobs.SMALL_BYTES or not has_descriptors:
            return InMemory(file.read()), status
        with to_keep(file) as kept:
            return _OpenFile(kept.fileno()), status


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
            mapped = map_file(self.descriptor)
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
        data = read_at(self._file.descriptor, len(buffer), self._position)
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
