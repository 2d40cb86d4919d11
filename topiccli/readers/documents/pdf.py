"""The text layer of a PDF, with a form feed between pages."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing

from topiccli.config.settings import InputSettings
from topiccli.readers.limits import check_document
from topiccli.readers.stream import Stream
from topiccli.runtime.extras import from_extra
from topiccli.text.cleaning.hyphens import HYPHENS_JOINED, unbroken
from topiccli.text.entries import Entry, Note, parsing

_LINE_END_HYPHEN = re.compile("[\x02\ufffe](?:\r?\n)?")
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
    broken = _LINE_END_HYPHEN.sub("-\n", "\n\f".join(pages)).replace("\r\n", "\n")
    text = unbroken(broken)
    if text != broken:
        stream.note(HYPHENS_JOINED)
    if not text.strip():
        stream.note(Note("no text layer", "OCR adds one"))
    yield stream.document(text)
