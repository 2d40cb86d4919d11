"""Finding rows that lie deep in a JSON object, as in `{"chats": {"list": [{"messages": [...]}]}}`.

A list of objects may hold rows, or the pieces of one row, such as its paragraphs or hashtags. Rows
mostly have an id or a date of their own. `is_alone` says that the file holds only this object.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from topiccli.readers.limits import MAX_NESTING, too_deep
from topiccli.readers.tables.columns import LOOKAHEAD, WantedColumns, folded

WRAPPERS = ("data", "hits", "items", "message", "response", "result", "results")
_LONGEST_KEY = 200
_TEXT_AGAIN = "text_entities"  # Telegram's copy of a message, which must not be kept as metadata
_ID = re.compile(r"(?i:_?id|doi|pmid|uu?id|\w+_id)")
_OWN_KEY = re.compile(r"(?i:_?id|doi|pmid|uu?id|url|ts|date\w*|time(?:stamp\w*)?|created\w*)")


Around = tuple[tuple[tuple[str, ...], dict], ...]
"""The items of outer lists that something lies in, each with the keys that lead to its list."""


class _InnerList(NamedTuple):
    path: tuple[str, ...]  # the keys that lead to it
    items: list[dict]
    around: Around


def inner_rows(value: dict, wanted: WantedColumns, is_alone: bool) -> Iterator[dict] | None:
    """Return the items of the least deep lists that have the wanted columns, if there are any."""
    for level in _levels(value):
        fitting = [each for each in level if has_rows(each.items, wanted)]
        if chosen := {each.path for each in fitting if _are_rows(each, wanted, is_alone)}:
            return _joined([each for each in level if each.path in chosen])
    return None


def rows_along_path(
    value: dict, wanted: WantedColumns, is_whole_input: bool
) -> Iterator[dict] | None:
    """Return the items of the list that the wanted names lead through, unless they are pieces.

    Of several lists on the way it is the last that has ids or dates, or else the first.
    """
    by_path: dict[str, list[_InnerList]] = {}
    for level in _levels(value):
        for each in level:
            prefix = ".".join(each.path) + "."
            if all(folded(name).startswith(folded(prefix)) for name in wanted.names):
                by_path.setdefault(prefix, []).append(each)
    own = [prefix for prefix, lists in by_path.items() if any(map(_have_own_keys, lists))]
    has_id = any(map(_ID.fullmatch, value))
    signs_of_rows = (bool(own), is_whole_input, not has_id)
    if not by_path or sum(signs_of_rows) < 2:
        return None
    prefix = own[-1] if own else next(iter(by_path))
    asked = [folded(name) for name in (*wanted.names, *wanted.others)]

    def as_asked(key: str) -> str:
        path = folded(prefix + key)
        return prefix + key if any(f"{name}.".startswith(f"{path}.") for name in asked) else key

    return ({as_asked(key): cell for key, cell in row.items()} for row in _joined(by_path[prefix]))


def _levels(value: dict) -> Iterator[list[_InnerList]]:
    """Yield the lists of objects at each depth, from the top."""
    objects: list[tuple[tuple[str, ...], dict, Around]] = [((), value, ())]
    for _ in range(MAX_NESTING):
        level = []
        deeper = []
        for path, each, around in objects:
            for key, inner in each.items():
                if isinstance(inner, dict):
                    deeper.append(((*path, key[:_LONGEST_KEY]), inner, around))
                elif isinstance(inner, list) and inner and all(type(i) is dict for i in inner):
                    level.append(_InnerList((*path, key[:_LONGEST_KEY]), inner, around))
        yield level
        for found in level:
            deeper += [(found.path, i, (*found.around, (found.path, i))) for i in found.items]
        if not deeper:
            return
        objects = deeper
    raise too_deep()


def _are_rows(found: _InnerList, wanted: WantedColumns, is_alone: bool) -> bool:
    """Return whether a list that has the wanted columns holds rows."""
    if set(found.path[:-1]) <= set(WRAPPERS) or _have_own_keys(found):
        return True
    if not is_alone or len(found.items) < 2:
        return False
    # Hashtags have a `text` too, but no sentence.
    cells = (cell for item in found.items[:LOOKAHEAD] for cell in item.values())
    return not wanted.is_default or any(isinstance(cell, str) and " " in cell for cell in cells)


def _have_own_keys(found: _InnerList) -> bool:
    return any(map(_OWN_KEY.fullmatch, found.items[0]))


def _joined(lists: list[_InnerList]) -> Iterator[dict]:
    """Yield the items with the plain values around them. Ids that lists share become a column."""
    ids = [str(item["id"]) for each in lists for item in each.items if "id" in item]
    are_ids_local = len(lists) > 1 and len(set(ids)) < len(ids)
    outers = {id(outer): (path, outer) for each in lists for path, outer in each.around}
    plain = {key: _plain_values(path, outer) for key, (path, outer) in outers.items()}
    for each in lists:
        context = {
            name: cell for _, outer in each.around for name, cell in plain[id(outer)].items()
        }
        local = {"id": f"{each.path[-1]}.id"} if are_ids_local else {}
        for item in each.items:
            yield {local.get(key, key): item[key] for key in item if key != _TEXT_AGAIN} | context


def _plain_values(path: tuple[str, ...], item: dict) -> dict[str, Any]:
    plain = (key for key, cell in item.items() if not isinstance(cell, dict | list))
    return {".".join((*path, key)): item[key] for key in plain}


def has_rows(values: list[Any], wanted: WantedColumns) -> bool:
    """Return whether one of the first values has the wanted columns."""
    return any(is_row(value, wanted) for value in values[:LOOKAHEAD])


def is_row(value: Any, wanted: WantedColumns) -> bool:
    """Return whether a value has the wanted columns."""
    found = (leads_anywhere(value, name) for name in wanted.names)
    if any(found) if wanted.is_ids else all(found):
        return True
    return isinstance(value, dict) and wanted.is_among(value)


def leads_anywhere(value: Any, name: str) -> bool:
    """Return whether a name, which may be dotted, is that of something in the value."""
    if isinstance(value, list):
        items = (item for item in value[:LOOKAHEAD] if isinstance(item, dict))
        return any(leads_anywhere(item, name) for item in items)
    if not isinstance(value, dict):
        return False
    name = folded(name)
    for key, item in value.items():
        start = folded(key)
        if name == start:
            return True
        if name.startswith(f"{start}.") and leads_anywhere(item, name[len(start) + 1 :]):
            return True
    return False
