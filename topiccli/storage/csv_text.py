"""CSV as we write it: quoted alike by every Python, and never a formula to a spreadsheet."""

import csv
import hashlib
import io
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from typing import IO

_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_SPECIAL = {mark: re.compile(f'[{mark}"\r\n]') for mark in ",\t"}
_MAY_NEED_CARE = re.compile(r"""[",\t\r\n]|^[\s'=+@-]""")
_ANY_NEEDS_CARE = re.compile(r"""[",\t\r\n]|\0[\s'=+@-]""")
_MOST_GUESSES = 16


def _needs_guard(text: str) -> bool:
    # Text that already looks guarded gets another quote, so that `unguard` is an exact inverse.
    bare = text.lstrip("'")
    return bare.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(bare)


def guard(text: str) -> str:
    return "'" + text if _needs_guard(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_guard(cell) else cell


def csv_cell(text: str, mark: str = ",") -> str:
    """The csv module's quoting of `\\r` differs between Pythons."""
    if not _MAY_NEED_CARE.search(text):
        return text
    text = guard(text)
    return '"' + text.replace('"', '""') + '"' if _SPECIAL[mark].search(text) else text


def csv_row(cells: Iterable[str]) -> str:
    """One row, without its end."""
    return ",".join([csv_cell(cell) if _MAY_NEED_CARE.search(cell) else cell for cell in cells])


def csv_lines(columns: Iterable[list[str]]) -> Iterator[str]:
    """The rows of equally long columns, with their ends. Most columns need no quoting at all."""
    quoted = (
        map(csv_cell, cells) if _ANY_NEEDS_CARE.search("\0".join(["", *cells])) else cells
        for cells in columns
    )
    return map("{}\n".format, map(",".join, zip(*quoted, strict=True)))


def restored(read: Callable[[], IO[bytes]], sha256: str) -> IO[bytes] | None:
    """Our table as it was written, if a spreadsheet has only saved it again or added columns."""

    def rows() -> Iterator[list[str]]:
        text = io.TextIOWrapper(read(), "utf-8-sig", "replace", newline="")
        mark = max(",;\t", key=read().readline(2**16).decode(errors="replace").count)
        return filter(any, csv.reader(text, delimiter=mark))

    csv.field_size_limit(sys.maxsize)
    width = len(next(rows(), ()))
    added = [range(start, width) for start in range(width, 1, -1)][:_MOST_GUESSES]
    for extra in added + [range(at, at + 1) for at in range(width - 1)][:_MOST_GUESSES]:
        file, digest = tempfile.TemporaryFile(), hashlib.sha256()  # noqa: SIM115
        for row in rows():
            line = csv_row(map(unguard, row[: extra.start] + row[extra.stop : width])) + "\n"
            file.write(line.encode())
            digest.update(line.encode())
        if digest.hexdigest() == sha256:
            file.flush()
            return file
        file.close()
    return None
