"""The columns of Python's tables as lists: pandas, Polars, Arrow, NumPy and dicts."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

import numpy as np

from topiccli.errors import InputError
from topiccli.messages import some_of

Columns = dict[str, list[Any]]


def collected(data: Any) -> Any:
    """Return data that can be read twice, for an iterator or a Polars query."""
    if type(data).__name__ == "LazyFrame":
        return data.collect()
    return list(data) if isinstance(data, Iterator) else data


def is_frame(data: Any) -> bool:
    return isinstance(data, Mapping) or hasattr(data, "column_names") or hasattr(data, "columns")


def is_counts(data: Any) -> bool:
    """Return whether the data is a matrix of numbers, sparse or dense."""
    if hasattr(data, "tocsr"):
        return True
    if is_frame(data) or getattr(data, "ndim", 1) != 2:
        return False
    return np.asarray(data).dtype.kind in "biuf"


def pandas_index(data: Any) -> Any:
    """Return the index of a pandas object, or the first among a dict's columns, or None."""
    for each in data.values() if isinstance(data, Mapping) else [data]:
        if hasattr(index := getattr(each, "index", None), "is_unique"):
            return index
    return None


def column_names(table: Any) -> list[str]:
    """Return the names in a frame or of a named column. Anything else has none."""
    return [str(name) for name, _ in _named_columns(table)]


def columns_of(table: Any, index: Any = None) -> Columns:
    """Return a table's columns. Those that have a pandas index are put in the order of `index`."""
    if table is None:
        return {}
    if not is_frame(table) and not column_names(table):
        raise InputError("Give metadata as a data frame, or as a dict of columns.")
    index = pandas_index(table) if index is None else index
    columns: Columns = {}
    for name, column in _named_columns(table):
        if str(name) in columns:
            raise InputError(f"Two columns are named '{name}'. Rename or drop one.")
        columns[str(name)] = values_of(_aligned(column, index, str(name)))
    return columns


def _named_columns(table: Any) -> list[tuple[Any, Any]]:
    if hasattr(table, "column_names"):  # Arrow's `columns` are the values.
        return [(name, table[name]) for name in table.column_names]
    if is_frame(table):
        return [(name, table[name]) for name in getattr(table, "columns", table)]
    name = getattr(table, "name", None)
    return [(name, table)] if name else []


def _aligned(column: Any, index: Any, name: str) -> Any:
    own = pandas_index(column)
    if own is None or own.equals(index):
        return column
    if own.is_unique:
        rows = own.get_indexer(index)
        if (rows >= 0).all():
            return column.iloc[rows]
    raise InputError(
        f"The column '{name}' cannot be matched to the texts by its pandas index, which lacks or"
        " repeats some of their labels. Take both from one frame, or give the texts as a list to"
        " match by position."
    )


def find_column(name: str, names: list[str]) -> str | None:
    """Return the column of that name, in any letter case."""
    if name in names:
        return name
    return next((each for each in names if each.casefold() == name.casefold()), None)


def take_column(columns: Columns, name: str, keyword: str) -> list[Any]:
    """Remove and return the column that a keyword names."""
    found = find_column(name, list(columns))
    if found is None:
        known = some_of(list(columns), 40)
        fix = f"Set {keyword} to one of {known}." if columns else f"Drop {keyword}."
        raise InputError(f"No column is named '{name}'. {fix}")
    return columns.pop(found)


def own_columns(data: Any) -> Columns:
    """Return the user's values as they are, with None for a missing one. Texts are a column."""
    if is_counts(data):
        return {}
    if is_frame(data):
        columns = columns_of(data)
    else:
        columns = {str(getattr(data, "name", "") or "text"): values_of(data)}
    return {
        name: [None if is_missing(value) else value for value in column]
        for name, column in columns.items()
    }


def values_of(column: Any) -> list[Any]:
    if isinstance(column, str | bytes) or not hasattr(column, "__iter__"):
        raise InputError("Give a list of texts, even for one. `train` and `infer` take paths.")
    if isinstance(column, np.ndarray) and column.shape[1:] == (1,):
        column = column.ravel()
    for method in ("to_list", "to_pylist"):
        if hasattr(column, method):
            return list(getattr(column, method)())
    return list(column)


def is_missing(value: Any) -> bool:
    return value is None or type(value).__name__ == "NAType" or bool(np.any(value != value))


def as_cell(value: Any) -> str:
    """Return a value as a table's file would spell it. A missing value is blank."""
    if isinstance(value, str):  # Half of a surrogate pair is no text.
        return str(value) if value.isascii() else value.encode(errors="replace").decode()
    if type(value) is int:  # as each id is that is a position
        return str(value)
    if isinstance(value, bytes):
        raise InputError("A value is bytes, not text. Decode it first.")
    if is_missing(value):
        return ""
    if isinstance(value, float) and value.is_integer():  # A gap turns integers into floats.
        return str(int(value))
    return value.isoformat(" ") if isinstance(value, datetime) else str(value)
