"""Markdown without its markup."""

import re
from collections.abc import Iterator

from topiccli.config.settings import InputSettings
from topiccli.readers.documents import plain
from topiccli.readers.stream import Stream
from topiccli.text.entries import Entry

_FRONT_MATTER = re.compile(r"\A---\n(?=[\w-]+:)(?:.*\n){1,200}?---\n")
_MARKUP = re.compile(
    r"""\]\([^()\n]{0,2000}\)         # a link's target
    | ^[ ]*(?:```|~~~).*              # a code fence and its language
    | </?[A-Za-z][^<>\n]{0,2000}>     # an HTML tag""",
    re.VERBOSE | re.MULTILINE,
)


def read(stream: Stream, settings: InputSettings) -> Iterator[Entry]:
    """Yield the file as one document, or each line as it stands."""
    if settings.lines:
        yield from plain.read(stream, settings)
    else:
        yield stream.document(_MARKUP.sub(" ", _FRONT_MATTER.sub("", stream.text())))
