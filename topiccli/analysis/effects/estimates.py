"""How each topic's share goes with the metadata."""

from typing import NamedTuple

import numpy as np

from topiccli.analysis.effects.clusters import FEWEST_CLUSTERS, Clusters
from topiccli.analysis.effects.curves import Curve, curve_of, curve_points
from topiccli.analysis.effects.least_squares import Regression, regression_on
from topiccli.analysis.effects.regression import Estimates, protected_q_values
from topiccli.analysis.effects.shrinkage import possible_shares
from topiccli.analysis.effects.units import Compared, units_of_terms
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.metadata.formulas.coefficients import (
    INTERCEPT,
    coefficients_of,
    reference_levels,
)
from topiccli.metadata.formulas.design import ModelFrame, frame_of
from topiccli.model.model import Model


class Unit(NamedTuple):
    """The independent cases that some terms rest on."""

    column: str  # "" if each document stands alone
    clusters: int
    terms: list[int]  # the coefficients
    constant: str  # the column that made it the unit, by not varying within it; or ""

    def __str__(self) -> str:
        return f"clusters of '{self.column}'" if self.column else "independent documents"


class Support(NamedTuple):
    """What the estimates rest on."""

    formula: str
    documents: int
    units: list[Unit]
    left_out: int  # documents that have tokens, but lack a value
    missing: dict[str, int]  # by column, the documents that lack it
    median_tokens: float
    degrees_of_freedom: np.ndarray  # of each term
    centred: list[str]  # columns that are counted from their mean, though the formula is plain


class Effects(NamedTuple):
    """The tables are terms x topics, in shares. A term with no interval has NaN for the rest."""

    terms: list[str]
    phrases: list[str]  # each in plain words
    steps: np.ndarray  # a term times its step is the change that its phrase speaks of
    is_curve: np.ndarray  # the intercept, or a piece of a curve: alone, it says nothing
    estimate: np.ndarray
    std_error: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p_value: np.ndarray
    q_value: np.ndarray  # across the topics, and no less than that of its term as a whole
    curves: list[Curve]
    references: dict[str, str]  # the level that each category's others are set against
    support: Support


def effects(
    model: Model, formula: str | None, cluster: str | None = None, date_order: str | None = None
) -> Effects:
    """Return the regression of the corrected θ on a formula. A document weighs as its tokens do."""
    formula = _formula_for(model, formula)
    frame = frame_of(formula, model.documents.column, model.documents.tokens > 0, date_order)
    if date_order and not any(variable.date_order for variable in frame.design.variables):
        raise InputError(f"The formula names no dates. Leave out {option('date_order')}.")
    return effects_in(model, frame, formula, cluster)


def effects_in(model: Model, frame: ModelFrame, formula: str, cluster: str | None) -> Effects:
    """Return the same, given the formula's frame."""
    tokens = model.documents.tokens
    design = frame.design.centred()
    used = frame.used
    coefficients = coefficients_of(design)
    terms = [each.name for each in coefficients]
    clusters = units_of_terms(model, _compared(frame), cluster)
    units = _units([clusters[each.term] for each in coefficients], used)
    _check_enough(units, int(used.sum()), len(terms))
    patterns, places = design.patterns(frame.columns)
    patterns = patterns[:, ~design.is_aliased()]
    regression = regression_on(model, used, patterns[places[used]], terms)

    found = _coefficients(regression, units, {each.name: each.codes[used] for each in clusters})
    groups = np.unique(places[used])
    if len(groups) == len(terms):  # Each has its own share, as in a chart.
        shares = possible_shares(patterns[groups] @ found.estimate)
        found = found._replace(estimate=np.linalg.solve(patterns[groups], shares))
    least, most = np.array([each.limits for each in coefficients]).T[:, :, None]
    found = found.within(least, most)
    _check_some_interval(found, terms, units[0])

    curves = []
    for points in curve_points(frame, design, tokens):
        own = clusters[points.term]
        along = regression.estimates(points.contrasts(), own.codes[used])
        curves.append(curve_of(points, along, own.name))
    support = Support(
        formula=formula,
        documents=int(used.sum()),
        units=units,
        left_out=int(np.count_nonzero(tokens) - used.sum()),
        missing=frame.missing,
        median_tokens=float(np.median(tokens[used])),
        degrees_of_freedom=found.degrees_of_freedom.ravel(),
        centred=[each.column for each in design.variables if each not in frame.design.variables],
    )
    low, high = found.interval(least, most)
    p_value = found.p_values()
    q_value = np.empty_like(p_value)
    for place in {each.term for each in coefficients}:
        rows = np.flatnonzero([each.term == place for each in coefficients])
        whole = _of_whole_term(frame, place, rows, found, regression, clusters[place])
        q_value[rows] = protected_q_values(p_value[rows], whole.p_values())
    return Effects(
        terms=terms,
        phrases=[each.phrase for each in coefficients],
        steps=np.array([each.unit for each in coefficients]),
        is_curve=np.array([each.is_curve for each in coefficients]),
        estimate=found.estimate,
        std_error=np.sqrt(found.variance),
        low=low,
        high=high,
        p_value=p_value,
        q_value=q_value,
        curves=curves,
        references=reference_levels(design),
        support=support,
    )


