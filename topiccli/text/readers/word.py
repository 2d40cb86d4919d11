"""The text of a Word file: its body, tables and text boxes, then its footnotes and endnotes."""

import re
import zipfile
from collections.abc import Iterator
from xml.parsers import expat

from topiccli.config.settings import Input
from topiccli.text.entries import Entry, Unreadable, parsing
from topiccli.text.readers.office import check_package
from topiccli.text.stream import Stream

_PARTS = [re.compile(rf"word/{name}\d*\.xml") for name in ("document", "footnotes", "endnotes")]
# A drawing's second form, the old place of moved or deleted text, a reading aid, and formatting
_UNREAD = {"Fallback", "moveFrom", "del", "rt", "pPr", "rPr", "oMath"}
_BREAKS = {"txbxContent": "\n\n", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_BREAKS |= dict.fromkeys(("tab", "ptab", "sym", "footnoteReference", "endnoteReference"), " ")


def read(stream: Stream, settings: Input) -> Iterator[Entry]:
    text = _Text()
    with parsing("a Word file"), stream.seekable() as file, zipfile.ZipFile(file) as package:
        check_package(package, stream.size)
        parts = [sorted(filter(part.fullmatch, package.namelist())) for part in _PARTS]
        if not parts[0]:
            raise Unreadable("cannot be read as a Word file: it has no word/document.xml")
        for name in (name for names in parts for name in names):
            parser = expat.ParserCreate(namespace_separator=" ")
            parser.StartElementHandler, parser.EndElementHandler = text.start, text.end
            parser.CharacterDataHandler = text.characters
            parser.Parse(package.read(name), True)
    yield stream.document("".join(text.pieces), text.note)


class _Text:
    """Collects text from a parser's events, so that no tree is built."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.note, self._unread, self._is_text = "", 0, False

    def start(self, tag: str, _: object) -> None:
        name = tag.rpartition(" ")[2]
        self._unread += bool(self._unread) or name in _UNREAD
        self._is_text = name == "t" and not self._unread
        if name in _BREAKS and not self._unread:
            self.pieces.append(_BREAKS[name])
        elif name == "altChunk":
            self.note = "an embedded file was not read (saving it in Word takes it in)"

    def end(self, tag: str) -> None:
        self._is_text = False
        if self._unread:
            self._unread -= 1
        elif tag.endswith(" p"):
            self.pieces.append("\n\n")

    def characters(self, text: str) -> None:
        if self._is_text:
            self.pieces.append(text)
