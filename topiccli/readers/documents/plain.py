"""Plain text: a document a file, or a line."""

import re
from collections.abc import Iterator
from itertools import chain

from topiccli.config.settings import InputSettings
from topiccli.messages import option
from topiccli.readers.stream import Stream
from topiccli.text.entries import Document, Entry, Note, Skipped

_TABLE_START = re.compile(
    r'(?i)(?=.{0,99}[\t,;|])(?:"?\w{0,40}"?[\t,;|]){0,99}"?text"?(?:[\t,;|]"?\w|\n|$)|[\[\s]*\{\s*"'
)
_MAIL_START = re.compile(
    r"(?i:Return-Path|Received|Delivered-To|From|Path|Xref): .{1,999}\n(?:[\w-]{1,99}: |[ \t])"
)


def read(stream: Stream, settings: InputSettings) -> Iterator[Entry]:
    """Yield the file as one document, or each of its lines."""
    source, span = stream.source, stream.span
    texts = stream.lines() if settings.lines else iter([stream.text()])
    first = next(texts, None)
    if first is None:
        return
    if not span and not settings.input_format:
        _warn_of_other_kind(first, stream)
    name, metadata = source.id, source.metadata
    if source.kind == "bare" and source.folder is not None and not span and "\0" in first[:1024]:
        yield Skipped(name, "a binary file")
    elif settings.lines:
        for number, line in enumerate(chain([first], texts), span.first_line if span else 1):
            yield Document(f"{name}:{number}", line, metadata)
    else:
        yield Document(name, first, metadata)


def _warn_of_other_kind(start: str, stream: Stream) -> None:
    if stream.source.folder is None and _TABLE_START.match(start):
        advice = f"{option('text_column')} makes it one"
        stream.note(Note("it starts like a table, but was read as text", advice))
    elif _MAIL_START.match(start):
        advice = f"see {option('input_format', 'eml')}"
        stream.note(Note("it starts like eml, but was read as text", advice))
