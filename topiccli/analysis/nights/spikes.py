"""Known topics that a night has far more of than usual.

A topic's documents in a night are beta-binomial: its share varies between nights, and the
documents are drawn by that share. How much it varies is estimated by moments (Kleinman 1973).
"""

from typing import NamedTuple

import numpy as np

from topiccli.analysis.nights.history import History
from topiccli.analysis.nights.night import NO_TOPIC, Night
from topiccli.kernels import portable

FALSE_ALARMS = 0.03
"""The most ordinary nights that may show a spike, over all of the topics."""
LEAST_RATIO = 1.75
FEWEST_EXTRA_DOCUMENTS = 5
OWN_DOUBT = 2
"""So many of the model's own documents tell as much of the usual shares as one new one would.
The topics were fitted to them, so new text spreads a little differently."""
_POOLED_NIGHTS = 3
"""What the variation of the typical topic counts for, against a topic's own nights."""


class Spike(NamedTuple):
    topic: int
    members: np.ndarray  # as places in the night, by falling share of the topic
    usual_share: float


class _Usual(NamedTuple):
    """Each field has an entry for each topic."""

    shares: np.ndarray
    variation: np.ndarray  # the variance of the true share, over share · (1 - share)


def spikes(night: Night, history: History, is_explained: np.ndarray) -> list[Spike]:
    """Return the spikes, the least likely first. Those that are `is_explained` are left out."""
    size = np.count_nonzero(~is_explained)
    if not size:
        return []
    topics = np.where(is_explained, NO_TOPIC, night.top_topics)
    usual = _usual(history, night.documents_for(len(night)))
    counts = np.bincount(topics[topics != NO_TOPIC], minlength=len(usual.shares))
    expected = size * usual.shares
    is_high = (counts >= LEAST_RATIO * expected) & (counts >= expected + FEWEST_EXTRA_DOCUMENTS)

    # The passages of one text go together, and so tell no more than one document would.
    draws = round(size**2 / np.square(np.bincount(night.sources[~is_explained])).sum())
    chances = {}
    for topic in np.flatnonzero(is_high).tolist():
        hits = round(counts[topic] * draws / size)
        chances[topic] = _tail(hits, draws, usual.shares[topic], usual.variation[topic])

    found = []
    for topic in sorted(chances, key=chances.__getitem__):
        if chances[topic] < FALSE_ALARMS / len(counts):
            members = np.flatnonzero(topics == topic)
            members = members[np.argsort(-night.theta[members, topic], kind="stable")]
            found.append(Spike(topic, members, float(usual.shares[topic])))
    return found


def _usual(history: History, size: int) -> _Usual:
    """Return what a night of so many documents is like. An added topic goes by its time since."""
    seen = history.documents_seen
    shares = (np.minimum(history.top_counts, seen) + 0.5) / (seen + 1)
    nights = history.nights(size)
    if nights is None:
        return _Usual(shares, OWN_DOUBT / (seen + 2 * OWN_DOUBT))

    counts, sizes = nights[:, :-1], nights.sum(axis=1)
    total, degrees = sizes.sum(), len(nights) - 1
    recent = (counts.sum(axis=0) + 0.5) / (total + 1)
    squares = np.square(counts - sizes[:, None] * recent) / sizes[:, None]
    chi_squares = squares.sum(axis=0) / (recent * (1 - recent))
    own = (chi_squares - degrees) / (total - np.square(sizes).sum() / total - degrees + 1)
    pooled = (degrees * own + _POOLED_NIGHTS * np.median(own)) / (degrees + _POOLED_NIGHTS)
    # Few nights tell neither the mean nor the variance well.
    variation = np.maximum(pooled, 0) * (1 + 3 / degrees)

    is_added = seen < seen.max()
    documents = np.where(is_added, seen, total)
    shares = np.where(is_added, np.maximum(shares, recent), recent)
    return _Usual(shares, np.minimum(variation + OWN_DOUBT / (documents + 1), 0.5))


def _tail(hits: int, draws: int, share: float, variation: float) -> float:
    """Return the beta-binomial probability of so many hits or more."""
    weight = 1 / variation - 1
    more = np.arange(draws + 1)
    fewer = draws - more
    logs = portable.gammaln(more + share * weight) - portable.gammaln(more + 1)
    logs += portable.gammaln(fewer + (1 - share) * weight) - portable.gammaln(fewer + 1)
    chances = portable.exp(logs - logs.max())
    return float(chances[hits:].sum() / chances.sum())
