"""Finding the rows in a JSON object that is a whole table: pandas' layouts, and APIs' wrappers.

`is_alone` says throughout that the file holds nothing but this object.
"""

from collections.abc import Iterable
from typing import Any

from topiccli.messages import option
from topiccli.readers.stream import Stream
from topiccli.readers.tables.columns import LOOKAHEAD, WantedColumns, folded
from topiccli.text.entries import Note, Unreadable

_WRAPPERS = ("data", "hits", "response", "result", "results")
_MOST_WRAPPERS = 3


def rows_in(
    value: dict, wanted: WantedColumns, stream: Stream, is_alone: bool
) -> Iterable[Any] | None:
    """Return the rows of an object, or None if it is itself a row."""
    if not value:
        return None
    is_path_named = any("." in name and _has(value, name) for name in wanted.names)
    if _are(value.values(), dict) and not is_path_named:
        rows = _pandas_index(value, wanted, is_alone) or _pandas_columns(value, is_alone)
        if rows is not None:
            return rows
    if _is_row(value, wanted):
        if is_alone and _is_list_per_column(value):
            return (dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True))
        if is_alone and not wanted.is_ids:
            _warn_of_inner_rows(value, wanted, stream)
        return None
    if _are_numbers(value):  # a pandas Series
        return _indexed(list(value), ({"text": cell} for cell in value.values()))
    if _are([value.get("columns"), value.get("data")], list) and _are(value["data"], list):
        return _pandas_split(value)
    return _wrapped(value, wanted, is_alone)


def _pandas_index(value: dict, wanted: WantedColumns, is_alone: bool) -> Iterable[dict] | None:
    """Return the rows of `{row: {column: cell}}`, if the object is that."""
    rows = list(value.values())
    has_named_rows = is_alone and len(rows) > 1 and not wanted.is_among(value)
    if _are_numbers(value) or (has_named_rows and _has_rows(rows, wanted)):
        return _indexed(list(value), rows)
    return None


def _pandas_columns(value: dict, is_alone: bool) -> Iterable[dict] | None:
    """Return the rows of `{column: {row: cell}}`, if the object is that."""
    first, *others = value.values()
    is_index = _are_numbers(first) or (is_alone and len(first) > 1)
    if not is_index or any(column.keys() != first.keys() for column in others):
        return None
    rows = ({name: column[key] for name, column in value.items()} for key in first)
    return _indexed(list(first), rows)


def _pandas_split(value: dict) -> Iterable[dict]:
    """Return the rows of `{"columns": [...], "index": [...], "data": [[...]]}`."""
    names = [".".join(map(str, n)) if isinstance(n, list) else str(n) for n in value["columns"]]
    if any(len(row) != len(names) for row in value["data"]):
        raise Unreadable(f"a row of 'data' does not have the {len(names)} values of 'columns'")
    rows = (dict(zip(names, row, strict=True)) for row in value["data"])
    index = value.get("index")
    if isinstance(index, list) and len(index) == len(value["data"]):
        return _indexed([str(key) for key in index], rows)
    return rows


def _is_list_per_column(value: dict) -> bool:
    """Return whether the object is `{column: [cell, ...]}`."""
    if not _are(value.values(), list):
        return False
    first, *others = value.values()
    if not others:  # A lone list of objects is the marked-up pieces of one text.
        return len(first) > 1 and not any(isinstance(cell, dict) for cell in first)
    return len(first) > 1 and all(len(column) == len(first) for column in others)


def _wrapped(value: dict, wanted: WantedColumns, is_alone: bool, depth: int = 0) -> list | None:
    """Return the rows in the lists of an object such as `{"count": 2, "data": [...]}`."""
    lists = {key: each for key, each in value.items() if each and isinstance(each, list)}
    tables = [each for each in lists.values() if _are(each, dict)]
    if fitting := [rows for rows in tables if _has_rows(rows, wanted)]:
        return [row for rows in fitting for row in rows]
    if depth < _MOST_WRAPPERS:
        for inner in map(value.get, _WRAPPERS):
            if isinstance(inner, dict) and (rows := _wrapped(inner, wanted, is_alone, depth + 1)):
                return rows
    if not is_alone or not lists:
        return None
    if "data" in lists:
        return lists["data"]
    # A lone table lacks the text column, and its columns are the ones to name in a message.
    is_lone_table = len(lists) == len(tables) == 1
    is_texts = len(value) == 1 and wanted.is_default  # as in {"texts": [...]}
    return max(lists.values(), key=len) if is_lone_table or is_texts or wanted.columns else None


def _warn_of_inner_rows(value: dict, wanted: WantedColumns, stream: Stream) -> None:
    """Say so if a file that is read as one row also has a list that could be the rows."""
    name = wanted.names[0]
    for key, rows in value.items():
        if isinstance(rows, list) and _has_rows(rows, wanted):
            advice = f"{option('text_column', f'{key[:60]}.{name}')} reads it"
            stream.note(Note("a list in it has text too, which was not read", advice))
    while stream.source.is_alone and "." in name:
        _, _, name = name.partition(".")
        if len(_wrapped(value, wanted._replace(names=(name,)), is_alone=False) or ()) > 1:
            advice = f"{option('text_column', name)} makes rows of it"
            stream.note(Note("a list was read as one text", advice))
            return


def _are(values: Iterable[Any], kind: type) -> bool:
    return all(isinstance(each, kind) for each in values)


def _are_numbers(keys: Iterable[str]) -> bool:
    return all(map(str.isdecimal, keys))


def _has_rows(values: list[Any], wanted: WantedColumns) -> bool:
    return any(_is_row(value, wanted) for value in values[:LOOKAHEAD])


def _is_row(value: Any, wanted: WantedColumns) -> bool:
    found = (_has(value, name) for name in wanted.names)
    return any(found) if wanted.is_ids else all(found)


def _has(value: Any, name: str) -> bool:
    """Return whether a name, which may be dotted, leads anywhere."""
    if isinstance(value, list):
        return any(isinstance(item, dict) and _has(item, name) for item in value[:LOOKAHEAD])
    if not isinstance(value, dict):
        return False
    name = folded(name)
    for key, item in value.items():
        start = folded(key)
        if name == start or (name.startswith(f"{start}.") and _has(item, name[len(start) + 1 :])):
            return True
    return False


def _indexed(keys: list[str], rows: Iterable[dict]) -> Iterable[dict]:
    """Return the rows with their keys.

    Names become ids. Numbers, which repeat between files, become a column unless they only count.
    """
    if keys == list(map(str, range(len(keys)))):
        return rows
    name = "index" if _are_numbers(keys) else "id"
    return (
        {"index" if name in map(folded, row) else name: key} | row
        for key, row in zip(keys, rows, strict=True)
    )
