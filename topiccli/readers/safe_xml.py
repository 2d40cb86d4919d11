"""The one XML parser. It expands no entity, opens nothing outside the file, and keeps the limits.

Tags and attributes come by their local names: `w:p` is `p`. `size` is throughout the stored size of
the file, which the limits go by.
"""

import re
from collections.abc import Iterable, Iterator
from html import unescape
from itertools import chain
from typing import Any, Protocol
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import webencodings

from topiccli.readers.encodings import BAD_BYTES, codec
from topiccli.readers.limits import MAX_XML_NESTING, check_expansion
from topiccli.text.entries import Unreadable

_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^<>]{0,99}?encoding\s*=\s*["']([\w.:-]{1,40})""")
_BAD_BYTES_IN_XML = "\ufdd2"  # XML allows this noncharacter, and no surrogate.


class XmlTarget(Protocol):
    """What receives the events of a parse, as ElementTree's `TreeBuilder` does."""

    def start(self, tag: str, attributes: dict[str, str], /) -> Any: ...
    def end(self, tag: str, /) -> Any: ...
    def data(self, text: str, /) -> Any: ...


def xml_tree(data: bytes | bytearray, size: int, encoding: str = "utf-8") -> Element:
    """Return the root element of a document."""
    builder = TreeBuilder()
    parse_xml(data, size, builder, encoding)
    return builder.close()


def parse_xml(
    data: bytes | bytearray, size: int, target: XmlTarget, encoding: str = "utf-8"
) -> None:
    """Hand the events of a whole document to `target`."""
    parser = XmlParser(target)
    for text in xml_text([bytes(data)], encoding):
        parser.feed(text, size)
    parser.close()


def xml_text(blocks: Iterable[bytes], encoding: str) -> Iterator[str]:
    """Yield the blocks as text. A byte-order mark beats `encoding`, which beats the declaration."""
    rest = iter(blocks)
    first = next(rest, b"")
    declared = _DECLARED_ENCODING.match(first)
    # A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    if declared and encoding == "utf-8" and not declared[1].lower().startswith(b"utf-16"):
        encoding = declared[1].decode()
    chosen = codec(encoding) or codec("utf-8")
    pieces, _ = webencodings.iter_decode(chain([first], rest), chosen, "topiccli")
    yield next(pieces, "").lstrip()
    yield from pieces


class XmlParser:
    """Parses a document a piece at a time."""

    def __init__(self, target: XmlTarget) -> None:
        self._target = target
        self._depth = 0
        self._tags = 0
        self._has_bad_bytes = False
        parser = self._parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.specified_attributes = True  # A long default would be copied to every element.
        parser.UseForeignDTD(True)  # So `&eacute;` is no fault. No DTD is ever loaded.
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._data
        parser.SkippedEntityHandler = lambda name, _: target.data(_character_named(name))
        parser.EntityDeclHandler = _refuse_entities

    def feed(self, text: str, size: int) -> None:
        """Parse the next piece."""
        self._tags += text.count("<")
        check_expansion(size, rows=self._tags // 4)
        if BAD_BYTES in text:
            self._has_bad_bytes = True
            text = text.replace(BAD_BYTES, _BAD_BYTES_IN_XML)
        self._parse(text, is_last=False)

    def close(self) -> None:
        """Refuse a document that has not ended."""
        self._parse("", is_last=True)

    def _parse(self, text: str, is_last: bool) -> None:
        try:
            self._parser.Parse(text, is_last)
        except expat.ExpatError as error:
            cause = f"not valid XML: {expat.ErrorString(error.code)} at column {error.offset + 1}"
            raise Unreadable(cause, line=error.lineno) from None

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_XML_NESTING:
            raise Unreadable(f"XML is nested past the limit of {MAX_XML_NESTING} levels")
        own = {
            name.rpartition(":")[2]: self._restored(value)
            for name, value in attributes.items()
            if not name.startswith("xmlns")
        }
        self._target.start(tag.rpartition(":")[2], own)

    def _end(self, tag: str) -> None:
        self._depth -= 1
        self._target.end(tag.rpartition(":")[2])

    def _data(self, text: str) -> None:
        self._target.data(self._restored(text))

    def _restored(self, text: str) -> str:
        return text.replace(_BAD_BYTES_IN_XML, BAD_BYTES) if self._has_bad_bytes else text


def _character_named(name: str) -> str:
    """Return what HTML means by an entity that an outside DTD declares, or else a space."""
    character = unescape(f"&{name};")
    return character if len(character) <= 2 else " "


def _refuse_entities(*_: object) -> None:
    fix = "Replace each with its text, as xmllint --noent --dropdtd does for a file that you trust"
    raise Unreadable("it declares XML entities, which are not read", fix)
