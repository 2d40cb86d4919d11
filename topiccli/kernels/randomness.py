"""Randomness as a pure function of (seed, purpose, iteration, position)."""

import hashlib

import numpy as np

from topiccli.runtime.hashing import MIX, scrambled


def key_of(seed: int, purpose: str, iteration: int = 0) -> int:
    """Return the key of a series of draws. A draw's counter is the key plus its position."""
    digest = hashlib.sha256(f"{seed} {purpose} {iteration}".encode()).digest()
    return int.from_bytes(digest[:8], "little") >> 2


def random_bits(key: int, positions: np.ndarray) -> np.ndarray:
    """Return a random uint64 for each position."""
    return scrambled((positions.astype(np.uint64) + np.uint64(key)) * np.uint64(MIX[0]))


def shuffled(key: int, size: int, positions: np.ndarray) -> np.ndarray:
    """Return these entries of a random permutation of range(size), which is never held in memory.

    A Feistel network permutes a power of four; results beyond `size` go through it again.
    """
    half = np.uint64(-(-max(size - 1, 1).bit_length() // 2))
    mask = (np.uint64(1) << half) - np.uint64(1)
    values = positions.astype(np.uint64)
    pending = np.arange(len(values))
    while len(pending):
        left, right = values[pending] >> half, values[pending] & mask
        for turn in range(4):
            left, right = right, left ^ (random_bits(key + (turn << 40), right) & mask)
        values[pending] = (left << half) | right
        pending = pending[values[pending] >= size]
    return values.astype(np.int64)
