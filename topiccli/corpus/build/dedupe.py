"""Exact and near copies, by MinHash signatures of word pairs and locality-sensitive hashing.

Broder (1997), On the resemblance and containment of documents; Leskovec, Rajaraman and Ullman,
Mining of Massive Datasets, chapter 3.
"""

import zlib
from collections.abc import Iterable, Iterator

import numpy as np

from topiccli.runtime.hashing import scrambled
from topiccli.runtime.ragged import offsets_of
from topiccli.text.tokens import Tokens

HASHES, AGREEING = 64, 42
"""Near copies agree on so many: about two thirds of the pairs that either has are in both."""
SHORT = 8
"""In a text of fewer words each one matters, so its copies have all the same pairs."""
_BLOCK = 2**16


def find_originals(runs: Iterable[Tokens]) -> np.ndarray:
    """For each document, the first that it is a copy of, or itself. It holds 128 bytes for each."""
    signatures, sizes = bytearray(), [np.zeros(0, np.int64)]
    for tokens in runs:
        shingles, offsets, words = _shingles(tokens)
        signatures += _signatures(shingles, offsets).tobytes()
        sizes.append(words)
    words = np.concatenate(sizes)
    table = np.frombuffer(signatures, "<u2").reshape(-1, HASHES)
    originals, is_short = np.arange(len(words)), words < SHORT
    rows = np.flatnonzero(words)
    for keys in _bands(table.view("<u8")):
        _, firsts, buckets = np.unique(keys[rows], return_index=True, return_inverse=True)
        leaders = rows[firsts[buckets]]
        is_open = leaders < originals[rows]
        later, earlier = rows[is_open], leaders[is_open]
        for start in range(0, len(later), _BLOCK):
            a, b = later[start : start + _BLOCK], earlier[start : start + _BLOCK]
            needed = np.where(is_short[a] | is_short[b], HASHES, AGREEING)
            is_near = np.count_nonzero(table[a] == table[b], axis=1) >= needed
            originals[a[is_near]] = b[is_near]
    while not np.array_equal(further := originals[originals], originals):
        originals = further
    return originals


def _bands(table: np.ndarray) -> Iterator[np.ndarray]:
    """All the hashes as one, so that no exact copy is missed, and then four at a time."""
    yield table.sum(axis=1, dtype=np.uint64)
    yield from table.T


def _shingles(tokens: Tokens) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Their hashes, the offsets of each document's, and the number of its words."""
    spellings = np.fromiter((zlib.crc32(word.encode()) for word in tokens.words), np.uint64)
    is_word = np.fromiter(map(bool, tokens.words), bool, len(tokens.words))[tokens.sequence]
    hashes, offsets = spellings[tokens.sequence[is_word]], offsets_of(is_word)[tokens.offsets]
    words = np.diff(offsets)
    if tokens.weights is not None:  # Counts have no order: a word pairs with its count.
        return scrambled(hashes << 32 | tokens.weights[is_word]), offsets, words
    # A document's last word starts no pair, unless it is its only one.
    pairs, is_kept = hashes << 32, np.ones(len(hashes), bool)
    pairs[:-1] |= hashes[1:]
    is_kept[offsets[1:][words > 1] - 1] = False
    pairs[offsets[:-1][words == 1]] = hashes[offsets[:-1][words == 1]]
    pairs, offsets = scrambled(pairs[is_kept]), offsets_of(is_kept)[offsets]
    # The second use of a pair differs from the first, or all long texts of few words were alike.
    owners = np.repeat(np.arange(len(words), dtype=np.uint64), np.diff(offsets))
    pairs = np.sort(owners << 40 | pairs >> 24)
    places = np.arange(len(pairs), dtype=np.uint64)
    is_new = np.ones(len(pairs), bool)
    is_new[1:] = pairs[1:] != pairs[:-1]
    return scrambled(pairs << 24 | places - np.maximum.accumulate(places * is_new)), offsets, words


def _signatures(shingles: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    signatures = np.zeros((HASHES, len(offsets) - 1), "<u2")
    rows, values = np.flatnonzero(np.diff(offsets)), shingles.astype(np.uint32)
    factors = scrambled(np.arange(1, HASHES + 1, dtype=np.uint64)).astype(np.uint32) | 1
    for signature, factor in zip(signatures, factors, strict=True):
        signature[rows] = np.minimum.reduceat(values * factor, offsets[rows])
    return signatures.T
