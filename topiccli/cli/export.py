"""The `export` command."""

from pathlib import Path
from typing import Annotated

import typer

from topiccli.cli import options
from topiccli.cli.display import reporting
from topiccli.cli.streams import destination, is_standard_output
from topiccli.errors import InputError

EXAMPLE = "topiccli export model --format excel -o tables"


def export(
    source: Annotated[Path, typer.Argument(metavar="MODEL|STORE", help="A model or a store.")],
    output: Annotated[
        Path | None,
        options.output("PATH", "A folder, or one file. Only the methods can do without."),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="NAME",
            help="For a model: csv (default), long, excel, xlsx, pyldavis, mallet or methods."
            " For a store: uci (default), ldac or mm.",
        ),
    ] = None,
    formula: Annotated[
        str | None,
        typer.Option(
            "--formula", metavar="FORMULA", help="For the methods: tell this regression of effects."
        ),
    ] = None,
    cluster: Annotated[
        str | None, typer.Option("--cluster", metavar="COLUMN", help="As for effects.")
    ] = None,
    date_order: options.DateOrder = None,
    themes: options.Themes = False,
    quiet: options.Quiet = False,
) -> None:
    """Write a model's θ and φ for other tools, its methods paragraph, or a store's counts."""
    from topiccli.model.model import load
    from topiccli.model.themes import at_level
    from topiccli.present.methods.paragraph import methods
    from topiccli.present.methods.regression import Analysis
    from topiccli.workflows import export as workflow
    from topiccli.workflows.inputs import open_folder

    analysis = Analysis(formula, cluster, date_order)
    with reporting(quiet):
        if (format or "").strip().lower() == "methods" and is_standard_output(output):
            with destination(None) as stream:
                stream.write(methods(at_level(load(source), themes), analysis=analysis))
        elif output is None:
            raise InputError("Name the folder or file to write, as in -o tables.")
        else:
            workflow.export(open_folder(source, themes), output, format, analysis)
