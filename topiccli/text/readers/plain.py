"""Plain text: a document a file, or a line."""

import re
from collections.abc import Iterator
from itertools import chain

from topiccli.config.settings import Input
from topiccli.text.entries import Document, Entry, Skipped
from topiccli.text.stream import Stream

_HEADER = re.compile(
    r'(?i)(?=.{0,99}[\t,;|])(?:"?\w{0,40}"?[\t,;|]){0,99}"?text"?(?:[\t,;|]"?\w|\n|$)|\[?\{"'
)


def read(stream: Stream, settings: Input) -> Iterator[Entry]:
    source, span = stream.source, stream.span
    texts = stream.lines() if settings.lines else iter([stream.text()])
    if (first := next(texts, None)) is None:
        return
    if source.folder is None and not span and not settings.input_format and _HEADER.match(first):
        stream.note("it starts like a table, but was read as text (--text-column makes it one)")
    name, metadata = source.id, source.metadata
    if source.kind == "bare" and source.folder is not None and not span and "\0" in first[:1024]:
        yield Skipped(name, "a binary file")
    elif settings.lines:
        for number, line in enumerate(chain([first], texts), span.first_line if span else 1):
            yield Document(f"{name}:{number}", line, metadata)
    else:
        yield Document(name, first, metadata)
