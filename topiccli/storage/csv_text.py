"""CSV as we write it: quoted alike by every Python, and never a formula to a spreadsheet."""

import re
from collections.abc import Iterable, Iterator

_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_SPECIAL = {mark: re.compile(f'[{mark}"\r\n]') for mark in ",\t"}
_MAY_NEED_CARE = re.compile(r"""[",\t\r\n]|^[\s'=+@-]""")
_ANY_NEEDS_CARE = re.compile(r"""[",\t\r\n]|\0[\s'=+@-]""")


def _needs_guard(text: str) -> bool:
    # Text that already looks guarded gets another quote, so that `unguard` is an exact inverse.
    bare = text.lstrip("'")
    return bare.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(bare)


def guard(text: str) -> str:
    return "'" + text if _needs_guard(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_guard(cell) else cell


def csv_cell(text: str, mark: str = ",") -> str:
    """Return a cell as it is written. The csv module's quoting of `\\r` varies by Python."""
    if not _MAY_NEED_CARE.search(text):
        return text
    text = guard(text)
    return '"' + text.replace('"', '""') + '"' if _SPECIAL[mark].search(text) else text


def csv_row(cells: Iterable[str]) -> str:
    """Return one row, without its end."""
    return ",".join([csv_cell(cell) if _MAY_NEED_CARE.search(cell) else cell for cell in cells])


def csv_lines(columns: Iterable[list[str]]) -> Iterator[str]:
    """Return the rows of equally long columns, with their ends. Most columns need no quoting."""
    quoted = (
        map(csv_cell, cells) if _ANY_NEEDS_CARE.search("\0".join(["", *cells])) else cells
        for cells in columns
    )
    return map("{}\n".format, map(",".join, zip(*quoted, strict=True)))
