"""The `compare` command."""

from pathlib import Path
from typing import Annotated

import typer

from topiccli.cli.display import reporting
from topiccli.cli.options import Quiet
from topiccli.cli.printing import Format, OutputFile, choose_format, show

EXAMPLE = "topiccli compare last-week model"


def compare(
    a: Annotated[Path, typer.Argument(metavar="A", help="The earlier model.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="The later model.")],
    top: Annotated[
        int,
        typer.Option("--top", min=1, metavar="N", help="Top words that can be gained or lost."),
    ] = 10,
    min_similarity: Annotated[
        float,
        typer.Option(
            "--min-similarity",
            min=0,
            max=1,
            metavar="F",
            help="The lowest cosine that counts as a match.",
        ),
    ] = 0.5,
    format: Format = None,
    output: OutputFile = None,
    quiet: Quiet = False,
) -> None:
    """Match the topics of two models and show what changed."""
    from topiccli.workflows import compare as workflow

    format = choose_format(format, output)
    with reporting(quiet):
        show(workflow.compare(a, b, format, top, min_similarity), format, output)
