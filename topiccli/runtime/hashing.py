"""The mixing function of SplitMix64 (Steele, Lea and Flood 2014), for hashes and for draws."""

import numpy as np

MIX = (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
"""Its step, and its two factors."""


def scrambled(values: np.ndarray) -> np.ndarray:
    """Of uint64."""
    values = (values ^ values >> 30) * np.uint64(MIX[1])
    values = (values ^ values >> 27) * np.uint64(MIX[2])
    return values ^ values >> 31
