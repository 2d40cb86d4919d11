"""Each topic's shares by group and over time, as `effects` estimates them, in the page's form."""

import logging
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from topiccli.analysis.effects.shares import FEWEST_CLUSTERS, group_shares
from topiccli.analysis.effects.units import clusters_of
from topiccli.errors import InputError
from topiccli.metadata.column import MetadataColumn
from topiccli.metadata.dates import periods_of
from topiccli.metadata.periods import PERIODS, Moment, start_of
from topiccli.model.model import Model

log = logging.getLogger(__name__)

_MOST_PERIODS, _FEWEST_PERIODS, _MOST_CELLS = 400, 25, 30_000
_USUAL_PERIODS, _USUAL_DOCUMENTS, _ENOUGH_MONTHS = 60, 10, 9

Chart = dict[str, Any]


def chart_of(model: Model, column: MetadataColumn) -> Chart:
    """A figure is by topic, then by group; None where it is unknown."""
    found = group_shares(model, column.codes, len(column.values), by_tokens=True)
    return {
        "name": column.name,
        "values": column.values,
        "documents": found.documents.tolist(),
        "sources": found.clusters.tolist() if found.clustered_by else None,
        "shares": _plain(found.shares.T),
        "low": _plain(found.low.T),
        "high": _plain(found.high.T),
        "qValues": _plain(found.q_values),
    }


def _plain(figures: np.ndarray) -> list[Any]:
    rounded = figures.astype(float).round(4)
    return np.where(np.isnan(rounded), np.array(None), rounded).tolist()


def courses_of(
    model: Model, column: MetadataColumn, order: str | None, is_named: bool
) -> tuple[list[Chart], Chart] | None:
    """A column of dates by up to three periods, the most fitting first; and by thirds of that one.

    The most fitting is the shortest that has enough text for an interval nearly everywhere.
    """
    most = np.clip(_MOST_CELLS // len(model.topics), _FEWEST_PERIODS, _MOST_PERIODS)
    cuts: list[tuple[str, MetadataColumn]] = []
    for period, cut in _cuts(column, order):
        if len(cut.values) > (len(cuts[-1][1].values) if cuts else 1) and (
            len(cut.values) <= most or not cuts
        ):
            cuts.append((period, cut))
    if not cuts:
        return None
    clusters = clusters_of(model).codes
    fitting = [at for at, (_, cut) in enumerate(cuts) if _fits(cut, clusters)]
    usual = max(fitting, default=0)
    if len(cuts[usual][1].values) < 3 and usual + 1 < len(cuts):  # two points draw no course
        usual += 1
    if usual and cuts[usual][0] == "week" and len(cuts[usual - 1][1].values) >= _ENOUGH_MONTHS:
        usual -= 1  # Few readers can place a week by its number.
    charts = []
    for period, cut in [cuts[at] for at in (usual, usual + 1, usual - 1) if 0 <= at < len(cuts)]:
        title = f"{period} ({column.name})" if is_named else period
        starts = [_as_year(start_of(value)) for value in cut.values]
        charts.append(
            chart_of(model, cut) | {"period": period, "title": title, "positions": starts}
        )
    return charts, chart_of(model, _thirds(cuts[usual][1]))


def _cuts(column: MetadataColumn, order: str | None) -> Iterator[tuple[str, MetadataColumn]]:
    """The column by each period that its dates give, longest first. The dates are read once."""
    given = [value for value in column.values if value]
    sample, doubt = given[:: len(given) // 300 + 1], None
    for shortest in ("hour", "day", "month", "year"):
        try:
            years = periods_of(sample, "year", order, column.name)
            if len(periods_of(sample, shortest, order, column.name)) < len(years):
                continue
            read = column.by_period(shortest, order)
        except InputError as error:
            doubt = error
            continue
        assert read
        if doubt:
            log.warning("The report charts '%s' by year at best. %s", column.name, doubt)
        moments = {
            value: Moment(*start_of(value).timetuple()[:4]) for value in read.values if value
        }
        for period in reversed(PERIODS[PERIODS.index(shortest) :]):
            names = {value: moment.within(period) for value, moment in moments.items()}
            yield period, _dated(read.regrouped((names | {"": ""}).__getitem__))
        return
    log.warning("The report has no chart of '%s'. %s", column.name, doubt)


def _dated(column: MetadataColumn) -> MetadataColumn:
    """Without the documents that have no date. Their blank comes last."""
    values = [value for value in column.values if value]
    return column._replace(
        values=values, codes=np.where(column.codes < len(values), column.codes, -1)
    )


def _fits(cut: MetadataColumn, clusters: np.ndarray) -> bool:
    size, used = len(cut.values), (cut.codes >= 0) & (clusters >= 0)
    if size > _USUAL_PERIODS:
        return False
    sources = np.bincount(np.unique(clusters[used] * size + cut.codes[used]) % size, minlength=size)
    documents = np.bincount(cut.codes[used], minlength=size)
    return bool(np.mean((sources >= FEWEST_CLUSTERS) & (documents >= _USUAL_DOCUMENTS)) >= 0.8)


def _thirds(cut: MetadataColumn) -> MetadataColumn:
    """The first, middle and last third of the periods; of two periods, each."""
    end = max(round(len(cut.values) / 3), 1)
    parts = [part for part in (cut.values[:end], cut.values[end:-end], cut.values[-end:]) if part]
    names = [" to ".join(dict.fromkeys([part[0], part[-1]])) for part in parts]
    places = np.array([at for at, part in enumerate(parts) for _ in part] + [-1])
    return MetadataColumn(cut.name, names, places[cut.codes])


def _as_year(time: datetime) -> float:
    return round(time.year + (time - datetime(time.year, 1, 1)) / timedelta(days=366), 6)
