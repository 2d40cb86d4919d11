"""Figures of topics' shares by group and over time, with intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from rich.cells import cell_len

from topiccli.analysis.effects.shares import FEWEST_CLUSTERS, group_shares
from topiccli.errors import InputError
from topiccli.model.model import Model
from topiccli.present.figures.axes import Dimension
from topiccli.present.figures.canvas import COLOURS, MARKERS, Canvas, label_rows, percent

_MOST_ROWS, _MOST_PERIODS, _FEW_GROUPS, _MARKED = 50, 5000, 4, 40
_SHARE = "Share of the tokens"


def shares(
    canvas: Canvas, model: Model, asked: Sequence[int], by: list[Dimension], cluster: str | None
) -> None:
    """A panel a topic. The first column runs along it, and the second gives the colours."""
    if len(by) == 2 and not by[0].period and len(by[0].values) < len(by[1].values):
        by = by[::-1]
    first, *others = by
    if first.period and len(first.values) > _MOST_PERIODS:
        raise InputError(
            f"'{first.name}' spans {len(first.values):,} {first.period}s, and a figure holds"
            f" {_MOST_PERIODS:,}. Give a longer --period."
        )
    is_few = not (first.period or others) and len(first.values) <= _FEW_GROUPS and len(asked) != 1
    if not first.period:
        first = first.for_colours() if is_few else first.commonest(_MOST_ROWS)
    second = Dimension("", [""], np.zeros_like(first.codes))
    second = others[0].commonest(len(COLOURS)).for_colours() if others else second
    shape = len(second.values), len(first.values), len(model.topics)
    codes = np.where(
        (first.codes < 0) | (second.codes < 0), -1, second.codes * shape[1] + first.codes
    )
    found = group_shares(model, codes, shape[0] * shape[1], cluster, by_tokens=True)
    # topics x colours x (share, low, high) x places
    table = np.stack([found.shares, found.low, found.high]).reshape(3, *shape).transpose(3, 1, 0, 2)

    if first.period:
        chosen = canvas.chosen(asked, 24)
        _courses(canvas, chosen, table, first)
    elif is_few:  # one panel, with a row a topic and a colour a group
        chosen, second = canvas.chosen(asked, _MOST_ROWS), first
        chosen.sort(key=lambda topic: -model.topics.shares[topic])
        (panel,) = canvas.panels(1, 6.5, 0.5 + len(chosen) * (0.12 + 0.09 * shape[1]))
        _dots(panel, table[chosen, 0].transpose(2, 1, 0), [canvas.name(k, 40, 1) for k in chosen])
    else:
        chosen, labels = canvas.chosen(asked, 24), [canvas.text(each, 44) for each in first.values]
        width, height = 4.5 if len(chosen) == 1 else 2.3, 0.8 + shape[1] * (0.1 + 0.08 * shape[0])
        margin = 0.4 + max(map(cell_len, labels)) / 14
        panels = canvas.panels(len(chosen), width, height, margin, sharey=True)
        for panel, topic in zip(panels, chosen, strict=True):
            _dots(panel, table[topic], labels)
            panel.set_title(canvas.name(topic, int(11 * width)))
        canvas.figure.supylabel(canvas.text(first.name, 60))

    unit = "clusters" if found.clustered_by else "documents"
    is_lone = ~np.isnan(found.shares) & np.isnan(found.low)
    note = f"{'Bands' if first.period else 'Lines'} are 95% intervals"
    note += f", clustered by {found.clustered_by}." if found.clustered_by else "."
    note += f" Hollow points have none: fewer than {FEWEST_CLUSTERS} {unit}." * bool(is_lone.any())
    is_named = first.period in first.name.lower()
    period = first.name if is_named else f"{first.name}, by {first.period}"
    canvas.below(period if first.period else _SHARE, note)
    if second.name:
        handles = [Line2D([], [], **_style(number)) for number in range(len(second.values))]
        canvas.legend(handles, second.values, second.name)


def _style(number: int, size: float = 4.5) -> dict[str, Any]:
    return {"color": COLOURS[number], "marker": MARKERS[number], "markersize": size}


def _points(panel: Axes, x: np.ndarray, y: np.ndarray, is_hollow: np.ndarray, **style: Any) -> None:
    style |= {"linestyle": "", "clip_on": False, "in_layout": False}  # whole, even at 0%
    for some, fill in ((~is_hollow, style["color"]), (is_hollow, "white")):
        panel.plot(x[some], y[some], markerfacecolor=fill, **style)


def _dots(panel: Axes, series: np.ndarray, labels: list[str]) -> None:
    for number, (share, low, high) in enumerate(series):
        rows = np.arange(len(labels)) + 0.7 * ((number + 0.5) / len(series) - 0.5)
        panel.hlines(rows, low, high, COLOURS[number], linewidth=1.3)
        _points(panel, share, rows, np.isnan(low), **_style(number))
    for row in range(0, len(labels), 2) if len(series) > 1 else ():
        panel.axhspan(row - 0.5, row + 0.5, color="#F4F4F4", zorder=0)
    label_rows(panel, labels)
    percent(panel.xaxis)
    panel.set_xlim(left=0)


def _courses(canvas: Canvas, chosen: list[int], table: np.ndarray, time: Dimension) -> None:
    width, height = (
        (6.5, 3.4) if len(chosen) == 1 else (3.6, 2.5) if len(chosen) < 5 else (2.8, 1.9)
    )
    panels, x = canvas.panels(len(chosen), width, height, 0.3), dates.date2num(time.starts())
    step = np.diff(x).min() if len(x) > 1 else 1
    for panel, topic in zip(panels, chosen, strict=True):
        for number, (share, low, high) in enumerate(table[topic]):
            colour, is_bare = COLOURS[number], np.isnan(low)
            panel.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
            panel.plot(x, share, color=colour, linewidth=1.3)
            lone = _is_alone(low)  # A band needs two places.
            panel.vlines(x[lone], low[lone], high[lone], colour, alpha=0.3, linewidth=3)
            marked = is_bare | _is_alone(share) | (len(x) <= _MARKED)
            size = (4 if len(chosen) < 5 else 3) * (1 if len(x) <= _MARKED else 0.6)
            _points(panel, x[marked], share[marked], is_bare[marked], **_style(number, size))
        percent(panel.yaxis)
        panel.set_ylim(bottom=0)
        panel.set_xlim(x[0] - step / 2, x[-1] + step / 2)
        _label_times(panel, x, time, int(width * 1.6))
        panel.set_title(canvas.name(topic, int(10 * width)))
    canvas.figure.supylabel(_SHARE)


def _label_times(panel: Axes, x: np.ndarray, time: Dimension, most: int) -> None:
    """Few periods go by their own names, so that no tick falls inside one."""
    if len(x) < 2 * most:
        step = -(-len(x) * len(time.values[0]) // (6 * most))
        panel.set_xticks(x[::step], time.values[::step])
        return
    locator = dates.AutoDateLocator(minticks=2, maxticks=most + 1)
    locator.intervald[dates.YEARLY] = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000]
    panel.xaxis.set_major_locator(locator)
    panel.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))


def _is_alone(values: np.ndarray) -> np.ndarray:
    """Whether each is a number with none on either side."""
    gaps = np.pad(np.isnan(values), 1, constant_values=True)
    return gaps[:-2] & ~gaps[1:-1] & gaps[2:]
