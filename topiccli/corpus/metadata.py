"""The table of `--metadata`, joined to the documents by id."""

import logging
from collections.abc import Collection
from itertools import chain

from topiccli.config.settings import Input
from topiccli.errors import InputError
from topiccli.folders.csv_text import csv_row, unguard
from topiccli.text.wording import counted, some_of

log = logging.getLogger(__name__)
MAX_BLANK_CELLS = 10_000_000


def check_sparseness(rows: int, columns: Collection[str], cells: int) -> None:
    """Metadata is a full table, so rows that each bring a new column would cost their square."""
    if rows * len(columns) > max(MAX_BLANK_CELLS, 100 * cells):
        raise InputError(
            f"The metadata has {len(columns):,} columns, such as {some_of(list(columns)[-3:])},"
            f" that nearly all rows lack: past the limit of {MAX_BLANK_CELLS:,} blank cells and"
            " 100 for each that is given. Give the rows the same keys, or drop those keys."
        )


class Metadata:
    def __init__(self, columns: list[str], rows: dict[str, tuple[str, ...]]) -> None:
        self.columns, self._rows = columns, rows  # A row may stop short of the last columns.
        self._unused = set(rows)
        self._missing, self._first_missing = 0, ""

    def row(self, name: str) -> dict[str, str]:
        """The filled cells for a document. Remembers what does not match, for `report`."""
        if name not in self._rows:
            self._missing += 1
            self._first_missing = self._first_missing or name
        self._unused.discard(name)
        cells = zip(self.columns, self._rows.get(name, ()), strict=False)
        return {column: cell for column, cell in cells if cell}

    def report(self) -> None:
        if self._unused:
            rows, names = counted(len(self._unused), "row"), some_of(sorted(self._unused))
            log.warning("--metadata: no document matches the id of %s: %s.", rows, names)
        if self._missing:
            documents = counted(self._missing, "document")
            log.warning(
                "--metadata has no row for %s, such as '%s'.", documents, self._first_missing
            )

    def text(self) -> str:
        """As CSV, by id."""
        rows = (
            [name, *row, *[""] * (len(self.columns) - len(row))]
            for name, row in sorted(self._rows.items())
        )
        return "".join(f"{csv_row(row)}\n" for row in chain([["id", *self.columns]], rows))


def read_metadata(settings: Input) -> Metadata:
    from topiccli.text.readers.rows import keyed_rows

    columns: dict[str, None] = {}
    rows: dict[str, tuple[str, ...]] = {}
    given = 0
    for key, cells in keyed_rows(str(settings.metadata), settings):
        name = unguard(key)
        if name in rows:
            raise InputError(f"{settings.metadata}: the id '{name}' is repeated. Keep one row.")
        columns.update(dict.fromkeys(cells))
        check_sparseness(len(rows), columns, given := given + len(cells))
        rows[name] = tuple(unguard(cells.get(column, "")) for column in columns)
    return Metadata([unguard(column) for column in columns], rows)
