"""The Gibbs sweep of a small corpus: one token after another, each given all the others."""

from typing import Any

import numpy as np

from topiccli.kernels.compiling import kernel
from topiccli.kernels.draws import draw_one, uniforms
from topiccli.kernels.lanes import load, spread, store
from topiccli.kernels.layout import LANES
from topiccli.kernels.scalars import bump, get, put
from topiccli.kernels.tokens import Assignments, count_document


@kernel
def sweep_exact(
    tokens: Assignments,
    alpha: np.ndarray,
    beta: np.ndarray,
    mass: np.ndarray,
    extra: Any,
    word_topic_counts: np.ndarray,
    topic_totals: np.ndarray,
    topic_count: int,
    key: int,
    document_counts: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Draw each token's topic anew, and keep n[w,k] and n[k] up to date.

        p(z = k) ∝ (n[w,k] + β[w,k]) / (n[k] + Σβ[k]) · (n[d,k] + α[k])

    `alpha` has one row, or one for each document. `document_counts` (int32, width) and `scratch`
    (float32, 2 x width) are working memory.
    """
    offsets, words, topics, _ = tokens
    width = len(document_counts)
    alpha_stride = width if len(alpha) > 1 else 0
    factors = width  # Where `scratch` has (n[d,k] + α[k]) / (n[k] + Σβ[k]), after the sums.

    def count(document: int, word: int, topic: int, change: int) -> None:
        bump(word_topic_counts, word * width + topic, change)
        above = np.float32(bump(document_counts, topic, change))
        above += get(alpha, document * alpha_stride + topic)
        below = np.float32(bump(topic_totals, topic, change)) + get(mass, topic)
        put(scratch, factors + topic, above / below)

    for document in range(len(offsets) - 1):
        for topic in range(width):
            put(document_counts, topic, 0)
        count_document(tokens, document, document_counts, 0)
        for at in range(0, width, LANES):
            above = load(document_counts, at) + load(alpha, document * alpha_stride + at)
            store(scratch, factors + at, above / (load(topic_totals, at) + load(mass, at)))

        for token in range(get(offsets, document), get(offsets, document + 1)):
            word, running = get(words, token), spread(0)
            count(document, word, get(topics, token), -1)
            for at in range(0, width, LANES):
                by_word = load(word_topic_counts, word * width + at)
                by_word = by_word + spread(get(beta, word))
                if extra is not None:
                    by_word = by_word + load(extra, word * width + at)
                running = running + by_word * load(scratch, factors + at)
                store(scratch, at, running)
            new = min(draw_one(scratch, width, uniforms(key + token)[0]), topic_count - 1)
            put(topics, token, new)
            count(document, word, new, 1)
