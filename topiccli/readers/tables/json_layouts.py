"""Finding the rows in a JSON object that is a whole table: pandas' layouts, and APIs' wrappers."""

from collections.abc import Iterable
from typing import Any

from topiccli.readers.stream import Stream
from topiccli.readers.tables.header import LOOKAHEAD, Wanted, folded
from topiccli.text.entries import Note, Unreadable

_WRAPPERS = ("data", "hits", "response", "result", "results")


def rows_in(value: dict, wanted: Wanted, stream: Stream, is_alone: bool) -> Iterable[Any] | None:
    """None if the object is itself a row. `is_alone`: the file holds nothing else."""
    cells = list(value.values())
    if not cells:
        return None
    is_numbered = all(map(str.isdecimal, value))
    if _are(cells, dict) and not any("." in name and _has(value, name) for name in wanted.names):
        by_row = any(_is_row(row, wanted) for row in cells[:LOOKAHEAD])
        if is_numbered or (by_row and is_alone and len(cells) > 1 and not wanted.is_among(value)):
            return _indexed(list(value), cells)  # orient="index"
        index = list(cells[0])
        is_frame = len(index) > 1 or all(map(str.isdecimal, index))
        if (
            is_frame
            and all(c.keys() == cells[0].keys() for c in cells)
            and _is_index(index, is_alone)
        ):
            rows = ({name: column[key] for name, column in value.items()} for key in index)
            return _indexed(index, rows)  # orient="columns"
    if _is_row(value, wanted):
        if is_alone and _are(cells, list) and len(set(map(len, cells))) == 1 and len(cells[0]) > 1:
            if len(cells) > 1:  # a list a column
                return (dict(zip(value, row, strict=True)) for row in zip(*cells, strict=True))
            if wanted.columns:
                return list(cells[0])
            stream.note(Note("its list was read as the pieces of one text", "--columns makes rows"))
        for key, rows in value.items() if is_alone and not wanted.is_ids else ():
            if isinstance(rows, list) and any(_is_row(row, wanted) for row in rows[:LOOKAHEAD]):
                flag = f"--text-column {key[:60]}.{wanted.names[0]}"
                stream.note(
                    Note("a list in it has text too, which was not read", f"{flag} reads it")
                )
        steps = wanted.names[0].split(".") if is_alone and stream.source.is_alone else []
        for name in (".".join(steps[start:]) for start in range(1, len(steps))):
            if len(_wrapped(value, wanted._replace(names=(name,)), False) or ()) > 1:
                stream.note(
                    Note("a list was read as one text", f"--text-column {name} makes rows of it")
                )
                break
        return None
    if is_numbered:  # a Series
        return _indexed(list(value), ({"text": cell} for cell in cells))
    if _are([value.get("columns"), value.get("data")], list) and _are(value["data"], list):
        names = [".".join(map(str, n)) if isinstance(n, list) else str(n) for n in value["columns"]]
        if any(len(row) != len(names) for row in value["data"]):
            raise Unreadable(f"a row of 'data' does not have the {len(names)} values of 'columns'")
        rows = (dict(zip(names, row, strict=True)) for row in value["data"])
        keys = value.get("index")
        is_indexed = isinstance(keys, list) and len(keys) == len(value["data"])
        return _indexed(list(map(str, keys or ())), rows) if is_indexed else rows  # orient="split"
    return _wrapped(value, wanted, is_alone)


def _wrapped(value: dict, wanted: Wanted, is_alone: bool, depth: int = 0) -> list[Any] | None:
    lists = {key: each for key, each in value.items() if each and isinstance(each, list)}
    tables = [each for each in lists.values() if _are(each, dict)]
    fitting = [rows for rows in tables if any(_is_row(row, wanted) for row in rows[:LOOKAHEAD])]
    if fitting:
        return [row for rows in fitting for row in rows]
    for key in _WRAPPERS if depth < 3 else ():
        inner = value.get(key)
        if isinstance(inner, dict) and (rows := _wrapped(inner, wanted, is_alone, depth + 1)):
            return rows
    if is_alone and len(lists) == len(tables) == 1:
        return tables[0]  # Its columns are the ones to name in a message.
    if is_alone and (wanted.columns or "data" in lists) and lists:
        return lists.get("data") or max(lists.values(), key=len)
    if is_alone and len(value) == len(lists) == 1 and wanted.is_default:
        return next(iter(lists.values()))  # {"texts": [...]}
    return None


def _are(values: list[Any], kind: type) -> bool:
    return all(isinstance(each, kind) for each in values)


def _is_index(keys: list[str], is_alone: bool) -> bool:
    return is_alone or all(map(str.isdecimal, keys))


def _is_row(value: dict, wanted: Wanted) -> bool:
    return (any if wanted.is_ids else all)(_has(value, name) for name in wanted.names)


def _has(value: Any, name: str) -> bool:
    """Whether a name, which may be dotted, leads anywhere."""
    if isinstance(value, list):
        return any(isinstance(item, dict) and _has(item, name) for item in value[:LOOKAHEAD])
    name = folded(name)
    return isinstance(value, dict) and any(
        name == (start := folded(key))
        or (name.startswith(f"{start}.") and _has(item, name[len(start) + 1 :]))
        for key, item in value.items()
    )


def _indexed(keys: list[str], rows: Iterable[dict]) -> Iterable[dict]:
    """Names become ids. Numbers, which repeat between files, become a column if they say more."""
    if keys == list(map(str, range(len(keys)))):
        return rows
    name = "index" if all(map(str.isdecimal, keys)) else "id"
    return (
        {"index" if name in map(folded, row) else name: key} | row
        for key, row in zip(keys, rows, strict=True)
    )
