"""The tokens of some documents as arrays."""

from collections.abc import Callable, Iterable, Mapping
from itertools import accumulate, chain, repeat
from typing import NamedTuple, TypeVar

import numpy as np

from topiccli.runtime.ragged import offsets_of
from topiccli.text.pieces import numbered, numbering, split_and_number
from topiccli.text.tokenizer import Tokenizer

Item = TypeVar("Item")


class Tokens(NamedTuple):
    """Document d is the words numbered `sequence[offsets[d]:offsets[d + 1]]`."""

    words: list[str]
    keys: list[str]  # of each word; GAP for a stop word and for GAP itself
    sequence: np.ndarray  # uint32
    offsets: np.ndarray  # int64
    weights: np.ndarray | None = None  # uint32; given if the tokens came counted, in no order

    def documents(self) -> np.ndarray:
        """Return the document of each token."""
        return np.repeat(np.arange(len(self.offsets) - 1, dtype=np.uint32), np.diff(self.offsets))

    def is_counted(self) -> np.ndarray:
        """Return for each word whether it has a key."""
        return np.fromiter(map(bool, self.keys), bool, len(self.keys))

    def lengths(self) -> np.ndarray:
        """Return the number of tokens of each document, without stop words."""
        counted = self.is_counted().take(self.sequence)
        weights = counted if self.weights is None else counted * self.weights
        return np.diff(offsets_of(weights)[self.offsets])

    def totals(self) -> np.ndarray:
        """Return the number of tokens of each word."""
        return np.bincount(self.sequence, self.weights, len(self.words)).astype(np.int64)

    def only(self, wanted: np.ndarray) -> "Tokens":
        """Return the documents for which `wanted` is true."""
        if wanted.all():
            return self
        sizes = np.diff(self.offsets)
        kept = np.repeat(wanted, sizes)
        weights = None if self.weights is None else self.weights[kept]
        offsets = offsets_of(sizes[wanted])
        return self._replace(sequence=self.sequence[kept], offsets=offsets, weights=weights)

    def columns(self, column_of: Mapping[str, int]) -> np.ndarray:
        """Return the column of each word's key, or -1."""
        return np.fromiter(map(column_of.get, self.keys, repeat(-1)), np.int32, len(self.keys))


def tokenize(texts: Iterable[str], tokenizer: Tokenizer) -> Tokens:
    """Return the tokens of the texts, in their order, each by the rules of its language."""
    return _by_language(list(texts), str, tokenizer, _from_texts)


def from_bags(bags: list[dict[str, int]], tokenizer: Tokenizer) -> Tokens:
    """Return the tokens of documents that come as counts of words."""
    return _by_language(bags, " ".join, tokenizer, _from_bags)


def _by_language(
    documents: list[Item],
    text_of: Callable[[Item], str],
    tokenizer: Tokenizer,
    read: Callable[[list[Item], Tokenizer], Tokens],
) -> Tokens:
    """Return what `read` gives for the documents of each language, as one."""
    if not tokenizer.other_languages or not documents:
        return read(documents, tokenizer)
    owners = [tokenizer.member_for(text_of(document)) for document in documents]
    groups, rows = [], []
    for member in tokenizer.members:
        if own := [row for row, owner in enumerate(owners) if owner is member]:
            groups.append(read([documents[row] for row in own], member))
            rows += own
    return _interleaved(groups, np.array(rows))


def _interleaved(groups: list[Tokens], rows: np.ndarray) -> Tokens:
    """Return the groups' documents, each in its row. A word is listed once for each group."""
    firsts = accumulate((len(group.words) for group in groups), initial=0)
    sequences = [group.sequence + first for group, first in zip(groups, firsts, strict=False)]
    weights = [group.weights for group in groups if group.weights is not None]
    sizes = np.concatenate([np.diff(group.offsets) for group in groups])
    order = np.argsort(rows.repeat(sizes), kind="stable")
    return Tokens(
        words=[word for group in groups for word in group.words],
        keys=[key for group in groups for key in group.keys],
        sequence=np.concatenate(sequences)[order],
        offsets=offsets_of(sizes[np.argsort(rows)]),
        weights=np.concatenate(weights)[order] if weights else None,
    )


def _from_texts(texts: list[str], tokenizer: Tokenizer) -> Tokens:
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
    keys = tokenizer.keys(words, are_normalized=not tokenizer.pretokenized)
    return Tokens(words=words, keys=keys, sequence=sequence, offsets=offsets)


def _expanded(
    pieces: np.ndarray, offsets: np.ndarray, table: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the sequence and offsets with each piece replaced by its words.

    `table` holds the words of all distinct pieces in turn, `sizes[piece]` of each.
    """
    starts = offsets_of(sizes)[:-1].astype(np.int32)
    lengths = sizes.take(pieces)
    ends = np.zeros(len(pieces) + 1, np.int32)  # A segment is far below 2^31 tokens.
    np.cumsum(lengths, out=ends[1:])
    # Each place in the table is the one before it plus 1, except where a piece begins.
    places = np.ones(ends[-1], np.int32)
    firsts = starts.take(pieces)
    firsts[1:] -= firsts[:-1] + lengths[:-1] - 1
    places[ends[:-1]] = firsts
    return table.take(np.cumsum(places, out=places)), ends[offsets].astype(np.int64)


def _from_bags(bags: list[dict[str, int]], tokenizer: Tokenizer) -> Tokens:
    numbers = numbering()
    sequence = numbered(chain.from_iterable(bags), numbers)
    weights = np.fromiter(chain.from_iterable(bag.values() for bag in bags), np.uint32)
    offsets = offsets_of(np.fromiter(map(len, bags), np.int64))
    words = list(numbers)
    keys = tokenizer.keys(words)
    return Tokens(words=words, keys=keys, sequence=sequence, offsets=offsets, weights=weights)
