"""Phrases: pairs of neighbouring words that go together far more often than chance.

The measure is normalized pointwise mutual information, NPMI (Bouma 2009).
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from topiccli.text.pieces import numbered, numbering
from topiccli.text.tokens import Tokens

MIN_USES = 5
_PAIRS_IN_MEMORY = 2**22


class _PairCounts(NamedTuple):
    pairs: np.ndarray  # sorted; each is first key * number of keys + second key
    uses: np.ndarray
    documents: np.ndarray


def learn_phrases(
    read: Callable[[], Iterable[Tokens]], min_docs: int
) -> frozenset[tuple[str, str]]:
    """Return the pairs of keys with MIN_USES uses, `min_docs` documents and an NPMI of 0.4."""
    numbers = numbering()
    uses: np.ndarray = np.zeros(0)
    for tokens in _in_order(read()):
        columns = numbered(tokens.keys, numbers)
        totals = np.bincount(columns, tokens.totals(), len(numbers))
        uses = totals + np.pad(uses, (0, len(totals) - len(uses)))
    keys = list(numbers)
    total = uses.sum()
    phrases: set[tuple[str, str]] = set()
    # Each pass counts one share of the pairs, so that memory does not grow with the corpus.
    passes = 1 + int(total) // (4 * _PAIRS_IN_MEMORY)
    for share in range(passes):
        counts = _count_pairs(read(), numbers, uses >= MIN_USES, share, passes)
        first, second = np.divmod(counts.pairs, max(1, len(keys)))
        chance = uses[first] * uses[second] / (total * total)
        good = _is_bound(counts.uses / total, chance) & (first != second)
        good &= (counts.uses >= MIN_USES) & (counts.documents >= min_docs)
        phrases.update((keys[a], keys[b]) for a, b in zip(first[good], second[good], strict=True))
    return frozenset(phrases)


def join_phrases(tokens: Tokens, phrases: frozenset[tuple[str, str]]) -> Tokens:
    """Return the tokens with each phrase as one. Of two that overlap, the earlier wins."""
    if not phrases or tokens.weights is not None:
        return tokens
    words, keys = tokens.words, tokens.keys
    sequence = tokens.sequence.copy()
    places = _neighbours(tokens, np.ones(len(words), bool))
    codes = sequence[places].astype(np.int64) * len(words) + sequence[places + 1]
    codes, pair_at = np.unique(codes, return_inverse=True)
    pairs = (divmod(code, len(words)) for code in codes.tolist())
    is_phrase = np.fromiter(((keys[a], keys[b]) in phrases for a, b in pairs), bool, len(codes))
    starts_phrase = is_phrase[pair_at]
    places = places[starts_phrase]
    pair_at = pair_at[starts_phrase]

    # In a run of overlapping phrases, every other one is joined.
    run_starts = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) > 1, places, 0))
    is_joined = (places - run_starts) % 2 == 0
    places = places[is_joined]
    new_word_of_pair = len(words) + np.cumsum(is_phrase) - 1
    sequence[places] = new_word_of_pair[pair_at[is_joined]]
    joined = [divmod(code, len(words)) for code in codes[is_phrase].tolist()]
    return Tokens(
        words=words + [f"{words[a]}_{words[b]}" for a, b in joined],
        keys=keys + [f"{keys[a]}_{keys[b]}" for a, b in joined],
        sequence=np.delete(sequence, places + 1),
        offsets=tokens.offsets - np.searchsorted(places, tokens.offsets),
    )


def _in_order(batches: Iterable[Tokens]) -> Iterator[Tokens]:
    """Yield the tokens that came from text. Counts have no neighbours."""
    return (tokens for tokens in batches if tokens.weights is None)


def _neighbours(tokens: Tokens, is_wanted: np.ndarray) -> np.ndarray:
    """Return the places where a wanted word is followed at once by another, in one document."""
    wanted = (is_wanted & tokens.is_counted())[tokens.sequence]
    documents = tokens.documents()
    return np.flatnonzero(wanted[:-1] & wanted[1:] & (documents[:-1] == documents[1:]))


def _is_bound(together: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """Return where NPMI >= 0.4, which is together^7 >= chance^5.

    Products round alike on every CPU, and logarithms do not.
    """
    cube = np.square(together) * together
    return np.square(cube) * together >= np.square(np.square(chance)) * chance


def _count_pairs(
    batches: Iterable[Tokens],
    numbers: defaultdict[str, int],
    is_common: np.ndarray,
    share: int,
    shares: int,
) -> _PairCounts:
    """Return the counts of one share of the pairs of common keys."""
    none = np.zeros(0, np.int64)
    total = _PairCounts(none, none, none)
    pending: list[_PairCounts] = []
    for tokens in _in_order(batches):
        columns = numbered(tokens.keys, numbers).astype(np.int64)
        places = _neighbours(tokens, is_common[columns])
        first = columns[tokens.sequence[places]]
        second = columns[tokens.sequence[places + 1]]
        is_mine = (first + second) % shares == share
        pairs = (first * len(is_common) + second)[is_mine]
        pending.append(_counted(pairs, tokens.documents()[places[is_mine]]))
        if sum(len(counts.pairs) for counts in pending) > _PAIRS_IN_MEMORY // 2:
            total = _merged([total, *pending])
            pending.clear()
    return _merged([total, *pending])


def _counted(pairs: np.ndarray, documents: np.ndarray) -> _PairCounts:
    """Return the counts of pairs that are given once for each use, in order of document."""
    order = np.argsort(pairs, kind="stable")
    pairs = pairs[order]
    documents = documents[order].astype(np.int64)
    is_new = (np.diff(pairs, prepend=-1) != 0) | (np.diff(documents, prepend=-1) != 0)
    return _summed(pairs, np.ones_like(pairs), is_new.astype(np.int64))


def _merged(parts: list[_PairCounts]) -> _PairCounts:
    pairs = np.concatenate([part.pairs for part in parts])
    order = np.argsort(pairs, kind="stable")
    uses = np.concatenate([part.uses for part in parts])[order]
    documents = np.concatenate([part.documents for part in parts])[order]
    return _summed(pairs[order], uses, documents)


def _summed(pairs: np.ndarray, uses: np.ndarray, documents: np.ndarray) -> _PairCounts:
    """Return the sums for each run of equal `pairs`, which are sorted."""
    starts = np.flatnonzero(np.diff(pairs, prepend=-1))
    return _PairCounts(
        pairs=pairs[starts],
        uses=np.add.reduceat(uses, starts),
        documents=np.add.reduceat(documents, starts),
    )
