"""The effects of metadata on the topics, as a table."""

import logging
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from topiccli.analysis.effects.cautions import cautions
from topiccli.analysis.effects.courses import Course
from topiccli.analysis.effects.curves import Curve
from topiccli.analysis.effects.estimates import Effects, Unit, effects
from topiccli.analysis.effects.units import why_the_unit
from topiccli.analysis.effects.verdicts import is_clear, verdict_of
from topiccli.analysis.quality.diagnostics import unsound_notes
from topiccli.errors import InputError
from topiccli.messages import counted
from topiccli.model.model import Model
from topiccli.present.captions import captions, marked_topics
from topiccli.present.table import Column, Table, round7
from topiccli.present.tables.topics import check_topic
from topiccli.present.view import View

log = logging.getLogger(__name__)

_SHOWN = 10  # effects of a term, for people
_SHOWN_UNCLEAR = 3
_FIGURES = (Column("share", "s"), Column("95% interval", "s"), Column("q", "s"), Column(""))
Caption = Callable[[int], str]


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


class CourseRecord(NamedTuple):
    """What one topic does along one curve of a formula."""

    topic: int
    label: str
    column: str
    course: str
    turns: str  # its share where its moves start and end
    change: float  # the largest move
    q_value: float | None


def told_effects(
    model: Model, formula: str | None, cluster: str | None, date_order: str | None
) -> Effects:
    """Return the effects, after logging their unit and what else a reader must know."""
    found = effects(model, formula, cluster, date_order)
    for unit in found.support.units:
        if unit.constant:
            log.info("%s", why_the_unit(unit.column, unit.constant))
    for caution in cautions(found):
        log.warning("%s", caution)
    for note in unsound_notes(model):
        log.info("%s", note)
    return found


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
    found = told_effects(model, formula, cluster, date_order)
    topics = list(range(len(model.topics))) if topic is None else [topic]
    table = Table.of("effects", Effect, _records(model, found, topics, top))
    return View(table, for_people=lambda: _for_people(model, found, topics, top or _SHOWN))


def courses_view(
    model: Model, formula: str | None, cluster: str | None = None, date_order: str | None = None
) -> View:
    """Return every topic's course along each curve of the formula, the clearest first."""
    found = told_effects(model, formula, cluster, date_order)
    if not found.curves:
        raise InputError("The formula has no curve. Add one, such as bs(year, df=5).")
    records = (
        CourseRecord(
            topic=course.topic,
            label=model.named_topics.labels[course.topic],
            column=curve.points.column,
            course=str(course.shape),
            turns=_turns(curve, course),
            change=round7(course.change),
            q_value=_figure(course.q_value),
        )
        for curve in found.curves
        for course in curve.courses
    )
    return View(Table.of("courses", CourseRecord, records))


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
    clusters = [_clusters(unit, len(support.units) > 1) for unit in support.units if unit.column]
    documents = f"{support.documents:,} documents"
    return f"{documents} in {', and '.join(clusters)}" if clusters else documents


def _clusters(unit: Unit, is_one_of_several: bool) -> str:
    clusters = f"{unit.clusters:,} clusters by {unit.column}"
    return f"{clusters} for {unit.constant}" if is_one_of_several else clusters


def _for_people(model: Model, found: Effects, topics: list[int], top: int) -> Iterator[Table]:
    caption = captions(marked_topics(model))
    if found.is_curve[1:].any():
        log.info("The coefficients of the curves are left out. --format csv gives them all.")
    title = "Differences in the share of words, in percentage points, other terms held equal."
    yield Table("effects", [], [], f"{title} {_basis(found)}.")

    terms = np.flatnonzero(~found.is_curve).tolist()
    if not terms and not found.curves:
        terms = list(range(1, len(found.terms)))
    if len(topics) > 1:
        yield from (_term_table(found, term, topics, top, caption) for term in terms)
    elif terms:
        yield _topic_table(found, terms, topics[0], top, caption)
    yield from (_course_table(curve, topics, top, caption) for curve in found.curves)


def _topic_table(found: Effects, terms: list[int], topic: int, top: int, caption: Caption) -> Table:
    sizes = np.abs(found.steps * found.estimate[:, topic])
    chosen = sorted(terms, key=lambda term: -sizes[term])[:top]
    rows = [[found.phrases[term], *_cells(found, term, topic)] for term in sorted(chosen)]
    return Table("effects", [Column("term"), *_FIGURES], rows, f"Topic {topic}: {caption(topic)}")


def _term_table(found: Effects, term: int, topics: list[int], top: int, caption: Caption) -> Table:
    clear = [topic for topic in topics if is_clear(found.q_value[term, topic])]
    unclear = sorted(set(topics) - set(clear))
    chosen = _largest(found, term, clear, top) + _largest(found, term, unclear, _SHOWN_UNCLEAR)
    rows = [[topic, caption(topic), *_cells(found, term, topic)] for topic in chosen[:top]]
    heading = f"{found.phrases[term]}. Clear for {len(clear)} of {len(topics)} topics."
    return Table("effects", [Column("topic", "d"), Column(""), *_FIGURES], rows, heading)


def _course_table(curve: Curve, topics: list[int], top: int, caption: Caption) -> Table:
    courses = [course for course in curve.courses if course.topic in topics]
    clear = sum(course.is_clear for course in courses)
    rows = [
        [each.topic, caption(each.topic), str(each.shape), _turns(curve, each), _q(each.q_value)]
        for each in courses[: min(top, clear + _SHOWN_UNCLEAR)]
    ]
    columns = [Column("topic", "d"), *map(Column, ("", "course", "share")), Column("q", "s")]
    heading = (
        f"{curve.points.column}: course. Clear for {clear} of {counted(len(topics), 'topic')}."
    )
    return Table("effects", columns, rows, heading)


def _turns(curve: Curve, course: Course) -> str:
    shares = curve.shares[:, course.topic]
    return ", ".join(f"{shares[at]:.1%} at {curve.points.values[at]}" for at in course.turns)


def _cells(found: Effects, term: int, topic: int) -> list[Any]:
    """Return an effect's size, interval, q-value and verdict in words."""
    to_points = 100 * found.steps[term]
    size = to_points * found.estimate[term, topic]
    low = to_points * found.low[term, topic]
    high = to_points * found.high[term, topic]
    q = found.q_value[term, topic]
    digits = 1 if max(abs(size), high - low) >= 1 else 2
    change = f"{abs(size):.{digits}f} points {'higher' if size >= 0 else 'lower'}"
    interval = "none" if np.isnan(q) else f"{low:+.{digits}f} to {high:+.{digits}f}"
    return [change, interval, _q(q), str(verdict_of(q))]


def _q(q_value: float) -> str:
    if math.isnan(q_value):
        return ""
    return "<0.001" if q_value < 0.001 else f"{q_value:.3f}"
