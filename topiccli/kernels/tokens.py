"""The tokens that the Gibbs sweeps draw topics for, and the counts that follow from them."""

from typing import Any, NamedTuple

import numpy as np

from topiccli.kernels.compiling import helper, kernel
from topiccli.kernels.scalars import bump, get, local_integers, prefetch, put

COPIES = 4
"""`repeat_words` writes so many at once, and so needs as many spare places."""
_RUN = 128


class Assignments(NamedTuple):
    """The tokens of some documents, one document after another, each with its topic."""

    offsets: np.ndarray  # int64: each document's first token, and the end of the last
    words: np.ndarray  # uint32
    topics: np.ndarray  # uint16: z, which a sweep changes
    repeats: np.ndarray  # uint32: how many tokens each stands for, or one number for all


@helper
def repeats_of(repeats: np.ndarray, token: int) -> int:
    return get(repeats, token & (-1 if len(repeats) > 1 else 0))


@helper
def count_document(tokens: Assignments, document: int, table: Any, row: int) -> None:
    """Add one document's n[d,k] to the cells of `table` that start at `row`."""
    for token in range(get(tokens.offsets, document), get(tokens.offsets, document + 1)):
        bump(table, row + get(tokens.topics, token), repeats_of(tokens.repeats, token))


@kernel
def repeat_words(words: np.ndarray, counts: np.ndarray, repeated: np.ndarray) -> None:
    """Write each word as often as its count says. Most counts are small, and take no branch."""
    token = 0
    for cell in range(len(words)):
        word, stop = get(words, cell), token + get(counts, cell)
        while token < stop:
            for copy in range(COPIES):
                put(repeated, token + copy, word)
            token += COPIES
        token = stop


@kernel
def count_by_document(tokens: Assignments, table: np.ndarray) -> None:
    """Add n[d,k] to a table of documents x width."""
    for document in range(len(table)):
        count_document(tokens, document, table, document * table.shape[1])


@kernel
def count_by_word(tokens: Assignments, table: np.ndarray, totals: np.ndarray) -> None:
    """Add n[w,k] to a table of words x width, and n[k] to `totals`."""
    _, words, topics, repeats = tokens
    for token in range(len(words)):
        cell = get(words, token) * table.shape[1] + get(topics, token)
        bump(table, cell, repeats_of(repeats, token))
        bump(totals, get(topics, token), repeats_of(repeats, token))


@kernel
def count_moves(
    tokens: Assignments, before: np.ndarray, table: np.ndarray, totals: np.ndarray
) -> None:
    """Change n[w,k] and n[k] by the tokens whose topic is no longer what it was `before`."""
    _, words, topics, repeats = tokens
    width, moved = table.shape[1], local_integers(_RUN)
    for first in range(0, len(words), _RUN):
        count = 0
        for token in range(first, min(first + _RUN, len(words))):
            put(moved, count, token)
            count += get(topics, token) != get(before, token)
        for index in range(count):
            token = get(moved, index)
            prefetch(table, get(words, token) * width + get(before, token), 1)
            prefetch(table, get(words, token) * width + get(topics, token), 1)
        for index in range(count):
            token = get(moved, index)
            row, size = get(words, token) * width, repeats_of(repeats, token)
            old, new = get(before, token), get(topics, token)
            bump(table, row + old, -size)
            bump(table, row + new, size)
            bump(totals, old, -size)
            bump(totals, new, size)
