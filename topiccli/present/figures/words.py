"""Figures of topics' words: bars, clouds, and all topics by size."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from topiccli.analysis.topics.ranking import largest
from topiccli.analysis.topics.top_words import Ranking, shown_words
from topiccli.locales.translation import say
from topiccli.present.captions import EMPTY
from topiccli.present.figures.canvas import (
    COLOURS,
    GREY,
    Canvas,
    label_rows,
    panels_that_fit,
    percent,
    rows_that_fit,
)

_CLOUD_SHAPE = 1.5  # its width to its height
_LARGEST, _SMALLEST, _GAP = 40, 9, 1.6  # points, before a cloud is fitted to its panel
_HEADING_NOTE = "A heading gives the topic's share of all words."


def word_bars(canvas: Canvas, asked: Sequence[int], ranking: Ranking, top: int) -> None:
    topics = canvas.topics
    chosen = canvas.chosen(asked, panels_that_fit(2.7, 0.75 + 0.17 * top))
    words = [ranking(topic, top) for topic in chosen]
    rows = max(map(len, words)) or 1
    width = 5 if len(chosen) == 1 else 2.7
    panels = canvas.panels(len(chosen), width, 0.75 + 0.17 * rows)
    for panel, topic, columns in zip(panels, chosen, words, strict=True):
        panel.barh(range(len(columns)), topics.phi[topic, columns], 0.72, color=COLOURS[0])
        labels = [canvas.text(topics.vocabulary[word], 20) for word in columns] or [say(EMPTY)]
        label_rows(panel, labels + [""] * (rows - len(labels)))
        percent(panel.xaxis, 3)
        panel.set_xlim(left=0)
        panel.set_title(_heading(canvas, topic, int(8.6 * width)))
    canvas.below(say("Probability of the word in the topic"), say(_HEADING_NOTE))


def topic_sizes(canvas: Canvas, asked: Sequence[int], ranking: Ranking, top: int) -> None:
    topics = canvas.topics
    chosen = canvas.chosen(asked, rows_that_fit(0.22))
    chosen = [chosen[at] for at in largest(topics.shares[chosen], len(chosen))]
    (panel,) = canvas.panels(1, 8, 0.3 + 0.22 * len(chosen))
    bars = panel.barh(range(len(chosen)), topics.shares[chosen], 0.72, color=COLOURS[0])
    words = (say(", ").join(shown_words(topics, topic, top, ranking)) for topic in chosen)
    panel.bar_label(bars, [canvas.text(each or say(EMPTY), 55) for each in words], padding=4)
    label_rows(panel, [canvas.text(_title(canvas, topic), 36) for topic in chosen])
    percent(panel.xaxis, 8)
    panel.xaxis.grid(False)
    panel.set_xlim(0, 2 * max(topics.shares[chosen].max(), 1e-3))
    canvas.below(say("Share of all words"))


def clouds(canvas: Canvas, asked: Sequence[int], ranking: Ranking, top: int) -> None:
    chosen = canvas.chosen(asked, panels_that_fit(2.8, 2.8 / _CLOUD_SHAPE + 0.3))
    width = 6.5 if len(chosen) == 1 else 3.3 if len(chosen) <= 12 else 2.8
    panels = canvas.panels(len(chosen), width, width / _CLOUD_SHAPE + 0.3)
    for panel, topic in zip(panels, chosen, strict=True):
        panel.set_title(_heading(canvas, topic, int(10 * width), 1), loc="center")
        panel.set_axis_off()
    canvas.below(say("A word's size grows with its probability in the topic."), say(_HEADING_NOTE))
    for panel, topic in zip(panels, chosen, strict=True):
        columns = sorted(ranking(topic, top), key=lambda word: -canvas.topics.phi[topic, word])
        words = [canvas.text(canvas.topics.vocabulary[word], 30) for word in columns] or [
            say(EMPTY)
        ]
        weights = canvas.topics.phi[topic, columns] if columns else np.ones(1)
        sizes = np.maximum(_LARGEST * np.sqrt(weights / weights[0]), _SMALLEST)
        _cloud(panel, words, sizes, canvas.fonts.families, 72 * (width - 0.3))


def _title(canvas: Canvas, topic: int) -> str:
    label = canvas.topics.labels[topic]
    return f"{topic}: {label}" if label else say("Topic {topic}", topic=str(topic))


def _heading(canvas: Canvas, topic: int, width: int, lines: int = 2) -> str:
    """Return a topic's title, with its share if the name leaves room for it."""
    title = _title(canvas, topic)
    whole = canvas.text(f"{title} ({canvas.topics.shares[topic]:.1%})", width, lines)
    return whole if whole.endswith("%)") else canvas.text(title, width, lines)


def _cloud(
    panel: Axes, words: list[str], sizes: np.ndarray, families: list[str], room: float
) -> None:
    """Draw the words around the panel's middle. `room` is the panel's width in points."""
    measure = text_to_path.get_text_width_height_descent
    font = FontProperties(family=families, size=100)
    extents = np.array([measure(word, font, False) for word in words]) * sizes[:, None] / 100
    widths, heights, descents = extents.T
    halves = np.column_stack([widths / 2 + 1.5 * _GAP, heights / 2 + _GAP])
    centres = packed(halves)
    low, high = (centres - halves).min(axis=0), (centres + halves).max(axis=0)
    width, height = high - low
    scale = min(room / width, room / _CLOUD_SHAPE / height, room / 250)
    places = scale * (centres - (low + high) / 2)
    places[:, 1] += scale * (descents - heights / 2)  # to the baseline
    for rank, (word, size, place) in enumerate(zip(words, sizes, places, strict=True)):
        colour = COLOURS[0] if rank < 5 else "black" if rank < 15 else GREY
        style = {"size": size * scale, "color": colour, "ha": "center", "in_layout": False}
        panel.annotate(word, (0.5, 0.5), place.round(2), "axes fraction", "offset points", **style)


def packed(halves: np.ndarray) -> np.ndarray:
    """Return centres for boxes of these half sizes, each at the first free place on a spiral.

    Viégas, Wattenberg and Feinberg (2009), Participatory visualization with Wordle.
    """
    steps = np.arange(20_000)
    reach = 2 * np.sqrt(halves.prod(axis=1).sum()) + 2 * halves.max()
    turns = steps * np.pi * (3 - np.sqrt(5))  # The golden angle spreads the places evenly.
    spiral = np.column_stack([_CLOUD_SHAPE * np.cos(turns), np.sin(turns)])
    spiral *= reach * np.sqrt(steps / len(steps))[:, None]
    centres = np.zeros_like(halves)
    for number, half in enumerate(halves):
        free = spiral
        for centre, other in zip(centres[:number], halves, strict=False):
            apart = np.abs(free - centre) >= half + other
            free = free[apart[:, 0] | apart[:, 1]]
        centres[number] = free[0]
    return centres
