"""A Gibbs chain whose tokens and their topics stay in files, and are swept by a cluster's workers.

A sweep sends the non-zero n[w,k] to each worker, and gets back those that it changed. The driver
holds the table of those counts, and nothing that grows with the tokens.
"""

import shutil
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.exchange import (
    StoredShard,
    even_groups,
    load_arrays,
    load_one,
    save_arrays,
    stored_shards,
)
from topiccli.engines.gibbs.chain import LocalChain, Tallies, saved_parts
from topiccli.engines.gibbs.shards import ChainShard, Histogram, StartingTopics, shard_bounds
from topiccli.engines.gibbs.sweeps import Priors, Sweep, WordCounts
from topiccli.engines.state import State
from topiccli.runtime.cluster import Remote

Result = TypeVar("Result")

MOST_FILES_ON_DRIVER = 4
"""The changes of more slots are summed by the workers, so the driver's work does not grow."""


class _Folders(NamedTuple):
    """Where the chain's state is between two steps. Each folder has a file for each shard."""

    topics: Path
    sums: Path | None = None


class _Plan(NamedTuple):
    """What every task knows."""

    folder: Path
    shards: list[StoredShard]
    topic_count: int
    sweep: type[Sweep]

    def load(self, numbers: list[int], state: _Folders | None) -> LocalChain:
        """On a worker: return the chain of these shards alone, with no counts yet."""
        shards = [
            ChainShard(self.shards[number].start, *load_arrays(self.folder / f"tokens-{number}"))
            for number in numbers
        ]
        # One large array gets huge pages, where many small ones would cost many faults.
        ends = np.cumsum([len(shard.topics) for shard in shards])
        parts = np.split(np.empty(ends[-1], np.uint16), ends[:-1])
        for number, shard, topics in zip(numbers, shards, parts, strict=True):
            shard.topics = topics
            if state:
                shard.topics[:] = load_one(state.topics / str(number))
            if state and state.sums:
                shard.document_sums = np.array(load_one(state.sums / str(number)))
        return LocalChain(shards, self.shards[0].vocabulary_size, self.topic_count, self.sweep)


