"""The `export` command."""

from pathlib import Path
from typing import Annotated

import typer

from topiccli.cli import options
from topiccli.cli.display import reporting

EXAMPLE = "topiccli export model --format excel -o tables"


def export(
    source: Annotated[Path, typer.Argument(metavar="MODEL|STORE", help="A model or a store.")],
    output: Annotated[
        Path, options.output("PATH", "A folder, or a .npz, .uci, .ldac or .mm file.")
    ],
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="NAME",
            help="For a model: csv (default), long, excel, pyldavis or mallet."
            " For a store: uci (default), ldac or mm.",
        ),
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Write a model's θ and φ, or a store's counts, for other tools."""
    from topiccli.workflows import export as workflow
    from topiccli.workflows.inputs import open_folder

    with reporting(quiet):
        workflow.export(open_folder(source), output, format)
