"""Writing the text files of a store."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from topiccli.cells import guard

_SPECIAL = re.compile(r'[",\r\n]')
_MAY_NEED_CARE = re.compile(r"""[",\r\n]|^[\s'=+@-]""")


def create(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", newline="\n")


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with create(path) as file:
        file.writelines(f"{line}\n" for line in lines)


def csv_row(cells: Iterable[str]) -> str:
    """One row, without its end. The csv module's quoting of `\\r` differs between Pythons."""
    return ",".join([_cell(cell) if _MAY_NEED_CARE.search(cell) else cell for cell in cells])


def _cell(text: str) -> str:
    text = guard(text)
    return '"' + text.replace('"', '""') + '"' if _SPECIAL.search(text) else text
