"""Searching for documents whose vectors lie together where the model's own are scarce.

It is a scan statistic (Kulldorff 1997). A group gives a direction, and ends where along it the
night's documents most outnumber the earlier ones.
"""

from collections.abc import Iterator

import numpy as np

from topiccli.analysis.nights.groups import STEPS, SubjectCandidate, excess_evidence
from topiccli.analysis.nights.history import History
from topiccli.analysis.nights.night import Night
from topiccli.corpus.vectors.compact import unit_rows
from topiccli.model.naming.sample import spread
from topiccli.runtime.threads import row_slices

TOLERATED = 1.7
"""A region is in excess only as far as it has over this many times its expected documents."""
LEAST_EVIDENCE = 4.5
_BEYOND_TOPICS = 2
"""It also needs so many times what the night's numbers in each topic explain."""
_NEIGHBOURS = 12
_MOST_STARTS = 2**10
_LOOKALIKES = 40
_CONTRAST = 0.5
"""The weight of the nearest earlier documents against the group, as baseball against hockey."""
_GRID = 2**11
"""Points are whole numbers of this length, so BLAS adds their products exactly in any order."""


class VectorSearch:
    def __init__(self, night: Night, history: History) -> None:
        own_vectors = night.model.documents.vectors
        assert night.vectors is not None and own_vectors is not None
        rows = history.sample
        earlier = unit_rows(own_vectors[rows])
        middle = earlier.mean(axis=0, dtype=np.float64)
        self._earlier = _on_grid(earlier, middle)
        self._points = _on_grid(unit_rows(night.vectors), middle)

        # How many of the night's documents each earlier one stands for.
        topics, size = history.largest_topics[rows], len(night.model.topics)
        sampled = np.maximum(np.bincount(topics, minlength=size), 1)
        usual = len(night) * history.largest_shares
        tonight = np.bincount(night.theta.argmax(axis=1), minlength=size)
        self._weights = (usual / sampled)[topics]
        self._weights_given_topics = (np.maximum(usual, tonight) / sampled)[topics]

    def starts(self) -> Iterator[np.ndarray]:
        points, earlier = self._points.astype(np.float32), self._earlier.astype(np.float32)
        centres = spread(np.flatnonzero(points.any(axis=1)), _MOST_STARTS)
        size = min(_NEIGHBOURS, len(points) - 1) + 1
        radii, expected = np.zeros((2, len(centres)))
        for span in row_slices(len(centres), len(points) + len(earlier)):
            own = points[centres[span]]
            radii[span] = np.partition(own @ points.T, -size, axis=1)[:, -size]
            expected[span] = ((own @ earlier.T >= radii[span, None]) * self._weights).sum(axis=1)
        for place in np.argsort(expected, kind="stable")[: 1 + len(centres) // 4].tolist():
            yield points @ points[centres[place]] >= radii[place]

    def grown(self, is_member: np.ndarray) -> SubjectCandidate:
        for _ in range(STEPS):
            scores, earlier_scores = self._scores(is_member)
            order = np.argsort(-scores, kind="stable")
            earlier_order = np.argsort(-earlier_scores, kind="stable")
            earlier = np.searchsorted(-earlier_scores[earlier_order], -scores[order])
            counted = np.minimum(earlier + 1, len(earlier_order))
            exposure = np.cumsum(self._weights[earlier_order])[counted - 1] / counted
            sizes = np.arange(1, len(order) + 1)
            evidence = excess_evidence(sizes, earlier, TOLERATED * exposure)
            last = int(evidence.argmax())
            before, is_member = is_member, scores >= scores[order[last]]
            if last < 3 or (is_member == before).all():
                break
        explained = self._weights_given_topics[earlier_order[: earlier[last]]].sum()
        is_covered = sizes[last] < _BEYOND_TOPICS * explained
        return SubjectCandidate(
            is_member, scores, 0 if is_covered else evidence[last] / LEAST_EVIDENCE
        )

    def _scores(self, is_member: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return how far the night's documents, and the earlier ones, lie the group's way."""
        near, earlier_near = _nearness(self._points, is_member, self._earlier)
        is_lookalike = np.zeros(len(earlier_near), bool)
        is_lookalike[np.argsort(-earlier_near, kind="stable")[:_LOOKALIKES]] = True
        earlier_alike, alike = _nearness(self._earlier, is_lookalike, self._points)
        return near - _CONTRAST * alike, earlier_near - _CONTRAST * earlier_alike


def _nearness(
    points: np.ndarray, is_chosen: np.ndarray, others: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the cosines of `points` and of `others` to the sum of the chosen points.

    A chosen point is measured against the sum without itself.
    """
    total = points[is_chosen].sum(axis=0)
    square = np.square(total).sum()
    own_squares = np.zeros(len(points))
    own_squares[is_chosen] = np.square(points[is_chosen]).sum(axis=1)
    products = points @ total - own_squares
    squares = square - own_squares - 2 * products * is_chosen
    lengths = _GRID * np.sqrt(np.maximum(squares, 1))
    return products / lengths, others @ total / (_GRID * np.sqrt(max(square, 1)))


def _on_grid(points: np.ndarray, middle: np.ndarray) -> np.ndarray:
    """Return the direction of each point from the middle. A row of zeros stays one."""
    directions = (points - middle) * points.any(axis=1, keepdims=True)
    lengths = np.sqrt(np.square(directions).sum(axis=1, keepdims=True))
    return np.rint(directions * (_GRID / np.maximum(lengths, 1e-9)))
