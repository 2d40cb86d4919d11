"""The `plot` command."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from topiccli.cli import options
from topiccli.cli.display import reporting

EXAMPLE = "topiccli plot model --by date --by party --topic 3 -o course.pdf"

Kind = StrEnum("Kind", ["words", "cloud", "shares", "effects"])


def plot(
    model: options.ModelPath,
    output: Annotated[Path, options.output("FILE", "A .png, .svg or .pdf file.")],
    kind: Annotated[
        Kind | None,
        typer.Option(
            "--kind",
            case_sensitive=False,
            metavar="NAME",
            help="words (default), cloud, shares (with --by) or effects (with --formula).",
        ),
    ] = None,
    topic: Annotated[
        list[int] | None,
        typer.Option("--topic", metavar="N", help="Only this topic. Repeat it for several."),
    ] = None,
    title: Annotated[str | None, typer.Option("--title", metavar="TEXT", help="A heading.")] = None,
    top: Annotated[
        int | None, options.count("--top", "Words a topic, or the topics with the largest effects.")
    ] = None,
    rank: options.Rank = None,
    relevance: options.Relevance = None,
    by: options.By = None,
    period: options.Period = None,
    date_order: options.DateOrder = None,
    formula: Annotated[
        str | None, typer.Option("--formula", metavar="FORMULA", help="As for effects.")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option("--cluster", metavar="COLUMN", help="As for effects.")
    ] = None,
    locale: options.Locale = None,
    themes: options.Themes = False,
    quiet: options.Quiet = False,
) -> None:
    """Draw top words, a word cloud, shares or effects, for a paper or a slide."""
    from topiccli.model.model import load
    from topiccli.model.themes import at_level
    from topiccli.workflows import plot as workflow

    asked = workflow.Plot(
        kind=kind,
        topic=topic,
        title=title,
        top=top,
        rank=rank,
        relevance=relevance,
        by=by or None,
        period=period,
        date_order=date_order,
        formula=formula,
        cluster=cluster,
        locale=locale,
    )
    with reporting(quiet):
        workflow.plot(at_level(load(model), themes), output, asked)
