"""Shares by group and over time, with their verdicts, in the form that the page reads."""

import calendar
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from topiccli.analysis.effects.clusters import Clusters
from topiccli.analysis.effects.courses import Course, Shape
from topiccli.analysis.effects.differences import Differences, differences_between
from topiccli.analysis.effects.shares import Shares, shares_with_intervals
from topiccli.analysis.effects.verdicts import Verdict, surest_gaps, telling_pairs, verdict_of
from topiccli.metadata.groups import Grouping
from topiccli.metadata.periods import follows_on, start_of
from topiccli.model.model import Model
from topiccli.present.report.columns import Charted
from topiccli.present.table import round7

Chart = dict[str, Any]
"""Each of its tables is by topic, then by group, with None where a figure is unknown."""
_MOST_VERDICTS = 500_000  # of a column: its pairs of groups x topics
_DIGITS = 6  # so that a gap between two shares rounds as it does in `effects`
_VERDICTS = list(Verdict)


def charts_of(model: Model, columns: Charted) -> dict[str, Any]:
    """Return the page's `times`, `groups`, `verdicts` and, by column of dates, `curves`."""
    is_named = len(columns.times) > 1
    units = columns.units
    return {
        "times": [
            _time_chart(model, each, units[each.name], is_named)
            for own in columns.times
            for each in own
        ],
        "curves": {usual.name: _curve_chart(model, usual, columns) for usual, *_ in columns.times},
        "groups": [_group_chart(model, groups, units[groups.name]) for groups in columns.groups],
        "verdicts": [_verdict(verdict) for verdict in _VERDICTS],
    }


def _group_chart(model: Model, groups: Grouping, unit: Clusters) -> Chart:
    found = _shares(model, groups, unit)
    compared = found
    if groups.compared().values != groups.values:  # The blank one is last, so places stay.
        compared = _shares(model, groups.compared(), unit)
    most = int((2 * _MOST_VERDICTS / len(model.topics)) ** 0.5) + 1
    largest = np.sort(np.argsort(-compared.documents, kind="stable")[: max(most, 2)])
    differences = differences_between(compared.means, largest)
    gaps = [
        {
            "id": gap.topic,
            "most": gap.most,
            "least": gap.least,
            "q": _q(gap.q_value),
            **_verdict(verdict_of(gap.q_value)),
        }
        for gap in surest_gaps(differences, groups.values)
    ]
    pairs = telling_pairs(differences, groups.values)
    in_gaps = np.union1d(differences.first[pairs], differences.second[pairs])
    return _chart(groups, found) | {
        "ordered": groups.is_ordered,
        "compared": largest.tolist(),
        "gaps": gaps,
        "setAside": np.setdiff1d(np.arange(len(groups.values)), in_gaps).tolist(),
        "pairs": _pair_verdicts(differences),
    }


def _pair_verdicts(found: Differences) -> dict[str, str]:
    """Return, by keys such as `0,2`, a digit a topic: its verdict's place in `verdicts`."""
    digits = {verdict: str(place) for place, verdict in enumerate(_VERDICTS)}
    return {
        f"{first},{second}": "".join(digits[verdict_of(q)] for q in q_values.tolist())
        for first, second, q_values in zip(found.first, found.second, found.q_value, strict=True)
    }


def _q(q_value: float) -> float | None:
    return None if np.isnan(q_value) else round7(q_value)


def _verdict(verdict: Verdict) -> dict[str, Any]:
    return {
        "verdict": verdict,
        "isClear": verdict is Verdict.CLEAR,
        "isTested": verdict is not Verdict.UNKNOWN,
    }


def _time_chart(model: Model, periods: Grouping, unit: Clusters, is_named: bool) -> Chart:
    found = _shares(model, periods, unit)
    return _chart(periods, found) | {
        "period": periods.period,
        "title": f"{periods.period} ({periods.name})" if is_named else periods.period,
        "positions": _positions(periods),
        "follows": follows_on(periods.values),
        "thin": found.is_thin().tolist(),
        "thinBelow": found.thin_below(),
        "peaks": found.peaks().tolist(),
    }


def _curve_chart(model: Model, periods: Grouping, columns: Charted) -> Chart:
    """Return the curve that `effects` fits, at a few points, and each topic's course along it.

    A point goes by the period that it falls in, and in a long span by its year too.
    """
    trend, unit = columns.trends[periods.name], columns.course_units[periods.name]
    topics = len(model.topics)
    if trend is None:
        years = np.empty(0)
        shares = low = high = np.empty((0, topics))
        courses = [Course(topic, Shape.UNKNOWN, [], 0, np.nan) for topic in range(topics)]
    else:
        curve = trend.curve
        years, courses = curve.points.positions, curve.courses
        shares, low, high = curve.shares, curve.low, curve.high
    is_long = periods.period in ("year", "decade")
    places = np.searchsorted(_positions(periods)[1:], years.round(6), "right")
    return {
        "name": periods.name,
        "formula": trend.formula if trend else None,
        "unit": unit.name,
        "allCases": trend.clusters if trend else unit.size(),
        "values": [periods.values[place] for place in places],
        "years": [str(int(year)) for year in years] if is_long else None,
        "shares": _rounded(shares.T),
        "low": _rounded(low.T),
        "high": _rounded(high.T),
        "courses": [_course(course) for course in courses],
    }


def _course(course: Course) -> dict[str, Any]:
    return {
        "id": course.topic,
        "shape": course.shape,
        "turns": course.turns,
        "change": round(course.change, _DIGITS),
        "q": _q(course.q_value),
        "isClear": course.is_clear,
    }


def _shares(model: Model, groups: Grouping, unit: Clusters) -> Shares:
    return shares_with_intervals(model, groups.codes, len(groups.values), unit)


def _chart(groups: Grouping, found: Shares) -> Chart:
    """Return the shares. Of their unit, the page gets the name and the counts, and no value."""
    return {
        "name": groups.name,
        "values": groups.values,
        "documents": found.documents.tolist(),
        "unit": found.clustered_by,
        "cases": found.means.cells.clusters.tolist() if found.clustered_by else None,
        "allCases": found.means.cells.shape[0],
        "shares": _rounded(found.shares.T),
        "low": _rounded(found.low.T),
        "high": _rounded(found.high.T),
    }


def _rounded(figures: np.ndarray) -> list[Any]:
    rounded = figures.astype(float).round(_DIGITS)
    return np.where(np.isnan(rounded), np.array(None), rounded).tolist()


def _positions(periods: Grouping) -> list[float]:
    return [_as_year(start_of(value)) for value in periods.values]


def _as_year(time: datetime) -> float:
    year = timedelta(days=365 + calendar.isleap(time.year))
    return round(time.year + (time - datetime(time.year, 1, 1)) / year, 6)
