"""The corrected θ of a model, set up for regression on a design."""

from typing import NamedTuple

import numpy as np

from topiccli.analysis.effects.clusters import renumbered
from topiccli.analysis.effects.regression import Estimates, regress
from topiccli.analysis.effects.shrinkage import corrected_blocks
from topiccli.errors import InputError
from topiccli.messages import some_of
from topiccli.model.model import Model


class Regression(NamedTuple):
    """The corrected θ and the design `q @ r`, with each row times the root of its tokens."""

    q: np.ndarray
    r: np.ndarray
    roots: np.ndarray
    outcomes: np.ndarray
    correction_errors: np.ndarray  # of the coefficients of `q`

    def estimates(self, contrasts: np.ndarray, clusters: np.ndarray) -> Estimates:
        """Return sums of the coefficients, with the error of θ's correction in their variance."""
        rotated = np.linalg.solve(self.r.T, contrasts.T).T
        found = regress(self.q, rotated, self.outcomes, renumbered(clusters), self.roots)
        return found._replace(variance=found.variance + np.square(rotated @ self.correction_errors))


def regression_on(
    model: Model, used: np.ndarray, design: np.ndarray, terms: list[str]
) -> Regression:
    """Return the regression on `design`, a row for each `used` document, which it overwrites."""
    roots = np.sqrt(model.documents.tokens[used], dtype=np.float64)
    design *= roots[:, None]
    q, r = _decomposed(design, terms)
    outcomes = np.empty((len(q), len(model.topics)), np.float32)
    errors = np.zeros((len(r), len(model.topics)))
    start = 0
    for block in corrected_blocks(model, used):
        rows = slice(start, start + len(block.theta))
        outcomes[rows] = roots[rows, None] * block.theta
        errors += q[rows].T @ (roots[rows, None] * block.error)
        start = rows.stop
    return Regression(q, r, roots, outcomes, errors)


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
