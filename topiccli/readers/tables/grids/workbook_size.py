"""Measuring a workbook before the library loads it.

The library holds a sheet as a full grid up to its last cell, with a copy of a shared string in
every cell, and ends the process if memory runs out. So the sheets' XML is checked against the
limits first. One stray cell at XFD1048576 would span 17 billion, so the empty rows and columns
before such a cell are closed up.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from topiccli.readers.limits import check_expansion, check_package
from topiccli.readers.tables.grids.merged_cells import Merge
from topiccli.readers.tables.grids.shown_numbers import excel_as_shown, ods_as_shown, padded_styles
from topiccli.text.entries import Unreadable

FREE_CELLS = 2**24
MAX_BLANKS = 20
"""A workbook may span FREE_CELLS cells, or MAX_BLANKS for each that is filled."""
_SMALL_SHEET = 2**16  # cells
_BLOCK = 2**22  # bytes of XML that are searched at once

_EXCEL_PLACE = re.compile(rb"""r(?<=\sr)=["']([A-Za-z]*)(\d+)(?=["'][^<>]{0,999}>)""")
_EXCEL_SHARED = re.compile(rb"""t=["']s["'][^<>]{0,999}>\s*<(?:\w+:)?v>(\d+)""")
_EXCEL_MERGE = re.compile(rb"""(?<=mergeCell ref=["'])([A-Z]{1,3})(\d{1,7}):[A-Z]+(\d{1,7})""")
_ODS_SHEET = re.compile(rb"<table:table\s")
_ODS_HEIGHT = re.compile(rb"""[^>]*number-rows-spanned=["'](\d{1,7})""")
_ODS_ROW = re.compile(rb"(?=<table:table-row\b)")
_ODS_CELL = re.compile(rb"(?=<table:(?:covered-)?table-cell\b)")
_ODS_REPEATS = re.compile(rb"""\A([^>]*-repeated=["'])(\d+)""")


class Measured(NamedTuple):
    file: BinaryIO
    ods_merges: list[list[Merge]] | None = None  # of each sheet, as the library does not give them


def measured(file: BinaryIO, size: int) -> Measured:
    """Return the workbook without the gaps before stray cells, and with numbers as shown."""
    if file.read(2) != b"PK":  # An .xls may hold a zip, which `is_zipfile` would find.
        return Measured(file)  # It has at most 2^24 cells a sheet.
    with zipfile.ZipFile(file) as package:
        check_package(package, size)
        measure = _WorkbookMeasure(package)
        styles = padded_styles(package, size)
        changed = {}
        for name in package.namelist():
            if name == "content.xml":
                xml = package.read(name)
                new = ods_as_shown(measure.add_ods(xml) or xml)
            elif "sheets/" in name.lower():
                xml = package.read(name)
                new = excel_as_shown(measure.add_excel_sheet(xml) or xml, styles)
            else:
                continue
            measure.check(size)
            if new != xml:
                changed[name] = new
        if not changed:
            return Measured(file, measure.ods_merges)
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as rewritten:
            for name in package.namelist():
                rewritten.writestr(name, changed.get(name) or package.read(name))
    return Measured(copy, measure.ods_merges)


class _WorkbookMeasure:
    """What the sheets so far will take in memory."""

    def __init__(self, package: zipfile.ZipFile) -> None:
        self.ods_merges: list[list[Merge]] | None = None
        self._spanned_cells = 0
        self._filled_cells = 0
        self._text_bytes = 0
        shared = (name for name in package.namelist() if name.lower().endswith("sharedstrings.xml"))
        _, *strings = re.split(rb"<(?:\w+:)?si\b", b"".join(map(package.read, shared)))
        self._shared_lengths = [len(string) for string in strings]

    def check(self, size: int) -> None:
        """Refuse a workbook of `size` bytes that is past a limit."""
        check_expansion(size, self._text_bytes)
        if self._spanned_cells > max(FREE_CELLS, MAX_BLANKS * self._filled_cells):
            raise Unreadable(
                f"its cells are scattered past the limit of {FREE_CELLS:,}, and {MAX_BLANKS} for"
                " each that is filled",
                "Delete the cells outside the table",
            )

    def add_excel_sheet(self, xml: bytes) -> bytes | None:
        """Count a sheet, and return its XML closed up if it is mostly gaps."""
        if lengths := self._shared_lengths:
            used = map(int, _EXCEL_SHARED.findall(xml))
            self._text_bytes += sum(lengths[number] for number in used if number < len(lengths))
        filled = xml.count(b"c>")
        self._filled_cells += filled

        letters, digits = _used_places(xml)
        for column, first, last in _EXCEL_MERGE.findall(xml):
            letters.add(column)
            digits.update((first, last))
        columns = _closed_up({_column_number(each) for each in letters})
        rows = _closed_up({int(each) for each in digits})
        spanned = max(columns) * max(rows)
        if spanned <= max(_SMALL_SHEET, 2 * filled):
            self._spanned_cells += spanned
            return None
        self._spanned_cells += max(columns.values()) * max(rows.values())
        new_letters = {each: _column_letters(columns[_column_number(each)]) for each in letters}

        def moved(place: re.Match[bytes]) -> bytes:
            opening = place[0][: len('r="')]
            return b"%b%b%d" % (opening, new_letters[place[1]], rows[int(place[2])])

        def moved_merge(merge: re.Match[bytes]) -> bytes:
            column = new_letters[merge[1]]
            return b"%b%d:%b%d" % (column, rows[int(merge[2])], column, rows[int(merge[3])])

        return _EXCEL_MERGE.sub(moved_merge, _EXCEL_PLACE.sub(moved, xml))

    def add_ods(self, xml: bytes) -> bytes | None:
        """Count all sheets, and return their XML with one row for each run of empty ones."""
        parts = _ODS_ROW.split(xml)
        height = width = 0
        has_gap = False
        for place, row in enumerate(parts[1:], 1):
            row_repeats = _repeats(row)
            if b"value-type" not in row:
                parts[place] = _ODS_REPEATS.sub(rb"\g<1>1", row)
                has_gap |= row_repeats > 1
                height += 1
                continue
            height += row_repeats
            column = 0
            for cell in _ODS_CELL.split(row)[1:]:
                column += _repeats(cell)
                if b"value-type" in cell:
                    width = max(width, column)
                    self._filled_cells += 1
                    self._text_bytes += len(cell) * _repeats(cell) * row_repeats
        self._spanned_cells += height * width
        closed = b"".join(parts)
        self.ods_merges = [list(_ods_merges(sheet)) for sheet in _ODS_SHEET.split(closed)[1:]]
        return closed if has_gap else None


def _ods_merges(sheet: bytes) -> Iterator[Merge]:
    number = 0
    for row in _ODS_ROW.split(sheet)[1:] if b"rows-spanned" in sheet else ():
        column = 0
        for cell in _ODS_CELL.split(row)[1:]:
            if height := _ODS_HEIGHT.match(cell):
                yield Merge(column, number, number + int(height[1]) - 1)
            column += _repeats(cell)
        number += _repeats(row)


def _used_places(xml: bytes) -> tuple[set[bytes], set[bytes]]:
    """Return the letters of the columns, and the numbers of the rows, that a sheet mentions."""
    letters, digits = {b""}, {b"1"}
    for start in range(0, len(xml), _BLOCK):
        if places := _EXCEL_PLACE.findall(xml[start : start + _BLOCK + 1024]):
            more_letters, more_digits = zip(*places, strict=True)
            letters.update(more_letters)
            digits.update(more_digits)
    return letters, digits


def _repeats(element: bytes) -> int:
    found = _ODS_REPEATS.match(element)
    return int(found[2]) if found else 1


def _closed_up(numbers: set[int]) -> dict[int, int]:
    """Return a new number for each, in the same order, with one blank left of each gap."""
    new = {0: 0}
    last = 0
    for number in sorted(numbers - {0}):
        new[number] = new[last] + min(2, number - last)
        last = number
    return new


def _column_number(letters: bytes) -> int:
    """Return 1 for `A`, and 27 for `AA`."""
    number = 0
    for letter in letters.upper()[:8]:
        number = 26 * number + letter - ord("A") + 1
    return number


def _column_letters(number: int) -> bytes:
    if not number:
        return b""
    before, last = divmod(number - 1, 26)
    return _column_letters(before) + bytes([ord("A") + last])
