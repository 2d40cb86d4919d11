"""The data files of SPSS, Stata and SAS. A coded value is read as its label."""

from collections.abc import Iterator
from typing import Any

from topiccli.messages import option
from topiccli.readers.encodings import codec
from topiccli.readers.limits import check_expansion
from topiccli.readers.stream import Stream
from topiccli.readers.tables.cells import as_typed
from topiccli.readers.tables.columns import Record, WantedColumns, folded
from topiccli.runtime.extras import from_extra
from topiccli.text.entries import parsing

_FORMATS = {"sav": "an SPSS file", "dta": "a Stata file", "sas7bdat": "a SAS file"}


def records(stream: Stream, wanted: WantedColumns) -> Iterator[Record]:
    """Yield the cases. A value that the file declares to be missing is blank."""
    kind = stream.source.kind
    purpose = f"Reading {stream.source.shown}, which is {_FORMATS[kind]},"
    read = getattr(from_extra("pyreadstat", "stats", purpose), f"read_{kind}")
    own = None if stream.encoding == "utf-8" else codec(stream.encoding)
    options = {"output_format": "dict", "encoding": own.codec_info.name if own else None}
    fix = f"If its text is in another encoding than it says, give {option('encoding')}"
    with parsing(_FORMATS[kind], fix), stream.seekable() as file:
        # The library makes room for as many cells as the file claims to have.
        _, about = read(file, metadataonly=True, **options)
        rows = about.number_rows or 0
        check_expansion(stream.size, rows=rows * max(about.number_columns // 8, 1))
        check_expansion(stream.size, rows * sum(about.variable_storage_width.values()) // 8)
        file.seek(0)
        columns, about = read(file, **options)
    names = _names(about.column_names_to_labels, wanted)
    labels = [about.variable_value_labels.get(name, {}) for name in columns]
    for values in zip(*columns.values(), strict=True):
        yield dict(zip(names, map(_cell, values, labels), strict=True))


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
