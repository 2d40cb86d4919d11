"""How each group words one topic: the words that it uses more than the others, beyond chance.

A model keeps no counts by document, so its stored text is counted again. A token belongs to topic k
by the share θ[d,k] φ[k,w] / Σ_j θ[d,j] φ[j,w]. The score is the root of the log-likelihood ratio
(Dunning, 1993) over the word's dispersion within the groups, since words come in bursts. What
chance gives is found by shuffling the groups (Tusher, Tibshirani and Chu, 2001).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from topiccli.analysis.own_text import text_blocks
from topiccli.corpus.counts import Counts
from topiccli.metadata.groups import Grouping
from topiccli.model.model import Model
from topiccli.storage.blobs import blocks_of
from topiccli.text.phrases import join_phrases
from topiccli.text.tokens import tokenize

FALSE_DISCOVERIES = 0.1
"""The share of the words shown that may be due to chance."""
SHUFFLES = 29
_LEAST_TOKENS = 0.25  # of the topic, in a document that is worth reading again
_LEAST_SHARE = 0.05  # of a token, for it to count towards the topic
FEWEST_UNITS = 3  # of a group that use a word
_BLOCK_CELLS = 2**20


class Wording(NamedTuple):
    """Each array has an entry for a group and a word that is distinctive of it."""

    groups: np.ndarray
    words: np.ndarray
    scores: np.ndarray  # about in standard errors

    def only(self, is_wanted: np.ndarray) -> "Wording":
        return Wording(self.groups[is_wanted], self.words[is_wanted], self.scores[is_wanted])


class _Cells(NamedTuple):
    """The topic's tokens of a word in a row, which is a document or a unit."""

    rows: np.ndarray
    words: np.ndarray
    tokens: np.ndarray


def distinctive_words(model: Model, topic: int, groups: Grouping, units: np.ndarray) -> Wording:
    """Return each group's distinctive words. Documents of one of `units` are not independent."""
    table = model.documents
    shares = np.concatenate([block[:, topic].copy() for block in blocks_of(model.theta)])
    is_read = (shares * table.tokens >= _LEAST_TOKENS) & (groups.codes >= 0) & ~table.is_copy
    parts = list(_topic_cells(model, topic, is_read))
    if not any(len(part.rows) for part in parts):
        return Wording(np.zeros(0, int), np.zeros(0, int), np.zeros(0))
    cells = _Cells(*map(np.concatenate, zip(*parts, strict=True)))

    # A unit that lies in several groups is one unit in each.
    width = len(groups.values)
    pairs, places = np.unique((units * width + groups.codes)[cells.rows], return_inverse=True)
    return _beyond_chance(_summed(cells._replace(rows=places)), pairs % width)


def _beyond_chance(cells: _Cells, group_of_unit: np.ndarray) -> Wording:
    sizes = np.bincount(cells.rows, cells.tokens)
    found = _scored(cells, sizes, group_of_unit)
    generator = np.random.default_rng(0)
    shuffled = (generator.permutation(group_of_unit) for _ in range(SHUFFLES))
    by_chance = np.concatenate([_scored(cells, sizes, each).scores for each in shuffled])
    return found.only(found.scores >= _least_score(found.scores, by_chance))


def _topic_cells(model: Model, topic: int, is_read: np.ndarray) -> Iterator[_Cells]:
    phi = model.topics.phi
    step = max(1, _BLOCK_CELLS // len(phi))
    for block in text_blocks(model.documents, is_read):
        counts = _counted(model, block.texts)
        rows = block.rows[counts.cell_documents()]
        for start in range(0, len(rows), step):
            some = slice(start, start + step)
            words = counts.words[some]
            joint = model.theta[rows[some]] * phi[:, words].T
            shares = joint[:, topic] / np.maximum(joint.sum(axis=1), np.finfo(np.float32).tiny)
            is_kept = shares >= _LEAST_SHARE
            tokens = (shares * counts.counts[some]).astype(np.float32)
            yield _Cells(rows[some][is_kept].astype(np.uint32), words[is_kept], tokens[is_kept])


def _counted(model: Model, texts: list[str]) -> Counts:
    tokenizer = model.vectorizer.tokenizer
    counts = model.vectorizer.counts(join_phrases(tokenize(texts, tokenizer), tokenizer.phrases))
    most = model.config.model.max_count
    return counts.capped(most) if most else counts


def _summed(cells: _Cells) -> _Cells:
    """Return one cell for each row and word."""
    width = int(cells.words.max()) + 1
    keys, places = np.unique(cells.rows.astype(np.int64) * width + cells.words, return_inverse=True)
    return _Cells(keys // width, keys % width, np.bincount(places, cells.tokens))


def _scored(cells: _Cells, sizes: np.ndarray, group_of_unit: np.ndarray) -> Wording:
    """Return the words that a group uses more than the rest. `sizes` has each unit's tokens."""
    width = int(cells.words.max()) + 1
    keys, places, users = np.unique(
        group_of_unit[cells.rows] * width + cells.words, return_inverse=True, return_counts=True
    )
    groups, words = np.divmod(keys, width)
    own = np.bincount(places, cells.tokens)
    size = np.bincount(group_of_unit, sizes)[groups]
    total = np.bincount(cells.words, cells.tokens)[words]

    # The sum over a group's units of (tokens - rate * size)², with those that lack the word
    rates = own / size
    squares = np.bincount(places, np.square(cells.tokens))
    products = np.bincount(places, cells.tokens * sizes[cells.rows])
    squared_sizes = np.bincount(group_of_unit, np.square(sizes))[groups]
    residuals = squares - 2 * rates * products + np.square(rates) * squared_sizes
    dispersions = np.maximum(np.bincount(words, residuals)[words] / total, 1)

    ratios = _log_likelihood_ratios(own, size, total - own, sizes.sum() - size)
    is_candidate = (users >= FEWEST_UNITS) & (ratios > 0)
    scores = np.sqrt(ratios / dispersions)
    return Wording(groups, words, scores).only(is_candidate)


def _log_likelihood_ratios(
    own: np.ndarray, size: np.ndarray, others: np.ndarray, others_size: np.ndarray
) -> np.ndarray:
    """Return G² where `own` of `size` tokens is a higher rate than that of the others, else 0."""

    def entropy(uses: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        rate = np.clip(uses / np.maximum(tokens, 1e-9), 1e-15, 1 - 1e-15)
        return -tokens * (rate * np.log(rate) + (1 - rate) * np.log1p(-rate))

    apart = entropy(own, size) + entropy(others, others_size)
    gain = entropy(own + others, size + others_size) - apart
    return np.where(own * others_size > others * size, 2 * np.maximum(gain, 0), 0)


def _least_score(scores: np.ndarray, by_chance: np.ndarray) -> float:
    """Return the lowest score above which chance accounts for few of the words, or infinity."""
    falling = np.sort(scores)[::-1]
    as_high = len(by_chance) - np.sort(by_chance).searchsorted(falling * (1 - 1e-9))
    expected = (as_high + 1) / (SHUFFLES + 1)
    passing = np.flatnonzero(expected <= FALSE_DISCOVERIES * np.arange(1, len(falling) + 1))
    return float(falling[passing[-1]]) if len(passing) else np.inf
