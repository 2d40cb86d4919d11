"""The text layer of a PDF."""

import re
from collections.abc import Iterator
from contextlib import closing

from topiccli.config.settings import Input
from topiccli.runtime.extras import from_extra
from topiccli.text.entries import Entry, parsing
from topiccli.text.limits import MAX_DOCUMENT, too_large
from topiccli.text.stream import Stream

_LINE_END_HYPHEN = re.compile("[\x02\ufffe](?:\r?\n)?")


def read(stream: Stream, settings: Input) -> Iterator[Entry]:
    source = stream.source
    pdfium = from_extra("pypdfium2", "documents", f"Reading {source.shown}")
    content = bytes(stream.data()) if source.compression else source.path
    pages, size = [], 0
    with parsing("PDF"), closing(pdfium.PdfDocument(content)) as pdf:
        for page in pdf:
            with closing(page):
                pages.append(page.get_textpage().get_text_range())
            if (size := size + len(pages[-1])) > MAX_DOCUMENT:
                raise too_large()
    text = _LINE_END_HYPHEN.sub("", "\n".join(pages)).replace("\r\n", "\n")
    yield stream.document(text, "" if text.strip() else "no text layer (OCR adds one)")
