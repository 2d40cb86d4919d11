"""The downloads of news archives, which hold many articles in one Word, RTF, PDF or text file.

Each archive has a module with `articles(text)`, which returns None for any other text.
"""

from collections.abc import Iterator
from importlib import import_module

from topiccli.text.entries import Document, Note, Skipped

_SIGNS = {
    "Nexis": ("Document", "Dokument", "DOCUMENT", "Job Number:"),
    "Factiva": ("Document ", "Dokument "),
    "ProQuest": ("_" * 40,),
}
"""A download has one of these near its start or its end, which rules out most texts at a glance."""
_NEAR = 4000  # characters


def articles_or_whole(whole: Document) -> Iterator[Document | Skipped]:
    """Yield each article of a download, and any other document as it is."""
    text = whole.text
    ends = text if len(text) < 2 * _NEAR else text[:_NEAR] + text[-_NEAR:]
    for archive, signs in _SIGNS.items():
        if any(map(ends.__contains__, signs)):
            found = import_module(f"topiccli.readers.records.{archive.lower()}").articles(text)
            if found is not None:
                yield from _documents(found, whole, archive)
                return
    yield whole


def _documents(
    articles: list[tuple[str, dict[str, str]]], whole: Document, archive: str
) -> Iterator[Document | Skipped]:
    if not articles:
        yield Skipped(whole.id, f"the cover page of a download of {archive}")
    split = Note(f"read as a download of {archive}, an article a document", is_routine=True)
    for number, (text, fields) in enumerate(articles, 1):
        notes = (*whole.notes, split) if number == 1 else ()
        yield Document(f"{whole.id}:{number}", text, whole.metadata | fields, notes=notes)
