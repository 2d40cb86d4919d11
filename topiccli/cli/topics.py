"""The `topics` command."""

from pathlib import Path
from typing import Annotated

import typer

from topiccli.cli import options
from topiccli.cli.display import reporting
from topiccli.cli.printing import choose_format, show

EXAMPLE = "topiccli topics model --topic 3 --relevance 0.6"


def topics(
    model: Annotated[
        Path,
        typer.Argument(metavar="MODEL", help="A model, or a store to see its commonest words."),
    ],
    top: Annotated[
        int | None, options.count("--top", "Words a topic (10), or entries in another list.")
    ] = None,
    topic: Annotated[
        int | None,
        typer.Option("--topic", metavar="N", help="One topic: words, documents, nearest topics."),
    ] = None,
    wide: Annotated[
        bool | None, options.switch("--wide", help="A row a topic; with --by, a column a group.")
    ] = None,
    rank: options.Rank = None,
    relevance: options.Relevance = None,
    word: Annotated[
        str | None, typer.Option("--word", metavar="WORD", help="The topics of one word.")
    ] = None,
    by: options.By = None,
    period: options.Period = None,
    date_order: options.DateOrder = None,
    skipped: Annotated[
        bool | None, options.switch("--skipped", help="List skipped files and emptied documents.")
    ] = None,
    removed: Annotated[
        bool | None, options.switch("--removed", help="List the words that each filter removed.")
    ] = None,
    format: options.Format = None,
    output: options.OutputFile = None,
    quiet: options.Quiet = False,
) -> None:
    """Show a model's topics, or a store's commonest words."""
    from topiccli.workflows import topics as workflow

    format = choose_format(format, output)
    view = workflow.View(
        skipped, removed, word, by or None, topic, wide, rank, relevance, period, date_order
    )
    with reporting(quiet):
        show(workflow.topics(model, view, format, top), format, output)
