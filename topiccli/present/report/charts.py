"""Shares by group and over time, with their verdicts, in the form that the page reads."""

from datetime import datetime, timedelta
from typing import Any

import numpy as np

from topiccli.analysis.effects import verdicts
from topiccli.analysis.effects.shares import CorrectedShares, corrected_shares
from topiccli.analysis.effects.verdicts import Difference, Shape
from topiccli.metadata.groups import Grouping
from topiccli.metadata.periods import start_of
from topiccli.model.model import Model
from topiccli.present.report.columns import Charted

Chart = dict[str, Any]
"""Each of its tables is by topic, then by group, with None where a figure is unknown."""


def charts_of(model: Model, columns: Charted) -> dict[str, Any]:
    """Return the page's `times`, `groups` and, by column of dates, `thirds`."""
    is_named = len(columns.times) > 1
    return {
        "times": [_time_chart(model, each, is_named) for own in columns.times for each in own],
        "thirds": {own[0].name: _thirds_chart(model, own[0]) for own in columns.times},
        "groups": [_group_chart(model, groups) for groups in columns.groups],
    }


def _group_chart(model: Model, groups: Grouping) -> Chart:
    found = corrected_shares(model, groups.codes, len(groups.values))
    compared = np.flatnonzero([bool(value) for value in groups.values])
    if len(compared) < 2:  # The blank group is all that there is to compare with.
        compared = np.arange(len(groups.values))
    gaps = [
        {
            "id": gap.topic,
            "most": gap.most,
            "least": gap.least,
            "verdict": gap.verdict,
            "isSure": gap.verdict in (Difference.LIKELY, Difference.CLEAR),
            "isClear": gap.verdict is Difference.CLEAR,
        }
        for gap in verdicts.widest_gaps(found, compared)
    ]
    separation = verdicts.separation(found)
    return _chart(groups, found) | {
        "ordered": groups.is_ordered,
        "qValues": _rounded(found.q_values),
        "gaps": gaps,
        "rank": separation.rank.T.tolist(),
        "clearOf": separation.clear_of.T.tolist(),
    }


def _time_chart(model: Model, periods: Grouping, is_named: bool) -> Chart:
    found = corrected_shares(model, periods.codes, len(periods.values))
    return _chart(periods, found) | {
        "period": periods.period,
        "title": f"{periods.period} ({periods.name})" if is_named else periods.period,
        "positions": [_as_year(start_of(value)) for value in periods.values],
        "peaks": verdicts.peaks(found).tolist(),
    }


def _thirds_chart(model: Model, periods: Grouping) -> Chart:
    thirds = periods.in_thirds()
    found = corrected_shares(model, thirds.codes, len(thirds.values))
    courses = [
        {
            "id": course.topic,
            "shape": course.shape,
            "isSure": course.is_clear,
            "startsUpward": course.shape in (Shape.RISES, Shape.HUMP),
        }
        for course in verdicts.courses(found)
    ]
    return _chart(thirds, found) | {"courses": courses}


def _chart(groups: Grouping, found: CorrectedShares) -> Chart:
    return {
        "name": groups.name,
        "values": groups.values,
        "documents": found.documents.tolist(),
        "sources": found.clusters.tolist() if found.clustered_by else None,
        "shares": _rounded(found.shares.T),
        "low": _rounded(found.low.T),
        "high": _rounded(found.high.T),
    }


def _rounded(figures: np.ndarray) -> list[Any]:
    rounded = figures.astype(float).round(4)
    return np.where(np.isnan(rounded), np.array(None), rounded).tolist()


def _as_year(time: datetime) -> float:
    return round(time.year + (time - datetime(time.year, 1, 1)) / timedelta(days=366), 6)
