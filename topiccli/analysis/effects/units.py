"""Finding the unit of a comparison: the column within which the compared one does not vary.

A party belongs to a president, and not to each of his speeches. So the evidence on parties is as
many presidents as there are, however much they said (Abadie, Athey, Imbens and Wooldridge, 2023).
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from topiccli.analysis.effects.clusters import (
    FEWEST_CLUSTERS,
    Clusters,
    clusters_by,
    clusters_of,
    renumbered,
)
from topiccli.messages import option
from topiccli.metadata.column import ColumnType, MetadataColumn
from topiccli.model.model import Model

_MOST_VARIATION = 0.15
"""Within a unit, as a share of what chance gives. A typo or a defector does not hide the unit."""
_LEAST_EVIDENCE = 2
"""Chance would have to show so many sources that differ from the rest of their unit."""
_LEAST_SIZE = 1.25
"""The sources in the average source's unit. Smaller units could change no interval by much."""
_LONGEST_SCALE = 7
_MEASURE = re.compile(
    r"(?<![a-z])(?:age|rating|stars?|score|nps|satisfaction)(?![a-z])|年[龄齡]|[评評]分|星[级級]",
    re.IGNORECASE,
)
_SCHEME = re.compile(r"label|topic|categor|theme|genre|intent|[类類][别別]|分[类類]", re.IGNORECASE)


class Compared(NamedTuple):
    """A column whose values are set against each other."""

    column: MetadataColumn
    is_trend: bool = False  # whether a slope or a curve runs through them


def unit_for(model: Model, compared: Sequence[Compared], cluster: str | None = None) -> Clusters:
    """Return the clusters that `cluster` names, or else the coarsest unit of these columns."""
    if cluster is not None:
        return clusters_of(model, cluster)
    sources = clusters_of(model)
    found = [unit for each in compared for unit in _units_of(model, each, sources)]
    return min([sources, *found], key=Clusters.size)


def units_of_terms(
    model: Model, terms: Sequence[Sequence[Compared]], cluster: str | None
) -> list[Clusters]:
    """Return a unit for each term of a formula.

    The coarsest serves them all, but a term keeps its own if that cuts across it.
    """
    own = [unit_for(model, term, cluster) for term in terms]
    coarsest = min(own, key=Clusters.size)
    sources = clusters_of(model)
    return [
        coarsest if unit.name == sources.name or _lies_within(unit, coarsest) else unit
        for unit in own
    ]


def why_the_unit(column: str, constant: str) -> str:
    """Return the sentences that explain a unit which the user did not name."""
    return (
        f"'{constant}' goes with '{column}', so each '{column}' counts as one case."
        f" {option('cluster', 'COLUMN')} names another unit, and {option('cluster', 'id')} counts"
        " each document."
    )


def _lies_within(fine: Clusters, coarse: Clusters) -> bool:
    used = fine.codes >= 0
    pairs = np.unique(fine.codes[used] * (coarse.codes.max() + 1) + coarse.codes[used])
    return len(pairs) <= (1 + _MOST_VARIATION) * fine.size()


def _units_of(model: Model, compared: Compared, sources: Clusters) -> Iterator[Clusters]:
    """Yield the clusters of each other column that could be the unit of this one."""
    groups = compared.column.groups.compared()
    rows = np.flatnonzero((groups.codes >= 0) & (sources.codes >= 0))
    # A source counts once, as its passages agree in everything.
    cells = sources.codes[rows] * len(groups.values) + groups.codes[rows]
    rows = rows[np.unique(cells, return_index=True)[1]]
    if not len(rows):
        return
    values = renumbered(groups.codes[rows])
    for other in _repeating_columns(model):
        if other.name == compared.column.name:
            continue
        clusters = clusters_by(model, other)
        units = renumbered(clusters.codes[rows])
        if _is_constant_within(values, units) and not _is_recoded(values, units, compared, other):
            yield clusters._replace(constant=compared.column.name)


def _is_constant_within(values: np.ndarray, units: np.ndarray) -> bool:
    """Return whether the sources of a unit all but always agree, and more than by luck."""
    sizes = np.bincount(units)
    repeats = len(units) - len(sizes)
    chance = 1 - np.square(np.bincount(values) / len(values)).sum()  # that two sources differ
    if sizes[units].mean() < _LEAST_SIZE or repeats * chance < _LEAST_EVIDENCE:
        return False
    width = values.max() + 1
    cells, counts = np.unique(units * width + values, return_counts=True)
    agreeing = np.bincount(cells // width, counts * (counts - 1.0))
    differing = 1 - agreeing / np.maximum(sizes * (sizes - 1.0), 1)  # of a unit's pairs
    return bool(np.average(differing, weights=sizes - 1) <= _MOST_VARIATION * chance)


def _is_recoded(
    values: np.ndarray, units: np.ndarray, compared: Compared, other: MetadataColumn
) -> bool:
    """Return whether the compared column only renames, merges or bands the other's values."""
    size = units.max() + 1
    if size <= FEWEST_CLUSTERS or (other.are_all_numbers and _MEASURE.search(other.name)):
        return True
    if _SCHEME.search(other.name) and _SCHEME.search(compared.column.name):
        return True  # Two levels of one coding scheme: its kinds are fixed, and no sample.
    if compared.is_trend and size > _LONGEST_SCALE and other.type is not ColumnType.DATES:
        return False  # Each unit may have a number of its own, as each speaker has an age.
    cells = np.unique(values * size + units)
    is_one_unit = np.bincount(cells // size) == 1
    is_mostly_one = max(is_one_unit.mean(), is_one_unit[values].mean()) > 0.5
    return bool(is_mostly_one or np.count_nonzero(~is_one_unit) < 2)


def _repeating_columns(model: Model) -> list[MetadataColumn]:
    """Return the columns whose values repeat. The model keeps them, as a cached property."""
    cached = vars(model)
    if "repeating_columns" not in cached:
        table = model.documents
        own = ("source", "passage") if clusters_of(model).name == "source" else ()
        names = [name for name in table.metadata_columns if name not in own]
        cached["repeating_columns"] = [
            column for column in table.columns_named(names) if _repeats(column.as_written.sizes())
        ]
    return cached["repeating_columns"]


def _repeats(sizes: np.ndarray) -> bool:
    return len(sizes) > FEWEST_CLUSTERS and bool(sizes @ sizes >= _LEAST_SIZE * sizes.sum())
