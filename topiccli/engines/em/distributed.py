"""A pass over every shard, on workers that share a file system.

A pass sends one words x topics table to each worker and gets one back.
"""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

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
from topiccli.engines.exchange import (
    StoredShard,
    even_groups,
    load_arrays,
    load_one,
    save_arrays,
    stored_shards,
)
from topiccli.engines.inference import even_start
from topiccli.kernels.expectation import ByWord
from topiccli.kernels.layout import aligned_empty, aligned_zeros
from topiccli.runtime.cluster import Remote
from topiccli.runtime.threads import row_slices, thread_map
from topiccli.storage.blobs import release


class DistributedPasses:
    """The remote's `store` holds the arrays of `counts`, and its `scratch` is empty."""

    def __init__(self, remote: Remote, counts: Counts, topics: int, threads: int) -> None:
        self._cluster = remote.cluster
        self._scratch = remote.scratch.absolute()
        self._threads = threads
        self._bounds = shard_bounds(counts, topics)
        self._passes = 0
        self._has_topic_counts = False
        shards = stored_shards(remote, counts, self._bounds)
        self._work = list(self._cluster(partial(_lay_out, self._scratch), shards))

    def run(
        self, task: Task, word_weights: np.ndarray, units: np.ndarray, word_sums: np.ndarray
    ) -> DocumentTerms:
        before = self._folder(self._passes)
        after = self._folder(self._passes + 1)
        after.mkdir()
        save_arrays(after / "weights", word_weights)
        save_arrays(after / "units", units)
        groups = even_groups(self._work, self._cluster.slots())
        earlier = before if self._has_topic_counts else None
        job = partial(_run_shards, task, self._scratch, earlier, after)
        terms = [each for of_group in self._cluster(job, groups) for each in of_group]
        self._add_up([load_one(after / f"sums-{group[0]}") for group in groups], word_sums)
        self._passes += 1
        self._has_topic_counts = not task.variational
        shutil.rmtree(before, ignore_errors=True)
        return DocumentTerms.sum_of(terms)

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
        return (load_one(folder / f"topics-{number}") for number in range(len(self._bounds)))

    def restore(self, topic_counts: np.ndarray) -> None:
        folder = self._folder(self._passes)
        folder.mkdir()
        for number, (start, stop) in enumerate(self._bounds):
            save_arrays(folder / f"topics-{number}", topic_counts[start:stop])
            release(topic_counts)
        self._has_topic_counts = True

    def _folder(self, passes: int) -> Path:
        return self._scratch / f"pass-{passes}"


def _lay_out(scratch: Path, source: StoredShard) -> int:
    """On a worker: copy a shard out of the store, with its cells by word. Return its work."""
    counts = source.read()
    shard = shard_of(counts)
    path = scratch / f"shard-{source.number}"
    save_arrays(path, counts.offsets, counts.words, counts.counts, shard.lengths, *shard.by_word)
    return len(counts.words) + counts.documents


def _load_shard(path: Path, vocabulary_size: int) -> Shard:
    offsets, words, counts, lengths, *by_word = load_arrays(path)
    return Shard(Counts(offsets, words, counts, vocabulary_size), lengths, ByWord(*by_word))


def _run_shards(
    task: Task, scratch: Path, before: Path | None, after: Path, numbers: list[int]
) -> list[DocumentTerms]:
    """On a worker: take the E step of some shards, and write their summed counts by word."""
    weights = load_one(after / "weights")
    units = load_one(after / "units")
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
            topic_counts[:] = load_one(before / f"topics-{number}")
        terms.append(expect(shard, task, weights, units, topic_counts, word_sums, threads=1))
        if not task.variational:
            save_arrays(after / f"topics-{number}", topic_counts)
    save_arrays(after / f"sums-{numbers[0]}", word_sums)
    return terms
