"""What the Gibbs draws add to beta, topic by topic, under each kind of start."""

from typing import NamedTuple

import numpy as np

from topiccli.engines.engine import EngineSettings, StartKind, Vote, column_sums
from topiccli.kernels.layout import padded


class Pseudocounts(NamedTuple):
    table: np.ndarray | None  # words x width
    totals: np.ndarray  # its sums over the words


def forming_pseudocounts(settings: EngineSettings) -> Pseudocounts:
    """Return those of a voter, and of any chain while its topics form."""
    if settings.start_kind is StartKind.SEEDED:
        return _sum_of([settings.guide_counts], settings.topics)
    return lasting_pseudocounts(settings)


def lasting_pseudocounts(settings: EngineSettings, vote: Vote | None = None) -> Pseudocounts:
    """Return those of a chain whose topics have formed."""
    tables = [settings.prior_counts]
    if settings.start_kind is StartKind.FROM_MODEL:
        tables.append(settings.guide_counts)
    if vote:
        tables.append(vote.pseudocounts)
    return _sum_of(tables, settings.topics)


def _sum_of(tables: list[np.ndarray | None], topics: int) -> Pseudocounts:
    given = [table for table in tables if table is not None]
    if not given:
        return Pseudocounts(None, np.zeros(topics))
    total = given[0]
    for table in given[1:]:
        total = padded(total + table)
    return Pseudocounts(total, column_sums(total, topics))
