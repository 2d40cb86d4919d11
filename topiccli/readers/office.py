"""Looking into an Office or OpenDocument package before a library unpacks it.

The workbook library holds a sheet as a full grid up to its last cell, with a copy of a shared
string in every cell, and ends the process if memory runs out.
"""

import io
import re
import zipfile
from functools import reduce
from typing import BinaryIO

from topiccli.readers.limits import check_expansion
from topiccli.text.entries import Unreadable

FREE_CELLS, MAX_BLANKS = 2**24, 20
"""A workbook may span so many cells, or so many for each that it has."""
_PLACE = re.compile(rb"""r(?<=\sr)=["']([A-Za-z]*)(\d+)(?=["'][^<>]{0,999}>)""")
_SHARED = re.compile(rb"""t=["']s["'][^<>]{0,999}>\s*<(?:\w+:)?v>(\d+)""")
_OPEN_ROW = re.compile(rb"(?=<table:table-row\b)")
_OPEN_CELL = re.compile(rb"(?=<table:(?:covered-)?table-cell\b)")
_REPEATS = re.compile(rb"""\A([^>]*-repeated=["'])(\d+)""")


def check_package(package: zipfile.ZipFile, size: int) -> None:
    check_expansion(size, sum(part.file_size for part in package.infolist()))
    tags = 0
    for name in package.namelist():
        with package.open(name) as part:
            while name.endswith(".xml") and (block := part.read(2**20)):
                check_expansion(size, rows=(tags := tags + block.count(b"<")) // 4)


def compacted(file: BinaryIO, size: int) -> BinaryIO:
    """The workbook, without the empty rows and columns that lie before a stray cell."""
    if not zipfile.is_zipfile(file):
        return file  # The older .xls has at most 2^24 cells a sheet.
    with zipfile.ZipFile(file) as package:
        check_package(package, size)
        workbook = _Workbook(package, size)
        changed = {name: xml for name in package.namelist() if (xml := workbook.compact(name))}
        if not changed:
            return file
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as smaller:
            for name in package.namelist():
                smaller.writestr(name, changed.get(name) or package.read(name))
    return copy


class _Workbook:
    def __init__(self, package: zipfile.ZipFile, size: int) -> None:
        self._package, self._size = package, size
        self._spanned = self._cells = self._text = 0
        shared = (name for name in package.namelist() if name.lower().endswith("sharedstrings.xml"))
        strings = re.split(rb"<(?:\w+:)?si\b", b"".join(map(package.read, shared)))
        self._lengths = list(map(len, strings[1:]))

    def compact(self, name: str) -> bytes | None:
        """Check one part. Gives its new content if it needs one."""
        if name != "content.xml" and "sheets/" not in name.lower():
            return None
        xml = self._package.read(name)
        smaller = self._open_document(xml) if name == "content.xml" else self._excel(xml)
        check_expansion(self._size, self._text)
        if self._spanned > max(FREE_CELLS, MAX_BLANKS * self._cells):
            raise Unreadable(
                f"its cells are scattered past the limit of {FREE_CELLS:,}, and {MAX_BLANKS} for"
                " each that is filled",
                "Delete the cells outside the table",
            )
        return smaller

    def _excel(self, xml: bytes) -> bytes | None:
        letters, digits, cells = {b""}, {b"1"}, xml.count(b"c>")
        for start in range(0, len(xml), 2**22):
            some = xml[start : start + 2**22 + 1024]
            if places := _PLACE.findall(some):
                more_letters, more_digits = zip(*places, strict=True)
                letters.update(more_letters)
                digits.update(more_digits)
        if lengths := self._lengths:
            used = map(int, _SHARED.findall(xml))
            self._text += sum(lengths[number] for number in used if number < len(lengths))
        columns, rows = _closed_up(set(map(_column, letters))), _closed_up(set(map(int, digits)))
        is_compact = max(columns) * max(rows) <= max(2**16, 2 * cells)
        self._cells += cells
        self._spanned += (
            max(columns) * max(rows) if is_compact else max(columns.values()) * max(rows.values())
        )
        if is_compact:
            return None
        names = {each: _letters(columns[_column(each)]) for each in letters}
        return _PLACE.sub(lambda at: at[0][:3] + b"%b%d" % (names[at[1]], rows[int(at[2])]), xml)

    def _open_document(self, xml: bytes) -> bytes | None:
        rows, height, widest = _OPEN_ROW.split(xml), 0, 0
        for place, row in enumerate(rows[1:], 1):
            if b"value-type" not in row:
                rows[place], height = _REPEATS.sub(rb"\g<1>1", row), height + 1
                continue
            column, times = 0, _repeats(row)
            for cell in _OPEN_CELL.split(row)[1:]:
                column += _repeats(cell)
                if b"value-type" in cell:
                    widest, self._cells = max(widest, column), self._cells + 1
                    self._text += len(cell) * _repeats(cell) * times
            height += times
        self._spanned += height * widest
        return b"".join(rows)


def _repeats(element: bytes) -> int:
    return int(found[2]) if (found := _REPEATS.match(element)) else 1


def _closed_up(numbers: set[int]) -> dict[int, int]:
    """New numbers in the same order, with one blank left of each gap."""
    new = {0: 0}
    last = 0
    for number in sorted(numbers - {0}):
        new[number], last = new[last] + min(2, number - last), number
    return new


def _column(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - 64, letters.upper()[:8], 0)


def _letters(column: int) -> bytes:
    return _letters((column - 1) // 26) + bytes([65 + (column - 1) % 26]) if column else b""
