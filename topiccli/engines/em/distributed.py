"""A pass over every shard, on workers that share a file system.

Workers keep nothing: a task reads files and writes new ones, each renamed into place when whole.
So a task may run twice, or again elsewhere. A pass sends one words x topics table to each worker
and gets one back.
"""

import mmap
import os
import shutil
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.em.e_step import (
    DocumentTerms,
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
from topiccli.runtime.cluster import Remote
from topiccli.runtime.ragged import offsets_of
from topiccli.runtime.threads import row_slices, thread_map
from topiccli.storage.blobs import release
from topiccli.storage.files import replacing
from topiccli.storage.layout import COUNTS, OFFSETS, WORDS


class _Source(NamedTuple):
    """Where a shard's counts are, and how to know that they are still the same."""

    number: int
    start: int
    stop: int
    checksum: int


class DistributedPasses:
    """The remote's `store` holds the arrays of `counts`, and its `scratch` is empty."""

    def __init__(self, remote: Remote, counts: Counts, topics: int, threads: int) -> None:
        self._cluster = remote.cluster
        self._scratch = remote.scratch.absolute()
        self._threads = threads
        self._bounds = shard_bounds(counts, topics)
        self._passes = 0
        self._has_topic_counts = False
        sources = []
        for number, (start, stop) in enumerate(self._bounds):
            sources.append(_Source(number, start, stop, _checksum(counts.rows(start, stop))))
            counts.release()
        lay_out = partial(_lay_out, remote.store.absolute(), self._scratch, counts.vocabulary_size)
        self._work_offsets = offsets_of(np.array(list(self._cluster(lay_out, sources))))

    def run(
        self, task: Task, word_weights: np.ndarray, units: np.ndarray, word_sums: np.ndarray
    ) -> DocumentTerms:
        before = self._folder(self._passes)
        after = self._folder(self._passes + 1)
        after.mkdir()
        _save(after / "weights", word_weights)
        _save(after / "units", units)
        groups = self._groups_of_shards()
        earlier = before if self._has_topic_counts else None
        job = partial(_run_shards, task, self._scratch, earlier, after)
        terms = [each for of_group in self._cluster(job, groups) for each in of_group]
        self._add_up([_load_one(after / f"sums-{group[0]}") for group in groups], word_sums)
        self._passes += 1
        self._has_topic_counts = not task.variational
        shutil.rmtree(before, ignore_errors=True)
        return DocumentTerms.sum_of(terms)

    def _groups_of_shards(self) -> list[list[int]]:
        """Return a run of shards for each slot of the cluster, with about equal work."""
        offsets = self._work_offsets
        slots = min(self._cluster.slots(), len(self._bounds))
        middles = (offsets[:-1] + offsets[1:]) // 2
        owners = middles * slots // (offsets[-1] + 1)
        return [np.flatnonzero(owners == owner).tolist() for owner in np.unique(owners)]

    def _add_up(self, parts: list[np.ndarray], word_sums: np.ndarray) -> None:
        """Set `word_sums` to the sum of mapped tables, with few of their pages in memory."""

        def add_rows(rows: slice) -> None:
            word_sums[rows] = parts[0][rows]
            for part in parts[1:]:
                word_sums[rows] += part[rows]

        for rows in row_slices(*word_sums.shape, cells=2**26 // len(parts)):
            cuts = np.linspace(rows.start, rows.stop, self._threads + 1).astype(int)
            thread_map(add_rows, map(slice, cuts, cuts[1:]), self._threads)
            for part in parts:
                release(part)

    def topic_counts(self) -> Iterator[np.ndarray]:
        folder = self._folder(self._passes)
        return (_load_one(folder / f"topics-{number}") for number in range(len(self._bounds)))

    def restore(self, topic_counts: np.ndarray) -> None:
        folder = self._folder(self._passes)
        folder.mkdir()
        for number, (start, stop) in enumerate(self._bounds):
            _save(folder / f"topics-{number}", topic_counts[start:stop])
            release(topic_counts)
        self._has_topic_counts = True

    def _folder(self, passes: int) -> Path:
        return self._scratch / f"pass-{passes}"


def _lay_out(store: Path, scratch: Path, vocabulary_size: int, source: _Source) -> int:
    """On a worker: copy a shard out of the store, with its cells by word. Return its work."""
    offsets, words, values = (_load_one(store / name) for name in (OFFSETS, WORDS, COUNTS))
    counts = Counts(offsets, words, values, vocabulary_size).rows(source.start, source.stop)
    if _checksum(counts) != source.checksum:
        raise RunError(f"{store} was replaced while it was being read. Run again.")
    shard = shard_of(counts)
    path = scratch / f"shard-{source.number}"
    _save(path, counts.offsets, counts.words, counts.counts, shard.lengths, *shard.by_word)
    return len(counts.words) + counts.documents


def _load_shard(path: Path, vocabulary_size: int) -> Shard:
    offsets, words, counts, lengths, *by_word = _load(path)
    return Shard(Counts(offsets, words, counts, vocabulary_size), lengths, ByWord(*by_word))


def _run_shards(
    task: Task, scratch: Path, before: Path | None, after: Path, numbers: list[int]
) -> list[DocumentTerms]:
    """On a worker: take the E step of some shards, and write their summed counts by word."""
    weights = _load_one(after / "weights")
    units = _load_one(after / "units")
    word_sums = aligned_zeros(weights.shape, np.int32)
    # One table serves every shard: a new one would cost more in page faults than the copy does.
    table = aligned_empty((most_shard_documents(task.topics), weights.shape[1]))
    terms = []
    for number in numbers:
        shard = _load_shard(scratch / f"shard-{number}", len(units))
        if before is None:
            topic_counts = even_start(shard.lengths, task.topics)
        else:
            topic_counts = table[: len(shard.lengths)]
            topic_counts[:] = _load_one(before / f"topics-{number}")
        terms.append(expect(shard, task, weights, units, topic_counts, word_sums, threads=1))
        if not task.variational:
            _save(after / f"topics-{number}", topic_counts)
    _save(after / f"sums-{numbers[0]}", word_sums)
    return terms


def _checksum(counts: Counts) -> int:
    checksum = 0
    for array in (counts.offsets, counts.words, counts.counts):
        checksum = zlib.crc32(array.data, checksum)
    return checksum


def _save(path: Path, *arrays: np.ndarray) -> None:
    """Write `.npy` images one after another, each starting on a cache line."""
    with replacing(path) as draft, draft.open("wb") as file:
        for array in arrays:
            np.lib.format.write_array_header_1_0(
                file, np.lib.format.header_data_from_array_1_0(array)
            )
            file.write(array.reshape(-1).data)
            file.write(bytes(-array.nbytes % 64))


def _load_one(path: Path) -> np.ndarray:
    (array,) = _load(path)
    return array


def _load(path: Path) -> list[np.ndarray]:
    """Map the arrays that `_save` wrote."""
    arrays = []
    with path.open("rb") as file:
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        while file.tell() < len(memory):
            np.lib.format.read_magic(file)
            shape, _, dtype = np.lib.format.read_array_header_1_0(file)
            array = np.ndarray(shape, dtype, memory, file.tell())
            arrays.append(array)
            file.seek(array.nbytes + -array.nbytes % 64, os.SEEK_CUR)
    return arrays
