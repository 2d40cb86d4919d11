"""Dividing the tokens of one topic between two, by PLSA with two aspects (Hofmann 1999).

The counts are expected ones, and so fractions, which the kernels do not take. All arithmetic is
plain or portable, so the result is the same on every CPU.
"""

from typing import NamedTuple

import numpy as np

from topiccli.kernels import portable
from topiccli.kernels.randomness import key_of, random_bits

STARTS, TRIAL_STEPS, FINAL_STEPS = 6, 15, 40
SAMPLE_CELLS = 2**15
_SMOOTHING = 0.05


class Cells(NamedTuple):
    """A topic's expected tokens of a word in a document."""

    documents: np.ndarray
    words: np.ndarray
    tokens: np.ndarray

    def only(self, wanted: np.ndarray) -> "Cells":
        return Cells(*(array[wanted] for array in self))


def bisect(cells: Cells, seed: int) -> np.ndarray:
    """The part of each cell that goes to the first half: the likeliest of several starts."""
    cells = _compact(cells)
    step = -(-len(cells.tokens) // SAMPLE_CELLS)
    is_sampled = cells.documents % step == 0
    sample = cells.only(is_sampled)
    trials = [
        _improve(sample, _start(sample, key_of(seed, "split", n)), TRIAL_STEPS)
        for n in range(STARTS)
    ]
    parts = np.full(len(cells.tokens), 0.5)
    parts[is_sampled] = _improve(sample, max(trials, key=lambda trial: trial[1])[0], FINAL_STEPS)[0]
    return parts if step == 1 else _improve(cells, parts, TRIAL_STEPS)[0]


def _compact(cells: Cells) -> Cells:
    documents, words = (np.unique(ids, return_inverse=True)[1] for ids in cells[:2])
    return Cells(documents, words, cells.tokens)


def _start(cells: Cells, key: int) -> np.ndarray:
    """Random scores of the documents, turned towards a main axis by reciprocal averaging."""
    documents, words, tokens = cells
    lengths, uses = np.bincount(documents, tokens) + 1, np.bincount(words, tokens) + 1
    scores = (random_bits(key, np.arange(len(lengths))) >> np.uint64(63)) - 0.5
    for _ in range(2 + key % 12):
        by_word = np.bincount(words, tokens * scores[documents]) / uses
        scores = np.bincount(documents, tokens * by_word[words]) / lengths
        scores -= (scores * lengths).sum() / lengths.sum()
    return np.where(scores[documents] > 0, 0.9, 0.1)


def _improve(cells: Cells, parts: np.ndarray, steps: int) -> tuple[np.ndarray, float]:
    """EM. Also gives the log-likelihood."""
    documents, words, tokens = cells
    lengths, uses = np.bincount(documents, tokens), np.bincount(words, tokens)
    for _ in range(steps):
        first = tokens * parts
        theta = (np.bincount(documents, first) + _SMOOTHING) / (lengths + 2 * _SMOOTHING)
        by_word = np.bincount(words, first)
        phi = np.stack([by_word, uses - by_word]) + _SMOOTHING
        phi /= phi.sum(axis=1, keepdims=True)
        own = theta[documents]
        joint = own * phi[0][words]
        likelihoods = joint + (1 - own) * phi[1][words]
        parts = joint / likelihoods
    return parts, float((tokens * portable.log(likelihoods)).sum())
