"""Python's collections as documents: lists, data frames and their columns, and count matrices."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from topiccli.errors import InputError
from topiccli.messages import some_of
from topiccli.readers.limits import MAX_COUNT
from topiccli.readers.tables.cells import cells_document
from topiccli.text.entries import Document


class Intake(NamedTuple):
    documents: list[Document]
    is_tokenized: bool
    vocabulary: list[str] | None = None  # of a count matrix


def intake(
    data: Any,
    metadata: Any = None,
    vocabulary: Any = None,
    text_columns: Sequence[str] = (),
    id_column: str | None = None,
    is_addition: bool = False,
) -> Intake:
    """A data frame's other columns are metadata. Ids come from its `id` column, or its index."""
    table, index = _table(metadata), getattr(data, "index", None)
    if hasattr(data, "columns") or isinstance(data, Mapping):
        own = _table(data)
        names = text_columns or (["text"] if len(own) != 1 else list(own))
        texts = [own.pop(_named(name, own, "text_column")) for name in names]
        rows = zip(*texts, strict=True)
        joined = (cells_document("", map(_cell, row), {}).text for row in rows)
        data, table = texts[0] if len(texts) == 1 else list(joined), own | table
    elif text_columns:
        raise InputError("input.text_column needs a data frame. Drop it, or give the whole frame.")

    words = None
    if hasattr(data, "tocsr") or (getattr(data, "ndim", 1) == 2 and data.dtype.kind in "biuf"):
        words, bags = _bags(data, vocabulary)
        found = Intake([Document("", "", {}, bag) for bag in bags], False, words)
    elif vocabulary is not None:
        raise InputError("vocabulary= names the columns of a count matrix, and this is none.")
    else:
        found = _texts(_values(data))

    size = len(found.documents)
    for name, column in table.items():
        if len(column) != size:
            raise InputError(f"The metadata '{name}' has {len(column):,} rows for {size:,} texts.")
    has_id = id_column or (id_column is None and "id" in map(str.lower, table))
    if has_id:
        ids = table.pop(_named(id_column or "id", table, "id_column"))
    elif is_addition:  # Positions start again in each batch, and name no earlier document.
        ids = [f"batch:{row}" for row in range(size)]
    else:
        ids = _values(index if getattr(index, "is_unique", False) else range(size))
    documents = [
        document._replace(
            id=_cell(name) or str(row), metadata={key: _cell(table[key][row]) for key in table}
        )
        for row, (name, document) in enumerate(zip(ids, found.documents, strict=True))
    ]
    return found._replace(documents=documents)


def own_columns(data: Any) -> dict[str, list[Any]]:
    """A data frame's values as they are, with None for a missing one. Texts are a column."""
    is_frame = hasattr(data, "columns") or isinstance(data, Mapping)
    if not is_frame and getattr(data, "ndim", 1) == 2 and data.dtype.kind in "biuf":
        return {}
    table = _table(data) if is_frame else {str(getattr(data, "name", "") or "text"): _values(data)}
    return {name: [None if _is_missing(v) else v for v in column] for name, column in table.items()}


def _texts(values: list[Any]) -> Intake:
    rows = [
        [*filter(None, map(_cell, each))]
        if isinstance(each, list | tuple | np.ndarray)
        else _cell(each)
        for each in values
    ]
    lists = [row for row in rows if isinstance(row, list)]
    if lists and any(row and isinstance(row, str) for row in rows):
        raise InputError("Some documents are texts and others are token lists. Give one kind.")
    texts = [" ".join(row) if isinstance(row, list) else row for row in rows]
    if all(len(token.split()) == 1 for row in lists for token in set(row)):
        if lists:
            return Intake([Document("", text, {}) for text in texts], True)
        return Intake([cells_document("", [text], {}) for text in texts], False)
    # Only a count can keep a token with a space whole.
    bags = (Counter(filter(None, (" ".join(token.split()) for token in row))) for row in rows)
    return Intake([Document("", t, {}, bag) for t, bag in zip(texts, bags, strict=True)], True)


def _bags(data: Any, vocabulary: Any) -> tuple[list[str], list[dict[str, int]]]:
    from scipy.sparse import csr_array

    matrix = csr_array(data, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if isinstance(vocabulary, Mapping):  # as scikit-learn's `vocabulary_`
        vocabulary = sorted(vocabulary, key=vocabulary.__getitem__)
    listed = range(matrix.shape[1]) if vocabulary is None else _values(vocabulary)
    words = [" ".join(_cell(word).split()) for word in listed]
    if not matrix.shape[1] == len(words) == len(set(words) - {""}):
        raise InputError(
            f"The counts have {matrix.shape[1]:,} columns, and the vocabulary has"
            f" {len(set(words) - {''}):,} different words. Give a word for each with vocabulary=."
        )
    values = matrix.data.astype(float)
    if not ((values > 0) & (values <= MAX_COUNT) & (values == np.floor(values))).all():
        raise InputError("Topic models need whole counts. Give raw counts, not TF-IDF or weights.")
    keys, counts = np.array(words, object)[matrix.indices].tolist(), values.astype(int).tolist()
    spans = (slice(*bounds) for bounds in pairwise(matrix.indptr.tolist()))
    return words, [dict(zip(keys[span], counts[span], strict=True)) for span in spans]


def _table(frame: Any) -> dict[str, list[Any]]:
    if frame is None:
        return {}
    if isinstance(frame, Mapping) or hasattr(frame, "columns"):
        return {str(name): _values(frame[name]) for name in getattr(frame, "columns", frame)}
    if name := getattr(frame, "name", None):
        return {str(name): _values(frame)}
    raise InputError("Give metadata as a data frame, or as a dict of columns.")


def _named(name: str, table: dict[str, list[Any]], key: str) -> str:
    for column in (name, *table):
        if column in table and column.casefold() == name.casefold():
            return column
    raise InputError(
        f"No column is named '{name}'. Set {key} to one of {some_of(list(table), 40)}."
    )


def _values(column: Any) -> list[Any]:
    if isinstance(column, str | bytes) or not hasattr(column, "__iter__"):
        raise InputError("Give a list of texts, even for one. `train` and `infer` take paths.")
    if isinstance(column, np.ndarray) and column.shape[1:] == (1,):
        column = column[:, 0]
    for method in ("to_list", "to_pylist"):
        if hasattr(column, method):
            return list(getattr(column, method)())
    return list(column)


def _is_missing(value: Any) -> bool:
    return value is None or type(value).__name__ == "NAType" or bool(np.any(value != value))


def _cell(value: Any) -> str:
    """As a table's file would spell it. Whatever stands for a missing value is blank."""
    if isinstance(value, str):  # Half of a surrogate pair is no text.
        return str(value) if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, bytes):
        raise InputError("A value is bytes, not text. Decode it first.")
    if _is_missing(value):
        return ""
    if isinstance(value, float) and value.is_integer():  # A gap turns integers into floats.
        return str(int(value))
    return value.isoformat(" ") if isinstance(value, datetime) else str(value)
