"""A metadata column as the axis or the colours of a figure."""

import logging
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from topiccli.errors import InputError
from topiccli.metadata.column import MetadataColumn
from topiccli.metadata.dates import periods_of
from topiccli.metadata.periods import PERIODS, start_of
from topiccli.model.model import Model
from topiccli.present.tables.groups import dated_columns

log = logging.getLogger(__name__)

_ENOUGH_PERIODS, _MOST_NUMBERS, _BINS = 10, 12, 8


class Dimension(NamedTuple):
    name: str
    values: list[str]
    codes: np.ndarray  # each document's place in `values`, or -1
    period: str = ""  # if the values are dates

    def starts(self) -> list[datetime]:
        return [*map(start_of, self.values)]

    def only(self, places: Sequence[int]) -> "Dimension":
        recoded = np.full(len(self.values) + 1, -1)
        recoded[list(places)] = range(len(places))
        return self._replace(values=[self.values[at] for at in places], codes=recoded[self.codes])

    def commonest(self, most: int) -> "Dimension":
        if len(self.values) <= most:
            return self
        message = "The figure shows the %d commonest of the %s values of '%s'."
        log.warning(message, most, f"{len(self.values):,}", self.name)
        return self.only(sorted(self._by_size()[:most]))

    def for_colours(self) -> "Dimension":
        """The two largest first, as the first colours differ most. Numbers keep their order."""
        places = self._by_size()
        return self if self.values[0][0].isdigit() else self.only(sorted(places[:2]) + places[2:])

    def _by_size(self) -> list[int]:
        sizes = np.bincount(self.codes[self.codes >= 0], minlength=len(self.values))
        return np.argsort(-sizes, kind="stable").tolist()


def dimensions(
    model: Model, by: Sequence[str], period: str | None, order: str | None
) -> list[Dimension]:
    """One or two, with dates first."""
    found = []
    for column, may_be_dates in dated_columns(model, by, period):
        length = period or (may_be_dates and _fitting_period(column, order)) or None
        dates = column.by_period(length, order) if may_be_dates else None
        whole = Dimension(*(dates or _binned(column)), length if dates and length else "")
        if not any(whole.values):
            raise InputError(f"No document has a value of '{column.name}'. Name another column.")
        if not whole.values[-1]:
            blank = np.count_nonzero(whole.codes == len(whole.values) - 1)
            log.warning("Left out, with no value of '%s': %s documents.", column.name, f"{blank:,}")
        found.append(whole.only([at for at, value in enumerate(whole.values) if value]))
    return sorted(found, key=lambda each: not each.period)


def _fitting_period(column: MetadataColumn, order: str | None) -> str | None:
    """The longest that gives ten points, or else the most points. None if these are no dates."""
    sample = [*filter(None, column.values)][:: 1 + len(column.values) // 2000]
    dates, best, most = len(periods_of(sample, None, order, column.name)), None, 0
    for period in reversed(PERIODS if dates else ()):
        names = periods_of(sample, period, order, column.name)
        if len(names) >= 0.9 * dates and len(set(names.values())) > most:
            best, most = period, len(set(names.values()))
        if most >= min(_ENOUGH_PERIODS, dates):
            break
    return "year" if best == "decade" and most < _ENOUGH_PERIODS else best


def _binned(column: MetadataColumn) -> MetadataColumn:
    """Many different numbers as ranges, with about as many documents in each."""
    if len(column.values) <= _MOST_NUMBERS or column.numbers() is None:
        return column
    size = sum(map(bool, column.values))
    counts = np.bincount(column.codes[column.codes >= 0])[:size]
    bins = (np.cumsum(counts) - counts) * _BINS // counts.sum()
    _, firsts, places = np.unique(bins, return_index=True, return_inverse=True)
    ends = zip(firsts, [*(firsts[1:] - 1), size - 1], strict=True)
    names = [" to ".join(dict.fromkeys(f"{float(column.values[at]):g}" for at in e)) for e in ends]
    blank = column.values[size:]
    recoded = np.array([*places, *[len(names)] * len(blank), -1])
    return MetadataColumn(column.name, names + blank, recoded[column.codes])
