"""The text of a Word file: its body, tables and text boxes, then its footnotes and endnotes.

python-docx does not reach the notes, and it and its kin build a tree of the whole file.
"""

import re
import zipfile
from collections.abc import Iterator

from topiccli.config.settings import InputSettings
from topiccli.readers.limits import check_package
from topiccli.readers.safe_xml import parse_xml
from topiccli.readers.stream import Stream
from topiccli.text.entries import Entry, Note, Skipped, Unreadable, parsing

_PARTS = [re.compile(rf"word/{name}\d*\.xml") for name in ("document", "footnotes", "endnotes")]
# A drawing's second form, the old place of moved or deleted text, a reading aid, and formatting
_UNREAD = {"Fallback", "moveFrom", "del", "rt", "pPr", "rPr", "oMath"}
_BOXES = ("txbxContent", "txBody")
_BREAKS = {"br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_BREAKS |= dict.fromkeys(("tab", "ptab", "sym", "footnoteReference", "endnoteReference"), " ")
_BREAKS |= dict.fromkeys(("inline", "pict", "object", "oMath"), " ")  # pictures and formulas
_OFF = {"0", "false", "off"}
_EMBEDDED = Note("an embedded file was not read", "saving the document in Word takes it in")
_OLD_FORMAT = "in the format of Word 97-2003 (.doc), which is not read"
_CONVERT = "save it as .docx in Word, or run soffice --convert-to docx *.doc"
UNSHOWN = Note("hidden text, a form's prompts or a table of contents was left out", is_routine=True)


def read(stream: Stream, settings: InputSettings) -> Iterator[Entry]:
    """Yield the file as one document."""
    if stream.source.kind == "doc" and not stream.start().startswith("PK"):
        # A folder may hold a few among many others, so this stops no run.
        yield Skipped(stream.source.id, _OLD_FORMAT, is_fault=True, advice=_CONVERT)
        return
    pieces: list[str] = []
    with parsing("a Word file"), stream.seekable() as file, zipfile.ZipFile(file) as package:
        check_package(package, stream.size)
        body, *notes = (min(filter(p.fullmatch, package.namelist()), default="") for p in _PARTS)
        if not body:
            raise Unreadable("cannot be read as a Word file: it has no word/document.xml")
        for name in filter(None, [body, *notes]):
            parse_xml(package.read(name), stream.size, _WordText(stream, pieces))
    yield stream.document("".join(pieces))


class _WordText:
    """Collects one part's text from a parser's events."""

    def __init__(self, stream: Stream, pieces: list[str]) -> None:
        self._stream = stream
        self._pieces = pieces
        self._boxed: list[str] = []  # A box may be anchored inside a word, so it comes after.
        self._boxes = self._unread = self._fields = 0  # how many of each are open
        self._contents = 0  # the depth of the open field that is a table of contents
        self._is_hidden = False
        self._is_prompt = False
        self._leaf = ""  # the element whose characters come next

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if self._unread:
            if name == "vanish" and self._unread == 1:
                self._is_hidden = _OFF.isdisjoint(attributes.values())
            self._unread += 1
            return
        self._leaf = name
        if name in _BREAKS:
            self._add(_BREAKS[name])
        if name == "r":
            self._is_hidden = False
        elif name in _UNREAD:
            self._unread = 1
        elif name in _BOXES:
            self._boxes += 1
            self._add("\n\n")
        elif name == "fldChar":
            self._mark_field(attributes)
        elif name == "showingPlcHdr":
            self._is_prompt = _OFF.isdisjoint(attributes.values())
        elif name == "sdtContent" and self._is_prompt:
            self._unread = 1
            self._is_prompt = False
            self._stream.note(UNSHOWN)
        elif name == "altChunk":
            self._stream.note(_EMBEDDED)

    def end(self, name: str) -> None:
        self._leaf = ""
        if self._unread:
            self._unread -= 1
        elif name in _BOXES:
            self._boxes -= 1
        elif name == "p":
            self._add("\n\n")
            if self._boxed and not self._boxes:
                self._pieces += self._boxed
                self._boxed.clear()

    def data(self, text: str) -> None:
        if self._leaf == "instrText" and text.split()[:1] == ["TOC"]:
            self._contents = self._contents or self._fields
        elif self._leaf == "t" and (self._is_hidden or self._contents):
            self._stream.note(UNSHOWN)
        elif self._leaf == "t":
            self._add(text)

    def _mark_field(self, attributes: dict[str, str]) -> None:
        if "begin" in attributes.values():
            self._fields += 1
        elif "end" in attributes.values():
            self._fields -= 1
        if self._fields < self._contents:
            self._contents = 0

    def _add(self, text: str) -> None:
        (self._boxed if self._boxes else self._pieces).append(text)
