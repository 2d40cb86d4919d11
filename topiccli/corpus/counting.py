"""From tokens to counts, and back."""

from itertools import chain
from typing import Any

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.errors import InputError
from topiccli.readers.limits import MAX_COUNT
from topiccli.text.phrases import join_phrases
from topiccli.text.tokenizer import Tokenizer
from topiccli.text.tokens import Tokens, tokenize


def count_tokens(tokens: Tokens, columns: np.ndarray, size: int) -> Counts:
    """Return counts of `size` columns, with word w in `columns[w]`, or left out if that is -1."""
    documents, width = len(tokens.offsets) - 1, max(size, 1)
    kind: Any = np.uint32 if (documents + 1) * width < 2**32 else np.int64
    row_starts = np.arange(documents + 1, dtype=kind) * kind(width)
    # Indices are several times as fast as a mask this uneven.
    kept = np.flatnonzero((columns >= 0).take(tokens.sequence))
    bounds = kept.searchsorted(tokens.offsets)
    cells = row_starts[:-1].repeat(bounds[1:] - bounds[:-1])
    cells += columns.astype(kind).take(tokens.sequence.take(kept))
    if tokens.weights is None:
        cells, counts = np.unique(cells, return_counts=True)
    else:
        cells, places = np.unique(cells, return_inverse=True)
        counts = np.bincount(places, tokens.weights[kept], len(cells))
    if counts.max(initial=0) > MAX_COUNT:
        raise InputError(f"A word is counted more than {MAX_COUNT:,} times in one document.")
    offsets = cells.searchsorted(row_starts).astype(np.int64)
    words = cells - row_starts[:-1].repeat(offsets[1:] - offsets[:-1])
    return Counts(offsets, words.astype(np.uint32), counts.astype(np.uint32), size)


def from_counts(counts: Counts, vocabulary: list[str], tokenizer: Tokenizer) -> Tokens:
    """Return the counted words as weighted tokens, keyed by `tokenizer`."""
    is_used = np.bincount(counts.words, minlength=len(vocabulary)) > 0
    words = [vocabulary[column] for column in np.flatnonzero(is_used).tolist()]
    sequence = (np.cumsum(is_used) - 1).astype(np.uint32)[counts.words]
    return Tokens(words, tokenizer.keys(words), sequence, counts.offsets, np.array(counts.counts))


def keys_of(text: str, tokenizer: Tokenizer) -> list[str]:
    """Return the keys of a short text's words in order, without its stop words."""
    if tokenizer.phrases or tokenizer.pattern:
        tokens = join_phrases(tokenize([text], tokenizer), tokenizer.phrases)
        return [key for word in tokens.sequence.tolist() if (key := tokens.keys[word])]
    # The steps of `tokenize`, without the arrays that only many words repay.
    member = tokenizer.member_for(text)
    words = member.spaced(text).split()
    if not member.pretokenized:
        words = list(chain.from_iterable(map(member.words, words)))
    return list(filter(None, member.keys(words, are_normalized=not member.pretokenized)))
