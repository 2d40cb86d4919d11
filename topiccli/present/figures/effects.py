"""The figure of effects: a point and an interval for each topic and term."""

import logging
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from topiccli.analysis.effects.estimates import Effects
from topiccli.analysis.effects.verdicts import CLEAR_BELOW, is_clear_effect
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.present.figures.canvas import COLOURS, GREY, Canvas, label_rows

log = logging.getLogger(__name__)

_MOST_TERMS, _MOST_ROWS = 12, 40


def effect_intervals(canvas: Canvas, found: Effects, asked: Sequence[int], top: int | None) -> None:
    """Draw a panel a term and a row a topic; for one topic, a row a term."""
    has_interval = ~np.isnan(found.low).any(axis=1)
    terms = np.flatnonzero(has_interval & ~found.is_curve).tolist()
    if not terms:
        raise InputError(
            "The formula has no term with one effect and an interval to draw. For a course over"
            f" time, give {option('by', 'COLUMN')} with dates in place of the formula."
        )
    topics = canvas.chosen(asked, _MOST_ROWS) if asked else list(range(len(canvas.topics)))
    if len(topics) == 1:
        _one_topic(canvas, found, _first(terms, top or _MOST_ROWS, "terms"), topics[0])
    else:
        terms = _first(terms, _MOST_TERMS, "terms")
        topics = _clearest_first(found, terms, topics)
        topics = _first(topics, top or max(_MOST_ROWS, len(asked)), "topics")
        _term_panels(canvas, found, terms, topics)
    clustered_by = found.support.clustered_by
    clustered = f", clustered by {clustered_by}" if clustered_by else ""
    canvas.below(
        "Change in the topic's share, in percentage points",
        f"Lines are 95% intervals{clustered}. Filled points have q < {CLEAR_BELOW}.",
    )


def _one_topic(canvas: Canvas, found: Effects, terms: list[int], topic: int) -> None:
    (panel,) = canvas.panels(1, 7, 0.7 + 0.36 * len(terms))
    _intervals(panel, found, terms, topic)
    label_rows(panel, [canvas.text(found.phrases[term], 44, 2) for term in terms])
    panel.set_title(canvas.name(topic, 44))


def _term_panels(canvas: Canvas, found: Effects, terms: list[int], topics: list[int]) -> None:
    topics = sorted(topics, key=lambda topic: -found.estimate[terms[0], topic])
    width = 4.5 if len(terms) == 1 else 2.6
    panels = canvas.panels(len(terms), width, 0.9 + 0.22 * len(topics), 2.2, sharey=True)
    for panel, term in zip(panels, terms, strict=True):
        _intervals(panel, found, term, topics)
        label_rows(panel, [canvas.name(topic, 36, 1) for topic in topics])
        panel.set_title(canvas.text(found.phrases[term], int(11 * width), 3))


def _clearest_first(found: Effects, terms: list[int], topics: list[int]) -> list[int]:
    is_clear = is_clear_effect(found.q_value[terms])
    largest = np.abs(found.estimate[terms] * found.units[terms, None]).max(axis=0)
    return sorted(topics, key=lambda topic: (not is_clear[:, topic].any(), -largest[topic]))


def _first(items: list[int], most: int, kind: str) -> list[int]:
    if len(items) > most:
        log.info("The figure shows %d of %d %s; `effects` lists all.", most, len(items), kind)
    return items[:most]


def _intervals(
    panel: Axes, found: Effects, terms: int | list[int], topics: int | list[int]
) -> None:
    """Draw a row for each of several terms of one topic, or several topics of one term."""
    points = 100 * found.units[terms]
    estimate = points * found.estimate[terms, topics]
    low = points * found.low[terms, topics]
    high = points * found.high[terms, topics]
    is_clear = is_clear_effect(found.q_value[terms, topics])
    panel.axvline(0, color="black", linewidth=0.8)
    for chosen, colour, fill in ((is_clear, COLOURS[0], COLOURS[0]), (~is_clear, GREY, "white")):
        rows = np.flatnonzero(chosen)
        panel.hlines(rows, low[rows], high[rows], colour, linewidth=1.4)
        panel.plot(estimate[rows], rows, "o", color=colour, markerfacecolor=fill, markersize=5)
    panel.locator_params("x", nbins=6, steps=[1, 2, 5, 10])
    panel.xaxis.set_major_formatter(lambda x, _: f"{x:+g}".replace("-", "−") if x else "0")
    panel.spines["left"].set_visible(False)
    panel.grid(True)
