"""Shares over time as lines, on which thin and missing periods look so."""

import math
from typing import Any, NamedTuple

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from rich.cells import cell_len

from topiccli.locales.translation import say
from topiccli.metadata.groups import Grouping
from topiccli.metadata.periods import follows_on, start_of
from topiccli.present.figures.canvas import COLOURS, MARKERS, percent

_MOST_MARKED_PERIODS = 40
_MOST_HEADROOM = 1.5  # A thin period may stretch the scale by so much.
_DATE_FORMATS = ["%Y", "%Y-%m", "%m-%d", "%H:%M", "%H:%M", "%H:%M"]  # with no names to translate
_FIRST_FORMATS = ["%Y", "%Y-%m", "%m-%d", "%m-%d", "%H:%M", "%H:%M"]  # of a year, a month or a day
_OFFSET_FORMATS = ["", "", "%Y", "%Y", "%Y-%m-%d", "%Y-%m-%d"]


class Series(NamedTuple):
    """What one colour shows in one panel."""

    share: np.ndarray  # NaN where it has no documents
    low: np.ndarray
    high: np.ndarray
    is_thin: np.ndarray


def draw_lines(panel: Axes, time: Grouping, series: list[Series], width: float) -> bool:
    """Draw a line a series. Return whether some thin period lies above the panel's top."""
    x = dates.date2num([start_of(value) for value in time.values])
    step = np.diff(x).min() if len(x) > 1 else 1
    gaps = np.flatnonzero(np.logical_not(follows_on(time.values)))
    for gap in gaps:
        panel.axvspan(x[gap - 1] + step / 2, x[gap] - step / 2, color="#EFEFEF", zorder=0, lw=0)
    ceiling = _ceiling(series)
    size = (4.0 if width > 3 else 3.0) * (1 if len(x) <= _MOST_MARKED_PERIODS else 0.6)
    for number, each in enumerate(series):
        _line(panel, x, gaps, each, series_style(number, size), ceiling)
    percent(panel.yaxis)
    is_cut = any((each.share > ceiling).any() for each in series)
    panel.set_ylim(0, ceiling if is_cut else None)
    panel.set_xlim(x[0] - step / 2, x[-1] + step / 2)
    _label_times(panel, x, time, int(width * 1.6))
    return is_cut


def series_style(number: int, size: float = 4.5) -> dict[str, Any]:
    return {"color": COLOURS[number], "marker": MARKERS[number], "markersize": size}


def draw_points(
    panel: Axes, x: np.ndarray, y: np.ndarray, is_hollow: np.ndarray, **style: Any
) -> None:
    style |= {"linestyle": "", "clip_on": False, "in_layout": False}  # whole, even at 0%
    panel.plot(x[~is_hollow], y[~is_hollow], markerfacecolor=style["color"], **style)
    panel.plot(x[is_hollow], y[is_hollow], markerfacecolor="white", **style)


def _ceiling(series: list[Series]) -> float:
    """Return the highest share to draw, so that a few thin periods do not flatten the rest."""
    highs = np.concatenate([each.high[~each.is_thin] for each in series])
    periods = sum(np.count_nonzero(~np.isnan(each.share)) for each in series)
    return max(_MOST_HEADROOM * highs.max(), 0.01) if 2 * len(highs) >= periods else math.inf


def _line(
    panel: Axes,
    x: np.ndarray,
    gaps: np.ndarray,
    series: Series,
    style: dict[str, Any],
    ceiling: float,
) -> None:
    """Draw a line that breaks at `gaps`. It is dotted and has no band where periods are thin."""
    x = np.insert(x, gaps, x[gaps])
    share, low, high = (
        np.insert(values, gaps, np.nan) for values in (series.share, series.low, series.high)
    )
    is_thin = np.insert(series.is_thin, gaps, False)
    low[is_thin] = np.nan
    firm = np.where(is_thin, np.nan, share)

    colour = style["color"]
    panel.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
    lone = _is_alone(firm)  # A band needs two places.
    panel.vlines(x[lone], low[lone], high[lone], colour, alpha=0.3, linewidth=3)
    panel.plot(x, firm, color=colour, linewidth=1.3)
    is_above = share > ceiling
    marked = (is_thin | lone | (len(series.share) <= _MOST_MARKED_PERIODS)) & ~is_above
    draw_points(panel, x[marked], share[marked], is_thin[marked], **style)
    if is_thin.any():
        share = np.minimum(share, ceiling)
        panel.plot(x, share, color=colour, linewidth=0.9, linestyle=":", zorder=1.9)
        arrow = style | {"marker": "^", "markersize": 6}
        draw_points(panel, x[is_above], share[is_above], is_thin[is_above], **arrow)


def _label_times(panel: Axes, x: np.ndarray, time: Grouping, most: int) -> None:
    """Label the axis of time. Few periods go by their names, so that no tick falls inside one."""
    if len(x) < 2 * most and all(follows_on(time.values)):
        names = time.values
        if time.period == "decade":
            names = [say("{decade}s", decade=name.removesuffix("s")) for name in names]
        step = math.ceil(len(x) * cell_len(names[0]) / (6 * most))
        panel.set_xticks(x[::step], names[::step])
        return
    locator = dates.AutoDateLocator(minticks=2, maxticks=most + 1)
    locator.intervald[dates.YEARLY] = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000]
    panel.xaxis.set_major_locator(locator)
    formats = _DATE_FORMATS, _OFFSET_FORMATS, _FIRST_FORMATS
    panel.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, None, *formats))


def _is_alone(values: np.ndarray) -> np.ndarray:
    """Return whether each is a number with none on either side."""
    gaps = np.pad(np.isnan(values), 1, constant_values=True)
    return gaps[:-2] & ~gaps[1:-1] & gaps[2:]
