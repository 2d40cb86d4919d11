"""Dirichlet-multinomial regression (Mimno and McCallum 2008): metadata shapes each prior.

    α[d,k] = α[k] exp(x[d] · λ[k]),    λ[j,k] ~ N(0, σ² of the term that column j belongs to).

Minka's (2000) bound on the evidence of n[d,k] has the form of a Poisson regression for each topic,
which is climbed a column at a time. Each σ² is learned too (MacKay 1992), so a term that says
nothing fades. Sums are NumPy's own and never matrix products, whose last bits vary with the CPU.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from topiccli.engines.priors import RisingFactorials
from topiccli.kernels import portable
from topiccli.kernels.layout import aligned_zeros, width_of
from topiccli.runtime.threads import row_slices

if TYPE_CHECKING:
    from topiccli.engines.engine import EngineSettings, State

LEAST_VARIANCE, MOST_VARIANCE = 1e-3, 4.0
MOST_EXPONENT = 12


class Covariates(NamedTuple):
    """Documents with equal metadata share a row, and the work on it."""

    rows: np.ndarray  # distinct rows x columns; column 0 is the intercept
    places: np.ndarray  # each document's row; -1 if it lacks a value, and so has α as it is
    terms: np.ndarray  # each column's term, from 0 up

    def columns(self) -> Iterator[tuple[np.ndarray | slice, np.ndarray]]:
        """Where each column is not 0, and its values there, as a column."""
        for column in self.rows.T:
            where = slice(None) if column.all() else np.flatnonzero(column)
            yield where, column[where, None]

    def factors(self, coefficients: np.ndarray) -> np.ndarray:
        """exp(x · λ) for each of `rows`, and a last row of ones."""
        sums = np.zeros((len(self.rows) + 1, coefficients.shape[1]))
        for (where, x), weights in zip(self.columns(), coefficients, strict=True):
            sums[:-1][where] += x * weights
        for some in row_slices(*sums.shape):
            sums[some] = portable.exp(np.clip(sums[some], -MOST_EXPONENT, MOST_EXPONENT))
        return sums

    def priors(
        self, alpha: np.ndarray, coefficients: np.ndarray, documents: np.ndarray | slice
    ) -> np.ndarray:
        """α[d,k] of some documents, at the cost of their number."""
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


class PriorRegression:
    """λ during a run. Its methods take the α that all documents share."""

    def __init__(
        self, covariates: Covariates, coefficients: np.ndarray, variances: np.ndarray | None = None
    ) -> None:
        self._covariates, self.coefficients = covariates, np.array(coefficients)
        terms = int(covariates.terms.max()) + 1
        self.variances = np.full(terms, MOST_VARIANCE) if variances is None else np.array(variances)
        self._factors = covariates.factors(self.coefficients)
        self._places = covariates.places % len(self._factors)
        self._table = aligned_zeros((len(self._places), width_of(coefficients.shape[1])))
        self._table_alpha: np.ndarray | None = None

    @classmethod
    def of(cls, settings: "EngineSettings", state: "State | None") -> "PriorRegression | None":
        if (covariates := settings.covariates) is None:
            return None
        if state is not None and "coefficients" in state:
            return cls(covariates, state["coefficients"], state["variances"])
        none = np.zeros((len(covariates.terms), settings.topics))
        return cls(covariates, none if settings.coefficients is None else settings.coefficients)

    def state(self) -> dict[str, np.ndarray]:
        return {"coefficients": self.coefficients, "variances": self.variances}

    def table(self, alpha: np.ndarray) -> np.ndarray:
        """α[d,k] as the dense sweep takes it."""
        if self._table_alpha is None or not np.array_equal(alpha, self._table_alpha):
            for some in row_slices(*self._table.shape):
                self._table[some, : len(alpha)] = self.priors(alpha, some)
            self._table_alpha = alpha.copy()
        return self._table

    def priors(self, alpha: np.ndarray, documents: slice) -> np.ndarray:
        return alpha * self._factors[self._places[documents]]

    def measure(self, alpha: np.ndarray, counts: np.ndarray, steps: int = 0) -> float:
        """The evidence of n[d,k], documents x width, after so many `steps` that improve λ."""
        documents, topics = np.nonzero(counts)
        cells = _Tallies.of(
            self._places[documents] * len(alpha) + topics, counts[documents, topics]
        )
        lengths = _Tallies.of(self._places, counts.sum(axis=1, dtype=np.int64))
        for _ in range(steps):
            priors = alpha * self._factors
            gains, costs = priors * cells.slopes(priors), lengths.slopes(priors.sum(axis=1))
            priors *= costs[:, None]
            self._climb(gains[:-1], priors[:-1])
        priors = alpha * self._factors
        return cells.under(priors).evidence() - lengths.under(priors.sum(axis=1)).evidence()

    def match(self, targets: np.ndarray, steps: int) -> None:
        """Bring the factors near `targets`, which has a row for each of theirs but the last."""
        weights = np.bincount(self._places, minlength=len(self._factors))[:-1, None] * 1e3
        for _ in range(steps):
            self._climb(weights * targets, weights * self._factors[:-1])

    def _climb(self, observed: np.ndarray, expected: np.ndarray) -> None:
        """A Newton step on each column of the Poisson regressions. It changes `expected`."""
        terms, determined = self._covariates.terms, np.zeros(len(self.coefficients))
        for column, (where, x) in enumerate(self._covariates.columns()):
            precision, weights = 1 / self.variances[terms[column]], self.coefficients[column]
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
        self._factors, self._table_alpha = self._covariates.factors(self.coefficients), None
