"""The `report` command."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from topiccli.cli.display import reporting
from topiccli.cli.options import ModelPath, Quiet
from topiccli.cli.streams import destination
from topiccli.cli.topics import DateOrder
from topiccli.errors import InputError

log = logging.getLogger(__name__)

EXAMPLE = "topiccli report model -o report.html"


def report(
    model: ModelPath,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="The page to write.")
    ] = Path("report.html"),
    title: Annotated[
        str | None,
        typer.Option("--title", metavar="TEXT", help="The heading. Default: from MODEL's name."),
    ] = None,
    date_order: Annotated[
        DateOrder | None,
        typer.Option("--date-order", case_sensitive=False, help="How to read 03/04/2024."),
    ] = None,
    quiet: Quiet = False,
) -> None:
    """Write one HTML file that explores a model and works offline."""
    from topiccli.workflows import report as workflow

    if output.suffix.lower() not in ("", ".html", ".htm"):
        raise InputError(f"{output}: the report is a web page. End its name in .html.")
    with reporting(quiet):
        page = workflow.report(model, title, date_order)
        with destination(output) as stream:
            stream.write(page)
        if output.is_file():
            log.info("Wrote %s (%.1f MB).", output, max(output.stat().st_size / 1e6, 0.1))
