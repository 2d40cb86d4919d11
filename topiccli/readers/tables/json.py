"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from topiccli.readers.encodings import BAD_BYTES
from topiccli.readers.limits import check_document, too_deep
from topiccli.readers.stream import Stream
from topiccli.readers.tables.cells import whole
from topiccli.readers.tables.header import Record, Wanted
from topiccli.readers.tables.json_layouts import rows_in
from topiccli.readers.tables.nested import Flattener, Number
from topiccli.text.entries import Unreadable

_ASSIGNMENT = re.compile(r"\Awindow\.[\w.]+ = ")  # Twitter's archive is a script.
START = re.compile(rf'\s*(?:\{{|\[\s*(?:[\[{{"]|$))|{_ASSIGNMENT.pattern}')
_NEXT_VALUE = re.compile(r"[^\s,\ufeff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_DECODER = json.JSONDecoder(
    parse_float=Number, parse_int=Number, parse_constant=lambda _: None, strict=False
)


def records(stream: Stream, wanted: Wanted) -> Iterator[Record | Unreadable]:
    if stream.source.kind == "json":
        return _Table(stream, wanted).whole_file(stream.pieces())
    return line_records(stream.lines(), wanted, stream)


def line_records(
    lines: Iterator[str], wanted: Wanted, stream: Stream
) -> Iterator[Record | Unreadable]:
    """A value a line, unless the first line shows that one value runs on."""
    table = _Table(stream, wanted)
    lines = chain([first := next(lines, "")], lines)
    is_listed = wanted.columns and not re.match(r"\s*\[\s*(?:\[|$)", first)
    if (re.match(r"\s*(?:\[|\{\s*$)", first) and not is_listed) or _ASSIGNMENT.match(first):
        yield from table.whole_file(f"{line}\n" for line in lines)
        return
    for number, line in enumerate(lines, 1):
        try:
            for value, source, _ in _values(iter([line]), stream, opens_arrays=not is_listed):
                yield from table.records(value, source)
        except Unreadable as fault:
            yield Unreadable(fault.cause, fault.fix, number)


class _Table:
    def __init__(self, stream: Stream, wanted: Wanted) -> None:
        self._stream, self._wanted, self._flat = stream, wanted, Flattener(stream, wanted)
        self._are_rows = False  # Once an object was a row itself, the later ones are too.

    def whole_file(self, pieces: Iterator[str]) -> Iterator[Record | Unreadable]:
        """An array of rows, objects one after another, or an object that is a whole table."""
        values = _values(chain([_ASSIGNMENT.sub("", next(pieces, ""))], pieces), self._stream)
        if (first := next(values, None)) is None:
            return
        self._are_rows = first[2]
        more = [] if self._are_rows else list(islice(values, 1))
        for value, source, _ in chain([first], more, values):
            yield from self.records(value, source, is_alone=not more)

    def records(
        self, value: Any, source: str, is_alone: bool = False
    ) -> Iterator[Record | Unreadable]:
        rows = None
        if isinstance(value, dict) and not self._are_rows:
            rows = rows_in(value, self._wanted, self._stream, is_alone)
        is_broken = BAD_BYTES not in source and _ESCAPED_SURROGATE.search(source)
        for row in [value] if rows is None else rows:
            record = self._flat.record(row)
            self._are_rows = self._are_rows or (rows is None and self._wanted.is_among(record))
            yield {whole(k): whole(v) for k, v in record.items()} if is_broken else record


def _values(
    pieces: Iterator[str], stream: Stream, opens_arrays: bool = True
) -> Iterator[tuple[Any, str, bool]]:
    """Each top-level value or element of a top-level array, with its source. Holds one at most."""
    text, place, line = "", 0, 1
    in_array = False

    def refill() -> bool:
        """Double what is unparsed, so that a long value is parsed only a few times."""
        nonlocal text, place, line
        check_document(stream.size, len(text) - place)
        more, size = [], 0
        for piece in pieces:
            more.append(piece)
            if (size := size + len(piece)) > len(text) - place:
                break
        if size:
            line += text.count("\n", 0, place)
            text, place = "".join([text[place:], *more]), 0
        return size > 0

    while True:
        if (found := _NEXT_VALUE.search(text, place)) is None:
            place = len(text)
            if refill():
                continue
            if in_array:
                raise Unreadable("not valid JSON: it ends inside an array")
            return
        place = found.start()
        if opens_arrays and found[0] == ("]" if in_array else "["):
            in_array, place = not in_array, place + 1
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
        yield value, text[place:end], in_array
        place = end
