"""Choosing the metadata columns that are worth a chart."""

import logging
from typing import NamedTuple

import numpy as np

from topiccli.errors import InputError
from topiccli.metadata.column import MetadataColumn
from topiccli.metadata.dates import periods_of
from topiccli.model.model import Model
from topiccli.present.report.shares import Chart, chart_of, courses_of

log = logging.getLogger(__name__)

_MOST_COLUMNS_READ, _MOST_TIME_COLUMNS, _MOST_GROUP_COLUMNS = 40, 2, 8
_MOST_GROUPS, _MOST_CELLS = 1000, 60_000  # a cell is one topic in one group
_MOST_NUMBERS = 25  # a column with more different numbers measures, and does not group
_LONGEST_VALUE = 120  # on average; a column of longer ones is text
_YEARS = range(1000, 2200)  # a column with four-digit numbers beyond these counts something else


class Charts(NamedTuple):
    times: list[Chart]
    thirds: dict[str, Chart]  # by column of dates
    groups: list[Chart]
    uncharted: list[str]


def metadata_charts(model: Model, date_order: str | None) -> Charts:
    is_chunked = model.config.input.chunk is not None
    names = [name for name in model.documents.columns[2:] if not (is_chunked and name == "passage")]
    dated, grouping, others = [], [], names[_MOST_COLUMNS_READ:]
    for column in map(model.documents.column, names[:_MOST_COLUMNS_READ]):
        if len(column.values) < 2:
            continue
        if _are_dates(column):
            dated.append(column)
        elif _is_grouping(column):
            grouping.append(column)
        else:
            others.append(column.name)
    if date_order and not dated:
        raise InputError(f"--date-order: {model.name} has no column of dates. Leave it out.")

    charts = Charts([], {}, [], others)
    for column in dated:
        if len(charts.thirds) == _MOST_TIME_COLUMNS:
            charts.uncharted.append(column.name)
        elif found := courses_of(model, column, date_order, len(dated) > 1):
            charts.times.extend(found[0])
            charts.thirds[column.name] = found[1]
    room = _MOST_CELLS // len(model.topics)
    grouping.sort(key=lambda column: (is_chunked and column.name == "source", len(column.values)))
    for column in grouping:
        size = len(column.values)
        if len(charts.groups) < _MOST_GROUP_COLUMNS and size <= max(room, _MOST_NUMBERS):
            is_ordered = column.numbers() is not None
            charts.groups.append(chart_of(model, column) | {"ordered": is_ordered})
            room -= size
        else:
            charts.uncharted.append(column.name)
    if charts.uncharted:
        shown = ", ".join(charts.uncharted)
        log.info("Not charted: %s. `topics --by COLUMN` shows any column.", shown)
    return charts


def _are_dates(column: MetadataColumn) -> bool:
    given = [value for value in column.values if value]
    try:
        years = periods_of(given[:: len(given) // 1000 + 1], "year", None, column.name).values()
    except InputError:  # dates, though in an order that the user must name
        return True
    return bool(years) and sum(int(year) in _YEARS for year in years) >= 0.9 * len(years)


def _is_grouping(column: MetadataColumn) -> bool:
    most = _MOST_GROUPS if column.numbers() is None else _MOST_NUMBERS
    size, documents = len(column.values), int(np.count_nonzero(column.codes >= 0))
    return (
        size <= min(most, documents // 2) and sum(map(len, column.values)) <= _LONGEST_VALUE * size
    )
