"""How each group words one topic: the words that it uses more than the others, beyond chance.

A model keeps no counts by document, so its stored text is counted again. A token belongs to topic k
by the share θ[d,k] φ[k,w] / Σ_j θ[d,j] φ[j,w]. The score is the root of the log-likelihood ratio
(Dunning, 1993) over the word's dispersion within the groups, since words come in bursts. What
chance gives is found by shuffling the groups (Tusher, Tibshirani and Chu, 2001).
"""

from typing import NamedTuple

import numpy as np

from topiccli.analysis.effects.clusters import Clusters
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


_NO_WORDS = Wording(np.zeros(0, int), np.zeros(0, int), np.zeros(0))


class TokenCells(NamedTuple):
    """A topic's tokens of a word in a row, which is a document or a unit."""

    rows: np.ndarray
    words: np.ndarray
    tokens: np.ndarray

    def only(self, is_wanted: np.ndarray) -> "TokenCells":
        return TokenCells(self.rows[is_wanted], self.words[is_wanted], self.tokens[is_wanted])


def distinctive_words(model: Model, topic: int, groups: Grouping, units: np.ndarray) -> Wording:
    """Return each group's distinctive words. Documents of one of `units` are not independent."""
    (cells,) = topic_tokens(model, [topic], groups.codes >= 0)
    return wording_of(cells, groups, units)


def topic_tokens(model: Model, topics: list[int], is_wanted: np.ndarray) -> list[TokenCells]:
    """Return the tokens of each of these topics in the wanted documents. The text is read once."""
    table, phi = model.documents, model.topics.phi
    most = np.concatenate([block[:, topics].max(axis=1) for block in blocks_of(model.theta)])
    is_read = (most * table.tokens >= _LEAST_TOKENS) & is_wanted & ~table.is_copy
    none = TokenCells(np.zeros(0, np.uint32), np.zeros(0, np.uint32), np.zeros(0, np.float32))
    parts = [[none] for _ in topics]
    step = max(1, _BLOCK_CELLS // len(phi))
    for block in text_blocks(table, is_read):
        counts = _counted(model, block.texts)
        documents = block.rows[counts.cell_documents()].astype(np.uint32)
        for start in range(0, len(documents), step):
            some = slice(start, start + step)
            rows, words = documents[some], counts.words[some]
            theta = model.theta[rows]
            joint = theta * phi[:, words].T
            totals = np.maximum(joint.sum(axis=1), np.finfo(np.float32).tiny)
            shares = joint[:, topics].T / totals
            is_kept = theta[:, topics].T * table.tokens[rows] >= _LEAST_TOKENS
            is_kept &= shares >= _LEAST_SHARE
            for place in np.flatnonzero(is_kept.any(axis=1)).tolist():
                tokens = (shares[place] * counts.counts[some]).astype(np.float32)
                parts[place].append(TokenCells(rows, words, tokens).only(is_kept[place]))
    return [TokenCells(*map(np.concatenate, zip(*own, strict=True))) for own in parts]


def wording_of(cells: TokenCells, groups: Grouping, units: np.ndarray) -> Wording:
    """Return the `distinctive_words` among one topic's tokens."""
    cells = cells.only(groups.codes[cells.rows] >= 0)
    if not len(cells.rows):
        return _NO_WORDS
    # A unit that lies in several groups is one unit in each.
    width = len(groups.values)
    units_in_groups = units[cells.rows] * width + groups.codes[cells.rows]
    pairs, places = np.unique(units_in_groups, return_inverse=True)
    return _beyond_chance(_summed(cells._replace(rows=places)), pairs % width)


def wording_units(unit: Clusters, groups: Grouping, is_named: bool) -> np.ndarray:
    """Return the codes of the unit that `effects` takes, unless single sources are compared."""
    if unit.constant or is_named or np.median(unit.in_each(groups)) >= FEWEST_UNITS:
        return unit.codes
    return np.arange(len(groups.codes))


def _beyond_chance(cells: TokenCells, group_of_unit: np.ndarray) -> Wording:
    sizes = np.bincount(cells.rows, cells.tokens)
    cells = cells.only(np.bincount(cells.words)[cells.words] >= FEWEST_UNITS)
    if not len(cells.rows):
        return _NO_WORDS
    columns, places = np.unique(cells.words, return_inverse=True)
    cells = cells._replace(words=places)
    found = _scored(cells, sizes, group_of_unit)
    generator = np.random.default_rng(0)
    shuffled = (generator.permutation(group_of_unit) for _ in range(SHUFFLES))
    by_chance = np.concatenate([_scored(cells, sizes, each).scores for each in shuffled])
    found = found._replace(words=columns[found.words])
    return found.only(found.scores >= _least_score(found.scores, by_chance))


def _counted(model: Model, texts: list[str]) -> Counts:
    tokenizer = model.vectorizer.tokenizer
    counts = model.vectorizer.counts(join_phrases(tokenize(texts, tokenizer), tokenizer.phrases))
    most = model.config.model.max_count
    return counts.capped(most) if most else counts


def _summed(cells: TokenCells) -> TokenCells:
    """Return one cell for each row and word."""
    width = int(cells.words.max()) + 1
    keys, places = np.unique(cells.rows.astype(np.int64) * width + cells.words, return_inverse=True)
    return TokenCells(keys // width, keys % width, np.bincount(places, cells.tokens))


def _scored(cells: TokenCells, sizes: np.ndarray, group_of_unit: np.ndarray) -> Wording:
    """Return the words that a group uses more than the rest. `sizes` has each unit's tokens."""
    width = int(cells.words.max()) + 1
    keys, places = _numbered(group_of_unit[cells.rows] * width + cells.words)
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

    is_shared = np.bincount(places) >= FEWEST_UNITS
    own, size, total = own[is_shared], size[is_shared], total[is_shared]
    ratios = _log_likelihood_ratios(own, size, total - own, sizes.sum() - size)
    scores = np.sqrt(ratios / dispersions[is_shared])
    return Wording(groups[is_shared], words[is_shared], scores).only(ratios > 0)


def _numbered(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct keys and each key's place among them, with no sort if they lie close."""
    size = int(keys.max()) + 1
    if size > 16 * len(keys):
        return np.unique(keys, return_inverse=True)
    is_used = np.zeros(size, bool)
    is_used[keys] = True
    distinct = np.flatnonzero(is_used)
    places = np.empty(size, np.intp)
    places[distinct] = np.arange(len(distinct))
    return distinct, places[keys]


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
