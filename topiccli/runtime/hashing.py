"""The mixing function of SplitMix64 (Steele, Lea and Flood 2014), for hashes and for draws."""

import numpy as np

MIX = (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
"""The generator's step, and then the two factors of its mixing."""


def scrambled(values: np.ndarray) -> np.ndarray:
    """Return a hash of each value of a uint64 array."""
    _, first_factor, second_factor = MIX
    values = (values ^ values >> 30) * np.uint64(first_factor)
    values = (values ^ values >> 27) * np.uint64(second_factor)
    return values ^ values >> 31
