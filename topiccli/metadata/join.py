"""A table of metadata, joined to the documents by id."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import chain
from unicodedata import normalize

from topiccli.config.settings import InputSettings
from topiccli.errors import InputError
from topiccli.messages import counted, option, some_of
from topiccli.storage import privacy
from topiccli.storage.csv_text import csv_row, unguard

log = logging.getLogger(__name__)
MAX_BLANK_CELLS = 10_000_000
_EXTENSION = re.compile(r"\.[A-Za-z]\w{0,7}(?:\.(?:gz|bz2|xz))?\Z")


def check_sparseness(rows: int, columns: Collection[str], cells: int) -> None:
    """Refuse rows that each bring new columns. In a full table they would cost their square."""
    if rows * len(columns) > max(MAX_BLANK_CELLS, 100 * cells):
        raise InputError(
            f"The metadata has {len(columns):,} columns, such as {some_of(list(columns)[-3:])},"
            f" that nearly all rows lack. That passes the limit of {MAX_BLANK_CELLS:,} blank"
            " cells, and of 100 for each filled one. Give the rows the same keys, or drop those."
        )


class Metadata:
    """Rows by their key. A key is a document's id, or a path that fits only that document."""

    def __init__(self, columns: list[str], rows: dict[str, tuple[str, ...]]) -> None:
        self.columns = columns
        self._rows = rows  # A row may stop short of the last columns.
        self._unused = set(rows)
        self._missing = 0  # documents that have no row
        self._first_missing = ""
        self._fits: dict[str, dict[str, None]] = {}  # by key: the first documents that it fits
        self._exact: set[str] = set()  # keys that are a document's id
        self._is_reported = False

    def see(self, names: Iterable[str]) -> None:
        """Learn the documents' ids, all before any `row`. A key need not be a file's whole path."""
        for name in names:
            if (own := self._own_key(name)) in self._rows:
                self._exact.add(own)
                continue
            for key in self._keys_fitting(name):
                if len(fits := self._fits.setdefault(key, {})) < 2:
                    fits[name] = None

    def _own_key(self, name: str) -> str:
        """Return the key that is this id in either Unicode form, or else the id.

        A Mac writes the `é` of a file's name as a letter and a mark (NFD), and people as one.
        """
        return name if name in self._rows else self._composed.get(normalize("NFC", name), name)

    @cached_property
    def _composed(self) -> dict[str, str]:
        return {normalize("NFC", key): key for key in self._rows if not key.isascii()}

    def _keys_fitting(self, name: str) -> Iterator[str]:
        """Yield the keys that end with this path or that it ends with, extension aside."""
        name = normalize("NFC", name)
        for path in dict.fromkeys([name, _EXTENSION.sub("", name)]):
            yield from self._by_ending.get(path, ())
            for ending in _endings(path)[1:]:
                yield from self._by_path.get(ending, ())

    @cached_property
    def _by_path(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for key in self._rows:
            found.setdefault(normalize("NFC", key).replace("\\", "/"), []).append(key)
        return found

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path, keys in self._by_path.items():
            for ending in _endings(path):
                found.setdefault(ending, []).extend(keys)
        return found

    @cached_property
    def _key_of(self) -> dict[str, str]:
        """For documents that have no row by their id: the one key that fits only them."""
        document_of = {
            key: next(iter(documents))
            for key, documents in self._fits.items()
            if len(documents) == 1 and key not in self._exact
        }
        keys = Counter(document_of.values())
        return {document: key for key, document in document_of.items() if keys[document] == 1}

    def row(self, name: str) -> dict[str, str]:
        """Return a document's filled cells, and remember for `report` what does not match."""
        name = self._key_of.get(name) or self._own_key(name)
        if name not in self._rows:
            self._missing += 1
            self._first_missing = self._first_missing or name
        self._unused.discard(name)
        cells = zip(self.columns, self._rows.get(name, ()), strict=False)
        return {column: cell for column, cell in cells if cell}

    def rows(self, names: list[str]) -> list[dict[str, str]]:
        """Return the rows of a batch of documents. Paths are matched within the batch."""
        self._fits = {}
        vars(self).pop("_key_of", None)
        self.see(names)
        return [self.row(name) for name in names]

    def report(self) -> None:
        """Warn, once, of the rows that joined no document, and the documents that found no row."""
        if self._is_reported:
            return
        self._is_reported = True
        table = option("metadata")
        if shared := sorted(key for key in self._unused if len(self._fits.get(key, ())) > 1):
            log.warning(
                "%s: %s joined no file, as each fits several: '%s' fits %s. Give whole paths in"
                " its column of ids.",
                table,
                counted(len(shared), "name"),
                shared[0],
                some_of(list(self._fits[shared[0]])),
            )
            self._unused -= set(shared)
        if self._unused:
            rows = counted(len(self._unused), "row")
            names = some_of(sorted(self._unused))
            log.warning("%s: no document matches the id of %s: %s.", table, rows, names)
        if self._missing:
            documents = counted(self._missing, "document")
            log.warning(
                "%s has no row for %s, such as '%s'.", table, documents, self._first_missing
            )

    def text(self) -> str:
        """Return the table as CSV, sorted by id."""
        rows = (
            [name, *row] + [""] * (len(self.columns) - len(row))
            for name, row in sorted(self._rows.items())
        )
        return "".join(f"{csv_row(row)}\n" for row in chain([["id", *self.columns]], rows))


def _endings(path: str) -> list[str]:
    """Return `a/b/c`, `b/c` and `c` for the first of them."""
    steps = path.rsplit("/", 16)
    return ["/".join(steps[start:]) for start in range(len(steps))]


def read_metadata(settings: InputSettings) -> Metadata:
    """Return the table that the settings name."""
    from topiccli.readers.keyed_table import id_columns, keyed_rows

    privacy.note_files([str(settings.metadata)])
    columns: dict[str, None] = {}
    rows: dict[str, tuple[str, ...]] = {}
    given = 0
    path = str(settings.metadata)
    for key, cells in keyed_rows(path, settings, option("metadata", path), id_columns(settings)):
        name = unguard(key)
        if name in rows:
            raise InputError(f"{settings.metadata}: the id '{name}' is repeated. Keep one row.")
        columns.update(dict.fromkeys(cells))
        given += len(cells)
        check_sparseness(len(rows), columns, given)
        rows[name] = tuple(unguard(cells.get(column, "")) for column in columns)
    return Metadata([unguard(column) for column in columns], rows)
