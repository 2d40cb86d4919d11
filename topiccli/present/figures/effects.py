"""The figure of effects: a point and an interval for each topic and term, and curves."""

import logging
import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from topiccli.analysis.effects.cautions import TRUSTED_CLUSTERS
from topiccli.analysis.effects.courses import Course
from topiccli.analysis.effects.curves import Curve
from topiccli.analysis.effects.estimates import Effects
from topiccli.analysis.effects.shrinkage import TRUSTED_TOKENS
from topiccli.analysis.effects.verdicts import CLEAR_BELOW, is_clear
from topiccli.errors import InputError
from topiccli.locales.translation import say, sentences
from topiccli.present.figures.axes import left_out_note, unit_note
from topiccli.present.figures.canvas import (
    COLOURS,
    GREY,
    Canvas,
    label_rows,
    percent,
    rows_that_fit,
)

log = logging.getLogger(__name__)

_MOST_TERMS, _PANELS_ACROSS = 10, 5
_TERM_ROW, _TOPIC_ROW, _CURVE_ROW = 0.36, 0.22, 0.3  # inches


def effect_intervals(canvas: Canvas, found: Effects, asked: Sequence[int], top: int | None) -> None:
    """Draw a panel a term and a row a topic; for one topic, a row a term."""
    has_interval = ~np.isnan(found.low).any(axis=1)
    terms = np.flatnonzero(has_interval & ~found.is_curve).tolist()
    if not terms and not found.curves:
        raise InputError("The formula has no term with an interval to draw. Use a simpler one.")
    topics = canvas.chosen(asked, len(asked)) if asked else list(range(len(canvas.topics)))
    if len(topics) == 1:
        terms = _first_terms(canvas, terms, top or rows_that_fit(_TERM_ROW))
        _one_topic(canvas, found, terms, topics[0])
    else:
        terms = _first_terms(canvas, terms, _MOST_TERMS)
        topics = _clearest_first(found, terms, topics)
        stacked = math.ceil((len(terms) + len(found.curves)) / _PANELS_ACROSS)
        most = top or len(asked) or rows_that_fit(_row_height(found), stacked)
        _term_panels(canvas, found, terms, _first_topics(canvas, topics, most))
    support = found.support
    units = [unit_note(unit.column) for unit in support.units]
    canvas.notes += [left_out_note(column, count) for column, count in support.missing.items()]
    if min(unit.clusters for unit in support.units) < TRUSTED_CLUSTERS:
        canvas.notes.append(say("There are few cases, so intervals are rough."))
    if support.median_tokens < TRUSTED_TOKENS:
        canvas.notes.append(say("The documents are short, so sizes and intervals are rough."))
    notes = []
    if terms:
        notes.append(say("Points are changes in share, in percentage points, with 95% intervals."))
    if found.curves:
        notes.append(say("Curves are the share of words itself, in a 95% band."))
    canvas.below(
        sentences(*notes), sentences(say("Blue is clear: q < {level}.", level=CLEAR_BELOW), *units)
    )


def _one_topic(canvas: Canvas, found: Effects, terms: list[int], topic: int) -> None:
    count = bool(terms) + len(found.curves)
    height = max(0.7 + _TERM_ROW * len(terms), 2.8 if found.curves else 0)
    panels = canvas.panels(count, 7 if count == 1 else 4.5, height)
    if terms:
        _intervals(panels[0], found, terms, topic)
        label_rows(panels[0], [canvas.text(found.phrases[term], 44, 2) for term in terms])
    for panel, curve in zip(panels[bool(terms) :], found.curves, strict=True):
        course = _course_of(curve, topic)
        _curve(panel, curve, course, lambda shares: shares)
        percent(panel.yaxis)
        panel.set_ylim(bottom=0)
        title = say("{column}: {value}", column=curve.points.column, value=say(course.shape))
        panel.set_title(canvas.text(title, 44))
    panels[0].set_title(f"{canvas.name(topic, 44)}\n{panels[0].get_title('left')}".strip())


