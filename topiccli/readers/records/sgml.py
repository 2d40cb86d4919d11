"""Records in tags with no root around them: TREC, Reuters-21578, Gigaword and WikiExtractor.

No XML parser takes them, as they have bare `&` and `<`, unquoted values and tags that never close.
"""

import html
import re
from collections.abc import Iterator

from topiccli.readers.limits import MAX_XML_NESTING, check_document, check_expansion
from topiccli.readers.records.elements import BLOCK, Collector, Ended
from topiccli.readers.records.xml_records import records_among
from topiccli.readers.stream import Stream
from topiccli.readers.tables.columns import TableEntry, WantedColumns
from topiccli.text.entries import Unreadable

_ROOT = "file"
_VALUE = r"""(?: "[^"<]*+" | '[^'<]*+' | [^\s<>]++ )"""
_ATTRIBUTE = re.compile(rf"\s ([\w:.-]++) \s*+=\s*+ ({_VALUE})", re.VERBOSE)
_TAG = re.compile(
    rf"""<(?P<end>/)?(?P<name>[A-Za-z][\w.:-]{{0,60}}+)
    (?P<attributes>(?:\s++[\w:.-]++ \s*+=\s*+ {_VALUE})*+) \s*+/?>""",
    re.VERBOSE,
)
_ASIDE = re.compile(
    r"<!\[CDATA\[ | \]\]> | <!--[^<]{0,999}?--> | <[?!][A-Za-z][^<>]*+>", re.VERBOSE
)
_ENTITY = re.compile(r"&#?\w{1,12};")
_OWN_ENTITIES = {"&hyph;": "-", "&blank;": " "}  # TREC's
_ID_FIELDS = ("DOCNO", "docno", "NEWID")


def records(stream: Stream, wanted: WantedColumns) -> Iterator[TableEntry]:
    """Yield each record, with the collection's number for it as its id."""
    for record in records_among(_ended_elements(stream), stream, wanted, is_rootless=True):
        if isinstance(record, dict) and (ids := [each for each in _ID_FIELDS if each in record]):
            record["id"] = record[ids[0]]
        yield record


def _ended_elements(stream: Stream) -> Iterator[list[Ended]]:
    """Yield the elements of some records at a time, and at last a root around them all."""
    collector = Collector()
    collector.start(_ROOT, {})
    tags = size = 0
    for text in _record_texts(stream):
        tags += text.count("<")
        check_expansion(stream.size, rows=tags // 4)
        _collect(_ASIDE.sub(" ", text), collector)
        size += len(text)
        if size >= BLOCK:
            size = 0
            yield collector.taken()
    collector.end(_ROOT)
    yield collector.taken()


def _record_texts(stream: Stream) -> Iterator[str]:
    """Yield the text in runs of lines, each up to a line that ends a record."""
    lines: list[str] = []
    closing = ""
    size = 0
    for number, line in enumerate(stream.lines(), 1):
        if not closing and (first := _TAG.search(line)):
            closing = f"</{first['name']}>"
        lines.append(line)
        size += len(line) + 1
        check_document(stream.size, size, number)
        if closing and line.rstrip().endswith(closing):
            yield "\n".join(lines)
            lines = []
            size = 0
    yield "\n".join(lines)


def _collect(text: str, collector: Collector) -> None:
    """Build the elements of a text. A tag that is never closed is none, unless it is the first."""
    tags = list(_TAG.finditer(text))
    last_ends = {tag["name"]: tag.start() for tag in tags if tag["end"]}
    opened: list[str] = []
    done = 0
    for tag in tags:
        collector.data(_unescaped(text[done : tag.start()]))
        done = tag.end()
        name = tag["name"]
        if name in opened and (tag["end"] or name in (opened[0], opened[-1])):
            while (inner := opened.pop()) != name:
                collector.end(inner)
            collector.end(name)
        if tag["end"]:
            collector.data(" ")
            continue
        if tag[0].endswith("/>") or (opened and last_ends.get(name, 0) < done):
            collector.data(" ")
            continue
        if "TEXT" in opened:  # Its parts differ from record to record, and all are text.
            collector.data("\n")
            continue
        if len(opened) >= MAX_XML_NESTING:
            raise Unreadable(f"tags are nested past the limit of {MAX_XML_NESTING} levels")
        pairs = _ATTRIBUTE.findall(tag["attributes"])
        collector.start(name, {key: _unescaped(value.strip("\"'")) for key, value in pairs})
        opened.append(name)
    collector.data(_unescaped(text[done:]))
    for name in reversed(opened):
        collector.end(name)


def _unescaped(text: str) -> str:
    """Return the text with a character for each entity, and a space for one that HTML lacks."""
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    character = _OWN_ENTITIES.get(entity[0]) or html.unescape(entity[0])
    return character if len(character) <= 2 else " "
