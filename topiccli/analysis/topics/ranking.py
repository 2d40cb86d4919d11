"""The best few of many, with ties broken alike everywhere, and in bounded memory."""

from collections.abc import Iterator, Sequence

import numpy as np

from topiccli.storage.blobs import release

_BLOCK_CELLS = 2**20
_LOW_BITS = np.uint64(2**32 - 1)


def theta_blocks(theta: np.ndarray, tokens: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the numbers and the rows of the documents that have tokens, in bounded memory."""
    step = max(1, _BLOCK_CELLS // theta.shape[1])
    for start in range(0, len(tokens), step):
        numbers = start + np.flatnonzero(tokens[start : start + step])
        yield numbers, theta[numbers]
        release(theta)


class TopK:
    """Several rankings at once, each of the `top` items with the highest scores so far.

    A score of zero or more and its item's number are packed into one integer that sorts as the
    score does, the earlier item first among equals.
    """

    def __init__(self, rankings: int, top: int) -> None:
        self._keys = np.empty((rankings, 0), np.uint64)
        self._top = top

    def add(self, items: np.ndarray, scores: np.ndarray) -> None:
        """Enter the numbered items, whose `scores` are rankings x items."""
        bits = scores.astype(np.float32, order="C").view(np.uint32).astype(np.uint64)
        packed = (bits << np.uint64(32)) | (_LOW_BITS - items.astype(np.uint64))
        keys = np.hstack([self._keys, packed])
        if keys.shape[1] > self._top:
            keys.partition(-self._top, axis=1)
        self._keys = keys[:, -self._top :].copy()

    def ranked(self) -> list[list[tuple[int, float]]]:
        """Return each ranking as (item, score), the best first."""
        keys = np.sort(self._keys, axis=1)[:, ::-1]
        items = (_LOW_BITS - (keys & _LOW_BITS)).tolist()
        scores = (keys >> np.uint64(32)).astype(np.uint32).view(np.float32).tolist()
        return [list(zip(items[row], scores[row], strict=True)) for row in range(len(keys))]


def best(scores: np.ndarray, top: int, spellings: Sequence[str]) -> list[int]:
    """Return the positions of the highest positive scores, ties by spelling."""
    positive = np.flatnonzero(scores > 0)
    # A sort, because `np.partition` is far slower where most scores are equal.
    floor = np.sort(scores[positive])[-top] if top < len(positive) else 0
    found = positive[scores[positive] >= floor].tolist()
    keys = zip((-scores[found]).tolist(), (spellings[at] for at in found), found, strict=True)
    return [position for _, _, position in sorted(keys)[:top]]


def largest(shares: np.ndarray, top: int, least: float = 0) -> list[int]:
    """Return up to `top` topics by falling share. All but the first need a share of `least`."""
    first, *others = np.argsort(-shares, kind="stable")[:top].tolist()
    return [first, *(topic for topic in others if shares[topic] >= least)]
