"""Figures of topics' shares by group and over time, with intervals."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from rich.cells import cell_len

from topiccli.analysis.effects.clusters import FEWEST_CLUSTERS, Clusters
from topiccli.analysis.effects.shares import Shares, shares_with_intervals
from topiccli.errors import InputError
from topiccli.locales.translation import say, sentences
from topiccli.messages import option
from topiccli.metadata.groups import Grouping
from topiccli.metadata.periods import start_of
from topiccli.model.model import Model
from topiccli.present.figures.axes import commonest, in_colour_order
from topiccli.present.figures.canvas import (
    COLOURS,
    MARKERS,
    USUAL_PANELS,
    Canvas,
    label_rows,
    percent,
)

_MOST_ROWS = 50
_MOST_PERIODS = 5000
_MOST_MARKED_PERIODS = 40
_FEW_GROUPS = 4  # So many fit in one panel, as its colours.
_SHARE = "Share of the words"


class _Series(NamedTuple):
    """What one colour shows in one panel."""

    share: np.ndarray
    low: np.ndarray
    high: np.ndarray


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
    if not axis.period:
        axis = commonest(axis, _MOST_ROWS)
    colours = Grouping("", [""], np.zeros_like(axis.codes))
    if len(by) == 2:
        colours = in_colour_order(commonest(by[1], len(COLOURS)))

    places = len(axis.values)
    is_grouped = (axis.codes >= 0) & (colours.codes >= 0)
    codes = np.where(is_grouped, colours.codes * places + axis.codes, -1)
    found = shares_with_intervals(model, codes, len(colours.values) * places, unit)
    blocks = [slice(start, start + places) for start in range(0, len(found.shares), places)]
    series = {
        topic: [_series(found, block, topic) for block in blocks]
        for topic in canvas.chosen(asked, USUAL_PANELS)
    }
    if axis.period:
        _time_panels(canvas, series, axis)
        label = axis.name
        if say(axis.period) not in axis.name.lower():
            label = say("{column}, by {period}", column=axis.name, period=say(axis.period))
        canvas.below(label, _note(found, say("Bands are 95% intervals.")))
    else:
        _group_panels(canvas, series, axis, len(colours.values))
        canvas.below(say(_SHARE), _note(found, say("Lines are 95% intervals.")))
    if colours.name:
        _legend(canvas, colours)


def _one_panel(
    canvas: Canvas, model: Model, asked: Sequence[int], groups: Grouping, unit: Clusters
) -> None:
    """Draw a row a topic and a colour a group."""
    size = len(groups.values)
    found = shares_with_intervals(model, groups.codes, size, unit)
    topics = sorted(canvas.chosen(asked, _MOST_ROWS), key=lambda k: -model.topics.shares[k])
    (panel,) = canvas.panels(1, 6.5, 0.5 + len(topics) * (0.12 + 0.09 * size))
    series = [_series(found, group, topics) for group in range(size)]
    _dots(panel, series, [canvas.name(topic, 40, 1) for topic in topics])
    canvas.below(say(_SHARE), _note(found, say("Lines are 95% intervals.")))
    _legend(canvas, groups)


def _group_panels(
    canvas: Canvas, series: dict[int, list[_Series]], groups: Grouping, colours: int
) -> None:
    labels = [canvas.text(value, 44) for value in groups.values]
    width = 4.5 if len(series) == 1 else 2.3
    height = 0.8 + len(labels) * (0.1 + 0.08 * colours)
    margin = 0.4 + max(map(cell_len, labels)) / 14
    panels = canvas.panels(len(series), width, height, margin, sharey=True)
    for panel, topic in zip(panels, series, strict=True):
        _dots(panel, series[topic], labels)
        panel.set_title(canvas.name(topic, int(11 * width)))
    canvas.figure.supylabel(canvas.text(groups.name, 60))


def _time_panels(canvas: Canvas, series: dict[int, list[_Series]], time: Grouping) -> None:
    if len(series) == 1:
        width, height, marker_size = 6.5, 3.4, 4.0
    elif len(series) < 5:
        width, height, marker_size = 3.6, 2.5, 4.0
    else:
        width, height, marker_size = 2.8, 1.9, 3.0
    x = dates.date2num([start_of(value) for value in time.values])
    step = np.diff(x).min() if len(x) > 1 else 1
    panels = canvas.panels(len(series), width, height, 0.3)
    for panel, topic in zip(panels, series, strict=True):
        for number, each in enumerate(series[topic]):
            _line(panel, x, each, number, marker_size)
        percent(panel.yaxis)
        panel.set_ylim(bottom=0)
        panel.set_xlim(x[0] - step / 2, x[-1] + step / 2)
        _label_times(panel, x, time.values, int(width * 1.6))
        panel.set_title(canvas.name(topic, int(10 * width)))
    canvas.figure.supylabel(say(_SHARE))


def _series(found: Shares, groups: int | slice, topics: int | list[int]) -> _Series:
    cells = groups, topics
    return _Series(share=found.shares[cells], low=found.low[cells], high=found.high[cells])


def _note(found: Shares, marks: str) -> str:
    notes = [marks]
    if found.documents[~found.has_interval()].any():
        fewest = FEWEST_CLUSTERS
        if found.clustered_by:
            notes.append(say("Hollow points have none: fewer than {fewest} cases.", fewest=fewest))
        else:
            notes.append(
                say("Hollow points have none: fewer than {fewest} documents.", fewest=fewest)
            )
    if found.clustered_by:
        notes.append(say("Each “{unit}” counts as one case.", unit=found.clustered_by))
    return sentences(*notes)


def _legend(canvas: Canvas, colours: Grouping) -> None:
    handles = [Line2D([], [], **_style(number)) for number in range(len(colours.values))]
    canvas.legend(handles, colours.values, colours.name)


def _style(number: int, size: float = 4.5) -> dict[str, Any]:
    return {"color": COLOURS[number], "marker": MARKERS[number], "markersize": size}


def _points(panel: Axes, x: np.ndarray, y: np.ndarray, is_hollow: np.ndarray, **style: Any) -> None:
    style |= {"linestyle": "", "clip_on": False, "in_layout": False}  # whole, even at 0%
    panel.plot(x[~is_hollow], y[~is_hollow], markerfacecolor=style["color"], **style)
    panel.plot(x[is_hollow], y[is_hollow], markerfacecolor="white", **style)


def _dots(panel: Axes, series: list[_Series], labels: list[str]) -> None:
    for number, each in enumerate(series):
        rows = np.arange(len(labels)) + 0.7 * ((number + 0.5) / len(series) - 0.5)
        panel.hlines(rows, each.low, each.high, COLOURS[number], linewidth=1.3)
        _points(panel, each.share, rows, np.isnan(each.low), **_style(number))
    if len(series) > 1:
        for row in range(0, len(labels), 2):
            panel.axhspan(row - 0.5, row + 0.5, color="#F4F4F4", zorder=0)
    label_rows(panel, labels)
    percent(panel.xaxis)
    panel.set_xlim(left=0)


def _line(panel: Axes, x: np.ndarray, series: _Series, number: int, marker_size: float) -> None:
    colour = COLOURS[number]
    panel.fill_between(x, series.low, series.high, color=colour, alpha=0.18, linewidth=0)
    panel.plot(x, series.share, color=colour, linewidth=1.3)
    lone = _is_alone(series.low)  # A band needs two places.
    panel.vlines(x[lone], series.low[lone], series.high[lone], colour, alpha=0.3, linewidth=3)
    is_hollow = np.isnan(series.low)
    marked = np.ones(len(x), bool)
    if len(x) > _MOST_MARKED_PERIODS:
        marked = is_hollow | _is_alone(series.share)
        marker_size *= 0.6
    style = _style(number, marker_size)
    _points(panel, x[marked], series.share[marked], is_hollow[marked], **style)


def _label_times(panel: Axes, x: np.ndarray, names: list[str], most: int) -> None:
    """Label the axis of time. Few periods go by their names, so that no tick falls inside one."""
    if len(x) < 2 * most:
        step = math.ceil(len(x) * len(names[0]) / (6 * most))
        panel.set_xticks(x[::step], names[::step])
        return
    locator = dates.AutoDateLocator(minticks=2, maxticks=most + 1)
    locator.intervald[dates.YEARLY] = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000]
    panel.xaxis.set_major_locator(locator)
    panel.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))


def _is_alone(values: np.ndarray) -> np.ndarray:
    """Return whether each is a number with none on either side."""
    gaps = np.pad(np.isnan(values), 1, constant_values=True)
    return gaps[:-2] & ~gaps[1:-1] & gaps[2:]
