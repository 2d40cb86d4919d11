"""Adding the documents of an update to those of a model, so that no id stands twice."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count
from pathlib import Path
from typing import TypeVar

import numpy as np

from topiccli.corpus.contents import DOCUMENTS, EXCERPTS, FINGERPRINTS, FREQUENCIES, Contents
from topiccli.corpus.documents import SKIPPED
from topiccli.corpus.writing import csv_row, write_lines
from topiccli.folders.arrays import save_array
from topiccli.folders.csv_text import unguard

Item = TypeVar("Item")
_POSITION = re.compile(r"(?:^stdin|:\d+)(?:#\d+)?$")
"""The end of an id that numbers a line or a row. Tomorrow's batch has the same ones."""


class Merger:
    """A new document takes the row of one that was held out, or of which it is an edited form."""

    def __init__(self, old: Contents, new: Contents) -> None:
        self._old, self._new = old, new
        self._ids = [row[0] for row in new.documents()]
        numbers = {name: number for number, name in enumerate(self._ids)}
        by_text = {text: number for number, text in enumerate(new.fingerprints.tolist())}
        self.replacing: dict[int, int] = {}  # by old row, the new document
        renamed: set[str] = set()
        for row, (name, *_) in enumerate(old.documents()):
            found = by_text.pop(int(old.fingerprints[row]), None) if old.held_out[row] else None
            if found is None and not _POSITION.search(name):
                found = numbers.get(name)
            if found is not None:
                self.replacing[row] = found
            if name.rpartition("~")[0] in numbers or name in numbers:
                renamed.add(name)
        self.added = np.setdiff1d(np.arange(len(self._ids)), [*self.replacing.values()]).astype(int)
        for number in self.added.tolist():
            names = chain([name := self._ids[number]], (f"{name}~{n}" for n in count(2)))
            self._ids[number] = next(each for each in names if each not in renamed)

    def merged(self, old: Iterable[Item], new: list[Item]) -> Iterator[Item]:
        for row, item in enumerate(old):
            yield new[self.replacing[row]] if row in self.replacing else item
        yield from (new[number] for number in self.added.tolist())

    def blocks(self, old: Iterable[np.ndarray], new: np.ndarray) -> Iterator[np.ndarray]:
        """`merged`, for the rows of arrays."""
        rows, sources = np.array([*self.replacing.items()], int).reshape(-1, 2).T
        start = 0
        for block in map(np.array, old):
            some = slice(*np.searchsorted(rows, [start, start + len(block)]))
            block[rows[some] - start] = new[sources[some]]
            start += len(block)
            yield block
        yield new[self.added]

    def array(self, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        return np.concatenate([*self.blocks([old], new)])

    def write(self, folder: Path) -> None:
        old, new = self._old, self._new
        columns = list(dict.fromkeys(old.columns + new.columns))

        def rows(contents: Contents) -> Iterator[list[str]]:
            own = contents.columns
            for row in contents.documents():
                cells = dict(zip(own, row, strict=True))
                yield [cells.get(column, "") for column in columns]

        named = [[name, *row[1:]] for name, row in zip(self._ids, rows(new), strict=True)]
        kept = {row: cells[0] for row, cells in enumerate(old.documents()) if row in self.replacing}
        for row, name in kept.items():
            named[self.replacing[row]][0] = name
        write_lines(
            folder / DOCUMENTS, map(csv_row, chain([columns], self.merged(rows(old), named)))
        )
        if EXCERPTS in new.snapshot:
            write_lines(folder / EXCERPTS, self.merged(old.excerpts(), list(new.excerpts())))
        save_array(folder / FINGERPRINTS, self.array(old.fingerprints, new.fingerprints))
        frequencies = np.array(new.frequencies)
        frequencies[: len(old.frequencies)] += old.frequencies
        save_array(folder / FREQUENCIES, frequencies)
        earlier, later = (
            [tuple(map(unguard, row)) for row in csv.reader(side.snapshot.text(SKIPPED))]
            for side in (old, new)
        )
        read = set(self._ids)
        skipped = chain(earlier[:1], (row for row in earlier[1:] if row[0] not in read), later[1:])
        write_lines(folder / SKIPPED, map(csv_row, dict.fromkeys(skipped)))
