"""Python's collections as documents: texts, token lists, data frames and count matrices."""

from collections import Counter
from collections.abc import Collection, Container, Mapping, Sequence
from itertools import pairwise
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from topiccli.api import frames
from topiccli.api.frames import Columns, as_cell
from topiccli.config.settings import ABOUT, Config, InputSettings
from topiccli.errors import InputError
from topiccli.readers.limits import MAX_COUNT
from topiccli.readers.tables.cells import cells_document
from topiccli.text.entries import Document


class Intake(NamedTuple):
    documents: list[Document]
    is_tokenized: bool = False
    vocabulary: list[str] | None = None  # of a count matrix


def intake(
    data: Any,
    metadata: Any = None,
    vocabulary: Any = None,
    *,
    text_column: Sequence[str] = (),
    id_column: str | None = None,
    is_addition: bool = False,
    known_words: Container[str] | None = None,
) -> Intake:
    """Return the documents of data that is `collected`. A frame's other columns are metadata.

    `known_words` are those of a model that reads running text, if the data is new text for it.
    """
    index = frames.pandas_index(data)
    columns = frames.columns_of(metadata, index)
    if text_column and not frames.is_frame(data):
        raise InputError("text_column needs a data frame. Drop it, or give the whole frame.")
    if frames.is_counts(data):
        found = _counted(data, vocabulary)
    elif vocabulary is not None:
        raise InputError("vocabulary= names the columns of a count matrix, and this is none.")
    elif frames.is_frame(data):
        own = frames.columns_of(data)
        names = text_column or (list(own) if len(own) == 1 else ["text"])
        texts = [frames.take_column(own, name, "text_column") for name in names]
        found = _texts(_joined(texts), known_words)
        columns = own | columns
    elif isinstance(data, np.ndarray) and data.ndim == 2 and data.shape[1]:
        found = _texts(_joined([list(column) for column in data.T]), known_words)
    else:
        found = _texts(frames.values_of(data), known_words)

    size = len(found.documents)
    for name, column in columns.items():
        if len(column) != size:
            raise InputError(f"The metadata '{name}' has {len(column):,} rows for {size:,} texts.")
    ids = _take_ids(columns, id_column, index, size, is_addition)
    documents = []
    for row, document in enumerate(found.documents):
        cells = {name: as_cell(column[row]) for name, column in columns.items()}
        documents.append(document._replace(id=as_cell(ids[row]) or str(row), metadata=cells))
    return found._replace(documents=documents)


def suited_columns(settings: InputSettings, data: Any, metadata: Any) -> dict[str, Any]:
    """Return a model's `text_column` and `id_column`, each only if the data has such a column."""
    own = frames.column_names(data) if frames.is_frame(data) else []
    suited: dict[str, Any] = {}
    if all(frames.find_column(name, own) for name in settings.text_column):
        suited["text_column"] = settings.text_column
    names = own + frames.column_names(metadata)
    if not settings.id_column or frames.find_column(settings.id_column, names):
        suited["id_column"] = settings.id_column
    return suited


def unsuited_to(
    found: Intake, suited: Collection[str], config: Config, inherited: Collection[str]
) -> list[str]:
    """Return the inherited keys that documents in memory cannot take."""
    is_counts = any(document.counts is not None for document in found.documents)
    return [
        key
        for key in inherited
        if (ABOUT[key].is_open_for_new_text and key not in suited)
        or (ABOUT[key].needs_text and is_counts)
    ]


def _take_ids(
    columns: Columns, id_column: str | None, index: Any, size: int, is_addition: bool
) -> Sequence[Any]:
    """Return the ids: a column, which is then no metadata, or the index, or the positions."""
    if id_column or (id_column is None and frames.find_column("id", list(columns))):
        return frames.take_column(columns, id_column or "id", "id_column")
    if is_addition:  # Positions start again in each batch, and name no earlier document.
        return [f"batch:{row}" for row in range(size)]
    return frames.values_of(index) if index is not None and index.is_unique else range(size)


def _joined(columns: list[list[Any]]) -> list[Any]:
    """Return a text for each row of several text columns."""
    if len(columns) == 1:
        return columns[0]
    rows = list(zip(*columns, strict=True))
    _refuse_numbers([value for row in rows for value in row])
    return [cells_document("", map(as_cell, row), {}).text for row in rows]


def _refuse_numbers(values: list[Any]) -> None:
    """Refuse several numbers with no text. One among texts is an answer, such as 42."""
    present = (value for value in values if isinstance(value, str) or not frames.is_missing(value))
    numbers = 0
    for value in present:
        if not isinstance(value, Number):
            return
        numbers += 1
    if numbers > 1:
        raise InputError("These are numbers, not texts. Give counts as a numeric 2-D array.")


def _texts(values: list[Any], known_words: Container[str] | None) -> Intake:
    if any(isinstance(value, Mapping) for value in values):
        raise InputError("A document is a dict. Make a data frame of the records, and give that.")
    if not any(map(_is_list, values)):
        _refuse_numbers(values)
        return Intake([cells_document("", [as_cell(value)], {}) for value in values])
    if any(not _is_list(value) and as_cell(value) for value in values):
        raise InputError("Some documents are texts and others are token lists. Give one kind.")
    lists = [[*filter(None, map(as_cell, value))] if _is_list(value) else [] for value in values]
    spaced = {token for tokens in lists for token in tokens if len(token.split()) != 1}
    if not spaced:
        return Intake([Document("", " ".join(tokens), {}) for tokens in lists], is_tokenized=True)
    if known_words is not None and not any(token in known_words for token in spaced):
        # These are rows of several texts, such as a title and a body.
        return Intake([cells_document("", texts, {}) for texts in lists])
    documents = []
    for tokens in lists:  # Only a count can keep a token with a space whole.
        counts = Counter(" ".join(token.split()) for token in tokens if not token.isspace())
        documents.append(Document("", " ".join(tokens), {}, counts))
    return Intake(documents, is_tokenized=True)


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray)


def _counted(data: Any, vocabulary: Any) -> Intake:
    from scipy.sparse import csr_array

    matrix = csr_array(data, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if isinstance(vocabulary, Mapping):  # as scikit-learn's `vocabulary_`
        vocabulary = sorted(vocabulary, key=vocabulary.__getitem__)
    listed = range(matrix.shape[1]) if vocabulary is None else frames.values_of(vocabulary)
    words = [" ".join(as_cell(word).split()) for word in listed]
    distinct = len(set(words) - {""})
    if not matrix.shape[1] == len(words) == distinct:
        raise InputError(
            f"The counts have {matrix.shape[1]:,} columns, and the vocabulary has {distinct:,}"
            " different words. Give a word for each with vocabulary=."
        )
    values = matrix.data.astype(float)
    if not ((values > 0) & (values <= MAX_COUNT) & (values == np.floor(values))).all():
        raise InputError("Topic models need whole counts. Give raw counts, not TF-IDF or weights.")
    cell_words = np.array(words, object)[matrix.indices].tolist()
    cell_counts = values.astype(int).tolist()
    documents = []
    for start, stop in pairwise(matrix.indptr.tolist()):
        counts = dict(zip(cell_words[start:stop], cell_counts[start:stop], strict=True))
        documents.append(Document("", "", {}, counts))
    return Intake(documents, vocabulary=words)
