"""Where a command's tables go: `--format`, `-o`, and columns that line up in a terminal."""

import json
import logging
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from topiccli.cli.display import printable
from topiccli.cli.streams import destination, is_standard_output
from topiccli.errors import InputError

if TYPE_CHECKING:
    from topiccli.present.table import Findings, Table

log = logging.getLogger(__name__)

FORMATS = ("table", "csv", "tsv", "json", "jsonl", "markdown", "xlsx")
_EXTENSIONS = {"txt": "table", "md": "markdown", "ndjson": "jsonl"} | {
    name: name for name in FORMATS[1:]
}
_PAGE_ROWS = 5000


def choose_format(format: str | None, output: Path | None, default: str = "table") -> str:
    """`--format`, else the extension of `-o`, else the default. Call it before any long work."""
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


def show(tables: "Iterable[Table]", format: str, output: Path | None = None) -> None:
    """Write tables, a blank line between them. Only `table` and `markdown` suit more than one."""
    from topiccli.present.writers.text import table_text

    with destination(output) as stream:
        if format == "xlsx":
            from topiccli.present.writers.workbook import write_workbook

            return write_workbook(tables, stream.buffer)
        for number, table in enumerate(tables):
            stream.write("\n" if number else "")
            if format == "table":
                _print_aligned(table, stream)
            else:
                lines = table_text(table, format)
                stream.writelines(map(printable, lines) if stream.isatty() else lines)


def show_published(table: "Table") -> None:
    """The result is a model, and it is there, so a failure to print is no failure."""
    try:
        show([table], "table")
    except BrokenPipeError:
        pass
    except OSError as error:
        log.warning("The topics were not printed: %s: %s.", error.filename, error.strerror)


def show_findings(findings: "Findings", format: str, output: Path | None) -> None:
    from topiccli.present.table import FOR_PEOPLE
    from topiccli.present.writers.text import inert_json

    if format != "json":
        show(findings.for_people if format in FOR_PEOPLE else [findings.flat()], format, output)
        return
    with destination(output) as stream:
        print(inert_json(json.dumps(findings.nested(), ensure_ascii=False, indent=2)), file=stream)


def _print_aligned(table: "Table", stream: TextIO) -> None:
    """A long table comes in pages, each under its own header, so that memory stays bounded."""
    from topiccli.present.writers.text import one_line, readable_cells

    print_page, between = (_print_wrapped, "\n") if stream.isatty() else (_print_padded, "; ")
    if table.title:
        print(one_line(table.title), file=stream)
    if not table.columns:
        return
    header = [one_line(column.name) for column in table.columns]
    numeric = [bool(column.spec) for column in table.columns]
    rows = (readable_cells(table.columns, row, between) for row in table.rows)
    print_page([header, *islice(rows, _PAGE_ROWS)], numeric, stream)
    while page := list(islice(rows, _PAGE_ROWS)):
        print_page([header, *page], numeric, stream)


def _print_padded(rows: list[list[str]], numeric: list[bool], stream: TextIO) -> None:
    """A row a line, however long, for files and pipes."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        cells = (
            gap + cell if right else cell + gap
            for cell, gap, right in zip(row, gaps, numeric, strict=True)
        )
        print("  ".join(cells).rstrip(), file=stream)


def _print_wrapped(rows: list[list[str]], numeric: list[bool], stream: TextIO) -> None:
    """Text wraps within its column to fit the terminal; numbers stay whole."""
    from rich.console import Console
    from rich.table import Table as RichTable

    grid = RichTable(box=None, pad_edge=False, header_style="bold")
    for name, right in zip(rows[0], numeric, strict=True):
        grid.add_column(name, justify="right" if right else "left", no_wrap=right, overflow="fold")
    for row in rows[1:]:
        grid.add_row(*row)
    Console(file=stream, markup=False, emoji=False, highlight=False).print(grid)
