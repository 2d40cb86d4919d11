"""What a view returns, and how its records become flat, nested or tables for people.

This is the only place that knows those three forms. A writer takes the one that its format needs.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from topiccli.present.table import (
    AnyColumn,
    Column,
    Entries,
    Pages,
    Row,
    Table,
    Vector,
    distinct,
    written_columns,
)
from topiccli.present.vectors import vector_values

Records = list[dict[str, Any]]
"""Plain dicts, which `pandas.DataFrame` and `polars.DataFrame` take."""

_SHARED_FIELDS = ("item", "value", "text")
"""The columns that several lists of one record share, when each entry gets a row."""


@dataclass(frozen=True)
class View:
    """The result of a view. Its rows may be a stream, so only one form of it can be read."""

    table: Table  # the records
    for_people: Callable[[], Iterable[Table]] | None = None  # by default, the flat table
    flat_names: Mapping[str, str] = field(default_factory=dict)  # of columns that differ there
    not_in_flat: Sequence[str] = ()  # columns that the flat table does without
    summary: Mapping[str, Any] = field(default_factory=dict)  # figures for the whole
    remarks: Mapping[str, Any] = field(default_factory=dict)  # too long to repeat on every row

    def flat(self) -> Table:
        """Return a table with one value in a cell. Each row repeats the summary."""
        table = self._with_summary()
        for name in self.not_in_flat:
            table = table.without(name)
        table = _entries_as_rows(_entries_as_columns(table))
        columns = [
            column._replace(name=self.flat_names.get(column.name, column.name))
            if isinstance(column, Column)
            else column
            for column in table.columns
        ]
        return _with_distinct_names(table._replace(columns=columns))

    def nested(self) -> Table:
        """Return a table in which each entry is a dict. Each row repeats the summary."""
        return _with_distinct_names(_entries_as_dicts(self._with_summary()))

    def tables_for_people(self) -> Iterable[Table]:
        return self.for_people() if self.for_people else [self.flat()]

    def records(self) -> Records:
        """Return a dict for each row of the flat table."""
        return _dicts(self.flat())

    def nested_records(self) -> Records:
        return _dicts(self.nested())

    def document(self) -> dict[str, Any]:
        """Return the summary, the nested records and the remarks as one object."""
        records = _dicts(_entries_as_dicts(self.table))
        return {**self.summary, self.table.name: records, **self.remarks}

    def _with_summary(self) -> Table:
        if not self.summary:
            return self.table
        columns = [*self.table.columns, *map(Column, self.summary)]
        return _reshaped(self.table, columns, lambda row: [[*row, *self.summary.values()]])


def written_pages(table: Table) -> Iterator[Sequence[Row]]:
    """Yield the pages of a table with a cell for each column of its header."""
    for page in table.pages():
        if not any(isinstance(column, Vector) for column in table.columns):
            yield page
            continue
        parts = [
            vector_values(column, cells) if isinstance(column, Vector) else zip(cells)
            for column, cells in zip(table.columns, zip(*page, strict=True), strict=True)
        ]
        yield [list(chain.from_iterable(row)) for row in zip(*parts, strict=True)]


def _dicts(table: Table) -> Records:
    names = [column.name for column in table.header()]
    return [dict(zip(names, row, strict=True)) for page in written_pages(table) for row in page]


def _reshaped(
    table: Table, columns: Sequence[AnyColumn], rows_of: Callable[[Row], Iterable[Row]]
) -> Table:
    """Return the table with other columns, and with the rows that `rows_of` makes of each row."""

    def changed(rows: Iterable[Row]) -> Iterator[Row]:
        return chain.from_iterable(map(rows_of, rows))

    if isinstance(table.rows, Pages):
        pages = (list(changed(page)) for page in table.rows.pages)
        return table._replace(columns=columns, rows=Pages(pages))
    return table._replace(columns=columns, rows=changed(table.rows))


def _lists(table: Table) -> dict[int, Entries]:
    return {at: column for at, column in enumerate(table.columns) if isinstance(column, Entries)}


def _fields(column: Entries, entry: Any) -> list[Any]:
    return [getattr(entry, name) for name in column.fields]


def _entries_as_dicts(table: Table) -> Table:
    if not (lists := _lists(table)):
        return table

    def nest(row: Row) -> list[Row]:
        cells = list(row)
        for at, column in lists.items():
            cells[at] = [{name: getattr(e, name) for name in column.fields} for e in row[at]]
        return [cells]

    columns = [Column(each.name) if isinstance(each, Entries) else each for each in table.columns]
    return _reshaped(table, columns, nest)


def _entries_as_columns(table: Table) -> Table:
    """Spread each list of bounded length over columns such as `top_1_topic` and `top_1_share`."""
    lists = {at: (column, column.most) for at, column in _lists(table).items() if column.most}
    if not lists:
        return table
    columns = list(table.columns)
    from_the_right = sorted(lists.items(), reverse=True)
    for at, (column, most) in from_the_right:
        columns[at : at + 1] = [
            Column(f"{column.name}_{rank}_{name}")
            for rank in range(1, most + 1)
            for name in column.fields
        ]

    def spread(row: Row) -> list[Row]:
        cells = list(row)
        for at, (column, most) in from_the_right:
            values = [getattr(entry, name) for entry in row[at] for name in column.fields]
            blanks = [None] * (most * len(column.fields) - len(values))
            cells[at : at + 1] = values + blanks
        return [cells]

    return _reshaped(table, columns, spread)


def _entries_as_rows(table: Table) -> Table:
    """Give each entry of the adjacent lists a row, which repeats the rest of its record."""
    if not (lists := _lists(table)):
        return table
    start = min(lists)
    stop = max(lists) + 1
    is_single = len(lists) == 1
    names = ["rank", *lists[start].fields] if is_single else ["part", "rank", *_SHARED_FIELDS]

    def entry_cells(row: Row) -> Iterator[list[Any]]:
        if is_single and not row[start]:  # The record still gets a row.
            yield []
        for at, column in lists.items():
            part = [] if is_single else [column.name]
            for rank, entry in enumerate(row[at], 1):
                yield [*part, rank, *_fields(column, entry)]

    def rows_of(row: Row) -> Iterator[Row]:
        for cells in entry_cells(row):
            blanks = [None] * (len(names) - len(cells))
            yield [*row[:start], *cells, *blanks, *row[stop:]]

    columns = [*table.columns[:start], *map(Column, names), *table.columns[stop:]]
    return _reshaped(table, columns, rows_of)


def _with_distinct_names(table: Table) -> Table:
    """Number each name that follows the user's own columns and would repeat one of them."""
    own = [at for at, c in enumerate(table.columns) if isinstance(c, Column) and c.is_metadata]
    if not own:
        return table
    before = table.columns[: own[-1] + 1]
    after = table.columns[own[-1] + 1 :]
    taken = [each.name for column in before for each in written_columns(column)]
    wanted = [each.name for column in after for each in written_columns(column)]
    free = iter(distinct(wanted, taken))
    renamed = [
        column._replace(names=[next(free) for _ in column.names])
        if isinstance(column, Vector)
        else column._replace(name=next(free))
        for column in after
    ]
    return table._replace(columns=[*before, *renamed])
