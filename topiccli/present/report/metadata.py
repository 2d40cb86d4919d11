"""Choosing the metadata columns that are worth a chart, and each topic's shares in them."""

import logging
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from topiccli.corpus.dates import periods_of
from topiccli.errors import InputError
from topiccli.model.model import Model
from topiccli.present.groups import Groups, shares_by

log = logging.getLogger(__name__)

_MOST_GROUPS, _GROUPS_SHOWN = 1000, 10
_MOST_TIME_COLUMNS, _MOST_GROUP_COLUMNS = 2, 8
_YEARS = range(1000, 2200)  # a column with four-digit numbers beyond these counts something else


class Charts(NamedTuple):
    times: list[dict[str, Any]]
    groups: list[dict[str, Any]]


def metadata_charts(model: Model, date_order: str | None) -> Charts:
    distinct, documents = _distinct_values(model)
    varied = [name for name, values in distinct.items() if len(values) > 1]
    dated = [name for name in varied if _are_dates(distinct[name], name)]
    if date_order and not dated:
        raise InputError(f"--date-order: {model.name} has no column of dates. Leave it out.")
    grouping = [
        name
        for name in varied
        if name not in dated and len(distinct[name]) <= min(_MOST_GROUPS, documents // 2)
    ]
    grouping.sort(key=lambda name: len(distinct[name]) > 10 * _GROUPS_SHOWN)
    charted = dated[:_MOST_TIME_COLUMNS] + grouping[:_MOST_GROUP_COLUMNS]
    if others := [name for name in varied if name not in charted]:
        log.info("Not charted: %s. `topics --by COLUMN` shows any column.", ", ".join(others))

    charts = Charts([], [])
    for name in charted:
        try:
            groups = shares_by(model, name, order=date_order if name in dated else None)
        except InputError as error:
            log.warning("The report has no chart of '%s'. %s", name, error)
            continue
        if name in dated and groups.dated and sum(map(bool, groups.values)) > 1:
            charts.times.append(_course(groups))
        else:
            charts.groups.append(_highest(groups))
    return charts


def _distinct_values(model: Model) -> tuple[dict[str, set[str]], int]:
    """Each column's values, or one more than can be charted; and the documents with tokens."""
    distinct: dict[str, set[str]] = {name: set() for name in model.documents.columns[2:]}
    documents = 0
    for _, tokens, *cells in model.documents.rows():
        if tokens != "0":
            documents += 1
            for values, cell in zip(distinct.values(), cells, strict=True):
                if len(values) <= _MOST_GROUPS:
                    values.add(cell.strip())
    return distinct, documents


def _are_dates(values: Collection[str], column: str) -> bool:
    try:
        years = periods_of([value for value in values if value], "year", None, column).values()
    except InputError:  # dates, though in an order that the user must name
        return True
    return bool(years) and sum(int(year) in _YEARS for year in years) >= 0.9 * len(years)


def _course(groups: Groups) -> dict[str, Any]:
    """A position is a year, or a number of months since year 0."""
    values = [value for value in groups.values if value]
    monthly = "-" in values[0]
    return {
        "name": groups.column,
        "monthly": monthly,
        "values": values,
        "positions": [12 * int(v[:4]) + int(v[5:]) - 1 if monthly else int(v) for v in values],
        "documents": groups.documents[: len(values)].tolist(),
        "shares": groups.shares[: len(values)].T.round(4).tolist(),
    }


def _highest(groups: Groups) -> dict[str, Any]:
    """For each topic, the (value, documents, share) of the groups where it is highest."""
    highest = [
        [
            (groups.values[at], int(groups.documents[at]), round(float(shares[at]), 4))
            for at in np.argsort(-shares, kind="stable")[:_GROUPS_SHOWN]
        ]
        for shares in groups.shares.T
    ]
    return {"name": groups.column, "size": len(groups.values), "highest": highest}
