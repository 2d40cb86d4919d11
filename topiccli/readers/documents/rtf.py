"""The text of an RTF file, by striprtf, with its footnotes and text boxes."""

import re
from collections.abc import Iterator

from topiccli.config.settings import InputSettings
from topiccli.readers.encodings import BAD_BYTES, decoded
from topiccli.readers.limits import check_expansion
from topiccli.readers.stream import Stream
from topiccli.runtime.extras import from_extra
from topiccli.text.entries import Entry, Unreadable, parsing

_BINARY = re.compile(rb"\\\\|\\bin(\d{1,10}) ?")
_PICTURE = re.compile(rb"[0-9a-fA-F]{64,}+")
_HIGH_BYTE = re.compile(rb"[\x80-\xff]")
_FONT = re.compile(r"\\f(\d{1,10})(?:(?!\\f\d)[^;]){0,200}?\\fcharset(0|77|[12]\d\d)\b")
_MISREAD = re.compile(
    r"""\\\\ | (?:\\\*\s?)?\\(?:
      (?P<line>footnote|shptxt) | (?P<ltrch>field|shp|shpinst|shpgrp)
    | (?P<comment>v|deleted)(?!\d)(?=(?:(?!\\(?:v0|deleted0|plain))[^{}]){0,500}+\}) )(?![a-z])""",
    re.VERBOSE,
)
"""The library leaves out notes and boxes, adds a link's target to its label, and keeps hidden and
deleted text. Each group is named for the control word that has the wanted effect instead."""
_SECOND_BYTE = re.compile(r"(?<=\\'[89a-fA-F].)[@-\[\]-z|~]")
"""What may be the second half of a Chinese or Japanese character, and is not escaped."""


def read(stream: Stream, settings: InputSettings) -> Iterator[Entry]:
    """Yield the file as one document."""
    library = from_extra("striprtf.striprtf", "documents", f"Reading {stream.source.shown}")
    data = _without_pictures(bytes(stream.data()))
    check_expansion(stream.size, rows=(data.count(b"\\") + data.count(b"{")) // 4)
    markup = decoded(data, stream.encoding).lstrip()
    if BAD_BYTES in markup:  # Then the bytes are in the file's own code page.
        markup = _HIGH_BYTE.sub(lambda byte: rb"\'%x" % ord(byte[0]), data).decode().lstrip()
    if not markup.startswith("{\\rtf"):
        raise Unreadable("not RTF: it does not start with {\\rtf", "Give it the right extension")
    with parsing("RTF"):
        text = library.rtf_to_text(_prepared(markup), errors="replace")
    # An emoji comes as the two halves that UTF-16 has for it.
    yield stream.document(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def _without_pictures(data: bytes) -> bytes:
    """Return the file without its raw and hexadecimal data, which is most of many files."""
    pieces = []
    start = place = 0
    while found := _BINARY.search(data, place):
        place = found.end()
        if found[1]:
            pieces.append(data[start : found.start()])
            start = place = place + int(found[1])
    return _PICTURE.sub(b"", b" ".join([*pieces, data[start:]]))


def _prepared(markup: str) -> str:
    """Return the markup in a form that the library reads rightly, and in linear time."""
    markup = _MISREAD.sub(lambda word: rf"\{word.lastgroup}" if word.lastgroup else word[0], markup)
    markup = _SECOND_BYTE.sub(lambda byte: rf"\'{ord(byte[0]):x}", markup)
    # Only the first table of fonts counts. In this one, no font can take its neighbour's charset.
    fonts = "".join(rf"\f{font}\fcharset{charset} x;" for font, charset in _FONT.findall(markup))
    return rf"{{{{\fonttbl{fonts}}}{markup[1:]}"
