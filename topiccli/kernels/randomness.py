"""Randomness as a pure function of (seed, purpose, iteration, position).

The mixing function is that of SplitMix64 (Steele, Lea and Flood 2014).
"""

import hashlib

import numpy as np

MIX = (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)


def key_of(seed: int, purpose: str, iteration: int = 0) -> int:
    """Where a stream of draws starts. Adding a position to it gives that draw's counter."""
    digest = hashlib.sha256(f"{seed} {purpose} {iteration}".encode()).digest()
    return int.from_bytes(digest[:8], "little") >> 2


def random_bits(key: int, positions: np.ndarray) -> np.ndarray:
    """A uint64 for each position."""
    x = (positions.astype(np.uint64) + np.uint64(key)) * np.uint64(MIX[0])
    x = (x ^ (x >> np.uint64(30))) * np.uint64(MIX[1])
    x = (x ^ (x >> np.uint64(27))) * np.uint64(MIX[2])
    return x ^ (x >> np.uint64(31))


def shuffled(key: int, size: int, positions: np.ndarray) -> np.ndarray:
    """Those entries of a random permutation of range(size), which is never held in memory.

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
