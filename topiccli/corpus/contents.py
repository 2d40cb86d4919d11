"""What a store and a model both hold: settings, words and documents."""

import csv
import shutil
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from topiccli.folders.csv_text import unguard
from topiccli.folders.snapshot import Snapshot

if TYPE_CHECKING:
    from topiccli.config.settings import Config

CONFIG = "config.yaml"
VOCABULARY = "vocabulary.txt"
STEMS = "stems.txt"
FREQUENCIES = "frequencies.npy"
DOCUMENTS = "documents.csv"
EXCERPTS = "excerpts.txt"
FINGERPRINTS = "fingerprints.npy"
HELD_OUT = "held-out.npy"


class Contents:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.manifest = snapshot, snapshot.manifest
        for name in self.manifest.files:
            snapshot.require(name, content=False)

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def path(self) -> Path:
        return self.snapshot.path

    @cached_property
    def config(self) -> "Config":
        from topiccli.config.loading import parse_config
        from topiccli.config.settings import Config

        text = self.snapshot.text(CONFIG).read()
        return Config().changed(parse_config(text, str(self.path / CONFIG), self.path))

    @cached_property
    def vocabulary(self) -> list[str]:
        """The spelling of each column."""
        return self.snapshot.lines(VOCABULARY)

    @cached_property
    def keys(self) -> list[str]:
        """What each column is matched by: its stem if words are stemmed, else its spelling."""
        return self.snapshot.lines(STEMS) if STEMS in self.snapshot else self.vocabulary

    @cached_property
    def frequencies(self) -> np.ndarray:
        """Words x 2 (int64): each word's tokens, and the documents that hold it."""
        return self.snapshot.array(FREQUENCIES)

    @cached_property
    def fingerprints(self) -> np.ndarray:
        """A 64-bit hash of each document's text."""
        return self.snapshot.array(FINGERPRINTS)

    @cached_property
    def held_out(self) -> np.ndarray:
        """Whether the gate kept each document from training."""
        if HELD_OUT in self.snapshot:
            return self.snapshot.array(HELD_OUT)
        if self.config.gate.max_perplexity is None:
            return np.zeros(self.manifest.sizes["documents"], bool)
        from topiccli.corpus.holdout import held_out

        return held_out(row[0] for row in self.documents())  # Format 1 has no record.

    @property
    def columns(self) -> list[str]:
        """The header of `documents.csv`: id, tokens, then the metadata."""
        return next(self._rows())

    def documents(self) -> Iterator[list[str]]:
        """Each document's row of `documents.csv`."""
        rows = self._rows()
        next(rows)
        return rows

    def excerpts(self) -> Iterator[str]:
        """The start of each document; empty where excerpts are turned off."""
        if EXCERPTS not in self.snapshot:
            return repeat("", self.manifest.sizes["documents"])
        return (line[:-1] for line in self.snapshot.text(EXCERPTS))

    def copy_files(self, folder: Path, leave: Iterable[str] = ()) -> None:
        for name in self.manifest.files.keys() - set(leave):
            with self.snapshot.open(name) as file, (folder / name).open("wb") as copy:
                shutil.copyfileobj(file, copy)

    def _rows(self) -> Iterator[list[str]]:
        csv.field_size_limit(sys.maxsize)
        for row in csv.reader(self.snapshot.text(DOCUMENTS)):
            yield [unguard(cell) for cell in row]
