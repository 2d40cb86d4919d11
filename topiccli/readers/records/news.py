"""The downloads of news archives, which hold many articles in one Word, RTF, PDF or text file.

Each archive has a module with `articles(text)`, which returns None for any other text.
"""

import re
from collections.abc import Iterable, Iterator
from importlib import import_module

from topiccli.text.entries import Document, Entry, Note, Skipped

_ARCHIVES = ("Nexis", "Factiva", "ProQuest")
_WORD = re.compile("D(?:o[ck]ument|OCUMENT|ownload Request|ATE: )")
_RULE = "_" * 40
_NEAR = 4000
"""A download has such a word or rule within so many characters of its start or its end."""


def with_articles_apart(entries: Iterator[Entry]) -> Iterator[Entry]:
    """Yield the entries, with the articles of a download in place of the whole."""
    for entry in entries:
        if isinstance(entry, Document) and _may_be_download(entry.text):
            yield from _articles_or_whole(entry)
        else:
            yield entry


def _may_be_download(text: str) -> bool:
    ends = text if len(text) < 2 * _NEAR else text[:_NEAR] + text[-_NEAR:]
    return bool(_WORD.search(ends)) or ("_" in ends and _RULE in ends)


def _articles_or_whole(whole: Document) -> Iterable[Entry]:
    for archive in _ARCHIVES:
        module = import_module(f"topiccli.readers.records.{archive.lower()}")
        if (articles := module.articles(whole.text)) is not None:
            return _documents(articles, whole, archive)
    return [whole]


def _documents(
    articles: list[tuple[str, dict[str, str]]], whole: Document, archive: str
) -> Iterator[Document | Skipped]:
    if not articles:
        yield Skipped(whole.id, f"the cover page of a download of {archive}")
    split = Note(f"read as a download of {archive}, an article a document", is_routine=True)
    for number, (text, fields) in enumerate(articles, 1):
        notes = (*whole.notes, split) if number == 1 else ()
        yield Document(f"{whole.id}:{number}", text, whole.metadata | fields, notes=notes)
