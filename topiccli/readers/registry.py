"""The kinds of file that topiccli reads. A new kind is a module and a line of `KINDS`.

The module of a kind that holds rows has `records(stream, wanted)`, which yields each row as a dict.
An archive's has `members(stream, settings)`. Any other has `read(stream, settings)`, which yields
documents. A module is imported when the first file of its kind is read.

A kind that can be told by how a file begins also has a line in `recognition.BEGINNINGS`,
and its first characters in `recognition._SIGN`.
"""

import re
from typing import Literal, NamedTuple


class Kind(NamedTuple):
    module: str  # below `topiccli.readers`
    extensions: str
    holds: Literal["lines", "documents", "rows", "counts", "files"]
    is_binary: bool = False  # A library reads it in its own order.
    takes: tuple[str, ...] = ()  # the settings that it uses, of those that only some tables do
    is_vague: bool = False  # Other formats go by its extensions too, so a file's content decides.


_HEADER = ("columns", "header_rows")
KINDS = {
    "text": Kind("documents.plain", "txt text rst log", "lines", is_vague=True),
    "bare": Kind("documents.plain", "", "lines", is_vague=True),  # a name with no extension
    "markdown": Kind("documents.markdown", "md markdown", "lines"),
    "tex": Kind("documents.latex", "tex latex ltx", "lines"),
    "html": Kind("documents.html", "html htm xhtml", "documents"),
    "pdf": Kind("documents.pdf", "pdf", "documents", is_binary=True),
    "docx": Kind("documents.word", "docx docm", "documents", is_binary=True),
    "doc": Kind("documents.word", "doc", "documents", is_binary=True, is_vague=True),
    "odt": Kind("documents.opendocument", "odt", "documents", is_binary=True),
    "fodt": Kind("documents.opendocument", "fodt", "documents"),
    "rtf": Kind("documents.rtf", "rtf", "documents"),
    "epub": Kind("documents.epub", "epub", "documents", is_binary=True),
    "tei": Kind("documents.tei", "tei", "documents"),
    "eml": Kind("documents.mail", "eml emlx", "documents"),
    "mbox": Kind("documents.mail", "mbox mbx", "documents"),
    "srt": Kind("documents.subtitles", "srt", "documents"),
    "vtt": Kind("documents.subtitles", "vtt", "documents"),
    "csv": Kind("tables.grids.delimited", "csv tsv tab psv", "rows", takes=_HEADER),
    # a text file of which a column is named
    "table": Kind("tables.grids.delimited", "", "rows", takes=_HEADER, is_vague=True),
    "jsonl": Kind("tables.json", "jsonl ndjson", "rows", takes=("columns",)),
    "json": Kind("tables.json", "json", "rows", takes=("columns",), is_vague=True),
    "sheets": Kind(
        "tables.grids.workbook", "xlsx xlsm xls ods", "rows", is_binary=True, takes=_HEADER
    ),
    "parquet": Kind("tables.parquet", "parquet parq pq", "rows", is_binary=True),
    "sav": Kind("tables.statistics", "sav zsav", "rows", is_binary=True),
    "dta": Kind("tables.statistics", "dta", "rows", is_binary=True),
    "sas7bdat": Kind("tables.statistics", "sas7bdat", "rows", is_binary=True),
    "sqlite": Kind("tables.sqlite", "", "rows", is_binary=True),
    "ris": Kind("records.tagged", "ris", "rows"),
    "medline": Kind("records.tagged", "nbib medline", "rows"),
    "wos": Kind("records.tagged", "ciw isi", "rows"),
    "endnote": Kind("records.tagged", "enw", "rows"),
    "refworks": Kind("records.tagged", "", "rows"),
    "noteexpress": Kind("records.tagged", "", "rows"),
    "cnki": Kind("records.tagged", "", "rows"),
    "wanfang": Kind("records.tagged", "", "rows"),
    "scopus": Kind("records.tagged", "", "rows"),
    "ovid": Kind("records.tagged", "", "rows"),  # also Embase and Cochrane
    "bibtex": Kind("records.bibtex", "bib bibtex", "rows"),
    "pubmed": Kind("records.pubmed", "", "rows"),
    "xml": Kind("records.xml_records", "xml nxml rss atom", "rows", is_vague=True),
    "sgml": Kind("records.sgml", "sgml sgm trec", "rows"),
    "whatsapp": Kind("records.chats.whatsapp", "", "rows"),
    "linechat": Kind("records.chats.line", "", "rows"),
    "qq": Kind("records.chats.qq", "", "rows"),
    "slack": Kind("records.chats.slack", "", "rows"),
    "uci": Kind("tables.counts", "uci", "counts"),
    "ldac": Kind("tables.counts", "ldac lda-c", "counts"),
    "mm": Kind("tables.counts", "mm mtx", "counts"),
    "counts": Kind("tables.counts", "", "counts"),  # any of the three, by its content
    "zip": Kind("archive", "zip", "files", is_binary=True),
    "tar": Kind("archive", "tar", "files"),
}
BY_EXTENSION = {ending: name for name, kind in KINDS.items() for ending in kind.extensions.split()}
SIGNATURE = re.compile(
    rb"""(?P<zip>PK\x03\x04) | (?P<pdf>%PDF-\d) | (?P<parquet>PAR1\x15) | (?P<xls>\xd0\xcf\x11\xe0)
    | (?P<gz>\x1f\x8b\x08) | (?P<bz2>BZh\d1AY&SY) | (?P<xz>\xfd7zXZ\x00)
    | (?P<sav>\$FL[23]@\(\#\)) | (?P<dta><stata_dta>) | (?P<sqlite>SQLite\ format\ 3\x00)""",
    re.VERBOSE,
)
"""How the kinds that are no text begin."""
