"""The `report` command."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from topiccli.cli import options
from topiccli.cli.display import reporting
from topiccli.cli.streams import destination
from topiccli.errors import InputError

log = logging.getLogger(__name__)

EXAMPLE = "topiccli report model -o report.html"


def report(
    model: options.ModelPath,
    output: Annotated[Path, options.output("FILE", "The page to write.")] = Path("report.html"),
    title: Annotated[
        str | None,
        typer.Option("--title", metavar="TEXT", help="The heading. Default: from MODEL's name."),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(
            "--by",
            metavar="COLUMN",
            help="Chart this column too, even if it looks private. Repeat it for more.",
        ),
    ] = None,
    cluster: Annotated[
        str | None, typer.Option("--cluster", metavar="COLUMN", help="As for effects.")
    ] = None,
    date_order: options.DateOrder = None,
    locale: options.Locale = None,
    quiet: options.Quiet = False,
) -> None:
    """Write one HTML file that explores a model and works offline."""
    from topiccli.model.model import load
    from topiccli.present.report.page import render

    if output.suffix.lower() not in ("", ".html", ".htm"):
        raise InputError(f"{output}: the report is a web page. End its name in .html.")
    with reporting(quiet):
        page = render(load(model), title, date_order, by or (), cluster, locale)
        with destination(output) as stream:
            stream.write(page)
        if output.is_file():
            log.info("Wrote %s (%.1f MB).", output, max(output.stat().st_size / 1e6, 0.1))
