"""The Gibbs sweep of a mixture of unigrams, which gives a whole document one topic.

The draw is that of GSDMM (Yin and Wang 2014), with every topic equally likely beforehand and each
word of a document counted once.
"""

from typing import NamedTuple

import numpy as np

from topiccli.kernels.compiling import kernel
from topiccli.kernels.draws import draw_one, uniforms
from topiccli.kernels.lanes import larger, largest, load, spread, store
from topiccli.kernels.layout import LANES
from topiccli.kernels.scalars import get, put

_TOP, _FLOOR = 1e30, 1e10
"""Every few words the weights are scaled to this range, clear of both ends of float32."""
_WORDS_A_SCALING = 4


class Mixture(NamedTuple):
    offsets: np.ndarray  # int64
    words: np.ndarray  # uint32
    topics: np.ndarray  # uint16, by document
    word_topic_counts: np.ndarray  # float32, words x width
    totals: np.ndarray  # float32, width
    is_topic: np.ndarray  # float32, width: 1, and 0 past the last topic


@kernel
def sweep_documents(
    mixture: Mixture,
    beta: np.ndarray,
    mass: float,
    most: int,
    key: int,
    weights: np.ndarray,
    seen: np.ndarray,
) -> None:
    """Move each document, by at most `most` of its words. Seeing fewer tempers the draw.

        p(z = k) ∝ Π_j (n[w_j,k] + β[w_j]) / (n[k] + Σβ + j)

    `weights` (float32, width) and `seen` (int64, `most`) are scratch.
    """
    offsets, words, topics, table, totals, is_topic = mixture
    width = len(totals)

    def count(word: int, topic: int, change: int) -> None:
        put(table, word * width + topic, get(table, word * width + topic) + np.float32(change))

    for document in range(len(topics)):
        first, old = get(offsets, document), get(topics, document)
        length = get(offsets, document + 1) - first
        size, (uniform, shift) = min(length, most), uniforms(key + document)
        stride = (length << 16) // max(size, 1)
        start = min(np.int64(shift * np.float32(stride)), stride - 1)
        for j in range(size):
            word = get(words, first + (start + j * stride >> 16))
            put(seen, j, word)
            count(word, old, -1)
        put(totals, old, get(totals, old) - np.float32(length))

        for at in range(0, width, LANES):
            store(weights, at, load(is_topic, at))
        scale = np.float32(_TOP)
        for taken in range(0, size, _WORDS_A_SCALING):
            top = spread(0)
            for at in range(0, width, LANES):
                above, below = spread(1), spread(1)
                total = load(totals, at) + spread(mass + taken)
                for j in range(taken, min(taken + _WORDS_A_SCALING, size)):
                    word = get(seen, j)
                    above = above * (load(table, word * width + at) + spread(get(beta, word)))
                    below, total = below * total, total + spread(1)
                row = larger(load(weights, at) * spread(scale), load(is_topic, at) * spread(_FLOOR))
                row = row * (above / below)
                store(weights, at, row)
                top = larger(top, row)
            scale = np.float32(_TOP) / max(largest(top), np.float32(1e-8))

        running = spread(0)
        for at in range(0, width, LANES):
            running = running + load(weights, at)
            store(weights, at, running)
        new = draw_one(weights, width, uniform)
        new = new if get(is_topic, new) else old

        for j in range(size):
            count(get(seen, j), old, 1)
        if new != old:
            for cell in range(first, first + length):
                count(get(words, cell), old, -1)
                count(get(words, cell), new, 1)
        put(totals, new, get(totals, new) + np.float32(length))
        put(topics, document, new)
