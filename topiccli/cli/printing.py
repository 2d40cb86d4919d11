"""Where a command's tables go: `--format`, `-o`, and columns that line up in a terminal."""

import json
import logging
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from topiccli.cli.display import printable
from topiccli.cli.streams import destination, is_standard_output
from topiccli.errors import InputError

if TYPE_CHECKING:
    from topiccli.present.table import Table
    from topiccli.present.view import View

log = logging.getLogger(__name__)

FORMATS = ("table", "csv", "tsv", "json", "jsonl", "markdown", "xlsx")
_EXTENSIONS = {name: name for name in FORMATS if name != "table"}
_EXTENSIONS |= {"txt": "table", "md": "markdown", "ndjson": "jsonl"}


def choose_format(format: str | None, output: Path | None, default: str = "table") -> str:
    """Return `--format`, else that of `-o`'s extension, else the default. Call it before work."""
    if format is not None:
        name = format.strip().lower()
        if name not in FORMATS and name not in _EXTENSIONS:
            raise InputError(f"--format cannot be {format!r}. Use one of {', '.join(FORMATS)}.")
        if name == "xlsx" and is_standard_output(output):
            raise InputError("A workbook needs a file. Give -o FILE.xlsx.")
        return _EXTENSIONS.get(name, name)
    if output is None or not output.suffix:
        return default
    if (extension := output.suffix[1:].lower()) not in _EXTENSIONS:
        raise InputError(
            f"{output}: {output.suffix} is no format that topiccli writes. End the name in .csv,"
            " .tsv, .xlsx, .json, .jsonl, .md or .txt, or give --format."
        )
    return _EXTENSIONS[extension]


def show(view: "View", format: str, output: Path | None = None) -> None:
    """Write a view in the form that the format takes, to standard output or to a file."""
    with destination(output) as stream:
        if format == "xlsx":
            from topiccli.present.writers.workbook import write_workbook

            write_workbook([view.flat()], stream.buffer)
        elif format == "table":
            for number, table in enumerate(view.tables_for_people()):
                if number:
                    stream.write("\n")
                _print_aligned(table, stream)
        else:
            for page in _text(view, format):
                stream.write(printable(page) if stream.isatty() else page)
                stream.flush()  # The next page may have to wait for its input.


def show_published(view: "View") -> None:
    """Print a view of a model that is saved, so that a failure to print is no failure."""
    try:
        show(view, "table")
    except BrokenPipeError:
        pass
    except OSError as error:
        log.warning("The topics were not printed: %s: %s.", error.filename, error.strerror)


def _text(view: "View", format: str) -> Iterator[str]:
    from topiccli.present.writers import text

    if format == "markdown":
        for number, table in enumerate(view.tables_for_people()):
            if number:
                yield "\n"
            yield from text.markdown(table)
    elif format == "jsonl":
        yield from text.json_lines(view.nested())
    elif format == "json" and view.summary:
        yield text.inert_json(json.dumps(view.document(), ensure_ascii=False, indent=2)) + "\n"
    elif format == "json":
        yield from text.json_document(view.nested())
    else:
        yield from text.delimited(view.flat(), "\t" if format == "tsv" else ",")


def _print_aligned(table: "Table", stream: TextIO) -> None:
    """Print a table in pages, each under its own header, so that memory stays bounded."""
    from topiccli.present.writers.text import one_line, readable_pages

    if table.title:
        print(one_line(table.title), file=stream)
    if not (columns := table.header()):
        return
    header = [one_line(column.name) for column in columns]
    numeric = [bool(column.spec) for column in columns]
    print_page = _print_wrapped if stream.isatty() else _print_padded
    pages = readable_pages(table, between_lines="\n" if stream.isatty() else "; ")
    for page in chain([next(pages, [])], pages):  # A table with no rows still has its header.
        print_page([header, *page], numeric, stream)
        stream.flush()


def _print_padded(rows: list[list[str]], numeric: list[bool], stream: TextIO) -> None:
    """Print a row a line, however long, for files and pipes."""
    from rich.cells import cell_len

    def padded(cell: str, width: int, is_numeric: bool) -> str:
        gap = " " * (width - cell_len(cell))
        return gap + cell if is_numeric else cell + gap

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(padded, row, widths, numeric)).rstrip(), file=stream)


def _print_wrapped(rows: list[list[str]], numeric: list[bool], stream: TextIO) -> None:
    """Print with text wrapped within its column to fit the terminal. Numbers stay whole."""
    from rich.console import Console
    from rich.table import Table as RichTable

    grid = RichTable(box=None, pad_edge=False, header_style="bold")
    for name, right in zip(rows[0], numeric, strict=True):
        grid.add_column(name, justify="right" if right else "left", no_wrap=right, overflow="fold")
    for row in rows[1:]:
        grid.add_row(*row)
    Console(file=stream, markup=False, emoji=False, highlight=False).print(grid)
