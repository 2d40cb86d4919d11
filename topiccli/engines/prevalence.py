"""Dirichlet-multinomial regression (Mimno and McCallum 2008): metadata shapes each prior.

    α[d,k] = α[k] exp(x[d] · λ[k]),    λ[j,k] ~ N(0, σ² of the term that column j belongs to).

Minka's (2000) bound on the evidence of n[d,k] has the form of a Poisson regression for each topic,
which is raised a column at a time. Each σ² is learned too (MacKay 1992), so a term that says
nothing fades. Sums are NumPy's own and never matrix products, whose last bits vary with the CPU.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from topiccli.engines.document_priors import DocumentPriors
from topiccli.engines.priors import RisingFactorials
from topiccli.engines.state import State
from topiccli.kernels import portable
from topiccli.runtime.threads import row_slices

LEAST_VARIANCE, MOST_VARIANCE = 1e-3, 4.0
MOST_EXPONENT = 12


class Covariates(NamedTuple):
    """The x[d] of some documents. Those with equal metadata share a row, and the work on it."""

    rows: np.ndarray  # distinct rows x columns; column 0 is the intercept
    places: np.ndarray  # each document's row; -1 if it lacks a value, and so has α as it is
    terms: np.ndarray  # each column's term, from 0 up

    def columns(self) -> Iterator[tuple[np.ndarray | slice, np.ndarray]]:
        """Yield for each column the rows where it is not 0, and its values there as a column."""
        for column in self.rows.T:
            where = slice(None) if column.all() else np.flatnonzero(column)
            yield where, column[where, None]

    def factors(self, coefficients: np.ndarray) -> np.ndarray:
        """Return exp(x · λ) for each of `rows`, and a last row of ones."""
        sums = np.zeros((len(self.rows) + 1, coefficients.shape[1]))
        for (where, x), weights in zip(self.columns(), coefficients, strict=True):
            sums[:-1][where] += x * weights
        for rows in row_slices(*sums.shape):
            sums[rows] = portable.exp(np.clip(sums[rows], -MOST_EXPONENT, MOST_EXPONENT))
        return sums

    def priors(
        self, alpha: np.ndarray, coefficients: np.ndarray, documents: np.ndarray | slice
    ) -> np.ndarray:
        """Return α[d,k] of some documents, in time that grows with their number alone."""
        used, places = np.unique(self.places[documents], return_inverse=True)
        factors = self._replace(rows=self.rows[used[used >= 0]]).factors(coefficients)
        return alpha * factors[places - np.count_nonzero(used < 0)]


class _Tallies(NamedTuple):
    """The distinct non-zero values of n[d,k], or of the lengths, in each cell of a table."""

    cells: np.ndarray
    counts: np.ndarray
    repeats: np.ndarray

    @classmethod
    def of(cls, cells: np.ndarray, counts: np.ndarray) -> "_Tallies":
        step = int(counts.max(initial=0)) + 1
        pairs, repeats = np.unique(cells * step + counts, return_counts=True)
        return cls(pairs // step, pairs % step, repeats)

    def under(self, priors: np.ndarray) -> RisingFactorials:
        return RisingFactorials(priors.reshape(-1)[self.cells], self.counts, self.repeats)

    def slopes(self, priors: np.ndarray) -> np.ndarray:
        slopes = np.bincount(self.cells, self.under(priors).slopes(), priors.size)
        return slopes.reshape(priors.shape)


class PriorRegression(DocumentPriors):
    """The priors that metadata gives. It learns their `coefficients` λ, unless they are fixed."""

    def __init__(
        self, covariates: Covariates, coefficients: np.ndarray, *, is_fixed: bool = False
    ) -> None:
        self._covariates = covariates
        self._is_fixed = is_fixed
        self.coefficients = np.array(coefficients)
        self.variances = np.full(int(covariates.terms.max()) + 1, MOST_VARIANCE)

    @cached_property
    def _factors(self) -> np.ndarray:
        return self._covariates.factors(self.coefficients)

    @cached_property
    def _places(self) -> np.ndarray:
        """Each document's row of `_factors`."""
        return self._covariates.places % len(self._factors)

    def for_run(self, state: State | None) -> Self:
        saved = self.state() if state is None else state
        copy = type(self)(self._covariates, saved["coefficients"], is_fixed=self._is_fixed)
        copy.variances[:] = saved["variances"]
        return copy

    def state(self) -> dict[str, np.ndarray]:
        return {"coefficients": self.coefficients, "variances": self.variances}

    @property
    def is_informative(self) -> bool:
        return bool(self.coefficients.any())

    def alphas(self, alpha: np.ndarray, documents: np.ndarray | slice) -> np.ndarray:
        return alpha * self._factors[self._places[documents]]

    def measure(self, alpha: np.ndarray, counts: np.ndarray, steps: int = 0) -> float:
        documents, topics = np.nonzero(counts)
        cells = _Tallies.of(
            self._places[documents] * len(alpha) + topics, counts[documents, topics]
        )
        lengths = _Tallies.of(self._places, counts.sum(axis=1, dtype=np.int64))
        for _ in range(0 if self._is_fixed else steps):
            priors = alpha * self._factors
            observed = priors * cells.slopes(priors)
            expected = np.multiply(priors, lengths.slopes(priors.sum(axis=1))[:, None], out=priors)
            self._newton_step(observed[:-1], expected[:-1])
        priors = alpha * self._factors
        return cells.under(priors).evidence() - lengths.under(priors.sum(axis=1)).evidence()

    def match(self, targets: np.ndarray, steps: int) -> None:
        """Bring exp(x · λ) near `targets`, which has a row for each distinct x."""
        weights = np.bincount(self._places, minlength=len(self._factors))[:-1, None] * 1e3
        for _ in range(steps):
            self._newton_step(weights * targets, weights * self._factors[:-1])

    def _newton_step(self, observed: np.ndarray, expected: np.ndarray) -> None:
        """Take a step on each column of the Poisson regressions. It changes `expected`."""
        terms = self._covariates.terms
        determined = np.zeros(len(self.coefficients))
        for column, (where, x) in enumerate(self._covariates.columns()):
            precision = 1 / self.variances[terms[column]]
            weights = self.coefficients[column]
            scaled = x * expected[where]
            slope = (x * observed[where] - scaled).sum(axis=0) - precision * weights
            information = (x * scaled).sum(axis=0)
            reach = 1 / np.abs(x).max(initial=1)  # Within it, a step never overshoots to a loss.
            step = np.clip(slope / (information + precision), -reach, reach)
            weights += step
            expected[where] *= 4 / (2 - x * step) - 1  # exp, closely enough for one pass
            determined[column] = (information / (information + precision)).sum()
        squares = np.bincount(terms, np.square(self.coefficients).sum(axis=1))
        variances = squares / np.maximum(np.bincount(terms, determined), 1e-9)
        self.variances[1:] = np.clip(variances[1:], LEAST_VARIANCE, MOST_VARIANCE)
        self._factors = self._covariates.factors(self.coefficients)
