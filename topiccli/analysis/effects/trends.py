"""The topics' courses through a column of dates, for a reader who gave no formula."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from topiccli.analysis.effects.curves import Curve
from topiccli.analysis.effects.estimates import effects_in
from topiccli.errors import InputError
from topiccli.metadata.column import MetadataColumn
from topiccli.metadata.dates import DateOrderError
from topiccli.metadata.formulas.design import frame_of_factors
from topiccli.metadata.formulas.learning import values_for
from topiccli.metadata.formulas.syntax import Factor, as_in_formula
from topiccli.model.model import Model

_DF = 5


class Trend(NamedTuple):
    formula: str  # with which `effects` gives the same curve
    curve: Curve
    clusters: int


def trend_through(
    model: Model, column: MetadataColumn, cluster: str | None, date_order: str | None
) -> Trend | None:
    """Return the curve of `bs(column, df=5)`, or of a polynomial if there are too few dates.

    It is None where `effects` would refuse, for lack of clusters. It needs no formula parser.
    """
    try:
        column.dates.settled_order(date_order)
    except DateOrderError:  # Day and month cannot be told apart, which leaves the years.
        years = column.by_period("year", date_order, warns=False)
        column = MetadataColumn(column.name, years.values, years.codes)
    factor = _curve_for(column, date_order)
    has_tokens = model.documents.tokens > 0
    with suppress(InputError):
        frame = frame_of_factors([factor], [[], [0]], lambda _: column, has_tokens, date_order)
        found = effects_in(model, frame, factor.text, cluster)
        return Trend(factor.text, found.curves[0], found.support.units[0].clusters)
    return None


def _curve_for(column: MetadataColumn, date_order: str | None) -> Factor:
    name = as_in_formula(column.name)
    spline = Factor(f"bs({name}, df={_DF})", column.name, "bs", {"df": _DF, "degree": 3})
    values = values_for(spline, column, date_order)
    years = np.asarray(values.numbers)[values.groups.sizes() > 0]
    degree = len(np.unique(years[~np.isnan(years)])) - 1
    if degree >= _DF:
        return spline
    return Factor(f"poly({name}, {degree})", column.name, "poly", {"degree": degree})
