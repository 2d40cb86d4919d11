"""Writing the text files of a store."""

from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from topiccli.folders.csv_text import csv_row as csv_row


def create(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", newline="\n")


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with create(path) as file:
        file.writelines(f"{line}\n" for line in lines)
