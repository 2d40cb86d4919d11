"""The curves of a formula, as shares at some values of their columns."""

from typing import NamedTuple

import numpy as np

from topiccli.analysis.effects.courses import MOST_POINTS, Course, courses_of
from topiccli.analysis.effects.differences import Differences, pairs_of
from topiccli.analysis.effects.regression import Estimates
from topiccli.metadata.column import MetadataColumn
from topiccli.metadata.formulas.design import Design, ModelFrame
from topiccli.metadata.formulas.variables import Variable

_TAIL = 0.01  # of the documents, left out at each end, where a curve has little to hold it


class CurvePoints(NamedTuple):
    column: str
    term: int  # its place in the design
    values: list[str]  # as the column has them
    positions: np.ndarray  # the same as numbers
    rows: np.ndarray  # for each, the design's mean row if every document had that value

    def contrasts(self) -> np.ndarray:
        """Return the rows, and after them the difference of every pair."""
        first, second = pairs_of(np.arange(len(self.rows)))
        return np.vstack([self.rows, self.rows[second] - self.rows[first]])


class Curve(NamedTuple):
    """The tables are points x topics."""

    points: CurvePoints
    shares: np.ndarray
    low: np.ndarray
    high: np.ndarray
    courses: list[Course]
    clustered_by: str


def curve_points(frame: ModelFrame, design: Design, tokens: np.ndarray) -> list[CurvePoints]:
    """Return the points of each spline or polynomial that is a term by itself."""
    found = []
    for place, term in enumerate(design.terms):
        if len(term) != 1:
            continue
        (number,) = term
        variable, column = design.variables[number], frame.columns[number]
        if variable.function in ("bs", "poly"):
            values = _spread_values(variable, column, frame.used)
            rows = [_mean_row(frame, design, tokens, column.name, value) for value in values]
            positions = variable.numbers(values)
            found.append(CurvePoints(column.name, place, values, positions, np.array(rows)))
    return found


def curve_of(points: CurvePoints, found: Estimates, clustered_by: str) -> Curve:
    """Return the curve, given the estimates of its points' `contrasts`."""
    size = len(points.values)
    levels = found.rows(slice(size)).within(0, 1)
    differences = Differences.of(np.arange(size), found.rows(slice(size, None)))
    low, high = levels.interval(0, 1)
    courses = courses_of(levels.estimate, differences)
    return Curve(points, levels.estimate, low, high, courses, clustered_by)


def _spread_values(variable: Variable, column: MetadataColumn, used: np.ndarray) -> list[str]:
    """Return some of the column's values, with about as many documents between any two."""
    groups = column.groups
    codes = groups.codes[used]
    numbers = variable.numbers(groups.values)
    ranked = codes[np.argsort(numbers[codes], kind="stable")]
    count = min(2 * variable.width(is_full=False) + 1, MOST_POINTS)
    places = np.linspace(_TAIL, 1 - _TAIL, count) * (len(ranked) - 1)
    chosen = dict.fromkeys(ranked[places.round().astype(int)].tolist())
    if len(chosen) < 3:  # Nearly all the documents share a value.
        chosen = dict.fromkeys([ranked[0], *chosen, ranked[-1]])
    return [groups.values[code] for code in chosen]


def _mean_row(
    frame: ModelFrame, design: Design, tokens: np.ndarray, name: str, value: str
) -> np.ndarray:
    constant = MetadataColumn(name, [value], np.zeros(len(tokens), int))
    columns = [constant if column.name == name else column for column in frame.columns]
    patterns, places = design.patterns(columns)
    weights = np.bincount(places[frame.used], tokens[frame.used], len(patterns))
    mean = np.average(patterns[weights > 0], axis=0, weights=weights[weights > 0])
    return mean[~design.is_aliased()]
