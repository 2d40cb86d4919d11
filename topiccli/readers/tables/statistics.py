"""The data files of SPSS, Stata and SAS. A coded value is read as its label."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from io import BytesIO
from typing import Any, NamedTuple

from topiccli.errors import RunError
from topiccli.messages import option
from topiccli.readers.encodings import codec
from topiccli.readers.limits import check_expansion
from topiccli.readers.stream import Stream
from topiccli.readers.tables.cells import as_typed
from topiccli.readers.tables.columns import Record, WantedColumns, folded
from topiccli.runtime.extras import from_extra
from topiccli.runtime.processes import process_map
from topiccli.text.entries import Unreadable, parsing

_FORMATS = {"sav": "an SPSS file", "dta": "a Stata file", "sas7bdat": "a SAS file"}


class _Cases(NamedTuple):
    values: dict[str, list[Any]]  # by variable, as the two below
    variable_labels: dict[str, str | None]
    value_labels: dict[str, dict[Any, str]]


def records(stream: Stream, wanted: WantedColumns) -> Iterator[Record]:
    """Yield the cases. A value that the file declares to be missing is blank."""
    cases = _cases(stream)
    names = _names(cases.variable_labels, wanted)
    labels = [cases.value_labels.get(name, {}) for name in cases.values]
    for values in zip(*cases.values.values(), strict=True):
        yield dict(zip(names, map(_cell, values, labels), strict=True))


def _cases(stream: Stream) -> _Cases:
    """Return the file as read by another process, as a damaged one can crash the library."""
    kind = stream.source.kind
    from_extra("pyreadstat", "stats", f"Reading {stream.source.shown}, which is {_FORMATS[kind]},")
    own = None if stream.encoding == "utf-8" else codec(stream.encoding)
    fix = f"If its text is in another encoding than it says, give {option('encoding')}"
    with parsing(_FORMATS[kind], fix), stream.seekable() as file:
        load = partial(_load, kind, own.codec_info.name if own else None, stream.size)
        try:
            (cases,) = process_map(load, [file.read()], processes=1)
        except RunError:
            cause = f"cannot be read as {_FORMATS[kind]}: it is damaged, or memory ran out"
            raise Unreadable(cause, "Save it again, or export it as CSV") from None
    return cases


def _load(kind: str, encoding: str | None, size: int, data: bytes) -> _Cases:
    read = getattr(import_module("pyreadstat"), f"read_{kind}")
    options = {"output_format": "dict", "encoding": encoding}
    # The library makes room for as many cells as the file claims to have.
    _, about = read(BytesIO(data), metadataonly=True, **options)
    rows = about.number_rows or 0
    check_expansion(size, rows=rows * max(about.number_columns // 8, 1))
    check_expansion(size, rows * sum(about.variable_storage_width.values()) // 8)
    values, about = read(BytesIO(data), **options)
    return _Cases(values, about.column_names_to_labels, about.variable_value_labels)


def _names(label_of: dict[str, str | None], wanted: WantedColumns) -> list[str]:
    """Return each variable's name, or its label if that is what it is asked for by."""
    asked = {folded(name) for name in (*wanted.names, *wanted.others)} - set(map(folded, label_of))
    names = []
    for name, label in label_of.items():
        names.append(label if label and folded(label) in asked else name)
        asked.discard(folded(label or ""))
    return names


def _cell(value: Any, labels: dict[Any, str]) -> str:
    if value is None or value != value:
        return ""
    return labels.get(value) or as_typed(value)
