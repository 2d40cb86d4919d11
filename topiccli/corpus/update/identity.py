"""Documents as an update knows them: whole, by an id and the fingerprints of their text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from topiccli.corpus.documents import DocumentTable

Content = tuple[int, ...]
"""The fingerprint of each passage of a document. One that was not cut has one."""

_PASSAGE_NUMBER = re.compile(r"#\d+(?=(?:~\d+)?\Z)")
_REPEAT_NUMBER = re.compile(r"~\d+\Z")
_POSITION = re.compile(r"(.*):\d+|(stdin)", re.DOTALL)


class WholeDocument(NamedTuple):
    id: str  # with no passage's number
    number: int  # its place among the whole documents
    rows: list[int]
    content: Content

    @property
    def given_id(self) -> str:
        """The id that it came with: `7`, where an update has made that `7~2`."""
        return _REPEAT_NUMBER.sub("", self.id)

    @property
    def file(self) -> str | None:
        """The name of its file if its id is only a position there, as `news.csv:7` is."""
        found = _POSITION.fullmatch(self.given_id)
        return (found[1] or found[2] or "").rpartition("/")[2] if found else None


def whole_documents(
    ids: Iterable[str], fingerprints: np.ndarray, is_chunked: bool
) -> Iterator[WholeDocument]:
    """Yield each document, with the consecutive passages of one source joined."""

    def source_of(entry: tuple[int, str]) -> tuple[str, int | None]:
        row, name = entry
        return (_PASSAGE_NUMBER.sub("", name), None) if is_chunked else (name, row)

    for number, ((name, _), entries) in enumerate(groupby(enumerate(ids), source_of)):
        rows = [row for row, _ in entries]
        content = tuple(fingerprints[rows[0] : rows[-1] + 1].tolist())
        yield WholeDocument(name, number, rows, content)


class KnownDocuments:
    """Those of a model's documents that share an id or a text with a batch. No others are held."""

    def __init__(self, table: DocumentTable, batch: list[WholeDocument], is_chunked: bool) -> None:
        self.by_id = defaultdict[str, list[WholeDocument]](list)
        """Under the id that each came with, oldest first."""
        self.by_content = defaultdict[Content, list[WholeDocument]](list)
        self.by_number: dict[int, WholeDocument] = {}
        self.file_sizes = Counter[str | None]()

        ids = {document.id for document in batch}
        contents = {document.content for document in batch}
        for document in whole_documents(table.ids(), table.fingerprints, is_chunked):
            self.file_sizes[document.file] += 1
            for name in ids.intersection([document.id, document.given_id]):
                self._add_namesake(name, document, is_chunked)
            if document.content in contents:
                self.by_content[document.content].append(document)
                self.by_number[document.number] = document

    def is_unique(self, content: Content) -> bool:
        """Return whether exactly one of the model's documents has this text."""
        return len(self.by_content.get(content, ())) == 1

    def _add_namesake(self, name: str, document: WholeDocument, is_chunked: bool) -> None:
        """Record a document under an id, joining a source's passages that stand apart."""
        namesakes = self.by_id[name]
        for place, earlier in enumerate(namesakes if is_chunked else ()):
            if earlier.id == document.id and earlier.content[0] != document.content[0]:
                namesakes[place] = earlier._replace(
                    rows=earlier.rows + document.rows, content=earlier.content + document.content
                )
                return
        namesakes.append(document)


Pairs = dict[int, WholeDocument]
"""By the number of a document in a batch, the model's document that it is, or is an edit of."""
