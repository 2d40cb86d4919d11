"""A pass over every shard, on workers that share a file system.

Workers keep nothing: a task reads files and writes new ones, each renamed into place when whole.
So a task may run twice, or again elsewhere. A pass sends one words x topics table to each worker
and gets one back.
"""

import mmap
import os
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from topiccli.corpus.corpus import COUNTS, OFFSETS, WORDS
from topiccli.corpus.counts import Counts
from topiccli.engines.em.e_step import (
    Shard,
    Task,
    expect,
    most_shard_documents,
    shard_bounds,
    shard_of,
)
from topiccli.engines.inference import even_start
from topiccli.errors import RunError
from topiccli.kernels.expectation import ByWord
from topiccli.kernels.layout import aligned_empty, aligned_zeros
from topiccli.runtime.ragged import offsets_of
from topiccli.runtime.threads import row_slices, thread_map
from topiccli.storage.blobs import release
from topiccli.storage.files import replacing


class Cluster(Protocol):
    def __call__(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterable[Any]: ...

    def slots(self) -> int:
        """How many tasks can run at once."""


class _Source(NamedTuple):
    """Where a shard's counts are, and how to know that they are still the same."""

    number: int
    start: int
    stop: int
    checksum: int


class DistributedPasses:
    """`store` holds the arrays of `counts`, and `scratch` is empty. Workers see both."""

    def __init__(
        self,
        cluster: Cluster,
        store: Path,
        scratch: Path,
        counts: Counts,
        topics: int,
        threads: int,
    ) -> None:
        self._cluster, self._scratch, self._threads = cluster, scratch.absolute(), threads
        self._bounds, self._passes, self._has_counts = shard_bounds(counts, topics), 0, False
        sources = []
        for number, rows in enumerate(self._bounds):
            sources.append(_Source(number, *rows, _checksum(counts.rows(*rows))))
            counts.release()
        lay_out = partial(_lay_out, store.absolute(), self._scratch, counts.vocabulary_size)
        self._work = offsets_of(np.array(list(cluster(lay_out, sources))))

    def run(
        self, task: Task, word_weights: np.ndarray, units: np.ndarray, word_sums: np.ndarray
    ) -> np.ndarray:
        before, after = self._folder(self._passes), self._folder(self._passes + 1)
        after.mkdir()
        _save(after / "weights", word_weights)
        _save(after / "units", units)
        slots = min(self._cluster.slots(), len(self._bounds))
        middles = (self._work[:-1] + self._work[1:]) // 2
        owners = middles * slots // (self._work[-1] + 1)
        groups = [np.flatnonzero(owners == owner).tolist() for owner in np.unique(owners)]
        job = partial(_run_shards, task, self._scratch, before if self._has_counts else None, after)
        results = [result for more in self._cluster(job, groups) for result in more]

        parts = [_load(after / f"sums-{group[0]}")[0] for group in groups]

        def add_up(rows: slice) -> None:
            word_sums[rows] = parts[0][rows]
            for part in parts[1:]:
                word_sums[rows] += part[rows]

        for rows in row_slices(*word_sums.shape, cells=2**26 // len(parts)):
            cuts = np.linspace(rows.start, rows.stop, self._threads + 1).astype(int)
            thread_map(add_up, map(slice, cuts, cuts[1:]), self._threads)
            for part in parts:
                release(part)
        self._passes, self._has_counts = self._passes + 1, not task.variational
        shutil.rmtree(before, ignore_errors=True)
        return np.sum(results, axis=0)

    def topic_counts(self) -> Iterator[np.ndarray]:
        folder = self._folder(self._passes)
        return (_load(folder / f"topics-{number}")[0] for number in range(len(self._bounds)))

    def restore(self, topic_counts: np.ndarray) -> None:
        folder, self._has_counts = self._folder(self._passes), True
        folder.mkdir()
        for number, rows in enumerate(self._bounds):
            _save(folder / f"topics-{number}", topic_counts[slice(*rows)])
            release(topic_counts)

    def _folder(self, passes: int) -> Path:
        return self._scratch / f"pass-{passes}"


def _lay_out(store: Path, scratch: Path, words: int, source: _Source) -> int:
    """On a worker: copy a shard out of the store, with its cells by word. Gives its work."""
    offsets, columns, values = (_load(store / name)[0] for name in (OFFSETS, WORDS, COUNTS))
    counts = Counts(offsets, columns, values, words).rows(source.start, source.stop)
    if _checksum(counts) != source.checksum:
        raise RunError(f"{store} was replaced while it was being read. Run again.")
    shard = shard_of(counts)
    _save(scratch / f"shard-{source.number}", *counts[:3], shard.lengths, *shard.by_word)
    return len(counts.words) + counts.documents


def _run_shards(
    task: Task, scratch: Path, before: Path | None, after: Path, numbers: list[int]
) -> list[np.ndarray]:
    """On a worker: the E step of some shards. Writes their summed counts by word."""
    (weights,), (units,) = _load(after / "weights"), _load(after / "units")
    word_sums, results = aligned_zeros(weights.shape, np.int32), []
    # One table serves every shard: a new one would cost more in page faults than the copy does.
    table = aligned_empty((most_shard_documents(task.topics), weights.shape[1]))
    for number in numbers:
        offsets, words, counts, lengths, *by_word = _load(scratch / f"shard-{number}")
        shard = Shard(Counts(offsets, words, counts, len(units)), lengths, ByWord(*by_word))
        if before is None:
            found = even_start(lengths, task.topics)
        else:
            found = table[: len(lengths)]
            found[:] = _load(before / f"topics-{number}")[0]
        results.append(expect(shard, task, weights, units, found, word_sums, 1))
        if not task.variational:
            _save(after / f"topics-{number}", found)
    _save(after / f"sums-{numbers[0]}", word_sums)
    return results


def _checksum(counts: Counts) -> int:
    return zlib.crc32(
        counts.counts.data, zlib.crc32(counts.words.data, zlib.crc32(counts.offsets.data))
    )


def _save(path: Path, *arrays: np.ndarray) -> None:
    """`.npy` images one after another, each starting on a cache line."""
    with replacing(path) as (draft,), draft.open("wb") as file:
        for array in arrays:
            np.lib.format.write_array_header_1_0(
                file, np.lib.format.header_data_from_array_1_0(array)
            )
            file.write(array.reshape(-1).data)
            file.write(bytes(-array.nbytes % 64))


def _load(path: Path) -> list[np.ndarray]:
    arrays = []
    with path.open("rb") as file:
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        while file.tell() < len(memory):
            np.lib.format.read_magic(file)
            shape, _, dtype = np.lib.format.read_array_header_1_0(file)
            arrays.append(array := np.ndarray(shape, dtype, memory, file.tell()))
            file.seek(array.nbytes + -array.nbytes % 64, os.SEEK_CUR)
    return arrays
