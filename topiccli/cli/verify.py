"""`topiccli verify`."""

from pathlib import Path
from typing import Annotated

import typer

from topiccli.cli.display import printable

EXAMPLE = "topiccli verify model --against last-night/model"


def verify(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A store or a model.")],
    against: Annotated[
        Path | None,
        typer.Option("--against", metavar="OTHER", help="Also say what differs from this one."),
    ] = None,
) -> None:
    """Check a store's or model's files against its manifest. Exits 3 if the answer is no."""
    from topiccli.workflows import verify as workflow

    print(printable(workflow.verify(folder, against)), flush=True)
