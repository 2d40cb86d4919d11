"""The `effects` command."""

from typing import Annotated

import typer

from topiccli.cli import options
from topiccli.cli.display import reporting
from topiccli.cli.printing import choose_format, show

EXAMPLE = "topiccli effects model --formula 'party + bs(year, df=5)'"


def effects(
    model: options.ModelPath,
    formula: Annotated[
        str | None,
        typer.Option("--formula", metavar="FORMULA", help="Metadata columns, joined by +, : or *."),
    ] = None,
    cluster: Annotated[
        str | None,
        typer.Option(
            "--cluster",
            metavar="COLUMN",
            help="What counts as one case; id for each document. Default: a column within which"
            " the compared one does not vary, or else the source.",
        ),
    ] = None,
    topic: Annotated[int | None, typer.Option("--topic", metavar="N", help="One topic.")] = None,
    top: Annotated[int | None, options.count("--top", "The largest effects of each term.")] = None,
    date_order: options.DateOrder = None,
    themes: options.Themes = False,
    format: options.Format = None,
    output: options.OutputFile = None,
    quiet: options.Quiet = False,
) -> None:
    """Estimate how each topic's share goes with the metadata, with 95% intervals."""
    from topiccli.model.model import load
    from topiccli.model.themes import at_level
    from topiccli.present.tables.effects import effects_view
    from topiccli.present.tables.themes import headed_as_themes

    format = choose_format(format, output)
    with reporting(quiet):
        view = effects_view(at_level(load(model), themes), formula, cluster, topic, top, date_order)
        show(headed_as_themes(view) if themes else view, format, output)
