"""A pass over every shard, on this machine. `distributed.py` runs it on a cluster."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.em.distributed import DistributedPasses
from topiccli.engines.em.e_step import Task, expect, shard_bounds, shard_of
from topiccli.engines.inference import even_start
from topiccli.kernels.layout import padded
from topiccli.runtime.cluster import Remote
from topiccli.runtime.threads import row_slices, thread_map


class Passes(Protocol):
    def run(
        self, task: Task, word_weights: np.ndarray, units: np.ndarray, word_sums: np.ndarray
    ) -> np.ndarray:
        """Set `word_sums`, and give the sum of the shards' results, in shard order.

        A variational pass starts each document afresh. PLSA's goes on from its last pass.
        """

    def topic_counts(self) -> Iterator[np.ndarray]:
        """PLSA's n[d,k], shard by shard."""

    def restore(self, topic_counts: np.ndarray) -> None: ...


def passes_for(remote: Remote | None, counts: Counts, topics: int, threads: int) -> Passes:
    if remote:
        return DistributedPasses(*remote, counts, topics, threads)
    return LocalPasses(counts, topics, threads)


class LocalPasses:
    def __init__(self, counts: Counts, topics: int, threads: int) -> None:
        self._bounds, self._threads = shard_bounds(counts, topics), threads
        self._shards = thread_map(lambda rows: shard_of(counts.rows(*rows)), self._bounds, threads)
        self._kept: dict[int, np.ndarray] = {}

    def run(
        self, task: Task, word_weights: np.ndarray, units: np.ndarray, word_sums: np.ndarray
    ) -> np.ndarray:
        pieces, results = row_slices(*word_sums.shape), []
        thread_map(lambda rows: word_sums[rows].fill(0), pieces, self._threads)
        for index, shard in enumerate(self._shards):
            found = self._kept.get(index)
            found = even_start(shard.lengths, task.topics) if found is None else found
            results.append(
                expect(shard, task, word_weights, units, found, word_sums, self._threads)
            )
            if not task.variational:
                self._kept[index] = found
        return np.sum(results, axis=0)

    def topic_counts(self) -> Iterator[np.ndarray]:
        return iter(self._kept.values())

    def restore(self, topic_counts: np.ndarray) -> None:
        self._kept = {i: padded(topic_counts[slice(*rows)]) for i, rows in enumerate(self._bounds)}
