"""The store folder, as read."""

import os
from functools import cached_property

from topiccli.corpus.contents import Contents
from topiccli.corpus.counts import Counts
from topiccli.folders.snapshot import Snapshot

OFFSETS, WORDS, COUNTS = "offsets.npy", "words.npy", "counts.npy"


class Store(Contents):
    @cached_property
    def counts(self) -> Counts:
        offsets, words, counts = map(self.snapshot.array, (OFFSETS, WORDS, COUNTS))
        return Counts(offsets, words, counts, self.manifest.sizes["words"])


def open_store(path: str | os.PathLike[str]) -> Store:
    return Store(Snapshot(path, "store"))
