"""What the Gibbs draws add to beta, topic by topic."""

from typing import NamedTuple

import numpy as np

from topiccli.engines.engine import EngineSettings, Vote, column_sums
from topiccli.kernels.layout import frozen, padded


class Pseudocounts(NamedTuple):
    table: np.ndarray | None  # words x width
    totals: np.ndarray  # its sums over the words


def pseudocounts_of(settings: EngineSettings, vote: Vote | None = None) -> Pseudocounts:
    """Return those of a voter, or of the chain that follows a vote."""
    tables = [settings.prior_counts, settings.guide_counts, vote.pseudocounts if vote else None]
    given = [table for table in tables if table is not None]
    if not given:
        return Pseudocounts(None, np.zeros(settings.topics))
    total = given[0]
    for table in given[1:]:
        total = padded(total + table)
    return Pseudocounts(frozen(total), column_sums(total, settings.topics))
