"""What the searches by words and by vectors have in common."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from topiccli.kernels import portable

STEPS = 6
"""The most times that a group's description and its members are found from one another."""


class SubjectCandidate(NamedTuple):
    """A group of a night's documents that may be about something new."""

    is_member: np.ndarray
    scores: np.ndarray  # for each document: how typical of the group it is
    strength: float  # its evidence, over the least that counts


class GroupSearch(Protocol):
    def starts(self) -> Iterator[np.ndarray]:
        """Yield masks of some documents that look new, the most promising first."""

    def grown(self, is_member: np.ndarray) -> SubjectCandidate:
        """Return the group that such a start leads to."""


def excess_evidence(tonight: ArrayLike, earlier: ArrayLike, exposure: ArrayLike) -> np.ndarray:
    """Return the log likelihood ratio for more cases tonight than `exposure` times the earlier.

    It is 0 if there are no more (Dunning 1993; Kulldorff 1997). The earlier get half a case more.
    """
    new = np.maximum(tonight, 1e-9)
    old = np.add(earlier, 0.5)
    expected_old = (new + old) / np.add(exposure, 1)
    expected_new = expected_old * exposure
    ratio = new * portable.log(new / expected_new) + old * portable.log(old / expected_old)
    return np.where(new > expected_new, ratio, 0)
