"""What every estimator takes and offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from topiccli.engines.prevalence import Covariates

State = Mapping[str, np.ndarray]
Saved = dict[str, np.ndarray | Iterable[np.ndarray]]
"""State on its way to a checkpoint. An array too large to hold comes in blocks of rows."""


@dataclass(frozen=True)
class EngineSettings:
    """All that shapes a result, besides the counts. Tables are float32, words x width."""

    topics: int
    seed: int
    alpha: np.ndarray
    beta: np.ndarray
    learn_priors: bool = False
    iterations: int | None = None
    prior_counts: np.ndarray | None = None
    """Added to beta, topic by topic: the counts of seed words, or of the model being updated."""
    parent_counts: np.ndarray | None = None
    """The counts of an earlier model. Every Gibbs draw leans on them; no estimate holds them."""
    seed_context: np.ndarray | None = None
    """Seed words and those that occur with them. It stands for `prior_counts` while topics form."""
    runs: int | None = None
    """How many chains vote. None leaves it to the engine."""
    batch_size: int | None = None
    tau: float = 64.0
    kappa: float = 0.7
    covariates: Covariates | None = None
    """The metadata that shapes each document's prior."""
    coefficients: np.ndarray | None = None
    """Their λ, where it is given and not to be learned."""

    @property
    def is_fresh(self) -> bool:
        """Whether no earlier model sets the topics."""
        is_update = self.prior_counts is not None and self.seed_context is None
        return self.parent_counts is None and not is_update

    def prior_totals(self) -> np.ndarray:
        """`prior_counts` summed over the words."""
        if self.prior_counts is None:
            return np.zeros(self.topics)
        return column_sums(self.prior_counts, self.topics)


def column_sums(table: np.ndarray, topics: int) -> np.ndarray:
    return table.sum(axis=0, dtype=np.float64)[:topics]


class Estimate(NamedTuple):
    word_topic_sums: np.ndarray
    """Words x width. Divided by `samples`, the expected counts n[w,k]."""
    samples: int
    alpha: np.ndarray | None
    beta_scale: float | None
    """What `Settings.beta` was multiplied by in learning. PLSA has neither prior."""
    theta: Iterable[np.ndarray] | None
    """In blocks of rows. None where θ is to be inferred from φ."""
    coefficients: np.ndarray | None = None
    """The λ of `Settings.covariates`."""
    stability: np.ndarray | None = None
    """The share of the voting chains that found each topic."""
    search: dict[str, Any] | None = None
    """For the record: how the starting topics were found."""


class Engine(ABC):
    """Built from (counts, settings, state=None), so that starting and resuming are one path."""

    default_tolerance: float
    steps_per_iteration = 1
    steps: int
    """Done so far."""
    last_step: int
    """Where the run ends, as now planned."""
    objective: float | None = None
    """Per token, or None after a step that did not measure it."""

    @property
    def iteration(self) -> int:
        """As `--iterations` counts them."""
        return self.steps // self.steps_per_iteration

    @abstractmethod
    def step(self) -> None: ...

    @abstractmethod
    def state(self) -> Saved: ...

    @abstractmethod
    def estimate(self) -> Estimate: ...

    def wind_up(self) -> None:
        """The objective has levelled off: bring `last_step` forward."""
        self.last_step = self.steps
