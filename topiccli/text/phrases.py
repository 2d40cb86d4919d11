"""Phrases: pairs of neighbouring words that go together far more often than chance."""

from collections.abc import Callable, Iterable

import numpy as np

from topiccli.text.pieces import numbered, numbering
from topiccli.text.tokens import Tokens

MIN_USES = 5
_PAIRS_IN_MEMORY = 2**22


def learn_phrases(
    read: Callable[[], Iterable[Tokens]], min_docs: int
) -> frozenset[tuple[str, str]]:
    """The pairs of keys with MIN_USES uses, `min_docs` documents and an NPMI of at least 0.4."""
    numbers = numbering()
    uses: np.ndarray = np.zeros(0)
    for tokens in read():
        if tokens.weights is None:
            columns = numbered(tokens.keys, numbers)
            totals = np.bincount(columns, tokens.totals(), len(numbers))
            uses = totals + np.pad(uses, (0, len(totals) - len(uses)))
    keys, total = list(numbers), uses.sum()
    phrases: set[tuple[str, str]] = set()
    # Each pass counts one share of the pairs, so that memory does not grow with the corpus.
    passes = 1 + int(total) // (4 * _PAIRS_IN_MEMORY)
    for share in range(passes):
        tally = _PairTally()
        for tokens in read():
            if tokens.weights is None:
                columns = numbered(tokens.keys, numbers).astype(np.int64)
                places = _neighbours(tokens, uses[columns] >= MIN_USES)
                first, second = (columns[tokens.sequence[places + step]] for step in (0, 1))
                mine = (first + second) % passes == share
                tally.add((first * len(keys) + second)[mine], tokens.documents()[places[mine]])
        pairs, together, documents = tally.merged()
        first, second = np.divmod(pairs, max(1, len(keys)))
        chance = uses[first] * uses[second] / (total * total)
        good = _is_bound(together / total, chance) & (first != second)
        good &= (together >= MIN_USES) & (documents >= min_docs)
        phrases.update((keys[a], keys[b]) for a, b in zip(first[good], second[good], strict=True))
    return frozenset(phrases)


def join_phrases(tokens: Tokens, phrases: frozenset[tuple[str, str]]) -> Tokens:
    """Make one token of each phrase. Of two that overlap, the earlier wins."""
    if not phrases or tokens.weights is not None:
        return tokens
    words, keys, sequence = tokens.words, tokens.keys, tokens.sequence.copy()
    places = _neighbours(tokens, np.ones(len(words), bool))
    codes = sequence[places].astype(np.int64) * len(words) + sequence[places + 1]
    codes, pair_at = np.unique(codes, return_inverse=True)
    pairs = (divmod(code, len(words)) for code in codes.tolist())
    is_phrase = np.fromiter(((keys[a], keys[b]) in phrases for a, b in pairs), bool, len(codes))
    places, pair_at = places[is_phrase[pair_at]], pair_at[is_phrase[pair_at]]
    run_starts = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) > 1, places, 0))
    chosen = (places - run_starts) % 2 == 0
    places = places[chosen]
    sequence[places] = len(words) + (np.cumsum(is_phrase) - 1)[pair_at[chosen]]
    joined = [divmod(code, len(words)) for code in codes[is_phrase].tolist()]
    return Tokens(
        words + [f"{words[a]}_{words[b]}" for a, b in joined],
        keys + [f"{keys[a]}_{keys[b]}" for a, b in joined],
        np.delete(sequence, places + 1),
        tokens.offsets - np.searchsorted(places, tokens.offsets),
    )


def _neighbours(tokens: Tokens, is_wanted: np.ndarray) -> np.ndarray:
    """The places where a wanted word is followed at once by another, in one document."""
    wanted, documents = (is_wanted & tokens.is_counted())[tokens.sequence], tokens.documents()
    return np.flatnonzero(wanted[:-1] & wanted[1:] & (documents[:-1] == documents[1:]))


def _is_bound(together: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """NPMI >= 0.4, as together^7 >= chance^5: products round alike on every CPU, logs do not."""
    cube = np.square(together) * together
    return np.square(cube) * together >= np.square(np.square(chance)) * chance


class _PairTally:
    """Uses and documents of each pair."""

    def __init__(self) -> None:
        self._parts = [np.zeros((3, 0), np.int64)]

    def add(self, pairs: np.ndarray, documents: np.ndarray) -> None:
        order = np.argsort(pairs, kind="stable")
        pairs, documents = pairs[order], documents[order].astype(np.int64)
        is_new = (np.diff(pairs, prepend=-1) != 0) | (np.diff(documents, prepend=-1) != 0)
        self._parts.append(_summed(np.stack([pairs, np.ones_like(pairs), is_new])))
        if sum(part.shape[1] for part in self._parts[1:]) > _PAIRS_IN_MEMORY // 2:
            self._parts = [self.merged()]

    def merged(self) -> np.ndarray:
        rows = np.concatenate(self._parts, axis=1)
        return _summed(rows[:, np.argsort(rows[0], kind="stable")])


def _summed(rows: np.ndarray) -> np.ndarray:
    """Add up the columns that have the same pair in their sorted first row."""
    starts = np.flatnonzero(np.diff(rows[0], prepend=-1))
    return np.vstack([rows[0, starts], np.add.reduceat(rows[1:], starts, axis=1)])
