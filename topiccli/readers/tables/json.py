"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from topiccli.readers.encodings import BAD_BYTES
from topiccli.readers.limits import check_document, too_deep
from topiccli.readers.stream import Stream
from topiccli.readers.tables.cells import without_surrogates
from topiccli.readers.tables.columns import Record, WantedColumns
from topiccli.readers.tables.json_depths import inner_rows, is_row
from topiccli.readers.tables.json_layouts import rows_in
from topiccli.readers.tables.nested import Flattener, JsonNumber
from topiccli.text.entries import Unreadable

_ASSIGNMENT = re.compile(r"\Awindow\.[\w.]+ = ")  # Twitter's archive is a script.
START = re.compile(rf'\s*(?:\{{|\[\s*(?:[\[{{"]|$))|{_ASSIGNMENT.pattern}')
_NEXT_VALUE = re.compile(r"[^\s,\ufeff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_DECODER = json.JSONDecoder(
    parse_float=JsonNumber, parse_int=JsonNumber, parse_constant=lambda _: None, strict=False
)


class _JsonValue(NamedTuple):
    value: Any
    source: str  # as it is written
    is_in_array: bool


def records(stream: Stream, wanted: WantedColumns) -> Iterator[Record | Unreadable]:
    """Return the rows of a JSON or JSON Lines file."""
    if stream.source.kind == "json":
        return _JsonTable(stream, wanted).whole_file(stream.pieces())
    return line_records(stream.lines(), wanted, stream)


def line_records(
    lines: Iterator[str], wanted: WantedColumns, stream: Stream
) -> Iterator[Record | Unreadable]:
    """Yield the rows of a value a line, unless the first line shows that one value runs on."""
    table = _JsonTable(stream, wanted)
    first = next(lines, "")
    lines = chain([first], lines)
    are_lines_lists = wanted.columns and not re.match(r"\s*\[\s*(?:\[|$)", first)
    runs_on = re.match(r"\s*(?:\[|\{\s*$)", first) and not are_lines_lists
    if runs_on or _ASSIGNMENT.match(first):
        yield from table.whole_file(f"{line}\n" for line in lines)
        return
    for number, line in enumerate(lines, 1):
        try:
            for found in _values(iter([line]), stream, opens_arrays=not are_lines_lists):
                yield from table.records(found)
        except Unreadable as fault:
            yield Unreadable(fault.cause, fault.fix, number)


class _JsonTable:
    def __init__(self, stream: Stream, wanted: WantedColumns) -> None:
        self._stream = stream
        self._wanted = wanted
        self._flattener = Flattener(stream, wanted)
        self._are_rows = False  # Once an object was a row itself, the later ones are too.

    def whole_file(self, pieces: Iterator[str]) -> Iterator[Record | Unreadable]:
        """Yield the rows of an array, of objects one after another, or of one that is a table."""
        start = _ASSIGNMENT.sub("", next(pieces, ""))
        values = _values(chain([start], pieces), self._stream)
        first = next(values, None)
        if first is None:
            return
        more = [] if first.is_in_array else list(islice(values, 1))
        for found in chain([first], more, values):
            yield from self.records(found, is_alone=not more and not first.is_in_array)

    def records(self, found: _JsonValue, is_alone: bool = False) -> Iterator[Record]:
        """Yield the rows of one value. `is_alone` says that the file holds no other."""
        rows = None
        if isinstance(found.value, dict) and not self._are_rows:
            if not found.is_in_array:
                rows = rows_in(found.value, self._wanted, self._stream, is_alone)
            elif not is_row(found.value, self._wanted):
                rows = inner_rows(found.value, self._wanted, is_alone=False)
        has_surrogates = BAD_BYTES not in found.source and _ESCAPED_SURROGATE.search(found.source)
        for row in [found.value] if rows is None else rows:
            record = self._flattener.record(row)
            if rows is None and not self._are_rows:
                self._are_rows = self._wanted.is_among(record)
            if has_surrogates:
                record = {without_surrogates(k): without_surrogates(v) for k, v in record.items()}
            yield record


def _values(
    pieces: Iterator[str], stream: Stream, opens_arrays: bool = True
) -> Iterator[_JsonValue]:
    """Yield each top-level value, or element of a top-level array, holding one at a time."""
    text = ""
    place = 0  # in `text`, of what is still to be parsed
    line = 1  # in the file, of the start of `text`
    in_array = False

    def refill() -> bool:
        """Double what is unparsed, so that a long value is parsed only a few times."""
        nonlocal text, place, line
        check_document(stream.size, len(text) - place)
        more = []
        size = 0
        for piece in pieces:
            more.append(piece)
            size += len(piece)
            if size > len(text) - place:
                break
        if size:
            line += text.count("\n", 0, place)
            text = "".join([text[place:], *more])
            place = 0
        return size > 0

    while True:
        found = _NEXT_VALUE.search(text, place)
        if found is None:
            place = len(text)
            if refill():
                continue
            if in_array:
                raise Unreadable("not valid JSON: it ends inside an array")
            return
        place = found.start()
        if opens_arrays and found[0] == ("]" if in_array else "["):
            in_array = not in_array
            place += 1
            continue
        try:
            value, end = _DECODER.raw_decode(text, place)
        except RecursionError:
            raise too_deep() from None
        except json.JSONDecodeError as error:
            may_be_cut = error.msg.startswith("Unterminated") or error.pos > len(text) - 16
            if may_be_cut and refill():
                continue
            cause = f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
            raise Unreadable(cause, line=line + error.lineno - 1) from None
        yield _JsonValue(value, text[place:end], in_array)
        place = end
