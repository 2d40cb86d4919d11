"""Finding a table's columns by name."""

from collections.abc import Iterable
from typing import NamedTuple

from topiccli.text.documents import Unreadable, some_of

Record = dict[str, str]
"""One row, by column name."""
LOOKAHEAD = 100
"""The rows among which the header must be."""


def folded(name: str) -> str:
    return " ".join(name.replace("\ufeff", "").split()).casefold()


class Wanted(NamedTuple):
    """The columns that a table must have, and by which its header is known."""

    names: tuple[str, ...]
    is_default: bool  # The user named none, so a table's only column will do.
    is_ids: bool = False  # The names are choices for the id column, and any one will do.

    def is_among(self, names: Iterable[str]) -> bool:
        present = set(map(folded, names))
        return (any if self.is_ids else all)(folded(name) in present for name in self.names)

    def missing(self, names: list[str]) -> Unreadable:
        absent = [name for name in self.names if folded(name) not in map(folded, names)]
        cause = f"no column is named {some_of(absent)}. The columns are {some_of(names, 40)}"
        if self.is_ids:
            return Unreadable(cause, "Head the column of document ids `id`")
        return Unreadable(cause, "Name the one with the text by --text-column")


def column_named(name: str, names: Iterable[str]) -> str | None:
    """The column with this name in any letter case; among several, the one spelled just so."""
    found = [each for each in names if folded(each) == folded(name)]
    if len(found) > 1 and name not in found:
        raise Unreadable(f"the columns {some_of(found)} could each be '{name}'", "Rename one")
    return name if name in found else next(iter(found), None)
