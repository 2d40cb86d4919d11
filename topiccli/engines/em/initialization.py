"""Where EM and the variational estimators start.

From a random start they settle in poor optima. A short Gibbs run on a sample of the documents
costs about as much as a few of their passes, and leaves them in a far better one.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.engine import EngineSettings
from topiccli.engines.gibbs.sampler import Gibbs
from topiccli.engines.gibbs.schedule import SWEEPS
from topiccli.kernels.layout import aligned_zeros
from topiccli.kernels.randomness import key_of, shuffled
from topiccli.runtime.threads import row_slices

SAMPLE_TOKENS = 2**21
SAMPLE_CELLS = 2**24
"""The most documents x topics of the sample."""
_FEWEST_SWEEPS, _TOKEN_DRAWS = 80, 2**26
_SWEEPS_A_PASS = 30
"""A run of very few passes is meant to be quick, so its start is short too."""
_GATHER = 64


class Start(NamedTuple):
    word_topic_counts: np.ndarray  # float32, words x width, scaled to the whole corpus
    alpha: np.ndarray
    beta_scale: float


def start_of(counts: Counts, tokens: int, settings: EngineSettings, threads: int) -> Start:
    sample = _thinned(_sample(counts, tokens, settings))
    sweeps = int(np.clip(_TOKEN_DRAWS // sample.counts.sum(), _FEWEST_SWEEPS, SWEEPS))
    sweeps = min(sweeps, _SWEEPS_A_PASS * (settings.iterations or sweeps))
    gibbs = Gibbs(sample, replace(settings, iterations=sweeps), threads=threads)
    while gibbs.steps < gibbs.last_step:
        gibbs.step()
    sums, _, alpha, scale = gibbs.estimate()[:4]
    del gibbs
    assert alpha is not None and scale is not None
    return Start(_scaled(sums, tokens), alpha, scale)


def _scaled(table: np.ndarray, tokens: int) -> np.ndarray:
    result, factor = aligned_zeros(table.shape), tokens / table.sum(axis=0, dtype=np.float64).sum()
    for rows in row_slices(*table.shape):
        result[rows] = table[rows] * factor
    return result


def _thinned(sample: Counts) -> Counts:
    """Gibbs sampling holds every token, and a few documents of a count file may have billions."""
    excess = int(sample.counts.sum()) // SAMPLE_TOKENS
    if excess < 8:
        return sample
    return sample._replace(counts=np.maximum(sample.counts // np.uint32(excess), np.uint32(1)))


def _sample(counts: Counts, tokens: int, settings: EngineSettings) -> Counts:
    """Documents with words, in a seeded order, until the sample is full."""
    most = SAMPLE_CELLS // settings.topics
    if tokens <= SAMPLE_TOKENS and counts.documents <= most:
        return counts
    key, chosen, size, found = key_of(settings.seed, "sample"), [], 0, 0
    for rows in row_slices(counts.documents, 1, cells=_GATHER):
        documents = shuffled(key, counts.documents, np.arange(rows.start, rows.stop))
        lengths = counts.gather(documents).lengths()
        chosen.append(documents[lengths > 0])
        size, found = size + int(lengths.sum()), found + len(chosen[-1])
        if size >= SAMPLE_TOKENS or found >= most:
            break
    return counts.gather(np.sort(np.concatenate(chosen)))
