"""Figures of topics' shares by group and over time, with intervals."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from rich.cells import cell_len

from topiccli.analysis.effects.clusters import FEWEST_CLUSTERS, Clusters
from topiccli.analysis.effects.shares import Shares, shares_with_intervals
from topiccli.errors import InputError
from topiccli.locales.translation import say, sentences
from topiccli.messages import option
from topiccli.metadata.groups import Grouping
from topiccli.metadata.periods import follows_on
from topiccli.model.model import Model
from topiccli.present.figures.axes import commonest, in_colour_order, unit_note
from topiccli.present.figures.canvas import (
    COLOURS,
    Canvas,
    label_rows,
    panels_that_fit,
    percent,
    rows_that_fit,
)
from topiccli.present.figures.time_lines import Series, draw_lines, draw_points, series_style

_MOST_PERIODS = 5000
_FEW_GROUPS = 4  # So many fit in one panel, as its colours.
_GROUP_PANEL_WIDTH = 2.3  # inches
_SMALL_TIME_PANEL = 2.7, 1.9


def draw_shares(
    canvas: Canvas, model: Model, asked: Sequence[int], by: list[Grouping], unit: Clusters
) -> None:
    """Draw a panel a topic. The first column runs along it, and the second gives the colours."""
    if len(by) == 2 and not by[0].period and len(by[0].values) < len(by[1].values):
        by = by[::-1]
    axis = by[0]
    if axis.period and len(axis.values) > _MOST_PERIODS:
        raise InputError(
            f"'{axis.name}' spans {len(axis.values):,} {axis.period}s, and a figure holds"
            f" {_MOST_PERIODS:,}. Give a longer {option('period')}."
        )
    is_few = len(by) == 1 and not axis.period and len(axis.values) <= _FEW_GROUPS
    if is_few and len(asked) != 1:
        _one_panel(canvas, model, asked, in_colour_order(axis), unit)
        return
    colours = Grouping("", [""], np.zeros_like(axis.codes))
    if len(by) == 2:
        colours = in_colour_order(commonest(canvas, by[1], len(COLOURS)))
    if not axis.period:
        axis = commonest(canvas, axis, rows_that_fit(_row_height(colours)))

    places = len(axis.values)
    is_grouped = (axis.codes >= 0) & (colours.codes >= 0)
    codes = np.where(is_grouped, colours.codes * places + axis.codes, -1)
    found = shares_with_intervals(model, codes, len(colours.values) * places, unit)
    if axis.period:
        _time_panels(canvas, found, asked, axis)
    else:
        _group_panels(canvas, found, asked, axis, colours)
    if colours.name:
        _legend(canvas, colours)


def _one_panel(
    canvas: Canvas, model: Model, asked: Sequence[int], groups: Grouping, unit: Clusters
) -> None:
    """Draw a row a topic and a colour a group."""
    size = len(groups.values)
    found = shares_with_intervals(model, groups.codes, size, unit)
    chosen = canvas.chosen(asked, rows_that_fit(_row_height(groups)))
    topics = sorted(chosen, key=lambda topic: -model.topics.shares[topic])
    (panel,) = canvas.panels(1, 7.5, 0.5 + len(topics) * _row_height(groups))
    series = [_series(found, group, topics) for group in range(size)]
    _dots(panel, series, [canvas.name(topic, 40, 1) for topic in topics])
    canvas.below(say("Share of the words"), _key_to_dots(found))
    _legend(canvas, groups)


def _group_panels(
    canvas: Canvas, found: Shares, asked: Sequence[int], groups: Grouping, colours: Grouping
) -> None:
    labels = [canvas.text(value, 44) for value in groups.values]
    height = 0.8 + len(labels) * _row_height(colours)
    margin = 0.4 + max(map(cell_len, labels)) / 14
    topics = canvas.chosen(asked, panels_that_fit(_GROUP_PANEL_WIDTH, height, margin))
    width = 4.5 if len(topics) == 1 else _GROUP_PANEL_WIDTH
    panels = canvas.panels(len(topics), width, height, margin, sharey=True)
    for panel, topic in zip(panels, topics, strict=True):
        _dots(panel, _by_colour(found, len(labels), topic), labels)
        panel.set_title(canvas.name(topic, int(11 * width)))
    canvas.figure.supylabel(canvas.text(groups.name, 60))
    canvas.below(say("Share of the words"), _key_to_dots(found))


def _time_panels(canvas: Canvas, found: Shares, asked: Sequence[int], time: Grouping) -> None:
    topics = canvas.chosen(asked, panels_that_fit(*_SMALL_TIME_PANEL))
    if len(topics) == 1:
        width, height = 6.5, 3.4
    elif len(topics) < 5:
        width, height = 3.6, 2.5
    else:
        width, height = _SMALL_TIME_PANEL
    is_cut = False
    for panel, topic in zip(canvas.panels(len(topics), width, height, 0.3), topics, strict=True):
        is_cut |= draw_lines(panel, time, _by_colour(found, len(time.values), topic), width)
        panel.set_title(canvas.name(topic, int(10 * width)))
    canvas.figure.supylabel(say("Share of the words"))
    label = time.name
    if say(time.period) != time.name.lower():
        label = say("{column}, by {period}", column=time.name, period=say(time.period))
    canvas.below(label, _key_to_lines(found, time, is_cut))


def _row_height(colours: Grouping) -> float:
    return 0.1 + 0.08 * len(colours.values)


def _series(found: Shares, groups: int | slice, topics: int | list[int]) -> Series:
    cells = groups, topics
    return Series(found.shares[cells], found.low[cells], found.high[cells], found.is_thin()[groups])


def _by_colour(found: Shares, places: int, topic: int) -> list[Series]:
    """Return one topic's series, from shares that run through all the places for each colour."""
    starts = range(0, len(found.shares), places)
    return [_series(found, slice(start, start + places), topic) for start in starts]


