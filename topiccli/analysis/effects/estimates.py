"""How each topic's share goes with the metadata."""

import logging
from typing import NamedTuple

import numpy as np

from topiccli.analysis.effects.regression import q_values, regress
from topiccli.analysis.effects.shrinkage import TRUSTED_TOKENS, corrected_blocks
from topiccli.analysis.effects.units import clusters_of, renumbered
from topiccli.errors import InputError
from topiccli.messages import some_of
from topiccli.model.formulas.design import INTERCEPT, counted, frame_of
from topiccli.model.formulas.syntax import written
from topiccli.model.model import Model

log = logging.getLogger(__name__)
FEWEST_CLUSTERS, TRUSTED_CLUSTERS, TRUSTED_FREEDOM = 4, 16, 3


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
    documents: int
    clusters: int
    clustered_by: str
    references: dict[str, str]  # the level that each category's others are set against


def effects(
    model: Model, formula: str | None, cluster: str | None = None, date_order: str | None = None
) -> Effects:
    """Regress θ, freed of its shrinkage, on a formula. Every document weighs the same."""
    if formula is None and (formula := model.config.model.prevalence) is None:
        known = ", ".join(model.documents.columns[2:]) or "none"
        raise InputError(f"Give --formula, naming columns of the metadata. It has: {known}.")
    name, codes = clusters_of(model, cluster)
    tokens = model.documents.tokens
    if not (codes >= 0).any():
        raise InputError(f"'{name}' has no values to cluster by. Name another column.")
    design, columns, used, missing = frame_of(formula, model.documents, codes >= 0, date_order)
    if date_order and not any(each.date_order for each in design.variables):
        raise InputError("--date-order has no effect, as the formula names no dates. Drop it.")
    if unclustered := int(np.count_nonzero((tokens > 0) & (codes < 0))):
        missing[name] = unclustered
    if missing:
        message = "Left out %s of %s documents: %s."
        given = np.count_nonzero(tokens)
        log.warning(message, f"{given - used.sum():,}", f"{given:,}", counted(missing))

    terms, phrases, units, is_curve = map(list, zip(*design.parts(), strict=True))
    clusters = renumbered(codes[used])
    size = int(clusters.max()) + 1
    unit = f"clusters of '{name}'" if name else "independent documents"
    if size < FEWEST_CLUSTERS or used.sum() <= len(terms):
        raise InputError(
            f"Too few {unit} for an interval: {size:,}, with {len(terms)} coefficients."
            + (" Name a finer column with --cluster." if name else " Use a shorter formula.")
        )
    patterns, places = design.patterns(columns)
    q, r = _decomposed(patterns[places[used]], terms)

    outcomes, start = np.empty((len(q), len(model.topics)), np.float32), 0
    errors = np.zeros((len(terms), len(model.topics)))
    for _, theta, error in corrected_blocks(model, used):
        rows, start = slice(start, start + len(theta)), start + len(theta)
        outcomes[rows] = theta
        errors += q[rows].T @ error
    found = regress(q, r, outcomes, clusters)
    found.variance[:] += np.square(np.linalg.solve(r, errors))

    _check_support(terms, found.variance[:, 0], found.freedom[:, 0], size, unit)
    for column in design.far_origins():
        log.warning(
            "Some effects are given where '%s' is 0, far from its values. Write center(%s) to get"
            " them at its mean.",
            *(column, written(column)),
        )
    if (typical := np.median(tokens[used])) < TRUSTED_TOKENS:
        log.warning(
            "The median document has %g tokens. Below %d, sizes and intervals are not to be"
            " trusted, though p-values are. Join short texts, as by author or thread.",
            *(typical, TRUSTED_TOKENS),
        )
    estimate, margin, p_value = found.estimate, found.margin(), found.p_values()
    return Effects(
        *(terms, phrases, np.array(units), np.array(is_curve)),
        *(estimate, np.sqrt(found.variance), estimate - margin, estimate + margin),
        p_value=p_value,
        q_value=q_values(p_value),
        documents=len(q),
        clusters=size,
        clustered_by=name,
        references={each.column: each.levels[0] for each in design.variables if each.levels},
    )


def _decomposed(design: np.ndarray, terms: list[str]) -> tuple[np.ndarray, np.ndarray]:
    q, r = np.linalg.qr(design)
    norms = np.linalg.norm(r, axis=0)
    for column in np.flatnonzero(np.abs(np.diag(r)) <= 1e-9 * norms)[:1]:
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
    return q, r


def _check_support(
    terms: list[str], variance: np.ndarray, freedom: np.ndarray, clusters: int, unit: str
) -> None:
    named = [(term, n) for n, term in enumerate(terms) if term != INTERCEPT]
    lone = [term for term, n in named if np.isnan(variance[n])]
    if len(lone) == len(named):
        raise InputError(
            f"Too few {unit} for an interval: each effect rests on a single one. Every level,"
            " the reference too, needs several; C(column, ref='level') picks another reference."
        )
    if lone:
        log.warning("No interval for %s: a single one of the %s decides it.", some_of(lone), unit)
    if clusters < TRUSTED_CLUSTERS:
        message = "Only %d %s: with fewer than %d, intervals are rough."
        log.warning(message, clusters, unit, TRUSTED_CLUSTERS)
    elif weak := [term for term, n in named if freedom[n] < TRUSTED_FREEDOM and term not in lone]:
        log.warning("Very few of the %s bear on %s: its interval is rough.", unit, some_of(weak))
