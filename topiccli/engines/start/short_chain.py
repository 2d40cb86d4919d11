"""Where EM and the variational estimators start.

From a random start they settle in poor optima. A short Gibbs chain on a sample of the documents
costs about as much as a few of their passes, and leaves them in a far better one.
"""

from dataclasses import replace

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.engine import EngineSettings, Start, Workers
from topiccli.engines.gibbs.sampler import Gibbs
from topiccli.engines.gibbs.schedule import SWEEPS, Schedule
from topiccli.engines.start.sample import sample_for_short_chain
from topiccli.engines.state import Pause, carry_on
from topiccli.kernels.layout import aligned_zeros
from topiccli.progress import Progress
from topiccli.runtime.threads import row_slices

_TOKEN_DRAWS = 2**26
"""What the chain aims to spend, over all its sweeps."""
_FEWEST_SWEEPS = 80
_MOST_SWEEPS_A_PASS = 30
"""A run of very few passes is meant to be quick, so its start is short too."""


def short_chain_start(
    counts: Counts, settings: EngineSettings, workers: Workers, pause: Pause = carry_on
) -> Start:
    """Return the priors and the counts of a short chain, scaled to the whole corpus."""
    tokens = int(counts.word_totals().sum())
    sample = sample_for_short_chain(counts, tokens, settings.topics, settings.seed)
    sweeps = int(np.clip(_TOKEN_DRAWS // sample.counts.counts.sum(), _FEWEST_SWEEPS, SWEEPS))
    if passes := settings.training.iterations:
        sweeps = min(sweeps, _MOST_SWEEPS_A_PASS * passes)

    chain = Gibbs(
        sample.counts,
        replace(settings, document_priors=None),  # They go by the corpus's rows, not the sample's.
        Start(settings.alpha),
        Workers(workers.threads),  # A cluster sees the corpus, and not the sample.
        schedule=Schedule.without_vote(settings, sweeps),
    )
    while chain.steps < chain.last_step:
        chain.step()
        pause(Progress("Starting", chain.steps, chain.last_step), None)
    estimate = chain.estimate()._replace(theta=None)
    del chain  # Its memory is free for the scaled counts.
    assert estimate.alpha is not None and estimate.beta_scale is not None
    return Start(
        alpha=estimate.alpha,
        beta_scale=estimate.beta_scale,
        word_topic_counts=_scaled(estimate.word_topic_sums, tokens),
    )


def _scaled(table: np.ndarray, tokens: int) -> np.ndarray:
    """Return a float32 copy that sums to `tokens`."""
    factor = tokens / table.sum(axis=0, dtype=np.float64).sum()
    result = aligned_zeros(table.shape)
    for rows in row_slices(*table.shape):
        result[rows] = table[rows] * factor
    return result
