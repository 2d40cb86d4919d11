"""A table as a value: its columns, and rows that may still be on their way."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from typing import Annotated, Any, NamedTuple, get_args, get_origin

Row = Sequence[Any]

# For the fields of a record: a number, and how people see it.
Number = Annotated[int, "d"]
Count = Annotated[int, ","]
Share = Annotated[float, ".1%"]

_BAR_CHARACTERS = 24
_PAGE_ROWS = 5000
_PAGE_CELLS = 2**18


class Column(NamedTuple):
    """A cell is text, a number, None or a list of texts. For people it may be a tuple of lines."""

    name: str
    spec: str = ""  # how people see its numbers, such as ".1%" or ","; "" for text
    is_metadata: bool = False  # the user's own cells: text that may spell numbers or dates
    written_spec: str = ""  # how CSV spells its numbers, if not in their shortest form
    wraps: bool = False  # whether a workbook breaks its long text into lines


class Vector(NamedTuple):
    """A cell is an array that fills a column for each of `names`, or None for blank ones."""

    names: Sequence[str]
    sums_to_one: bool  # if so it is written to eight decimals, and else to seven digits


class Entries(NamedTuple):
    """A cell is a ranked list of named tuples, of which these `fields` are shown.

    A flat table has numbered columns for the first `most` entries, or else a row for each entry.
    """

    name: str
    fields: Sequence[str]
    most: int | None = None


AnyColumn = Column | Vector | Entries


class Pages:
    """Rows that arrive a page at a time. A writer finishes each before it asks for the next."""

    def __init__(self, pages: Iterable[Sequence[Row]]) -> None:
        self.pages = pages

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(self.pages)


class Table(NamedTuple):
    name: str  # the key of the rows in JSON, and the name of the sheet in a workbook
    columns: Sequence[AnyColumn]
    rows: Iterable[Row]
    title: str = ""  # shown to people only

    @classmethod
    def of(cls, name: str, kind: type[tuple], records: Iterable[Row], title: str = "") -> "Table":
        """Return a table of named tuples of one `kind`, with a column for each of its fields.

        A field that is `Annotated` with a format, as `Share` is, is shown to people in it.
        """
        columns = [_column(field, hint) for field, hint in kind.__annotations__.items()]
        return cls(name, columns, records, title)

    @classmethod
    def of_dicts(cls, name: str, records: Sequence[dict[str, Any]]) -> "Table":
        keys = list(dict.fromkeys(chain.from_iterable(records)))
        rows = ([record.get(key) for key in keys] for record in records)
        return cls(name, [Column(str(key)) for key in keys], rows)

    def header(self) -> list[Column]:
        """Return the columns as they are written, with one for each number of a vector."""
        return [each for column in self.columns for each in written_columns(column)]

    def pages(self) -> Iterator[Sequence[Row]]:
        """Yield the rows a bounded number at a time. No page is empty."""
        if isinstance(self.rows, Pages):
            yield from filter(None, self.rows.pages)
            return
        size = min(_PAGE_ROWS, 1 + _PAGE_CELLS // max(len(self.header()), 1))
        rows = iter(self.rows)
        while page := list(islice(rows, size)):
            yield page

    def without(self, name: str) -> "Table":
        """Return the table less one of its columns."""
        kept = [
            at
            for at, column in enumerate(self.columns)
            if isinstance(column, Vector) or column.name != name
        ]
        rows = ([row[at] for at in kept] for row in self.rows)
        return self._replace(columns=[self.columns[at] for at in kept], rows=rows)

    def headed(self, **headings: str) -> "Table":
        """Return the table with other headings for the columns of these names."""
        columns = [
            column._replace(name=headings.get(column.name, column.name))
            if isinstance(column, Column)
            else column
            for column in self.columns
        ]
        return self._replace(columns=columns)


def written_columns(column: AnyColumn) -> list[Column]:
    if isinstance(column, Vector):
        return [Column(name) for name in column.names]
    return [column if isinstance(column, Column) else Column(column.name)]


def _column(name: str, hint: Any) -> AnyColumn:
    if get_origin(hint) is Annotated:
        return Column(name, hint.__metadata__[0])
    if get_origin(hint) is list and hasattr(entry := get_args(hint)[0], "_fields"):
        return Entries(name, entry._fields)
    return Column(name)


def round7(value: float) -> float:
    """Return a number cut to the seven digits that the model's single precision holds."""
    return float(f"{value:.7g}")


def bars(values: Sequence[float]) -> list[str]:
    """Return a bar for each value, the longest for the largest, to an eighth of a character."""
    scale = 8 * _BAR_CHARACTERS / (max(values, default=0) or 1)
    lengths = (divmod(round(value * scale), 8) for value in values)
    return ["█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip() for whole, eighths in lengths]


def distinct(names: Iterable[str], taken: Iterable[str]) -> list[str]:
    """Return names for more columns, numbered where they would repeat one in any letter case."""
    seen = {name.casefold() for name in taken}
    found = []
    for name in names:
        options = chain([name], (f"{name}_{number}" for number in count(2)))
        free = next(each for each in options if each.casefold() not in seen)
        found.append(free)
        seen.add(free.casefold())
    return found
