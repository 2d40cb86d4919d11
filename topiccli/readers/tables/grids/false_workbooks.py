"""What web sites offer as `.xls`: an HTML table, Excel's XML of 2003, or delimited text."""

import re
from collections.abc import Iterator
from typing import Any

from topiccli.readers.documents.html import page_markup, parsed_page
from topiccli.readers.encodings import BAD_BYTES
from topiccli.readers.limits import check_expansion
from topiccli.readers.safe_xml import xml_tree
from topiccli.readers.stream import Stream
from topiccli.readers.tables.columns import TableEntry, WantedColumns
from topiccli.readers.tables.grids import delimited
from topiccli.readers.tables.grids.header import Row, find_header
from topiccli.readers.tables.grids.records import grid_records
from topiccli.text.entries import Note, Skipped, Unreadable

_EXCEL_XML = "urn:schemas-microsoft-com:office:spreadsheet"
_SAVE_AGAIN = "Open it in Excel or LibreOffice, and save it as xlsx"
_MOST_COLUMNS = 2**14  # Excel's
_LINE_END_MARK, _BAD_BYTES_MARK = "\ufdd1", "\ufdd2"  # Noncharacters, which outlast the parse
_MARKS = str.maketrans({_LINE_END_MARK: "\n", _BAD_BYTES_MARK: BAD_BYTES})


def records(stream: Stream, wanted: WantedColumns) -> Iterator[TableEntry]:
    """Return the rows of a text file that has a workbook's name."""
    start = stream.start().lstrip()
    if start.startswith("MIME-Version:"):
        raise Unreadable("it is no spreadsheet, but HTML in a web archive", _SAVE_AGAIN)
    if not start.startswith("<"):
        if start.count("\t") < 2 and not delimited.has_header(start, wanted):
            raise Unreadable("cannot be read as a spreadsheet: it is plain text", _SAVE_AGAIN)
        stream.note(Note("it is no workbook, and was read as delimited text", is_routine=True))
        return delimited.records(stream, wanted)
    if _EXCEL_XML in start and re.search(r"<(?:\w+:)?Workbook\b", start):
        return _fitting(_excel_sheets(stream), wanted, stream)
    stream.note(Note("it is no workbook, and was read as an HTML table", is_routine=True))
    return _fitting(_html_tables(stream), wanted, stream)


def _fitting(
    tables: list[list[Row]], wanted: WantedColumns, stream: Stream
) -> Iterator[TableEntry]:
    """Yield the rows of each table that has the wanted columns, or else of the longest."""
    if not tables:
        raise Unreadable("it is no spreadsheet, but HTML or XML without a table", _SAVE_AGAIN)
    fitting = [rows for rows in tables if find_header(iter(rows), wanted).names]
    chosen = set(map(id, fitting or [max(tables, key=len)]))
    for number, rows in enumerate(tables, 1):
        name = f"{stream.source.id}, table {number}"
        if id(rows) in chosen:
            yield from grid_records(iter(rows), wanted, stream, name)
        else:
            yield Skipped(name, "a sheet without the text column")


def _excel_sheets(stream: Stream) -> list[list[Row]]:
    sheets = []
    spanned = 0
    for sheet in xml_tree(stream.data(), stream.size, stream.encoding).iterfind("Worksheet"):
        rows: list[Row] = []
        for number, row in enumerate(sheet.iterfind("Table/Row"), 1):
            cells: list[str] = []
            column = 1
            for cell in row.iterfind("Cell"):
                column = min(_count(cell.get("Index")) or column, _MOST_COLUMNS)
                cells += [""] * (column - 1 - len(cells))
                cells.append("".join(text for d in cell.iterfind("Data") for text in d.itertext()))
                column += 1 + _count(cell.get("MergeAcross"))
            spanned += len(cells)
            check_expansion(stream.size, rows=spanned // 2)
            rows.append((number, [cell.strip() for cell in cells]))
        sheets.append(rows)
    return sheets


def _html_tables(stream: Stream) -> list[list[Row]]:
    markup = page_markup(stream)
    page = parsed_page(markup.replace(BAD_BYTES, _BAD_BYTES_MARK), stream)
    for node in page.css("br, p, div, li"):
        node.insert_before(_LINE_END_MARK)
    tables: dict[int, list[Any]] = {}
    for row in page.css("tr"):
        tables.setdefault(row.parent.parent.mem_id, []).append(row)
    return [list(_html_rows(rows, stream)) for rows in tables.values()]


def _html_rows(rows: list[Any], stream: Stream) -> Iterator[Row]:
    """Yield the cells of each row. One that spans several rows stands in each."""
    spanning: dict[int, tuple[str, int]] = {}  # by column: the text, and the last row that has it
    spanned = 0
    for number, row in enumerate(rows, 1):
        spanning = {column: span for column, span in spanning.items() if span[1] >= number}
        cells = {column: text for column, (text, _) in spanning.items()}
        column = 0
        for cell in (each for each in row.iter() if each.tag in ("td", "th")):
            while column in cells:
                column += 1
            cells[column] = _html_text(cell)
            if (height := _count(cell.attributes.get("rowspan"))) > 1:
                spanning[column] = cells[column], number + height - 1
            column += max(1, _count(cell.attributes.get("colspan")))
        width = max(cells, default=-1) + 1
        spanned += width
        check_expansion(stream.size, rows=spanned // 2)
        yield number, [cells.get(column, "") for column in range(width)]


def _html_text(cell: Any) -> str:
    if cell.css_first("table"):  # It only lays out a table, which is read by itself.
        return ""
    return " ".join(cell.text().split()).translate(_MARKS).strip()


def _count(value: str | None) -> int:
    return int(value) if value and value.isdecimal() and len(value) < 6 else 0
