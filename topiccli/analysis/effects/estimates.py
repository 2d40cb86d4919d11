"""How each topic's share goes with the metadata."""

from typing import NamedTuple

import numpy as np

from topiccli.analysis.effects.clusters import FEWEST_CLUSTERS, clusters_of, renumbered
from topiccli.analysis.effects.regression import Estimates, q_values, regress
from topiccli.analysis.effects.shrinkage import corrected_blocks
from topiccli.errors import InputError
from topiccli.messages import option, some_of
from topiccli.metadata.formulas.coefficients import (
    INTERCEPT,
    coefficients_of,
    reference_levels,
)
from topiccli.metadata.formulas.design import frame_of
from topiccli.model.model import Model


class Support(NamedTuple):
    """What the estimates rest on."""

    documents: int
    clusters: int
    clustered_by: str  # "" if each document stands alone
    left_out: int  # documents that have tokens, but lack a value
    missing: dict[str, int]  # by column, the documents that lack it
    median_tokens: float
    degrees_of_freedom: np.ndarray  # of each term
    centred: list[str]  # columns that are counted from their mean, though the formula is plain

    @property
    def unit(self) -> str:
        """The independent units, in words."""
        return _unit(self.clustered_by)


class Effects(NamedTuple):
    """The tables are terms x topics, in shares. A term with no interval has NaN for the rest."""

    terms: list[str]
    phrases: list[str]  # each in plain words
    units: np.ndarray  # a term times its unit is the change that its phrase speaks of
    is_curve: np.ndarray  # the intercept, or a piece of a curve: alone, it says nothing
    estimate: np.ndarray
    std_error: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p_value: np.ndarray
    q_value: np.ndarray  # across the topics, for each term
    references: dict[str, str]  # the level that each category's others are set against
    support: Support


def effects(
    model: Model, formula: str | None, cluster: str | None = None, date_order: str | None = None
) -> Effects:
    """Return the regression of the corrected θ on a formula. Every document weighs the same."""
    formula = _formula_for(model, formula)
    clusters = clusters_of(model, cluster)
    is_clustered = clusters.codes >= 0
    if not is_clustered.any():
        raise InputError(f"'{clusters.name}' has no values to cluster by. Name another column.")
    frame = frame_of(formula, model.documents.column, is_clustered, date_order)
    design = frame.design.centred()
    used = frame.used
    if date_order and not any(variable.date_order for variable in design.variables):
        raise InputError(f"The formula names no dates. Leave out {option('date_order')}.")

    coefficients = coefficients_of(design)
    terms = [each.name for each in coefficients]
    codes = renumbered(clusters.codes[used])
    _check_enough(codes, len(terms), clusters.name)
    patterns, places = design.patterns(frame.columns)
    q, r = _decomposed(patterns[:, ~design.is_aliased()][places[used]], terms)
    found = _regressed(model, used, q, r, codes)
    _check_some_interval(found, terms, clusters.name)

    tokens = model.documents.tokens
    missing = dict(frame.missing)
    if unclustered := np.count_nonzero((tokens > 0) & ~is_clustered):
        missing[clusters.name] = int(unclustered)
    support = Support(
        documents=len(codes),
        clusters=int(codes.max()) + 1,
        clustered_by=clusters.name,
        left_out=int(np.count_nonzero(tokens)) - len(codes),
        missing=missing,
        median_tokens=float(np.median(tokens[used])),
        degrees_of_freedom=found.degrees_of_freedom.ravel(),
        centred=[each.column for each in design.variables if each not in frame.design.variables],
    )
    margin, p_value = found.margin(), found.p_values()
    return Effects(
        terms=terms,
        phrases=[each.phrase for each in coefficients],
        units=np.array([each.unit for each in coefficients]),
        is_curve=np.array([each.is_curve for each in coefficients]),
        estimate=found.estimate,
        std_error=np.sqrt(found.variance),
        low=found.estimate - margin,
        high=found.estimate + margin,
        p_value=p_value,
        q_value=q_values(p_value),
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


def _regressed(
    model: Model, used: np.ndarray, q: np.ndarray, r: np.ndarray, clusters: np.ndarray
) -> Estimates:
    """Return the estimates, with the error of θ's correction added to their variance."""
    outcomes = np.empty((len(q), len(model.topics)), np.float32)
    errors = np.zeros((len(r), len(model.topics)))
    start = 0
    for block in corrected_blocks(model, used):
        rows = slice(start, start + len(block.theta))
        outcomes[rows] = block.theta
        errors += q[rows].T @ block.error
        start = rows.stop
    found = regress(q, r, outcomes, clusters)
    return found._replace(variance=found.variance + np.square(np.linalg.solve(r, errors)))


def _decomposed(design: np.ndarray, terms: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the QR decomposition, or name the first term that the earlier ones decide."""
    q, r = np.linalg.qr(design)
    norms = np.linalg.norm(r, axis=0)
    is_dependent = np.abs(np.diag(r)) <= 1e-9 * norms
    if not is_dependent.any():
        return q, r
    column = int(is_dependent.argmax())
    if not norms[column]:
        raise InputError(
            f"No document has the combination {terms[column]}. Leave out the interaction."
        )
    weights = np.linalg.solve(r[:column, :column], r[:column, column]) * norms[:column]
    others = [terms[n] for n in np.flatnonzero(np.abs(weights) > 1e-6 * norms[column])]
    raise InputError(
        f"The terms are collinear: '{terms[column]}' follows from {some_of(others)}, so their"
        " effects cannot be told apart. Leave one of these columns out of the formula."
    )


def _check_enough(clusters: np.ndarray, terms: int, clustered_by: str) -> None:
    size = int(clusters.max()) + 1
    if size <= FEWEST_CLUSTERS or len(clusters) <= terms:
        finer = f"Name a finer column with {option('cluster')}."
        raise InputError(
            f"Too few {_unit(clustered_by)} for an interval: {size:,}, with {terms} coefficients."
            f" {finer if clustered_by else 'Use a shorter formula.'}"
        )


def _check_some_interval(found: Estimates, terms: list[str], clustered_by: str) -> None:
    if np.isnan(found.variance[[term != INTERCEPT for term in terms]]).all():
        raise InputError(
            f"Too few {_unit(clustered_by)} for an interval: each effect rests on a single one."
            " Every level needs several, the reference too. C(column, ref='level') picks another"
            " reference."
        )


def _unit(clustered_by: str) -> str:
    return f"clusters of '{clustered_by}'" if clustered_by else "independent documents"
