"""Numbering the pieces between white space, with a Python string for few of them.

Making a string of each piece and looking it up is most of the work of tokenizing. So the repeats in
a block of text are first found in its bytes, by a hash table in NumPy.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import count

import numpy as np

BLOCK = 2**20
_SPACE = re.compile(r"\s")
_WIDE_SPACES = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
_IS_SPACE = bytes(code < 128 and chr(code).isspace() for code in range(256))
_LONGEST = 15  # bytes, which with their number fill two machine words
_FIRST_BYTES = np.array([2 ** (8 * min(size, 8)) - 1 for size in range(_LONGEST + 2)], np.uint64)
_NEXT_BYTES = np.array([2 ** (8 * max(size - 8, 0)) - 1 for size in range(_LONGEST + 2)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)


def numbering() -> defaultdict[str, int]:
    """Return a dict that gives each new key the next number."""
    return defaultdict(count().__next__)


def numbered(items: Iterable[str], numbers: Mapping[str, int]) -> np.ndarray:
    """Return the number of each item (uint32)."""
    return np.fromiter(map(numbers.__getitem__, items), np.uint32)


def split_and_number(
    texts: Iterable[str], numbers: Mapping[str, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the number of each piece that `str.split` gives, and the offsets of each text's."""
    sequences = [np.zeros(0, np.uint32)]
    offsets = [np.zeros(1, np.int64)]
    total = 0
    for data, ends in _blocks(texts):
        if not data.isascii():
            for space in map(str.encode, _WIDE_SPACES):
                data = data.replace(space, b" " * len(space))
        is_space = np.frombuffer(data.translate(_IS_SPACE), bool)
        edges = np.flatnonzero(is_space[1:] != is_space[:-1]) + 1
        starts = edges[::2].copy()
        sizes = edges[1::2] - starts
        firsts = _firsts(data, starts, sizes)
        is_first = firsts == np.arange(len(firsts))
        # Only the first of equal pieces becomes a string.
        bounds = np.concatenate(([0], starts, [len(data)]))
        is_wanted = np.repeat(np.concatenate(([False], is_first)), bounds[1:] - bounds[:-1])
        wanted = np.frombuffer(data, np.uint8)[is_wanted].tobytes()
        sequence = np.empty(len(firsts), np.uint32)
        sequence[is_first] = numbered(wanted.decode(errors="surrogatepass").split(), numbers)
        sequences.append(sequence.take(firsts))
        offsets.append(total + starts.searchsorted(ends))
        total += len(starts)
    return np.concatenate(sequences), np.concatenate(offsets)


def _blocks(texts: Iterable[str]) -> Iterator[tuple[bytes, list[int]]]:
    """Yield about BLOCK bytes with spaces around them, and the places where a text ends."""
    parts = [b""]
    ends: list[int] = []
    size = 0
    for text in texts:
        start = 0
        while start <= len(text):
            space = len(text) > start + BLOCK and _SPACE.search(text, start + BLOCK)
            stop = space.start() if space else len(text)
            parts.append(text[start:stop].encode(errors="surrogatepass"))
            start = stop + 1
            size += 1 + len(parts[-1])
            if not space:
                ends.append(size)
            if size >= BLOCK:
                yield b" ".join([*parts, b" " * _LONGEST]), ends
                parts = [b""]
                ends = []
                size = 0
    if ends:
        yield b" ".join([*parts, b" " * _LONGEST]), ends


def _firsts(data: bytes, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return the number of the first piece that each is equal to.

    A long piece, or one whose slot in the hash table is taken, counts as its own first.
    """
    words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    head = words[starts] & _FIRST_BYTES.take(sizes, mode="clip")
    tail = words[starts + 8] & _NEXT_BYTES.take(sizes, mode="clip") | sizes.astype(np.uint64) << 56
    bits = len(starts).bit_length() + 1
    own = np.arange(len(starts))
    slots = (((head ^ tail * _ODD) * _ODD) >> (64 - bits)).view(np.int64)
    table = np.empty(2**bits, np.int32)
    table[slots[::-1]] = own[::-1]  # Of several values for one slot, the last is kept.
    firsts = table.take(slots).astype(np.intp)
    is_equal = (head.take(firsts) == head) & (tail.take(firsts) == tail) & (sizes <= _LONGEST)
    return np.where(is_equal, firsts, own)
