"""What a driver and its workers hand each other, through a file system that they share.

Workers keep nothing: a task reads files and writes new ones, each renamed into place when whole.
So a task may run twice, or again elsewhere.
"""

import mmap
import os
import zlib
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.errors import RunError
from topiccli.runtime.cluster import Remote
from topiccli.runtime.ragged import offsets_of
from topiccli.storage.blobs import npy_header, read_header
from topiccli.storage.files import replacing
from topiccli.storage.layout import COUNTS, OFFSETS, WORDS

Result = TypeVar("Result")


class StoredShard(NamedTuple):
    """Where a shard's counts are, and how to know that they are still the same."""

    store: Path
    vocabulary_size: int
    number: int
    start: int
    stop: int
    checksum: int

    def read(self) -> Counts:
        """On a worker: return the counts, which are mapped from the store."""
        offsets, words, values = (load_one(self.store / name) for name in (OFFSETS, WORDS, COUNTS))
        counts = Counts(offsets, words, values, self.vocabulary_size).rows(self.start, self.stop)
        if _checksum(counts) != self.checksum:
            raise RunError(f"{self.store} was replaced while it was being read. Run again.")
        return counts


def stored_shards(
    remote: Remote, counts: Counts, bounds: list[tuple[int, int]]
) -> list[StoredShard]:
    """Return the shards with these rows, of the `counts` that the remote's store holds."""
    store, shards = remote.store.absolute(), []
    for number, (start, stop) in enumerate(bounds):
        checksum = _checksum(counts.rows(start, stop))
        shards.append(StoredShard(store, counts.vocabulary_size, number, start, stop, checksum))
        counts.release()
    return shards


def _checksum(counts: Counts) -> int:
    checksum = 0
    for array in (counts.offsets, counts.words, counts.counts):
        checksum = zlib.crc32(array.data, checksum)
    return checksum


def even_groups(work: list[int], slots: int) -> list[list[int]]:
    """Return the numbers of a run of shards for each slot of a cluster, with about equal work."""
    offsets = offsets_of(np.array(work))
    middles = (offsets[:-1] + offsets[1:]) // 2
    owners = middles * slots // (offsets[-1] + 1)
    return [np.flatnonzero(owners == owner).tolist() for owner in np.unique(owners)]


def save_arrays(path: Path, *arrays: np.ndarray) -> None:
    """Write `.npy` images one after another, each starting on a cache line."""
    with replacing(path) as draft, draft.open("wb") as file:
        for array in arrays:
            file.write(npy_header(array.dtype, array.shape))
            file.write(array.reshape(-1).data)
            file.write(bytes(-array.nbytes % 64))


def load_one(path: Path) -> np.ndarray:
    (array,) = load_arrays(path)
    return array


def load_arrays(path: Path) -> list[np.ndarray]:
    """Map the arrays that `save_arrays` wrote."""
    arrays = []
    with path.open("rb") as file:
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        while file.tell() < len(memory):
            shape, dtype = read_header(file)
            array = np.ndarray(shape, dtype, memory, file.tell())
            arrays.append(array)
            file.seek(array.nbytes + -array.nbytes % 64, os.SEEK_CUR)
    return arrays
