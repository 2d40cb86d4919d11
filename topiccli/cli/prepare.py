"""`topiccli prepare`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from topiccli.cli import options
from topiccli.cli.display import reporting
from topiccli.cli.flags import overrides, takes_settings

EXAMPLE = "topiccli prepare articles/ -o store --min-docs 5"


@takes_settings
def prepare(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="Folders, files, or - for standard input."),
    ],
    output: Annotated[Path, options.output("STORE", "The folder to write.")],
    config: options.ConfigFile = None,
    assignments: options.Assignments = None,
    force: options.Force = False,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    quiet: options.Quiet = False,
    **flags: Any,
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
            **overrides(flags, assignments),
        )
