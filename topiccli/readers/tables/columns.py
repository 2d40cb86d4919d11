"""The columns that a table is asked for, and finding them by name."""

from collections.abc import Iterable
from typing import NamedTuple
from unicodedata import normalize

from topiccli.config.settings import InputSettings
from topiccli.messages import option, some_of
from topiccli.readers.encodings import BAD_BYTES, zero_bytes
from topiccli.text.entries import Skipped, Unreadable

Record = dict[str, str]
"""One row, by column name."""
TableEntry = Record | Unreadable | Skipped
"""What the reader of a table yields."""
LOOKAHEAD = 100
"""The rows among which the header, or a row with the wanted columns, must be."""
_SPELLINGS = {
    "title": (
        "title",
        "article title",
        "articletitle",
        "document title",
        "ti",
        "t1",
        "%t",
        "title-题名",
        "题名",
        "标题",
        "篇名",
    ),
    "abstract": (
        "abstract",
        "abstract note",
        "abstracttext",
        "abstract_inverted_index",
        "ab",
        "%x",
        "summary-摘要",
        "摘要",
    ),
}
"""What lists of references call the two columns that are their text."""


def folded(name: str) -> str:
    """Return a column's name as it is compared: case, spacing and Unicode form do not count."""
    return normalize("NFC", " ".join(name.replace("\ufeff", "").split())).casefold()


class WantedColumns(NamedTuple):
    """The columns that a table must have, and by which its header is known."""

    names: tuple[str, ...]
    is_default: bool  # The user named none, so a table's only column will do.
    is_ids: bool = False  # The names are choices for the id column, and any one will do.
    others: tuple[str, ...] = ()  # further columns that are asked for
    columns: tuple[str, ...] = ()  # the names of all columns, if the table has no header
    header_rows: int | None = None
    is_quoted: bool = False  # Quotes always pair up, even between tabs.
    fix: str = ""  # what to do about a table that has none of the choices

    @classmethod
    def of(cls, settings: InputSettings) -> "WantedColumns":
        """Return the columns that documents are made of under these settings."""
        return cls(
            names=settings.text_column or ("text",),
            is_default=not settings.text_column,
            others=(settings.id_column,) if settings.id_column else (),
            columns=settings.columns,
            header_rows=settings.header_rows,
            is_quoted=(settings.input_format or "").lower().startswith("csv"),
        )

    def is_among(self, names: Iterable[str]) -> bool:
        """Return whether a table with these columns has the wanted ones."""
        return bool(self.found_among(names))

    def found_among(self, names: Iterable[str]) -> tuple[str, ...]:
        """Return which of a table's columns are the wanted ones; none if it lacks any.

        Where none is named and there is no `text`, a title and an abstract stand in for it.
        """
        present = {folded(name): name for name in names}
        found = tuple(name for name in self.names if folded(name) in present)
        if self.is_ids or len(found) == len(self.names):
            return found
        columns = []
        for name in _SPELLINGS if self.is_default else map(folded, self.names):
            spellings = [present[each] for each in _SPELLINGS.get(name, [name]) if each in present]
            if not spellings:
                return ()
            columns.append(spellings[0])
        return tuple(columns)

    def missing(self, names: list[str]) -> Unreadable:
        """Return the fault of a table that has these columns, and not the wanted ones."""
        if "\0" in "".join(names):
            return Unreadable(zero_bytes().text, f"Try {option('encoding', 'utf-16le')}")
        if self.is_ids and BAD_BYTES in "".join(names):
            fix = f"Save it as UTF-8, or name the encoding of all files with {option('encoding')}"
            return Unreadable("its header is in another encoding", fix)
        absent = [name for name in self.names if folded(name) not in map(folded, names)]
        cause = f"no column is named {some_of(absent)}. The columns are {some_of(names, 40)}"
        if self.is_ids:
            fix = self.fix
        else:
            fix = (
                f"Name the one with the text by {option('text_column')}."
                f" If there is no header, give {option('columns')}"
            )
        return Unreadable(cause, fix)


def column_named(name: str, names: Iterable[str]) -> str | None:
    """Return the column with this name in any letter case; of several, the one spelled just so."""
    wanted = folded(name)
    found = [each for each in names if folded(each) == wanted]
    if name in found:
        return name
    if len(found) > 1:
        raise Unreadable(f"the columns {some_of(found)} could each be '{name}'", "Rename one")
    return found[0] if found else None
