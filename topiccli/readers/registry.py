"""The registry that says once what each kind of file is, and which module reads it.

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
        return _imported(f"topiccli.readers.{self.module}")


KINDS = {
    "text": Kind("documents.plain", "txt text rst tex log", "lines"),
    "bare": Kind("documents.plain", "", "lines"),  # a name with no extension
    "markdown": Kind("documents.markdown", "md markdown", "lines"),
    "html": Kind("documents.html", "html htm xhtml", "documents"),
    "pdf": Kind("documents.pdf", "pdf", "documents", is_binary=True),
    "docx": Kind("documents.word", "docx docm", "documents", is_binary=True),
    "eml": Kind("documents.mail", "eml", "documents"),
    "mbox": Kind("documents.mail", "mbox", "documents"),
    "srt": Kind("documents.subtitles", "srt", "documents"),
    "vtt": Kind("documents.subtitles", "vtt", "documents"),
    "csv": Kind("tables.delimited", "csv tsv tab psv", "rows"),
    "table": Kind("tables.delimited", "", "rows"),  # CSV or JSON, told by its content
    "jsonl": Kind("tables.json", "jsonl ndjson", "rows"),
    "json": Kind("tables.json", "json", "rows"),
    "sheets": Kind("tables.workbook", "xlsx xlsm xls ods", "rows", is_binary=True),
    "parquet": Kind("tables.parquet", "parquet parq pq", "rows", is_binary=True),
    "uci": Kind("tables.counts", "uci", "counts"),
    "ldac": Kind("tables.counts", "ldac lda-c", "counts"),
    "mm": Kind("tables.counts", "mm mtx", "counts"),
    "counts": Kind("tables.counts", "", "counts"),  # any of the three, told by its content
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
