"""The training documents that show each topic best."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from topiccli.folders.snapshot import release
from topiccli.model.folder import Model

_BLOCK_CELLS = 2**20
_LAST = np.uint64(2**32 - 1)


class TopDocument(NamedTuple):
    id: str
    share: float
    excerpt: str


def document_tokens(model: Model) -> np.ndarray:
    return np.fromiter((int(row[1]) for row in model.documents()), np.int64)


def theta_blocks(model: Model, tokens: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The numbers and the rows of the documents that have tokens, in bounded memory."""
    step = max(1, _BLOCK_CELLS // model.theta.shape[1])
    for start in range(0, len(tokens), step):
        numbers = start + np.flatnonzero(tokens[start : start + step])
        yield numbers, model.theta[numbers]
        release(model.theta)


class Leaders:
    """For each of several contests, the documents with the highest scores so far.

    A score of zero or more and its document are packed into one integer that sorts as the score
    does, the earlier document first among equals.
    """

    def __init__(self, contests: int, top: int) -> None:
        self._keys, self._top = np.empty((contests, 0), np.uint64), top

    def add(self, documents: np.ndarray, scores: np.ndarray) -> None:
        """`scores` is contests x documents."""
        bits = scores.astype(np.float32, order="C").view(np.uint32).astype(np.uint64)
        keys = np.hstack([self._keys, bits << np.uint64(32) | _LAST - documents.astype(np.uint64)])
        if keys.shape[1] > self._top:
            keys.partition(-self._top, axis=1)
        self._keys = keys[:, -self._top :].copy()

    def ranked(self) -> list[list[tuple[int, float]]]:
        """Each contest's (document, score), best first."""
        keys = np.sort(self._keys, axis=1)[:, ::-1]
        documents = (_LAST - (keys & _LAST)).tolist()
        scores = (keys >> np.uint64(32)).astype(np.uint32).view(np.float32).tolist()
        return [list(zip(*pair, strict=True)) for pair in zip(documents, scores, strict=True)]


def top_documents(model: Model, topics: Sequence[int], top: int) -> list[list[TopDocument]]:
    """For each of `topics`, the documents in which its share is highest. An empty one has none."""
    leaders = Leaders(len(topics), top)
    for numbers, theta in theta_blocks(model, document_tokens(model)):
        leaders.add(numbers, theta[:, topics].T)
    ranked = [
        [] if model.topics.is_empty(topic) else entries
        for topic, entries in zip(topics, leaders.ranked(), strict=True)
    ]
    wanted = {number for entries in ranked for number, _ in entries}
    found = {
        number: (row[0], excerpt)
        for number, (row, excerpt) in enumerate(
            zip(model.documents(), model.excerpts(), strict=True)
        )
        if number in wanted
    }
    return [
        [TopDocument(found[number][0], share, found[number][1]) for number, share in entries]
        for entries in ranked
    ]
