"""Adding the documents of an update to those of a model, so that no id stands twice."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from typing import TypeVar

import numpy as np

from topiccli.corpus import documents as names
from topiccli.corpus.documents import DocumentTable
from topiccli.storage.blobs import Draft, blocks_of
from topiccli.storage.csv_text import csv_row

Item = TypeVar("Item")
_POSITION = re.compile(r"(?:^stdin|:\d+)(?:#\d+)?$")
"""The end of an id that numbers a line or a row. Tomorrow's batch has the same ones."""


class Merger:
    """A new document takes the row of one that was held out, or of which it is an edited form."""

    def __init__(self, old: DocumentTable, new: DocumentTable) -> None:
        self._old, self._new, self._ids = old, new, list(new.ids())
        by_id = {name: number for number, name in enumerate(self._ids)}
        by_text: dict[int, list[int]] = {}
        for number, text in reversed([*enumerate(new.fingerprints.tolist())]):
            by_text.setdefault(text, []).append(number)
        self.replacing: dict[int, int] = {}  # by old row, the new document
        is_added, taken = np.ones(len(new), bool), set()
        for row, name in enumerate(old.ids()):
            equals = by_text.get(int(old.fingerprints[row])) if old.held_out[row] else None
            found = equals.pop() if equals else None
            if found is None and not _POSITION.search(name):
                found = by_id.get(name)
            if found is not None and is_added[found]:
                self.replacing[row], self._ids[found], is_added[found] = found, name, False
            if name in by_id or name.rpartition("~")[0] in by_id:
                taken.add(name)
        self._added = np.flatnonzero(is_added)
        for number in self._added.tolist():
            choices = chain([name := self._ids[number]], (f"{name}~{n}" for n in count(2)))
            self._ids[number] = next(each for each in choices if each not in taken)

    def blocks(self, old: np.ndarray, new: np.ndarray) -> Iterator[np.ndarray]:
        """The merged rows of two arrays."""
        rows, sources = np.array([*self.replacing.items()], int).reshape(-1, 2).T
        start = 0
        for block in map(np.array, blocks_of(old)):
            some = slice(*np.searchsorted(rows, [start, start + len(block)]))
            block[rows[some] - start] = new[sources[some]]
            start += len(block)
            yield block
        yield from (new[some] for some in blocks_of(self._added, 2**12))

    def table(self, draft: Draft) -> DocumentTable:
        old, new = self._old, self._new
        columns = list(dict.fromkeys(old.columns + new.columns))

        def rows(table: DocumentTable) -> Iterator[list[str]]:
            for row in table.rows():
                cells = dict(zip(table.columns, row, strict=True))
                yield [cells.get(column, "") for column in columns]

        named = [[name, *row[1:]] for name, row in zip(self._ids, rows(new), strict=True)]
        merged = chain([columns], self._merged(rows(old), named))
        draft.write_lines(names.DOCUMENTS, map(csv_row, merged))
        if names.EXCERPTS in new.files:
            texts = self._merged(old.texts(), list(new.texts()))
            with names.text_writer(draft) as append:
                while some := list(islice(texts, 256)):
                    append(some)
        draft.write_array(names.FINGERPRINTS, self.blocks(old.fingerprints, new.fingerprints))
        if names.HELD_OUT in new.files or old.held_out.any():
            draft.write_array(names.HELD_OUT, self.blocks(old.held_out, new.held_out))
        if names.ORIGINALS in new.files:
            rows_of_new = np.empty(len(new), np.int64)
            rows_of_new[self._added] = len(old) + np.arange(len(self._added))
            rows_of_new[[*self.replacing.values()]] = [*self.replacing]
            originals = self.blocks(old.originals, rows_of_new[new.originals])
            draft.write_array(names.ORIGINALS, originals)
        read = set(self._ids)
        earlier = (row for row in old.skipped() if row[0] not in read)
        skipped = map(csv_row, chain([["id", "reason"]], earlier, new.skipped()))
        draft.write_lines(names.SKIPPED, dict.fromkeys(skipped))
        return DocumentTable(draft.files.only(names.DOCUMENT_FILES), len(old) + len(self._added))

    def _merged(self, old: Iterable[Item], new: list[Item]) -> Iterator[Item]:
        for row, item in enumerate(old):
            yield new[self.replacing[row]] if row in self.replacing else item
        yield from (new[number] for number in self._added.tolist())
