"""Finding the rows in a JSON object that is a whole table: pandas' layouts, and APIs' wrappers.

`is_alone` says throughout that the file holds nothing but this object.
"""

from collections.abc import Iterable
from typing import Any

from topiccli.messages import option
from topiccli.readers.stream import Stream
from topiccli.readers.tables.columns import WantedColumns, folded
from topiccli.readers.tables.json_depths import (
    WRAPPERS,
    has_rows,
    inner_rows,
    is_row,
    leads_anywhere,
    rows_along_path,
)
from topiccli.text.entries import Note, Unreadable


def rows_in(
    value: dict, wanted: WantedColumns, stream: Stream, is_alone: bool
) -> Iterable[Any] | None:
    """Return the rows of an object, or None if it is itself a row."""
    if not value:
        return None
    is_path_named = any("." in name and leads_anywhere(value, name) for name in wanted.names)
    if _are(value.values(), dict) and not is_path_named:
        rows = _pandas_index(value, wanted, is_alone) or _pandas_columns(value, is_alone)
        if rows is not None:
            return rows
    if is_row(value, wanted):
        if is_alone and _is_list_per_column(value):
            return (dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True))
        is_wrapper = wanted.names[0].partition(".")[0] in WRAPPERS  # A file may hold many pages.
        if is_path_named and (is_alone or is_wrapper) and not wanted.is_ids:
            rows = rows_along_path(value, wanted, is_alone and stream.source.is_alone)
            if rows is not None:
                return rows
        if is_alone and not wanted.is_ids:
            _warn_of_inner_rows(value, wanted, stream)
        return None
    if _are_numbers(value):  # a pandas Series
        return _indexed(list(value), ({"text": cell} for cell in value.values()))
    if _are([value.get("columns"), value.get("data")], list) and _are(value["data"], list):
        return _pandas_split(value)
    rows = inner_rows(value, wanted, is_alone)
    return _only_list(value, wanted) if rows is None and is_alone else rows


def _pandas_index(value: dict, wanted: WantedColumns, is_alone: bool) -> Iterable[dict] | None:
    """Return the rows of `{row: {column: cell}}`, if the object is that."""
    rows = list(value.values())
    has_named_rows = is_alone and len(rows) > 1 and not wanted.is_among(value)
    if _are_numbers(value) or (has_named_rows and has_rows(rows, wanted)):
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


def _only_list(value: dict, wanted: WantedColumns) -> list | None:
    """Return the list that must be the rows of a file, though it lacks the wanted columns."""
    lists = {key: each for key, each in value.items() if each and isinstance(each, list)}
    if not lists:
        inner = (each for each in map(value.get, WRAPPERS) if isinstance(each, dict))
        return next(filter(None, (_only_list(each, wanted) for each in inner)), None)
    if "data" in lists:
        return lists["data"]
    # A lone table lacks the text column, and its columns are the ones to name in a message.
    is_lone_table = len(lists) == 1 and all(_are(each, dict) for each in lists.values())
    is_texts = len(value) == 1 and wanted.is_default  # as in {"texts": [...]}
    return max(lists.values(), key=len) if is_lone_table or is_texts or wanted.columns else None


def _warn_of_inner_rows(value: dict, wanted: WantedColumns, stream: Stream) -> None:
    """Say so if a file that is read as one row also has a list that could be the rows."""
    name = wanted.names[0]
    for key, rows in value.items():
        if isinstance(rows, list) and has_rows(rows, wanted):
            advice = f"{option('text_column', f'{key[:60]}.{name}')} reads it"
            stream.note(Note("a list in it has text too, which was not read", advice))


def _are(values: Iterable[Any], kind: type) -> bool:
    return all(isinstance(each, kind) for each in values)


def _are_numbers(keys: Iterable[str]) -> bool:
    return all(map(str.isdecimal, keys))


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
