"""The `edit` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from topiccli.cli import options
from topiccli.cli.display import reporting
from topiccli.cli.flags import overrides, takes_settings
from topiccli.cli.printing import show_published

EXAMPLE = "topiccli edit model articles/ --merge 1,3 --split 7 --name 2=Treaties -o repaired"
Many = list[str] | None


def _edit(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help, rich_help_panel="Edits, each repeatable")


@takes_settings
def edit(
    model: options.ModelPath,
    output: Annotated[Path, options.output("NEW", "The folder to write. It may be MODEL.")],
    inputs: Annotated[
        Many,
        typer.Argument(metavar="INPUT...", help="The model's text or store. --name needs none."),
    ] = None,
    merge: Annotated[Many, _edit("--merge", "N,N", "Make one topic of these.")] = None,
    split: Annotated[Many, _edit("--split", "N", "Make two topics of this one.")] = None,
    drop: Annotated[Many, _edit("--drop", "N", "Give this topic's tokens to the others.")] = None,
    drop_words: Annotated[
        Many, _edit("--drop-words", "A,B", "Remove these words for good.")
    ] = None,
    name: Annotated[
        Many, _edit("--name", "N=NAME", "Name a topic, or a theme: 'theme 2=Cards'.")
    ] = None,
    quiet: options.Quiet = False,
    **flags: Any,
) -> None:
    """Merge, split, drop or name topics, and keep the rest as they are."""
    from topiccli.config.loading import given_settings
    from topiccli.present.tables.edits import edit_view
    from topiccli.workflows import edit as workflow

    given = given_settings(None, overrides(flags))
    asked = {"merge": merge, "split": split, "drop": drop, "drop_words": drop_words, "name": name}
    with reporting(quiet) as progress:
        old, new, edits = workflow.edit(model, inputs or [], output, given, progress, **asked)
    with reporting(quiet):
        show_published(edit_view(old, new, edits))
