"""`topiccli prepare`."""

from pathlib import Path
from typing import Annotated

import typer

from topiccli.cli import options
from topiccli.cli.display import reporting

EXAMPLE = "topiccli prepare articles/ -o store --min-docs 5"


def prepare(
    context: typer.Context,
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="Folders, files, or - for standard input."),
    ],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="STORE", help="The folder to write.")
    ],
    config: options.ConfigFile = None,
    assignments: options.Assignments = None,
    lines: options.Lines = None,
    encoding: options.Encoding = None,
    on_error: options.OnError = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    include: options.Include = None,
    exclude: options.Exclude = None,
    metadata: options.Metadata = None,
    chunk: options.Chunk = None,
    pretokenized: options.Pretokenized = None,
    stopwords: options.Stopwords = None,
    user_words: options.UserWords = None,
    phrases: options.Phrases = None,
    stem: options.Stem = None,
    min_docs: options.MinDocs = None,
    max_share: options.MaxShare = None,
    max_words: options.MaxWords = None,
    force: options.Force = False,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    quiet: options.Quiet = False,
) -> None:
    """Turn text into a store of vocabulary and counts, to train on many times."""
    from topiccli.workflows import prepare as workflow

    with reporting(quiet) as progress:
        workflow.prepare(
            inputs,
            output,
            config=config,
            threads=threads,
            force=force,
            scheduler=scheduler,
            progress=progress,
            **options.overrides(context),
        )
