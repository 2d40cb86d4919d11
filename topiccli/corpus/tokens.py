"""The tokens of some documents as arrays, and counting them."""

from collections.abc import Iterable, Mapping
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from topiccli.corpus.counts import Counts, offsets_of
from topiccli.corpus.pieces import numbered, numbering, split_and_number
from topiccli.errors import InputError
from topiccli.text.limits import MAX_COUNT
from topiccli.text.tokenizer import Tokenizer


class Tokens(NamedTuple):
    """Document d is the words numbered `sequence[offsets[d]:offsets[d + 1]]`."""

    words: list[str]
    keys: list[str]  # of each word; GAP for a stop word and for GAP itself
    sequence: np.ndarray  # uint32
    offsets: np.ndarray  # int64
    weights: np.ndarray | None = None  # uint32; given if the tokens came counted, in no order

    def documents(self) -> np.ndarray:
        """The document of each token."""
        return np.repeat(np.arange(len(self.offsets) - 1, dtype=np.uint32), np.diff(self.offsets))

    def is_counted(self) -> np.ndarray:
        """For each word, whether it has a key."""
        return np.fromiter(map(bool, self.keys), bool, len(self.keys))

    def lengths(self) -> np.ndarray:
        """The tokens of each document, without stop words."""
        counted = self.is_counted().take(self.sequence)
        weights = counted if self.weights is None else counted * self.weights
        return np.diff(offsets_of(weights)[self.offsets])

    def totals(self) -> np.ndarray:
        """The tokens of each word."""
        return np.bincount(self.sequence, self.weights, len(self.words)).astype(np.int64)

    def only(self, wanted: np.ndarray) -> "Tokens":
        """The documents for which `wanted` is true."""
        if wanted.all():
            return self
        sizes = np.diff(self.offsets)
        kept = np.repeat(wanted, sizes)
        weights = None if self.weights is None else self.weights[kept]
        return Tokens(
            self.words, self.keys, self.sequence[kept], offsets_of(sizes[wanted]), weights
        )

    def columns(self, column_of: Mapping[str, int]) -> np.ndarray:
        """The column of each word's key, or -1."""
        return np.fromiter(map(column_of.get, self.keys, repeat(-1)), np.int32, len(self.keys))

    def counts(self, columns: np.ndarray, size: int) -> Counts:
        """Counts of `size` columns, with word w in `columns[w]`, or left out if that is -1."""
        documents, width = len(self.offsets) - 1, max(size, 1)
        kind: Any = np.uint32 if (documents + 1) * width < 2**32 else np.int64
        row_starts = np.arange(documents + 1, dtype=kind) * kind(width)
        # Indices are several times as fast as a mask this uneven.
        kept = np.flatnonzero((columns >= 0).take(self.sequence))
        cells = np.repeat(row_starts[:-1], np.diff(kept.searchsorted(self.offsets)))
        cells += columns.astype(kind).take(self.sequence.take(kept))
        if self.weights is None:
            cells, counts = np.unique(cells, return_counts=True)
        else:
            cells, places = np.unique(cells, return_inverse=True)
            counts = np.bincount(places, self.weights[kept], len(cells))
        if counts.max(initial=0) > MAX_COUNT:
            raise InputError(f"A word is counted more than {MAX_COUNT:,} times in one document.")
        offsets = np.searchsorted(cells, row_starts).astype(np.int64)
        words = cells - np.repeat(row_starts[:-1], np.diff(offsets))
        return Counts(offsets, words.astype(np.uint32), counts.astype(np.uint32), size)


def tokenize(texts: Iterable[str], tokenizer: Tokenizer) -> Tokens:
    piece_numbers = numbering()
    if tokenizer.pattern:
        found = [numbered(tokenizer.matches(text), piece_numbers) for text in texts]
        sequence = np.concatenate([np.zeros(0, np.uint32), *found])
        offsets = offsets_of(np.fromiter(map(len, found), np.int64))
    else:
        sequence, offsets = split_and_number(map(tokenizer.spaced, texts), piece_numbers)
    if tokenizer.pretokenized:
        words = list(piece_numbers)
    else:
        contents = list(map(tokenizer.words, piece_numbers))
        word_numbers = numbering()
        table = numbered(chain.from_iterable(contents), word_numbers)
        sizes = np.fromiter(map(len, contents), np.int32)
        sequence, offsets = _expanded(sequence, offsets, table, sizes)
        words = list(word_numbers)
    return Tokens(words, tokenizer.keys(words, not tokenizer.pretokenized), sequence, offsets)


def _expanded(
    pieces: np.ndarray, offsets: np.ndarray, table: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Replace each piece by its words: the next `sizes[piece]` entries of `table`."""
    starts, lengths = offsets_of(sizes)[:-1].astype(np.int32), sizes.take(pieces)
    ends = np.zeros(len(pieces) + 1, np.int32)  # A segment is far below 2^31 tokens.
    np.cumsum(lengths, out=ends[1:])
    # Each place in the table is the one before it plus 1, except where a piece begins.
    places = np.ones(ends[-1], np.int32)
    firsts = starts.take(pieces)
    firsts[1:] -= firsts[:-1] + lengths[:-1] - 1
    places[ends[:-1]] = firsts
    return table.take(np.cumsum(places, out=places)), ends[offsets].astype(np.int64)


def from_bags(bags: list[dict[str, int]], tokenizer: Tokenizer) -> Tokens:
    numbers = numbering()
    sequence = numbered(chain.from_iterable(bags), numbers)
    weights = np.fromiter(chain.from_iterable(bag.values() for bag in bags), np.uint32)
    offsets = offsets_of(np.fromiter(map(len, bags), np.int64))
    return Tokens(list(numbers), tokenizer.keys(list(numbers)), sequence, offsets, weights)


def from_counts(counts: Counts, vocabulary: list[str], tokenizer: Tokenizer) -> Tokens:
    is_used = np.bincount(counts.words, minlength=len(vocabulary)) > 0
    words = [vocabulary[column] for column in np.flatnonzero(is_used).tolist()]
    sequence = (np.cumsum(is_used) - 1).astype(np.uint32)[counts.words]
    return Tokens(words, tokenizer.keys(words), sequence, counts.offsets, np.array(counts.counts))
