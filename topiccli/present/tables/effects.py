"""The effects of metadata on the topics, as a table."""

import logging
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from topiccli.analysis.effects.cautions import cautions
from topiccli.analysis.effects.estimates import Effects, effects
from topiccli.analysis.effects.verdicts import is_clear_effect
from topiccli.model.model import Model
from topiccli.present.captions import captions
from topiccli.present.table import FOR_PEOPLE, Column, Table, round7
from topiccli.present.tables.topics import check_topic

log = logging.getLogger(__name__)
_FIGURES = ("estimate", "std_error", "low", "high", "p_value", "q_value")
_SHOWN = 10


def effects_tables(
    model: Model,
    formula: str | None,
    cluster: str | None = None,
    only: int | None = None,
    format: str = "csv",
    top: int | None = None,
    date_order: str | None = None,
) -> list[Table]:
    """People see the largest effects; programs get every term of every topic."""
    check_topic(model, only)
    found = effects(model, formula, cluster, date_order)
    for caution in cautions(found):
        log.warning("%s", caution)
    topics = list(range(len(model.topics))) if only is None else [only]
    if format in FOR_PEOPLE:
        return list(_for_people(model, found, topics, top or _SHOWN))
    references = (f" '{name}' is set against {level}." for name, level in found.references.items())
    log.info("%s.%s", _basis(found), "".join(references))
    labels, tables = model.named_topics.labels, [getattr(found, name) for name in _FIGURES]

    def row(term: int, topic: int) -> list[Any]:
        figures = (table[term, topic] for table in tables)
        cells = (None if math.isnan(figure) else round7(figure) for figure in figures)
        return [topic, labels[topic], found.terms[term], *cells]

    terms = range(len(found.terms))
    pairs = [(term, topic) for topic in topics for term in terms]
    if top:
        pairs = [(term, topic) for term in terms for topic in _largest(found, term, topics, top)]
    header = [*map(Column, ("topic", "label", "term", *_FIGURES))]
    return [Table("effects", header, (row(*pair) for pair in pairs))]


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
    title = "Differences in a topic's share, in percentage points, other terms held equal."
    if found.is_curve[1:].any():
        log.info("The coefficients of the curves are left out. --format csv gives them all.")

    def cells(term: int, topic: int) -> list[Any]:
        scale, q = 100 * found.units[term], found.q_value[term, topic]
        size, low, high = (scale * t[term, topic] for t in (found.estimate, found.low, found.high))
        digits = 1 if max(abs(size), high - low) >= 1 else 2
        change = f"{abs(size):.{digits}f} points {'higher' if size >= 0 else 'lower'}"
        if np.isnan(q):
            return [change, "none", "", "too few clusters"]
        interval = f"{low:+.{digits}f} to {high:+.{digits}f}"
        verdict = "clear" if is_clear_effect(q) else "could be chance"
        return [change, interval, "<0.001" if q < 0.001 else f"{q:.3f}", verdict]

    figures = [Column("share", "s"), Column("95% interval", "s"), Column("q", "s"), Column("")]
    terms = np.flatnonzero(~found.is_curve).tolist() or list(range(1, len(found.terms)))
    yield Table("effects", [], [], f"{title} {_basis(found)}.")
    if len(topics) == 1:
        (topic,) = topics
        chosen = sorted(terms, key=lambda n: -abs(found.units[n] * found.estimate[n, topic]))[:top]
        rows = [[found.phrases[term], *cells(term, topic)] for term in sorted(chosen)]
        heading = f"Topic {topic}: {caption(topic)}"
        yield Table("effects", [Column("term"), *figures], rows, heading)
        return
    for term in terms:
        clear = [topic for topic in topics if is_clear_effect(found.q_value[term, topic])]
        others = sorted(set(topics) - set(clear))
        chosen = [*_largest(found, term, clear, top), *_largest(found, term, others, 3)][:top]
        rows = [[topic, caption(topic), *cells(term, topic)] for topic in chosen]
        heading = f"{found.phrases[term]}. Clear for {len(clear)} of {len(topics)} topics."
        yield Table("effects", [Column("topic", "d"), Column(""), *figures], rows, heading)
