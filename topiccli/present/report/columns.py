"""Choosing the metadata columns that the report charts."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from topiccli.analysis.effects.clusters import FEWEST_CLUSTERS, Clusters, clusters_of
from topiccli.analysis.effects.trends import Trend, trend_through
from topiccli.analysis.effects.units import Compared, unit_for
from topiccli.errors import InputError
from topiccli.messages import counted, option
from topiccli.metadata.column import ColumnType, MetadataColumn
from topiccli.metadata.dates import DateOrderError
from topiccli.metadata.groups import Grouping
from topiccli.metadata.periods import PERIODS
from topiccli.model.model import Model
from topiccli.present.report.privacy import Privacy
from topiccli.present.table import distinct

log = logging.getLogger(__name__)

_MOST_COLUMNS_READ = 40
_MOST_TIME_COLUMNS = 2
_MOST_GROUP_COLUMNS = 8
_MOST_GROUPS, _MOST_PERIODS = 1000, 400
_MOST_CELLS = 60_000  # A cell is one topic in one group.
_MOST_NUMBERS = 25  # A column with more different numbers measures, and does not group.
_LONGEST_VALUE = 120  # on average; a column of longer ones is text


class Charted(NamedTuple):
    """Names and values are masked. What the user asked for comes first."""

    times: list[list[Grouping]]  # each column by up to three periods, the most fitting first
    groups: list[Grouping]
    uncharted: list[str]  # the names of other columns
    units: dict[str, Clusters]  # by column, that of its groups or periods
    course_units: dict[str, Clusters]  # by column of dates, that of a course through them
    trends: dict[str, Trend | None]  # by column of dates


def charted_columns(
    model: Model, privacy: Privacy, by: Sequence[str], date_order: str | None, cluster: str | None
) -> Charted:
    """Return the columns of `by`, and then others that date or group and are not private."""
    clusters = clusters_of(model)
    asked = list({column.name: column for column in map(model.documents.column, by)}.values())
    others, uncharted = _candidates(model, privacy, clusters, {column.name for column in asked})
    if date_order and not any(column.type is ColumnType.DATES for column in asked + others):
        raise InputError(f"{model.name} has no column of dates. Leave out {option('date_order')}.")

    times: list[list[Grouping]] = []
    groups: list[Grouping] = []
    room = _MOST_CELLS // len(model.topics)
    for column in asked + others:
        is_asked = column in asked
        if column.type is not ColumnType.DATES:
            grouping = _asked_groups(column) if is_asked else column.groups
            fits = len(grouping.values) <= max(room, _MOST_NUMBERS)
            if is_asked or (fits and len(groups) < _MOST_GROUP_COLUMNS):
                groups.append(_masked(grouping, privacy))
                room -= len(grouping.values)
            else:
                uncharted.append(column.name)
        elif not is_asked and len(times) >= _MOST_TIME_COLUMNS:
            uncharted.append(column.name)
        elif periods := _by_periods(model, column, date_order, clusters):
            times.append([_masked(each, privacy) for each in periods])
        elif is_asked:
            raise InputError(f"The dates of '{column.name}' give no chart. Name another column.")
    if cluster is not None and not (times or groups):
        raise InputError(f"The report has no shares to chart. Leave out {option('cluster')}.")

    def unit_of(column: MetadataColumn, is_trend: bool) -> Clusters:
        unit = unit_for(model, [Compared(column, is_trend)], cluster)
        return unit._replace(name=privacy.masked(unit.name))

    shown = {privacy.masked(column.name): column for column in asked + others}
    dated = [own[0].name for own in times]
    names = dated + [each.name for each in groups]
    return Charted(
        times,
        groups,
        uncharted=[privacy.masked(name) for name in uncharted],
        units={name: unit_of(shown[name], is_trend=False) for name in names},
        course_units={name: unit_of(shown[name], is_trend=True) for name in dated},
        trends={
            name: _masked_trend(trend_through(model, shown[name], cluster, date_order), privacy)
            for name in dated
        },
    )


def _masked_trend(trend: Trend | None, privacy: Privacy) -> Trend | None:
    return trend and trend._replace(formula=privacy.masked(trend.formula))


def _candidates(
    model: Model, privacy: Privacy, clusters: Clusters, asked: set[str]
) -> tuple[list[MetadataColumn], list[str]]:
    """Return the columns that may be charted unasked, and the names of those that may not.

    Dates come first, and then the columns with the fewest values.
    """
    own = {"source", "passage"} if clusters.name == "source" else set()
    names = [name for name in model.documents.metadata_columns if name not in own | asked]
    dated, grouping, uncharted = [], [], []
    for column in map(model.documents.column, names[:_MOST_COLUMNS_READ]):
        if len(column.groups.values) < 2:
            continue
        is_dated = column.type is ColumnType.DATES
        if not (is_dated or _is_grouping(column, clusters)) or privacy.is_private(column):
            uncharted.append(column.name)
        elif is_dated:
            dated.append(column)
        else:
            grouping.append(column)
    grouping.sort(key=lambda column: len(column.groups.values))
    return dated + grouping, uncharted + names[_MOST_COLUMNS_READ:]


def _is_grouping(column: MetadataColumn, clusters: Clusters) -> bool:
    """Return whether a column has few, short values that several sources share.

    One with a value for each source would name the sources, however many passages they have.
    """
    size = len(column.groups.values)
    if size > (_MOST_NUMBERS if column.are_all_numbers else _MOST_GROUPS):
        return False
    if sum(map(len, column.groups.values)) > _LONGEST_VALUE * size:
        return False
    sources = clusters.in_each(column.groups.without_blank())
    return bool(sources.mean() >= FEWEST_CLUSTERS and np.mean(sources > 1) >= 0.5)


def _asked_groups(column: MetadataColumn) -> Grouping:
    """Return the groups of a column that the user named, or refuse it."""
    groups = column.groups
    if column.are_all_numbers and len(groups.values) > _MOST_NUMBERS:
        groups = groups.in_ranges()
    size = len(groups.values)
    if not 2 <= size <= _MOST_GROUPS:
        raise InputError(
            f"'{column.name}' makes {counted(size, 'group')}, and the report charts from 2 to"
            f" {_MOST_GROUPS:,}. Name another column."
        )
    return groups


def _by_periods(
    model: Model, column: MetadataColumn, order: str | None, clusters: Clusters
) -> list[Grouping]:
    """Return the dates by the period that fits, and by the next shorter and longer one.

    Dates in no certain order go by year if they can. If they give no course, the list is empty.
    """
    try:
        period = column.fitting_period(order, clusters.most_points())
        usual = column.by_period(period, order).without_blank()
    except DateOrderError as error:
        with suppress(DateOrderError):
            years = column.by_period("year", order).without_blank()
            if len(years.values) > 1:
                log.warning("The report charts '%s' by year. %s", column.name, error)
                return [years]
        log.warning("The report has no chart of '%s'. %s", column.name, error)
        return []
    if len(usual.values) < 2:
        return []
    found = [usual]
    most = np.clip(_MOST_CELLS // 2 // len(model.topics), _MOST_NUMBERS, _MOST_PERIODS)
    points = column.period_counts(order)
    place = PERIODS.index(period)
    for others in (reversed(PERIODS[:place]), PERIODS[place + 1 :]):
        differing = (each for each in others if points.get(each, 0) != points[period])
        other = next(differing, "")
        if 1 < points.get(other, 0) <= most:
            with suppress(DateOrderError):  # A shorter period may need the order of day and month.
                found.append(column.by_period(other, order, warns=False).without_blank())
    return found


def _masked(groups: Grouping, privacy: Privacy) -> Grouping:
    """Return the same groups with masked names. Those that then read alike are numbered."""
    values = groups.values
    masked = values if groups.period else [privacy.masked(value) for value in values]
    if masked != values:
        blank = [] if masked[-1] else [""]
        values = distinct(filter(None, masked), []) + blank
    return groups._replace(name=privacy.masked(groups.name), values=values)
