"""The tenth of the documents that is held out for scoring, chosen by a hash of the id."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from topiccli.corpus.counts import Counts, offsets_of
from topiccli.corpus.store import COUNTS, OFFSETS, WORDS
from topiccli.folders.arrays import array_writer


def held_out(ids: Iterable[str]) -> np.ndarray:
    """An id is held out or not for good, whatever else the corpus holds."""
    digests = (hashlib.sha256(each.encode(errors="replace")).digest() for each in ids)
    return np.fromiter((int.from_bytes(digest[:8]) % 10 == 0 for digest in digests), bool)


def chosen_batches(counts: Counts, chosen: np.ndarray) -> Iterator[Counts]:
    for start, batch in counts.batches():
        yield batch.take(np.flatnonzero(chosen[start : start + batch.documents]))


def without(counts: Counts, held: np.ndarray, folder: Path) -> Counts:
    """The same rows with the held-out ones emptied, as mapped arrays in the new `folder`."""
    folder.mkdir()
    with (
        array_writer(folder / WORDS, np.uint32) as words,
        array_writer(folder / COUNTS, np.uint32) as values,
    ):
        for batch in chosen_batches(counts, ~held):
            words(batch.words)
            values(batch.counts)
    with array_writer(folder / OFFSETS, np.int64) as offsets:
        offsets(offsets_of(np.diff(counts.offsets) * ~held))
    arrays = [
        np.asarray(np.load(folder / name, mmap_mode="r")) for name in (OFFSETS, WORDS, COUNTS)
    ]
    return Counts(arrays[0], arrays[1], arrays[2], counts.vocabulary_size)
