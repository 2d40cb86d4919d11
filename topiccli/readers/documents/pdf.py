"""The text layer of a PDF, with a form feed between pages."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing

from topiccli.config.settings import InputSettings
from topiccli.readers.limits import check_document
from topiccli.readers.stream import Stream
from topiccli.runtime.extras import from_extra
from topiccli.text.cleaning.gibberish import is_gibberish
from topiccli.text.cleaning.hyphens import HYPHENS_JOINED, unbroken
from topiccli.text.entries import Entry, Note, parsing

GIBBERISH = Note("its text layer is gibberish, and was left out", "OCR makes a new one")
SOME_GIBBERISH = Note("pages whose text layer is gibberish were left out", GIBBERISH.advice)

_LINE_END_HYPHEN = re.compile("[\x02\ufffe](?:\r?\n)?")
_LEAST_LEGIBLE = 0.25
"""Where less of the text passes, that is mostly gibberish too, on pages too short to judge."""
_PDFIUM = threading.Lock()
"""PDFium is not thread-safe, even across documents."""


def read(stream: Stream, settings: InputSettings) -> Iterator[Entry]:
    """Yield the file as one document."""
    pdfium = from_extra("pypdfium2", "documents", f"Reading {stream.source.shown}")
    pages = []
    size = 0
    with (
        parsing("PDF"),
        stream.seekable() as file,
        _PDFIUM,
        closing(pdfium.PdfDocument(file)) as pdf,
    ):
        for page in pdf:
            with closing(page):
                pages.append(page.get_textpage().get_text_range())
            size += len(pages[-1])
            check_document(stream.size, size)
    if not any(map(str.strip, pages)):
        stream.note(Note("no text layer", "OCR adds one"))
    broken = "\n\f".join(_legible(pages, stream))
    broken = _LINE_END_HYPHEN.sub("-\n", broken).replace("\r\n", "\n")
    text = unbroken(broken)
    if text != broken:
        stream.note(HYPHENS_JOINED)
    yield stream.document(text)


def _legible(pages: list[str], stream: Stream) -> list[str]:
    """Return the pages, with nothing on those that are gibberish."""
    kept = ["" if is_gibberish(page) else page for page in pages]
    if kept == pages:
        return pages
    if sum(map(len, kept)) > _LEAST_LEGIBLE * sum(map(len, pages)):
        stream.note(SOME_GIBBERISH)
        return kept
    stream.note(GIBBERISH)
    return []
