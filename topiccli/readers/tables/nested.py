"""Nested values, from JSON or Parquet, as rows with dotted columns. A key is never a word."""

import json
from collections.abc import Iterator
from typing import Any

from topiccli.messages import option, some_of
from topiccli.readers.encodings import BAD_BYTES, decoded
from topiccli.readers.limits import MAX_NESTING, too_deep
from topiccli.readers.stream import Stream
from topiccli.readers.tables.cells import uninverted
from topiccli.readers.tables.columns import Record, WantedColumns, folded
from topiccli.text.entries import Note, Unreadable

MAX_DOTTED = 500
"""Past so many dotted columns keys are likely data, and an object with new ones stays one cell."""
BINARY_CELLS = Note("binary cells were left blank", is_routine=True)
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)
_PIECE_KEYS = ("text", "plain_text", "content", "value", "body", "utf8")


class JsonNumber(str):
    """A JSON number as it was typed."""


class Flattener:
    """Makes records of one file's rows, and keeps count of the dotted columns."""

    def __init__(self, stream: Stream, wanted: WantedColumns) -> None:
        self._stream = stream
        self._wanted = wanted
        self._texts = set() if wanted.is_ids else set(map(folded, wanted.names))
        self._needed = [folded(name) for name in (*wanted.names, *wanted.others)]
        self._dotted: set[str] = set()

    def record(self, row: Any) -> Record:
        """Return the cells of an object, of a list whose columns are named, or of a text."""
        columns = self._wanted.columns
        if isinstance(row, list) and columns:
            if len(columns) not in (1, len(row)):
                cause = f"a row has {len(row)} values, but the table has {len(columns)} columns"
                raise Unreadable(cause, f"Name every column in {option('columns')}")
            row = dict(zip(columns, row if len(columns) > 1 else [row], strict=True))
        elif isinstance(row, list):
            fix = f"Name its values with {option('columns')}; one name takes them as a text's words"
            raise Unreadable("a row is a list, which has no column names", fix)
        elif type(row) is str or row is None:
            return {columns[0] if len(columns) == 1 else "text": row or ""}
        elif not isinstance(row, dict):
            raise Unreadable("a row must be a JSON object or a text")
        record: Record = {}
        self._add(row, "", record, 1, is_only=len(row) == 1 and not self._wanted.is_ids)
        return record

    def _add(self, row: dict, prefix: str, record: Record, depth: int, is_only: bool) -> None:
        """Add an object's cells to `record`. `is_only` says that the row has no other key."""
        if depth > MAX_NESTING:
            raise too_deep()
        for key, value in row.items():
            name = prefix + key.strip()
            if prefix:
                self._dotted.add(name)
            if isinstance(value, str):
                record[name] = str(value)
            elif not isinstance(value, dict | list):
                record[name] = self._scalar(value, name)
            elif key.endswith("inverted_index") and isinstance(value, dict):
                record[name] = uninverted(value)
            elif key == "date-parts" and (date := _date_of_parts(value)):
                record[prefix[:-1] or name] = date
            elif folded(name) in self._texts or (is_only and self._is_text(value)):
                record[name] = self._text(value, name)
            elif isinstance(value, list):
                is_words = all(type(item) is str for item in value)
                record[name] = "\n".join(value) if is_words else _as_json(value, depth)
                for path in self._paths_below(name):
                    found = list(_along(value, path.split("."), depth))
                    if found:
                        record[f"{name}.{path}"] = self._text(found, f"{name}.{path}")
            elif self._has_room(name, value) or self._paths_below(name):
                self._add(value, f"{name}.", record, depth + 1, is_only and len(value) == 1)
            else:
                record[name] = _as_json(value, depth)

    def _is_text(self, value: Any) -> bool:
        """Return whether a row's only cell is its text, in pieces."""
        return isinstance(value, list) and self._wanted.is_default

    def _has_room(self, name: str, value: dict) -> bool:
        new = sum(f"{name}.{key}" not in self._dotted for key in value)
        return not new or len(self._dotted) + new <= MAX_DOTTED

    def _paths_below(self, name: str) -> list[str]:
        """Return the rest of each asked-for name that leads through the column `name`."""
        start = f"{folded(name)}."
        return [each.removeprefix(start) for each in self._needed if each.startswith(start)]

    def _scalar(self, value: Any, name: str) -> str:
        if value is None or value != value:
            return ""
        if not isinstance(value, bytes):
            return str(value).lower() if isinstance(value, bool) else str(value)
        text = decoded(value, self._stream.encoding)
        if (BAD_BYTES in text or "\0" in text) and folded(name) not in self._needed:
            self._stream.note(BINARY_CELLS)
            return ""
        return text

    def _text(self, value: Any, name: str) -> str:
        """Return pieces a line each, or run together where bare and marked-up text alternate."""
        passed: dict[str, None] = {}  # the fields that were not read

        def joined(value: Any, depth: int) -> str:
            if depth > MAX_NESTING:
                raise too_deep()
            if isinstance(value, list):
                is_marked_up = {str, dict} <= set(map(type, value))
                texts = [each if type(each) is str else joined(each, depth + 1) for each in value]
                return ("" if is_marked_up else "\n").join(texts)
            if not isinstance(value, dict):
                return self._scalar(value, name)
            if key := next((key for key in _PIECE_KEYS if value.get(key) is not None), None):
                return joined(value[key], depth + 1)
            if "type" not in value:  # A picture among the pieces says that it is one.
                passed.update((f"{name}.{key}", None) for key, each in value.items() if each)
            return ""

        text = joined(value, 1)
        if passed and not text.strip():
            fields = some_of(list(passed), 40)
            fix = f"Name the field with the text by {option('text_column')}: {fields}"
            raise Unreadable(f"'{name}' holds objects, not text", fix)
        return text


def _date_of_parts(parts: Any) -> str:
    """Return `2021-03` for `[[2021, 3]]`, as Crossref and CSL write a date, or else ""."""
    steps = parts[0] if isinstance(parts, list) and parts and isinstance(parts[0], list) else []
    is_date = all(isinstance(step, str | int) for step in steps)
    return "-".join(str(step).zfill(2) for step in steps) if is_date else ""


def _along(value: Any, path: list[str], depth: int) -> Iterator[Any]:
    """Yield what lies at a path, through any lists on the way."""
    if depth > MAX_NESTING:
        raise too_deep()
    if not path:
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _along(item, path, depth + 1)
    elif isinstance(value, dict):
        for key, item in value.items():
            if folded(key) == path[0]:
                yield from _along(item, path[1:], depth + 1)


def _as_json(value: Any, depth: int) -> str:
    """Return a value as JSON, with its numbers as they were typed."""
    if depth > MAX_NESTING:
        raise too_deep()
    if isinstance(value, list | tuple):
        return f"[{', '.join(_as_json(item, depth + 1) for item in value)}]"
    if isinstance(value, dict):
        pairs = (f"{_as_json(k, depth)}: {_as_json(v, depth + 1)}" for k, v in value.items())
        return f"{{{', '.join(pairs)}}}"
    return value if type(value) is JsonNumber else _ENCODER.encode(value)
