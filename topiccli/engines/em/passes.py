"""A pass over every shard, on this machine. `distributed.py` runs it on a cluster."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.em.distributed import DistributedPasses
from topiccli.engines.em.e_step import DocumentTerms, Task, expect, shard_bounds, shard_of
from topiccli.engines.engine import Workers
from topiccli.engines.inference import even_start
from topiccli.kernels.layout import padded
from topiccli.runtime.threads import row_slices, thread_map


class Passes(Protocol):
    def run(
        self, task: Task, word_weights: np.ndarray, units: np.ndarray, word_sums: np.ndarray
    ) -> DocumentTerms:
        """Set `word_sums`, and return the sum of the shards' terms, added in shard order.

        A variational pass starts each document afresh. PLSA's goes on from its last pass.
        """

    def topic_counts(self) -> Iterator[np.ndarray]:
        """Yield PLSA's n[d,k], shard by shard."""

    def restore(self, topic_counts: np.ndarray) -> None:
        """Take PLSA's n[d,k] from a checkpoint."""


def passes_for(workers: Workers, counts: Counts, topics: int) -> Passes:
    if workers.remote:
        return DistributedPasses(workers.remote, counts, topics, workers.threads)
    return LocalPasses(counts, topics, workers.threads)


class LocalPasses:
    def __init__(self, counts: Counts, topics: int, threads: int) -> None:
        self._threads = threads
        self._bounds = shard_bounds(counts, topics)
        self._shards = thread_map(lambda rows: shard_of(counts.rows(*rows)), self._bounds, threads)
        self._topic_counts: dict[int, np.ndarray] = {}

    def run(
        self, task: Task, word_weights: np.ndarray, units: np.ndarray, word_sums: np.ndarray
    ) -> DocumentTerms:
        threads = self._threads
        thread_map(lambda rows: word_sums[rows].fill(0), row_slices(*word_sums.shape), threads)
        terms = []
        for number, shard in enumerate(self._shards):
            topic_counts = self._topic_counts.get(number)
            if topic_counts is None:
                topic_counts = even_start(shard.lengths, task.topics)
            terms.append(expect(shard, task, word_weights, units, topic_counts, word_sums, threads))
            if not task.variational:
                self._topic_counts[number] = topic_counts
        return DocumentTerms.sum_of(terms)

    def topic_counts(self) -> Iterator[np.ndarray]:
        return iter(self._topic_counts.values())

    def restore(self, topic_counts: np.ndarray) -> None:
        for number, (start, stop) in enumerate(self._bounds):
            self._topic_counts[number] = padded(topic_counts[start:stop])
