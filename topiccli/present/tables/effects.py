"""The effects of metadata on the topics, as a table."""

import logging
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from topiccli.analysis.effects.cautions import cautions
from topiccli.analysis.effects.estimates import Effects, effects
from topiccli.analysis.effects.verdicts import is_clear_effect
from topiccli.model.model import Model
from topiccli.present.captions import captions
from topiccli.present.table import Column, Table, round7
from topiccli.present.tables.topics import check_topic
from topiccli.present.view import View

log = logging.getLogger(__name__)

_SHOWN = 10  # effects of a term, for people
_SHOWN_UNCLEAR = 3


class Effect(NamedTuple):
    """One term's effect on one topic's share. A figure that cannot be estimated is None."""

    topic: int
    label: str
    term: str
    estimate: float | None
    std_error: float | None
    low: float | None
    high: float | None
    p_value: float | None
    q_value: float | None


def effects_view(
    model: Model,
    formula: str | None,
    cluster: str | None = None,
    topic: int | None = None,
    top: int | None = None,
    date_order: str | None = None,
) -> View:
    """Return every term's effect on every topic, or on one. People see the largest effects."""
    check_topic(model, topic)
    found = effects(model, formula, cluster, date_order)
    for caution in cautions(found):
        log.warning("%s", caution)
    topics = list(range(len(model.topics))) if topic is None else [topic]
    table = Table.of("effects", Effect, _records(model, found, topics, top))
    return View(table, for_people=lambda: _for_people(model, found, topics, top or _SHOWN))


def _records(model: Model, found: Effects, topics: list[int], top: int | None) -> Iterator[Effect]:
    """Yield the effects, after logging what their table has no place for."""
    references = (f" '{name}' is set against {level}." for name, level in found.references.items())
    log.info("%s.%s", _basis(found), "".join(references))
    terms = range(len(found.terms))
    if top:
        pairs = [(term, topic) for term in terms for topic in _largest(found, term, topics, top)]
    else:
        pairs = [(term, topic) for topic in topics for term in terms]
    for term, topic in pairs:
        yield Effect(
            topic=topic,
            label=model.named_topics.labels[topic],
            term=found.terms[term],
            estimate=_figure(found.estimate[term, topic]),
            std_error=_figure(found.std_error[term, topic]),
            low=_figure(found.low[term, topic]),
            high=_figure(found.high[term, topic]),
            p_value=_figure(found.p_value[term, topic]),
            q_value=_figure(found.q_value[term, topic]),
        )


def _figure(value: float) -> float | None:
    return None if math.isnan(value) else round7(value)


def _largest(found: Effects, term: int, topics: list[int], top: int) -> list[int]:
    return sorted(topics, key=lambda topic: -abs(found.estimate[term, topic]))[:top]


def _basis(found: Effects) -> str:
    support = found.support
    documents = f"{support.documents:,} documents"
    if not support.clustered_by:
        return documents
    return f"{documents} in {support.clusters:,} clusters by {support.clustered_by}"


def _for_people(model: Model, found: Effects, topics: list[int], top: int) -> Iterator[Table]:
    caption = captions(model.named_topics)
    if found.is_curve[1:].any():
        log.info("The coefficients of the curves are left out. --format csv gives them all.")
    title = "Differences in a topic's share, in percentage points, other terms held equal."
    yield Table("effects", [], [], f"{title} {_basis(found)}.")

    figures = [Column("share", "s"), Column("95% interval", "s"), Column("q", "s"), Column("")]
    terms = np.flatnonzero(~found.is_curve).tolist() or list(range(1, len(found.terms)))
    if len(topics) == 1:
        (topic,) = topics
        sizes = np.abs(found.units * found.estimate[:, topic])
        chosen = sorted(terms, key=lambda term: -sizes[term])[:top]
        rows = [[found.phrases[term], *_cells(found, term, topic)] for term in sorted(chosen)]
        yield Table("effects", [Column("term"), *figures], rows, f"Topic {topic}: {caption(topic)}")
        return
    for term in terms:
        clear = [topic for topic in topics if is_clear_effect(found.q_value[term, topic])]
        unclear = sorted(set(topics) - set(clear))
        chosen = _largest(found, term, clear, top) + _largest(found, term, unclear, _SHOWN_UNCLEAR)
        rows = [[topic, caption(topic), *_cells(found, term, topic)] for topic in chosen[:top]]
        heading = f"{found.phrases[term]}. Clear for {len(clear)} of {len(topics)} topics."
        yield Table("effects", [Column("topic", "d"), Column(""), *figures], rows, heading)


def _cells(found: Effects, term: int, topic: int) -> list[Any]:
    """Return an effect's size, interval, q-value and verdict in words."""
    to_points = 100 * found.units[term]
    size = to_points * found.estimate[term, topic]
    low = to_points * found.low[term, topic]
    high = to_points * found.high[term, topic]
    q = found.q_value[term, topic]
    digits = 1 if max(abs(size), high - low) >= 1 else 2
    change = f"{abs(size):.{digits}f} points {'higher' if size >= 0 else 'lower'}"
    if np.isnan(q):
        return [change, "none", "", "too few clusters"]
    interval = f"{low:+.{digits}f} to {high:+.{digits}f}"
    verdict = "clear" if is_clear_effect(q) else "could be chance"
    return [change, interval, "<0.001" if q < 0.001 else f"{q:.3f}", verdict]
