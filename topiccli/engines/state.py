"""What a checkpoint holds of a computation, and how the computation offers it."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from topiccli.progress import Progress

State = Mapping[str, np.ndarray]
"""Named arrays, as a checkpoint gives them back. They are mapped and read-only."""

StateToSave = dict[str, np.ndarray | Iterable[np.ndarray]]
"""The same on its way to a checkpoint. An array too large to hold comes in blocks of rows."""

Pause = Callable[[Progress, Callable[[], StateToSave] | None], None]
"""What long work calls wherever it could stop: with its progress, and with a function that returns
the state to go on from, if it has one. The call raises if the work is to stop there."""


def carry_on(progress: Progress, state: Callable[[], StateToSave] | None) -> None:
    """Do nothing. This is the `Pause` of work that shows no progress and is never resumed."""