def _term_panels(canvas: Canvas, found: Effects, terms: list[int], topics: list[int]) -> None:
    if terms:
        topics = sorted(topics, key=lambda topic: -found.estimate[terms[0], topic])
    count = len(terms) + len(found.curves)
    width = 4.5 if count == 1 else 2.9
    height = 0.9 + _row_height(found) * len(topics)
    panels = canvas.panels(count, width, height, 2.2, sharey=True)
    for panel, term in zip(panels, terms, strict=False):
        _intervals(panel, found, term, topics)
        panel.set_title(canvas.text(found.phrases[term], int(11 * width), 3))
    for panel, curve in zip(panels[len(terms) :], found.curves, strict=True):
        _course_rows(panel, curve, topics)
        title = say("{column}: course", column=curve.points.column)
        panel.set_title(canvas.text(title, int(11 * width), 3))
    for panel in panels:
        label_rows(panel, [canvas.name(topic, 36, 1) for topic in topics])


def _course_rows(panel: Axes, curve: Curve, topics: list[int]) -> None:
    """Draw a small curve a topic, from 0 to its own top, and say what it does."""
    for row, topic in enumerate(topics):
        course = _course_of(curve, topic)
        highest = np.nanmax([curve.high[:, topic], curve.shares[:, topic]]) or 1
        _curve(panel, curve, course, partial(_in_row, row=row, highest=highest))
        place = panel.get_yaxis_transform()
        panel.text(1.03, row, say(course.shape), transform=place, va="center", color=GREY, size=8)
    panel.spines["left"].set_visible(False)


def _in_row(shares: np.ndarray, row: int, highest: float) -> np.ndarray:
    return row + 0.42 - 0.84 * shares / highest  # Rows run downwards.


def _course_of(curve: Curve, topic: int) -> Course:
    return next(course for course in curve.courses if course.topic == topic)


def _curve(
    panel: Axes, curve: Curve, course: Course, height_of: Callable[[np.ndarray], np.ndarray]
) -> None:
    x, values = curve.points.positions, curve.points.values
    low, high = height_of(curve.low[:, course.topic]), height_of(curve.high[:, course.topic])
    colour = COLOURS[0] if course.is_clear else GREY
    panel.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
    panel.plot(x, height_of(curve.shares[:, course.topic]), color=colour, linewidth=1.3)
    first, last = panel.set_xticks([x[0], x[-1]], [values[0][:10], values[-1][:10]])
    first.label1.set_horizontalalignment("left")
    last.label1.set_horizontalalignment("right")


def _clearest_first(found: Effects, terms: list[int], topics: list[int]) -> list[int]:
    if not terms:
        return [course.topic for course in found.curves[0].courses if course.topic in topics]
    clear = is_clear(found.q_value[terms])
    largest = np.abs(found.estimate[terms] * found.steps[terms, None]).max(axis=0)
    return sorted(topics, key=lambda topic: (not clear[:, topic].any(), -largest[topic]))


def _row_height(found: Effects) -> float:
    return _CURVE_ROW if found.curves else _TOPIC_ROW


def _first_terms(canvas: Canvas, terms: list[int], most: int) -> list[int]:
    if len(terms) > most:
        log.info("The figure shows %d of %d terms; `effects` lists all.", most, len(terms))
        canvas.notes.append(say("These are the first {n} of {all} terms.", n=most, all=len(terms)))
    return terms[:most]


def _first_topics(canvas: Canvas, topics: list[int], most: int) -> list[int]:
    if len(topics) > most:
        log.info("The figure shows %d of %d topics; `effects` lists all.", most, len(topics))
        canvas.notes.append(
            say(
                "These are the {n} of {all} topics with the clearest effects.",
                n=most,
                all=len(topics),
            )
        )
    return topics[:most]


def _intervals(
    panel: Axes, found: Effects, terms: int | list[int], topics: int | list[int]
) -> None:
    """Draw a row for each of several terms of one topic, or several topics of one term."""
    points = 100 * found.steps[terms]
    estimate = points * found.estimate[terms, topics]
    low = points * found.low[terms, topics]
    high = points * found.high[terms, topics]
    clear = is_clear(found.q_value[terms, topics])
    panel.axvline(0, color="black", linewidth=0.8)
    for chosen, colour, fill in ((clear, COLOURS[0], COLOURS[0]), (~clear, GREY, "white")):
        rows = np.flatnonzero(chosen)
        panel.hlines(rows, low[rows], high[rows], colour, linewidth=1.4)
        panel.plot(estimate[rows], rows, "o", color=colour, markerfacecolor=fill, markersize=5)
    panel.locator_params("x", nbins=6, steps=[1, 2, 5, 10])
    panel.xaxis.set_major_formatter(lambda x, _: f"{x:+g}".replace("-", "−") if x else "0")
    panel.spines["left"].set_visible(False)
    panel.grid(True)
