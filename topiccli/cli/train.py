"""`topiccli train`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from topiccli.cli import options
from topiccli.cli.display import reporting
from topiccli.cli.flags import overrides, takes_settings
from topiccli.cli.printing import show_published

EXAMPLE = "topiccli train articles/ -k 20 -o model"


def _parent(flag: str, help: str) -> Any:
    return typer.Option(flag, metavar="MODEL", help=help, rich_help_panel="Model")


@takes_settings
def train(
    inputs: options.Inputs,
    output: Annotated[Path, options.output("MODEL", "The folder to write.")],
    config: options.ConfigFile = None,
    assignments: options.Assignments = None,
    start_from: Annotated[
        Path | None, _parent("--from", "Start from its topics and keep their numbers.")
    ] = None,
    update: Annotated[
        Path | None, _parent("--update", "Add only the new text to this LDA model.")
    ] = None,
    force: options.Force = False,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    quiet: options.Quiet = False,
    **flags: Any,
) -> None:
    """Find the topics of text or a store, save the model and print them."""
    from topiccli.present.tables.topics import topics_view
    from topiccli.workflows import train as workflow

    with reporting(quiet) as progress:
        model = workflow.train(
            inputs,
            output,
            config=config,
            threads=threads,
            force=force,
            start_from=start_from,
            update=update,
            scheduler=scheduler,
            progress=progress,
            **overrides(flags, assignments),
        )
    with reporting(quiet):
        show_published(topics_view(model))
