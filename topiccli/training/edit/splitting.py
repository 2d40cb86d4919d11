"""Dividing the tokens of one topic between two, by PLSA with two aspects (Hofmann 1999).

The counts are expected ones, and so fractions, which the kernels do not take. All arithmetic is
plain or portable, so the result is the same on every CPU.
"""

import math
from typing import NamedTuple

import numpy as np

from topiccli.kernels import portable
from topiccli.kernels.randomness import key_of, random_bits

STARTS = 6
TRIAL_STEPS = 15
FINAL_STEPS = 40
SAMPLE_CELLS = 2**15
_SMOOTHING = 0.05


class TopicCells(NamedTuple):
    """The expected tokens that one topic has of a word in a document."""

    documents: np.ndarray
    words: np.ndarray
    tokens: np.ndarray

    def take(self, which: np.ndarray | slice) -> "TopicCells":
        return TopicCells(self.documents[which], self.words[which], self.tokens[which])


class _Division(NamedTuple):
    first_shares: np.ndarray  # of each cell's tokens, the share that goes to the first half
    log_likelihood: float


def bisect(cells: TopicCells, seed: int) -> np.ndarray:
    """Return the share of each cell that goes to the first half.

    The likeliest of several starts is found on a sample of the documents, and then fitted to all.
    """
    cells = _renumbered(cells)
    every = math.ceil(len(cells.tokens) / SAMPLE_CELLS)
    is_sampled = cells.documents % every == 0
    sample = cells.take(is_sampled)
    starts = (_random_start(sample, key_of(seed, "split", number)) for number in range(STARTS))
    trials = [_improved(sample, start, TRIAL_STEPS) for start in starts]
    best = max(trials, key=lambda trial: trial.log_likelihood)
    shares = np.full(len(cells.tokens), 0.5)
    shares[is_sampled] = _improved(sample, best.first_shares, FINAL_STEPS).first_shares
    return shares if every == 1 else _improved(cells, shares, TRIAL_STEPS).first_shares


def _renumbered(cells: TopicCells) -> TopicCells:
    """Return the cells with their documents and words numbered from 0, with no gaps."""
    _, documents = np.unique(cells.documents, return_inverse=True)
    _, words = np.unique(cells.words, return_inverse=True)
    return TopicCells(documents, words, cells.tokens)


def _random_start(cells: TopicCells, key: int) -> np.ndarray:
    """Return shares by random scores of the documents, turned towards a main axis.

    Each turn is one of reciprocal averaging: a word gets the mean score of its documents, and a
    document that of its words.
    """
    documents, words, tokens = cells.documents, cells.words, cells.tokens
    lengths = np.bincount(documents, tokens) + 1
    word_totals = np.bincount(words, tokens) + 1
    scores = (random_bits(key, np.arange(len(lengths))) >> np.uint64(63)) - 0.5
    for _ in range(2 + key % 12):
        word_scores = np.bincount(words, tokens * scores[documents]) / word_totals
        scores = np.bincount(documents, tokens * word_scores[words]) / lengths
        scores -= (scores * lengths).sum() / lengths.sum()
    return np.where(scores[documents] > 0, 0.9, 0.1)


def _improved(cells: TopicCells, first_shares: np.ndarray, steps: int) -> _Division:
    """Return the division after so many steps of EM."""
    documents, words, tokens = cells.documents, cells.words, cells.tokens
    lengths = np.bincount(documents, tokens)
    word_totals = np.bincount(words, tokens)
    for _ in range(steps):
        in_first = tokens * first_shares
        theta = (np.bincount(documents, in_first) + _SMOOTHING) / (lengths + 2 * _SMOOTHING)
        by_word = np.bincount(words, in_first)
        phi = np.stack([by_word, word_totals - by_word]) + _SMOOTHING
        phi /= phi.sum(axis=1, keepdims=True)
        first_phi, second_phi = phi
        cell_theta = theta[documents]
        joint = cell_theta * first_phi[words]
        likelihoods = joint + (1 - cell_theta) * second_phi[words]
        first_shares = joint / likelihoods
    return _Division(first_shares, float((tokens * portable.log(likelihoods)).sum()))
