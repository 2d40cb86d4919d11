"""The `compare` command."""

from pathlib import Path
from typing import Annotated

import typer

from topiccli.cli import options
from topiccli.cli.display import reporting
from topiccli.cli.printing import choose_format, show

EXAMPLE = "topiccli compare last-week model"


def compare(
    a: Annotated[Path, typer.Argument(metavar="A", help="The earlier model.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="The later model.")],
    top: Annotated[int, options.count("--top", "Top words that can be gained or lost.")] = 10,
    min_similarity: Annotated[
        float, options.fraction("--min-similarity", "The lowest cosine that counts as a match.")
    ] = 0.5,
    format: options.Format = None,
    output: options.OutputFile = None,
    quiet: options.Quiet = False,
) -> None:
    """Match the topics of two models and show what changed."""
    from topiccli.model.model import load
    from topiccli.present.tables.comparison import comparison_view

    format = choose_format(format, output)
    with reporting(quiet):
        show(comparison_view(load(a), load(b), top, min_similarity), format, output)
