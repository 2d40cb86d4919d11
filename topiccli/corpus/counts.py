"""Word counts by document, in compressed sparse rows."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from topiccli.runtime.ragged import offsets_of
from topiccli.storage.blobs import release


class Counts(NamedTuple):
    """Document d has `words[offsets[d]:offsets[d + 1]]`, ascending, with those `counts`."""

    offsets: np.ndarray  # int64, documents + 1
    words: np.ndarray  # uint32
    counts: np.ndarray  # uint32, never 0
    vocabulary_size: int

    @property
    def documents(self) -> int:
        return len(self.offsets) - 1

    def rows(self, start: int, stop: int) -> "Counts":
        """Return a view of consecutive documents."""
        offsets = self.offsets[start : stop + 1]
        span = slice(offsets[0], offsets[-1])
        return Counts(
            offsets - offsets[0], self.words[span], self.counts[span], self.vocabulary_size
        )

    def take(self, documents: np.ndarray) -> "Counts":
        """Return a copy of the numbered documents, in that order."""
        starts = self.offsets[documents]
        sizes = self.offsets[documents + 1] - starts
        offsets = offsets_of(sizes)
        cells = np.repeat(starts - offsets[:-1], sizes) + np.arange(offsets[-1])
        return Counts(offsets, self.words[cells], self.counts[cells], self.vocabulary_size)

    def gather(self, documents: np.ndarray) -> "Counts":
        """`take` for documents scattered over mapped arrays, keeping few of their pages at once."""
        offsets = offsets_of(self.offsets[documents + 1] - self.offsets[documents])
        words, counts = np.empty((2, offsets[-1]), np.uint32)
        for start in range(0, len(documents), 64):
            part = self.take(documents[start : start + 64])
            span = slice(offsets[start], offsets[start + part.documents])
            words[span], counts[span] = part.words, part.counts
            self.release()
        return Counts(offsets, words, counts, self.vocabulary_size)

    def recounted(self, values: np.ndarray) -> "Counts":
        """Return the same documents with `values` as their counts, less the cells that become 0."""
        kept = values > 0
        offsets, counts = offsets_of(kept)[self.offsets], values[kept].astype(np.uint32)
        return Counts(offsets, self.words[kept], counts, self.vocabulary_size)

    def capped(self, most: int | None) -> "Counts":
        """Return the same documents, with no word counted more often."""
        return self._replace(counts=np.minimum(self.counts, np.uint32(most))) if most else self

    def without_words(self, is_dropped: np.ndarray) -> "Counts":
        """Return the same documents over a vocabulary that lacks these words."""
        offsets, words, counts, _ = self.recounted(self.counts * ~is_dropped[self.words])
        columns = offsets_of(~is_dropped)
        return Counts(offsets, columns[words].astype(np.uint32), counts, int(columns[-1]))

    def bounds(self, cells: int, documents: int) -> list[int]:
        """Cut points of runs with at most so many cells and documents; one document may exceed."""
        bounds = [0]
        while (start := bounds[-1]) < self.documents:
            stop = int(np.searchsorted(self.offsets, self.offsets[start] + cells, "right")) - 1
            bounds.append(min(max(stop, start + 1), start + documents))
        return bounds

    def batches(self, cells: int = 2**19, documents: int = 2**14) -> Iterator[tuple[int, "Counts"]]:
        """(first document, view) of each run, in bounded memory even when the arrays are mapped."""
        bounds = self.bounds(cells, documents)
        for start, stop in pairwise(bounds):
            yield start, self.rows(start, stop)
            self.release()

    def release(self) -> None:
        for array in (self.offsets, self.words, self.counts):
            release(array)

    def cell_documents(self) -> np.ndarray:
        """Return the document of each cell."""
        return np.repeat(np.arange(self.documents, dtype=np.uint32), np.diff(self.offsets))

    def lengths(self) -> np.ndarray:
        """Tokens in each document."""
        lengths = np.empty(self.documents, np.int64)
        for start, batch in self.batches():
            lengths[start : start + batch.documents] = np.diff(
                offsets_of(batch.counts)[batch.offsets]
            )
        return lengths

    def word_totals(self) -> np.ndarray:
        """Tokens of each word."""
        totals = np.zeros(self.vocabulary_size, np.int64)
        for _, batch in self.batches():
            totals += np.bincount(batch.words, batch.counts, len(totals)).astype(np.int64)
        return totals


def joined(parts: Sequence[Counts]) -> Counts:
    offsets = offsets_of(np.concatenate([np.diff(part.offsets) for part in parts]))
    words, counts = (np.concatenate([part[field] for part in parts]) for field in (1, 2))
    return Counts(offsets, words, counts, parts[0].vocabulary_size)
