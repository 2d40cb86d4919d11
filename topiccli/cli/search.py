"""The `search` command."""

from typing import Annotated

import typer

from topiccli.cli import options
from topiccli.cli.display import reporting
from topiccli.cli.printing import choose_format, show

EXAMPLE = "topiccli search model 'attacks on tankers' --where 'year>=2020'"


def search(
    model: options.ModelPath,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="Words or a sentence, in quotes.")],
    top: Annotated[int | None, options.count("--top", "The most documents to show (10).")] = None,
    topic: Annotated[
        int | None, typer.Option("--topic", metavar="N", help="Only those with this top topic.")
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(
            "--where", metavar="CONDITION", help="Only those that meet a condition. Repeatable."
        ),
    ] = None,
    format: options.Format = None,
    output: options.OutputFile = None,
    quiet: options.Quiet = False,
) -> None:
    """Find the model's documents that match a query."""
    from topiccli.model.model import load
    from topiccli.present.tables.search import TOP_MATCHES, search_view

    format = choose_format(format, output)
    with reporting(quiet):
        view = search_view(load(model), query, top or TOP_MATCHES, topic, where or ())
        show(view, format, output)
