"""A module for each kind of file, and the registry that says once what each kind is.

A table's module has `records(stream, wanted)`, and any other's has `read(stream, settings)`.
"""

import re
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Literal, NamedTuple

_imported = cache(import_module)


class Kind(NamedTuple):
    module: str
    extensions: str
    holds: Literal["lines", "documents", "rows", "counts", "files"]  # for --lines and the like
    is_binary: bool = False  # A library reads it in its own order.

    def reader(self) -> ModuleType:
        return _imported(f"{__name__}.{self.module}")


KINDS = {
    "text": Kind("plain", "txt text rst tex log", "lines"),
    "bare": Kind("plain", "", "lines"),  # a name with no extension
    "markdown": Kind("markdown", "md markdown", "lines"),
    "html": Kind("html", "html htm xhtml", "documents"),
    "pdf": Kind("pdf", "pdf", "documents", is_binary=True),
    "docx": Kind("word", "docx docm", "documents", is_binary=True),
    "eml": Kind("mail", "eml", "documents"),
    "mbox": Kind("mail", "mbox", "documents"),
    "srt": Kind("subtitles", "srt", "documents"),
    "vtt": Kind("subtitles", "vtt", "documents"),
    "csv": Kind("delimited", "csv tsv tab psv", "rows"),
    "table": Kind("delimited", "", "rows"),  # CSV or JSON, told by its content
    "jsonl": Kind("json", "jsonl ndjson", "rows"),
    "json": Kind("json", "json", "rows"),
    "sheets": Kind("workbook", "xlsx xlsm xls ods", "rows", is_binary=True),
    "parquet": Kind("parquet", "parquet parq pq", "rows", is_binary=True),
    "uci": Kind("counts", "uci", "counts"),
    "ldac": Kind("counts", "ldac lda-c", "counts"),
    "mm": Kind("counts", "mm mtx", "counts"),
    "counts": Kind("counts", "", "counts"),  # any of the three, told by its content
    "zip": Kind("archive", "zip", "files", is_binary=True),
    "tar": Kind("archive", "tar", "files"),
}
BY_EXTENSION = {ending: name for name, kind in KINDS.items() for ending in kind.extensions.split()}
SIGNATURE = re.compile(
    rb"""(?P<zip>PK\x03\x04) | (?P<pdf>%PDF-\d) | (?P<parquet>PAR1\x15) | (?P<xls>\xd0\xcf\x11\xe0)
    | (?P<gz>\x1f\x8b\x08) | (?P<bz2>BZh\d1AY&SY) | (?P<xz>\xfd7zXZ\x00)""",
    re.VERBOSE,
)
"""How the kinds that are no text begin."""
