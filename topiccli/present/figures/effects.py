"""The figure of effects: a point and an interval for each topic and term."""

import logging
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from topiccli.analysis.effects.estimates import Effects
from topiccli.errors import InputError
from topiccli.present.figures.canvas import COLOURS, GREY, Canvas, label_rows
from topiccli.present.tables.effects import CLEAR

log = logging.getLogger(__name__)

_MOST_TERMS, _MOST_ROWS = 12, 40


def effect_intervals(canvas: Canvas, found: Effects, asked: Sequence[int], top: int | None) -> None:
    """A panel a term and a row a topic; for one topic, a row a term."""
    terms = np.flatnonzero(~found.is_curve & ~np.isnan(found.low[:, 0])).tolist()
    if not terms:
        raise InputError(
            "The formula has no term with one effect and an interval to draw."
            " --kind shares --by COLUMN draws a course over time."
        )
    figures = np.stack([found.estimate, found.low, found.high]) * 100 * found.units[:, None]
    is_clear = found.q_value < CLEAR
    topics = canvas.chosen(asked, _MOST_ROWS) if asked else list(range(len(canvas.topics)))
    if len(topics) == 1:
        terms = _first(terms, top or _MOST_ROWS, "terms")
        (panel,) = canvas.panels(1, 7, 0.7 + 0.36 * len(terms))
        _intervals(panel, figures[:, terms, topics[0]], is_clear[terms, topics[0]])
        label_rows(panel, [canvas.text(found.phrases[term], 44, 2) for term in terms])
        panel.set_title(canvas.name(topics[0], 44))
    else:
        terms = _first(terms, _MOST_TERMS, "terms")
        topics.sort(key=lambda k: (not is_clear[terms, k].any(), -abs(figures[0, terms, k]).max()))
        topics = _first(topics, top or max(_MOST_ROWS, len(asked)), "topics")
        topics.sort(key=lambda topic: -figures[0, terms[0], topic])
        width = 4.5 if len(terms) == 1 else 2.6
        panels = canvas.panels(len(terms), width, 0.9 + 0.22 * len(topics), 2.2, sharey=True)
        for panel, term in zip(panels, terms, strict=True):
            _intervals(panel, figures[:, term, topics], is_clear[term, topics])
            label_rows(panel, [canvas.name(topic, 36, 1) for topic in topics])
            panel.set_title(canvas.text(found.phrases[term], int(11 * width), 3))
    clustered = f", clustered by {found.clustered_by}" if found.clustered_by else ""
    canvas.below(
        "Change in the topic's share, in percentage points",
        f"Lines are 95% intervals{clustered}. Filled points have q < {CLEAR}.",
    )


def _first(items: list[int], most: int, kind: str) -> list[int]:
    if len(items) > most:
        log.info("The figure shows %d of %d %s; `effects` lists all.", most, len(items), kind)
    return items[:most]


def _intervals(panel: Axes, figures: np.ndarray, is_clear: np.ndarray) -> None:
    rows = np.arange(len(is_clear))
    panel.axvline(0, color="black", linewidth=0.8)
    for some, colour, fill in ((is_clear, COLOURS[0], COLOURS[0]), (~is_clear, GREY, "white")):
        estimate, low, high = figures[:, some]
        panel.hlines(rows[some], low, high, colour, linewidth=1.4)
        panel.plot(estimate, rows[some], "o", color=colour, markerfacecolor=fill, markersize=5)
    panel.locator_params("x", nbins=6, steps=[1, 2, 5, 10])
    panel.xaxis.set_major_formatter(lambda x, _: f"{x:+g}".replace("-", "−") if x else "0")
    panel.spines["left"].set_visible(False)
    panel.grid(True)
