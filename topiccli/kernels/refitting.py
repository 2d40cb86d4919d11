"""Gibbs sampling of simulated documents, with φ held fixed."""

import numpy as np

from topiccli.kernels.compiling import kernel


@kernel
def resample(
    weights: np.ndarray,
    words: np.ndarray,
    documents: np.ndarray,
    topics: np.ndarray,
    posterior: np.ndarray,
    uniforms: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Make one sweep of p(z = k) ∝ φ[k,w] (n[d,k] + α[d,k]). It changes `topics` and `posterior`.

    `weights` is words x K, `posterior` is n + α (documents x K), and `totals` is K of scratch.
    """
    for token in range(len(words)):
        row, of_word = posterior[documents[token]], weights[words[token]]
        row[topics[token]] -= 1
        total = 0.0
        for k in range(len(row)):
            total += of_word[k] * row[k]
            totals[k] = total
        target, drawn = uniforms[token] * total, 0
        for k in range(len(row) - 1):
            drawn += totals[k] <= target
        topics[token] = drawn
        row[drawn] += 1
