"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from topiccli.text.entries import Unreadable
from topiccli.text.limits import MAX_DOCUMENT, MAX_NESTING, check_document, too_deep
from topiccli.text.readers.header import Record, Wanted
from topiccli.text.stream import BAD_BYTES, Stream

_NEXT_VALUE = re.compile(r"[^\s,\ufeff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")


class _Number(str):
    """A JSON number as it was typed."""


_DECODER = json.JSONDecoder(
    parse_float=_Number, parse_int=_Number, parse_constant=lambda _: None, strict=False
)


def records(stream: Stream, wanted: Wanted) -> Iterator[Record | Unreadable]:
    if stream.source.kind == "json":
        return json_records(stream.pieces(), wanted, stream)
    lines = stream.lines()
    lines = chain([first := next(lines, "")], lines)
    if first.lstrip().startswith("["):
        return json_records((f"{line}\n" for line in lines), wanted, stream)
    return json_line_records(lines, wanted)


def json_line_records(lines: Iterator[str], wanted: Wanted) -> Iterator[Record | Unreadable]:
    for number, line in enumerate(lines, 1):
        try:
            yield from json_records(iter([line]), wanted) if line.strip() else ()
        except Unreadable as fault:
            yield Unreadable(fault.cause, fault.fix, number)


def json_records(
    pieces: Iterator[str], wanted: Wanted, stream: Stream | None = None
) -> Iterator[Record]:
    """An array of objects or of texts, objects one after another, or an object around an array."""
    for value, source, is_element in _values(pieces, stream):
        rows = [value]
        if isinstance(value, dict) and not is_element and not wanted.is_among(value):
            arrays = [each for each in value.values() if each and isinstance(each, list)]
            if len(arrays) == 1 and all(isinstance(row, dict) for row in arrays[0]):
                rows = arrays[0]
        # Half of an emoji, cut off by whatever wrote the file, is valid JSON but not text.
        is_broken = BAD_BYTES not in source and _ESCAPED_SURROGATE.search(source)
        for row in rows:
            record = record_of(row)
            yield {_whole(k): _whole(v) for k, v in record.items()} if is_broken else record


def _whole(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)


def _values(pieces: Iterator[str], stream: Stream | None) -> Iterator[tuple[Any, str, bool]]:
    """Each top-level value or element of a top-level array, with its source. Holds one at most."""
    text, place, line = "", 0, 1
    in_array = False

    def refill() -> bool:
        """Double what is unparsed, so that a long value is parsed only a few times."""
        nonlocal text, place, line
        check_document(stream.size if stream else MAX_DOCUMENT, len(text) - place)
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
        if found[0] == ("]" if in_array else "["):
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


def record_of(row: Any) -> Record:
    if type(row) is str:
        return {"text": row}
    if not isinstance(row, dict):
        raise Unreadable("a row must be a JSON object or a text")
    return {name.strip(): _cell(value) for name, value in row.items()}


def _cell(value: Any) -> str:
    """Text as it is, a list of texts a line each, and anything else as JSON."""
    if value is None:
        return ""
    if isinstance(value, list) and all(type(item) is str for item in value):
        return "\n".join(value)
    if isinstance(value, bytes):
        return value.decode("utf-8", "topiccli")
    return _as_json(value, 1) if isinstance(value, bool | list | dict) else str(value)


def _as_json(value: Any, depth: int) -> str:
    if depth > MAX_NESTING:
        raise too_deep()
    if isinstance(value, list | tuple):
        return f"[{', '.join(_as_json(item, depth + 1) for item in value)}]"
    if isinstance(value, dict):
        pairs = (f"{_as_json(k, depth)}: {_as_json(v, depth + 1)}" for k, v in value.items())
        return f"{{{', '.join(pairs)}}}"
    return value if type(value) is _Number else json.dumps(value, ensure_ascii=False, default=str)
