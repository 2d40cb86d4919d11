"""BibTeX and BibLaTeX. The LaTeX in a text is left to the tokenizer."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from topiccli.readers.limits import check_expansion
from topiccli.readers.records.dates import date_columns
from topiccli.readers.stream import Stream
from topiccli.readers.tables.columns import Record, WantedColumns
from topiccli.runtime.extras import from_extra
from topiccli.text.entries import Unreadable, parsing

_KEYLESS = re.compile(r"^([ \t]*+@(?!(?i:string))\w++\{)(?=\s*+[\w-]++\s*+=)", re.MULTILINE)
"""The start of an entry without a key, as EndNote writes one."""
_CASE_GUARD = re.compile(r"(?<![\\\w}])\{([^{}\\]*+)\}|(?<=[^\W\d_])\{([A-Z]++)\}(?=[a-z])")
"""The braces that keep capitals, as in `{B}ayesian`. Those of a command's argument stay."""

logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # Its faults are reported here.


def records(stream: Stream, wanted: WantedColumns) -> Iterator[Record | Unreadable]:
    """Yield each entry. Its id is its key, after its file's name if there may be other files."""
    source = stream.source
    library = from_extra("bibtexparser", "documents", f"Reading {source.shown}")
    text = _KEYLESS.sub(r"\1,", stream.text())
    check_expansion(stream.size, rows=text.count("{"))
    with parsing("BibTeX"):
        blocks = library.parse_string(text).blocks
    prefix = "" if source.is_alone else f"{source.id}:"
    uses: Counter[str] = Counter()
    expanded = 0
    for block in blocks:
        # The library sets aside an entry that repeats a key or a field, with its values as written.
        repeated = getattr(block, "ignore_error_block", None)
        entry = repeated or block
        if isinstance(entry, library.model.Entry):
            expanded += sum(len(str(field.value)) for field in entry.fields)  # with each @string
            check_expansion(stream.size, expanded)
            key = entry.key
            uses[key] += 1
            name = key if uses[key] == 1 else f"{key}:{uses[key]}"
            ids = {"id": prefix + name if key else "", "key": key, "entry_type": entry.entry_type}
            yield _fields(entry, is_enclosed=repeated is not None) | ids
        elif isinstance(entry, library.model.ParsingFailedBlock):
            fix = "Check that its braces and quotes pair up"
            yield Unreadable("this entry is not valid BibTeX", fix, block.start_line + 1)


def _fields(entry: Any, is_enclosed: bool) -> Record:
    record = {"title": "", "abstract": ""}
    for field in entry.fields:
        name, value = field.key.lower(), str(field.value)
        if is_enclosed and value.startswith(("{", '"')):
            value = value[1:-1]
        value = " ".join(_CASE_GUARD.sub(r"\1\2", value).split())
        record[name] = f"{record[name]}; {value}" if record.get(name) else value
    when = " ".join(record.get(name, "") for name in ("year", "month", "day"))
    return record | date_columns(when, record.get("date", ""))
