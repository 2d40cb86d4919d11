"""Exact and near copies, by MinHash signatures of word pairs and locality-sensitive hashing.

Broder (1997), On the resemblance and containment of documents; Li and König (2010), b-bit minwise
hashing; Leskovec, Rajaraman and Ullman, Mining of Massive Datasets, chapter 3.
"""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from topiccli.runtime.hashing import scrambled
from topiccli.runtime.ragged import offsets_of
from topiccli.text.tokenizer import Tokenizer
from topiccli.text.tokens import Tokens, tokenize

HASHES, AGREEING = 64, 42
"""Near copies agree on so many: about two thirds of the pairs that either has are in both."""
SHORT = 8
"""In a text of fewer words each one matters, so its copies have all the same pairs."""
_BLOCK, _TEXTS_AT_ONCE = 2**16, 2**10
_FACTORS = scrambled(np.arange(1, HASHES + 1, dtype=np.uint64)) | np.uint64(1)


def signatures_of(tokens: Tokens) -> np.ndarray:
    """Return documents x `HASHES`, of 16 bits each. A document with no word has zeros."""
    shingles, offsets, lengths = _shingles(tokens)
    rows = np.flatnonzero(lengths)
    signatures = np.zeros((HASHES, len(lengths)), "<u2")
    if not len(rows):
        return signatures.T
    # All of a short text's pairs make one shingle, so that it agrees wholly or not at all.
    is_short = lengths[rows] < SHORT
    wholes = np.add.reduceat(shingles, offsets[rows])[is_short]
    for signature, factor in zip(signatures, _FACTORS, strict=True):
        least = np.minimum.reduceat(shingles * factor, offsets[rows])
        least[is_short] = wholes * factor
        # Scrambling makes the 16 bits that are kept depend on all 64.
        signature[rows] = scrambled(least) >> np.uint64(48)
    return signatures.T


def signatures_of_texts(texts: Iterable[str], tokenizer: Tokenizer) -> np.ndarray:
    """Return `signatures_of` these texts, which are tokenized some at a time."""
    blocks, remaining = [np.zeros((0, HASHES), "<u2")], iter(texts)
    while some := list(islice(remaining, _TEXTS_AT_ONCE)):
        blocks.append(signatures_of(tokenize(some, tokenizer)))
    return np.concatenate(blocks)


def find_originals(signatures: np.ndarray) -> np.ndarray:
    """Return, for each document, the first that it is a copy of, or else itself."""
    signatures = np.ascontiguousarray(signatures)
    originals = np.arange(len(signatures))
    rows = np.flatnonzero(signatures.any(axis=1))
    for keys in _bands(signatures):
        _, firsts, buckets = np.unique(keys[rows], return_index=True, return_inverse=True)
        leaders = rows[firsts[buckets]]
        is_open = leaders < originals[rows]
        later, earlier = rows[is_open], leaders[is_open]
        for start in range(0, len(later), _BLOCK):
            copies, sources = later[start : start + _BLOCK], earlier[start : start + _BLOCK]
            agreeing = np.count_nonzero(signatures[copies] == signatures[sources], axis=1)
            originals[copies[agreeing >= AGREEING]] = sources[agreeing >= AGREEING]
    while not np.array_equal(further := originals[originals], originals):
        originals = further
    return originals


def _bands(signatures: np.ndarray) -> Iterator[np.ndarray]:
    """Yield all the hashes as one key, so that no exact copy is missed, and then four at a time."""
    fours = signatures.view("<u8")
    yield fours.sum(axis=1, dtype=np.uint64)
    yield from fours.T


def _shingles(tokens: Tokens) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the hashes of the word pairs, the offsets of each document's, and its words."""
    digests = (hashlib.blake2b(word.encode(), digest_size=8).digest() for word in tokens.words)
    word_hashes = np.frombuffer(b"".join(digests), "<u8")
    is_word = np.fromiter(map(bool, tokens.words), bool, len(tokens.words))[tokens.sequence]
    hashes = word_hashes[tokens.sequence[is_word]]
    offsets = offsets_of(is_word)[tokens.offsets]
    lengths = np.diff(offsets)
    if tokens.weights is not None:  # Counts have no order: a word pairs with its count.
        return scrambled(hashes + tokens.weights[is_word]), offsets, lengths

    # A document's last word starts no pair, unless it is its only one.
    following = np.roll(hashes, -1)
    following[offsets[:-1][lengths == 1]] = 0
    starts_pair = np.ones(len(hashes), bool)
    starts_pair[offsets[1:][lengths > 1] - 1] = False
    pairs = scrambled(scrambled(hashes) + following)[starts_pair]
    offsets = offsets_of(starts_pair)[offsets]
    return _numbered_repeats(pairs, offsets), offsets, lengths


def _numbered_repeats(pairs: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Return the pairs hashed with how often each came before in its document.

    Otherwise all long texts of few different words would be alike.
    """
    documents = np.repeat(np.arange(len(offsets) - 1, dtype=np.uint64), np.diff(offsets))
    keys = documents << np.uint64(40) | pairs >> np.uint64(24)
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    is_first = np.ones(len(keys), bool)
    is_first[1:] = keys[1:] != keys[:-1]
    places = np.arange(len(keys), dtype=np.uint64)
    return scrambled(pairs[order] + places - np.maximum.accumulate(places * is_first))