class RemoteChain:
    """A step that fails leaves it as it was, so that it can be saved."""

    def __init__(
        self, remote: Remote, counts: Counts, topic_count: int, sweep: type[Sweep]
    ) -> None:
        self._cluster = remote.cluster
        bounds = shard_bounds(counts, sweep, remote.cluster.slots())
        shards = stored_shards(remote, counts, list(pairwise(bounds)))
        folder = remote.scratch.absolute() / f"chain-{uuid.uuid4().hex}"
        folder.mkdir()
        self._plan = _Plan(folder, shards, topic_count, sweep)
        self._steps = 0
        self.word_counts = WordCounts.zeros(counts.vocabulary_size, topic_count)

        runs = even_groups([1] * len(shards), 4 * remote.cluster.slots())
        found = self._cluster(partial(_lay_out, self._plan), runs)
        lengths = [each for of_run in found for each in of_run]
        self._token_counts = [int((each.values * each.repeats).sum()) for each in lengths]
        self._lengths = Histogram.sum_of(lengths)

    def lengths(self) -> Histogram:
        return self._lengths

    def start(self, topics: StartingTopics) -> None:
        self._state = _Folders(self._new_folder("topics"))
        self._exchange(partial(_start, self._plan, topics, self._state))

    def restore(self, state: State) -> None:
        sums = self._new_folder("sums") if "document_sums" in state else None
        self._state = _Folders(self._new_folder("topics"), sums)
        documents = [shard.stop - shard.start for shard in self._plan.shards]
        for number, topics in enumerate(saved_parts(state["topics"], self._token_counts)):
            save_arrays(self._state.topics / str(number), topics)
        if sums:
            for number, part in enumerate(saved_parts(state["document_sums"], documents)):
                save_arrays(sums / str(number), part)
        self._exchange(partial(_recount, self._plan, self._state._replace(sums=None)))

    def sweep(self, priors: Priors, key: int, tallies: Tallies) -> Histogram | None:
        before = self._state
        sums = self._new_folder("sums") if tallies.sum_type else before.sums
        after = _Folders(self._new_folder("topics"), sums)
        extra = [] if priors.extra is None else [priors.extra]
        counts = _nonzero(self.word_counts.table)
        save_arrays(after.topics / "given", *counts, self.word_counts.totals, priors.beta, *extra)
        step = _Step(priors.alpha, priors.mass, key, tallies, before, after)
        pairs = self._exchange(partial(_sweep, self._plan, step))

        self._state = after
        for old, new in zip(before, after, strict=True):
            if old and old != new:
                shutil.rmtree(old, ignore_errors=True)
        return Histogram.sum_of(each for each in pairs if each) if tallies.pairs else None

    def _exchange(self, task: Callable[[Path, list[int]], Result]) -> list[Result]:
        """Run a task on each slot's shards, and add the changes that it wrote to the counts."""
        folder = self._new_folder("changes")
        groups = even_groups(self._token_counts, self._cluster.slots())
        results = list(self._cluster(partial(task, folder), groups))
        files = [folder / str(numbers[0]) for numbers in groups]
        if len(files) > MOST_FILES_ON_DRIVER:
            files = self._merged(files)
        table, totals = self.word_counts
        for file in files:
            cells, changes, total_changes = load_arrays(file)
            np.add.at(table.reshape(-1), cells, changes)
            totals += total_changes
            del cells, changes, total_changes  # Windows cannot delete a mapped file.
        shutil.rmtree(folder, ignore_errors=True)
        return results

    def _merged(self, files: list[Path]) -> list[Path]:
        """Return files with the same sum, which the workers make for a range of words each."""
        words, width = self.word_counts.table.shape
        parts = len(files) // MOST_FILES_ON_DRIVER + 1
        bounds = pairwise(words * part // parts for part in range(parts + 1))
        return list(self._cluster(partial(_merge, files, width), bounds))

    def _new_folder(self, name: str) -> Path:
        self._steps += 1
        folder = self._plan.folder / f"{name}-{self._steps}"
        folder.mkdir()
        return folder

    def topics(self) -> Iterator[np.ndarray]:
        return self._files_in(self._state.topics)

    def document_sums(self) -> Iterator[np.ndarray]:
        assert self._state.sums
        return self._files_in(self._state.sums)

    def _files_in(self, folder: Path) -> Iterator[np.ndarray]:
        return (load_one(folder / str(shard.number)) for shard in self._plan.shards)


class _Step(NamedTuple):
    """One sweep. Its larger tables are in the file `given`, among the topics `after` it."""

    alpha: np.ndarray
    mass: np.ndarray
    key: int
    tallies: Tallies
    before: _Folders
    after: _Folders


def _nonzero(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the flat indices and the values of the cells that are not 0."""
    cells = np.flatnonzero(table != 0)
    return cells, table.reshape(-1)[cells]


# The rest runs on the workers.


def _lay_out(plan: _Plan, numbers: list[int]) -> list[Histogram]:
    """Spell out the tokens of these shards, and return the lengths of each one's documents."""
    lengths = []
    for number in numbers:
        shard = ChainShard.of(plan.shards[number].read(), plan.shards[number].start)
        tokens = shard.tokens()
        save_arrays(plan.folder / f"tokens-{number}", tokens.offsets, tokens.words)
        lengths.append(Histogram.of(np.diff(tokens.offsets)))
    return lengths


def _start(
    plan: _Plan, topics: StartingTopics, after: _Folders, changes: Path, numbers: list[int]
) -> None:
    chain = plan.load(numbers, None)
    chain.start(topics)
    for number, shard in zip(numbers, chain.shards, strict=True):
        save_arrays(after.topics / str(number), shard.topics)
    _save_changes(chain.word_counts, changes, numbers)


def _recount(plan: _Plan, state: _Folders, changes: Path, numbers: list[int]) -> None:
    chain = plan.load(numbers, state)
    chain.count_words()
    _save_changes(chain.word_counts, changes, numbers)


def _sweep(plan: _Plan, step: _Step, changes: Path, numbers: list[int]) -> Histogram | None:
    is_sample = step.tallies.sum_type is not None
    chain = plan.load(numbers, step.before if is_sample else step.before._replace(sums=None))
    cells, values, totals, beta, *extra = load_arrays(step.after.topics / "given")
    counts = chain.word_counts
    counts.table.reshape(-1)[cells] = values
    counts.totals[:] = totals
    priors = Priors(step.alpha, beta, extra[0] if extra else None, step.mass)
    pairs = chain.sweep(priors, step.key, step.tallies)

    for number, shard in zip(numbers, chain.shards, strict=True):
        save_arrays(step.after.topics / str(number), shard.topics)
        if shard.document_sums is not None and step.after.sums:
            save_arrays(step.after.sums / str(number), shard.document_sums)
    np.subtract.at(counts.table.reshape(-1), cells, values)
    counts.totals[:] -= totals
    _save_changes(counts, changes, numbers)
    return pairs


def _merge(files: list[Path], width: int, words: tuple[int, int]) -> Path:
    """Sum the changes to the rows of these words, and return the file that has the sum."""
    first, stop = (word * width for word in words)
    sums = np.zeros(stop - first, np.int32)
    for file in files:
        cells, changes, _ = load_arrays(file)
        own = slice(*cells.searchsorted([first, stop]))
        np.add.at(sums, cells[own] - first, changes[own])
    cells, changes = _nonzero(sums)
    totals = sums.reshape(-1, width).sum(axis=0, dtype=np.int64)
    merged = files[0].with_name(f"words-{first}-{stop}")
    save_arrays(merged, first + cells, changes, totals)
    return merged


def _save_changes(counts: WordCounts, folder: Path, numbers: list[int]) -> None:
    save_arrays(folder / str(numbers[0]), *_nonzero(counts.table), counts.totals)