def _formula_for(model: Model, formula: str | None) -> str:
    """Return the formula that was given, or else the one that the model was trained with."""
    if formula is None:
        formula = model.config.model.prevalence
    if formula is None:
        known = ", ".join(model.documents.metadata_columns) or "none"
        raise InputError(f"Give {option('formula')} with columns of the metadata. It has: {known}.")
    return formula


def _compared(frame: ModelFrame) -> list[list[Compared]]:
    """Return the columns of each term."""
    pairs = zip(frame.columns, frame.design.variables, strict=True)
    compared = [Compared(column, is_trend=not variable.levels) for column, variable in pairs]
    return [[compared[number] for number in term] for term in frame.design.terms]


def _units(clusters: list[Clusters], used: np.ndarray) -> list[Unit]:
    """Return the distinct units among those of the coefficients."""
    return [
        Unit(
            column=name,
            clusters=len(np.unique(own.codes[used])),
            terms=[term for term, each in enumerate(clusters) if each.name == name],
            constant=own.constant,
        )
        for name, own in {each.name: each for each in clusters}.items()
    ]


def _coefficients(
    regression: Regression, units: list[Unit], clusters: dict[str, np.ndarray]
) -> Estimates:
    """Return every coefficient, with the variance that its own unit gives it."""
    identity = np.eye(len(regression.r))
    parts = [regression.estimates(identity[unit.terms], clusters[unit.column]) for unit in units]
    stacked = Estimates(*map(np.vstack, zip(*parts, strict=True)))
    return stacked.rows(np.argsort([term for unit in units for term in unit.terms]))


def _of_whole_term(
    frame: ModelFrame,
    place: int,
    rows: np.ndarray,
    found: Estimates,
    regression: Regression,
    unit: Clusters,
) -> Estimates:
    """Return what tests a term as a whole: usually its own coefficients, which are these `rows`.

    A category's levels are set against the one with most clusters, so that no verdict depends on
    the reference.
    """
    term = frame.design.terms[place]
    if len(term) != 1 or len(rows) < 2:
        return found.rows(rows)
    ((number, is_full),) = term.items()
    levels, groups = frame.design.variables[number].levels, frame.columns[number].groups
    if is_full or not levels:
        return found.rows(rows)
    attested = unit.in_each(groups._replace(codes=np.where(frame.used, groups.codes, -1)))
    hub = levels.index(groups.values[attested.argmax()])
    of_levels = np.zeros((len(levels), len(regression.r)))
    of_levels[np.arange(1, len(levels)), rows] = 1
    contrasts = np.delete(of_levels - of_levels[hub], hub, axis=0)
    against_hub = regression.estimates(contrasts, unit.codes[frame.used])
    return against_hub._replace(estimate=contrasts @ found.estimate)


def _check_enough(units: list[Unit], documents: int, terms: int) -> None:
    unit = min(units, key=lambda unit: unit.clusters)
    if unit.clusters <= FEWEST_CLUSTERS or documents <= terms:
        finer = f"Name a finer column with {option('cluster')}."
        raise InputError(
            f"Too few {unit} for an interval: {unit.clusters:,}, with {terms} coefficients."
            f" {finer if unit.column else 'Use a shorter formula.'}"
        )


def _check_some_interval(found: Estimates, terms: list[str], unit: Unit) -> None:
    if np.isnan(found.variance[[term != INTERCEPT for term in terms]]).all():
        raise InputError(
            f"Too few {unit} for an interval: each effect rests on a single one."
            " Every level needs several, the reference too. C(column, ref='level') picks another"
            " reference."
        )
