"""How long work reports its progress. Notes and warnings go to the `topiccli` logger instead."""

from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    stage: str
    done: int
    total: int | None = None
    objective: float | None = None


OnProgress = Callable[[Progress], None]


def ignore(_: Progress) -> None:
    """Do nothing. This is the listener of a caller that wants no progress."""