def _key_to_dots(found: Shares) -> str:
    key = [unit_note(found.clustered_by)]
    if found.has_interval().any():
        key.insert(0, say("Lines are 95% intervals."))
    if found.documents[~found.has_interval()].any():
        key.append(_hollow_note(FEWEST_CLUSTERS))
    return sentences(*key)


def _key_to_lines(found: Shares, time: Grouping, is_cut: bool) -> str:
    key = [unit_note(found.clustered_by)]
    if not found.is_thin().all():
        key.insert(0, say("Bands are 95% intervals."))
    if found.documents[found.is_thin()].any():
        key.append(_hollow_note(found.thin_below()))
    if is_cut:
        key.append(say("One at the top edge lies above it."))
    if not all(follows_on(time.values)):
        key.append(say("Grey marks periods with no documents."))
    return sentences(*key)


def _hollow_note(fewest: int) -> str:
    return say("Hollow points rest on fewer than {n} cases, and have no interval.", n=fewest)


def _legend(canvas: Canvas, colours: Grouping) -> None:
    handles = [Line2D([], [], **series_style(number)) for number in range(len(colours.values))]
    canvas.legend(handles, colours.values, colours.name)


def _dots(panel: Axes, series: list[Series], labels: list[str]) -> None:
    for number, each in enumerate(series):
        rows = np.arange(len(labels)) + 0.7 * ((number + 0.5) / len(series) - 0.5)
        panel.hlines(rows, each.low, each.high, COLOURS[number], linewidth=1.3)
        draw_points(panel, each.share, rows, np.isnan(each.low), **series_style(number))
    if len(series) > 1:
        for row in range(0, len(labels), 2):
            panel.axhspan(row - 0.5, row + 0.5, color="#F4F4F4", zorder=0)
    label_rows(panel, labels)
    percent(panel.xaxis)
    panel.set_xlim(left=0)
