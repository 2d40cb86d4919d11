"""The `topics` command."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from topiccli.cli.display import reporting
from topiccli.cli.options import Quiet, switch
from topiccli.cli.printing import Format, OutputFile, choose_format, show

if TYPE_CHECKING:
    from topiccli.model.folder import Model

EXAMPLE = "topiccli topics model --topic 3 --relevance 0.6"

Period = StrEnum("Period", ["year", "month"])
DateOrder = StrEnum("DateOrder", ["dmy", "mdy", "ymd"])


def topics(
    model: Annotated[
        Path,
        typer.Argument(metavar="MODEL", help="A model, or a store to see its commonest words."),
    ],
    top: Annotated[
        int | None,
        typer.Option(
            "--top", min=1, metavar="N", help="Words a topic (10), or entries in another list."
        ),
    ] = None,
    topic: Annotated[
        int | None,
        typer.Option("--topic", metavar="N", help="One topic: words, documents, nearest topics."),
    ] = None,
    relevance: Annotated[
        float | None,
        typer.Option(
            "--relevance",
            min=0,
            max=1,
            metavar="F",
            help="Below 1, common words give way to telling ones. Try 0.6.",
        ),
    ] = None,
    word: Annotated[
        str | None, typer.Option("--word", metavar="WORD", help="The topics of one word.")
    ] = None,
    by: Annotated[
        str | None, typer.Option("--by", metavar="COLUMN", help="Shares by a metadata column.")
    ] = None,
    period: Annotated[
        Period | None,
        typer.Option("--period", case_sensitive=False, help="How --by groups dates."),
    ] = None,
    date_order: Annotated[
        DateOrder | None,
        typer.Option("--date-order", case_sensitive=False, help="How to read 03/04/2024."),
    ] = None,
    skipped: Annotated[
        bool | None, switch("--skipped", help="List skipped files and emptied documents.")
    ] = None,
    removed: Annotated[
        bool | None, switch("--removed", help="List the words that each filter removed.")
    ] = None,
    format: Format = None,
    output: OutputFile = None,
    quiet: Quiet = False,
) -> None:
    """Show a model's topics, or a store's commonest words."""
    from topiccli.workflows import topics as workflow

    format = choose_format(format, output)
    view = workflow.View(skipped, removed, word, by, topic, relevance, period, date_order)
    with reporting(quiet):
        show(workflow.topics(model, view, format, top), format, output)


def print_topics(model: "Model") -> None:
    from topiccli.model.names import named_topics
    from topiccli.present.topic_views import topics_table

    show([topics_table(named_topics(model), "table")], "table")
