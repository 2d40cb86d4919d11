"""The phases of a Gibbs run: topics form, the priors are learned, and samples are averaged."""

from typing import NamedTuple

import numpy as np

from topiccli.engines.engine import EngineSettings
from topiccli.kernels import portable

SWEEPS, SETTLING_SWEEPS = 450, 100
"""Of a chain that starts from chance, and of one that starts from a vote."""
COOLING, BURN_IN = 0.55, 0.7
"""Where they end, as shares of the sweeps."""
MOST_COOLING_SWEEPS, STEERED_SWEEPS = 2000, 20
MEASURE_EVERY = 10


class Cooling(NamedTuple):
    """Annealing (Kirkpatrick et al. 1983) by the priors.

    Large priors flatten the posterior, so that topics form one after another as the priors fall,
    and are not frozen where the first sweeps happen to leave them.
    """

    alpha: float
    """The first Σα, over the mean document's tokens. It falls to the given α."""
    beta: tuple[float, float]
    """The first and the last Σβ, over the mean topic's tokens."""
    most_beta: tuple[float, float]
    """Their limits, for the mean word. More starves small topics."""


FROM_CHANCE = Cooling(1.2, (0.18, 0.03), (0.07, 0.025))
OF_A_VOTER = Cooling(1.2, (0.3, 0.03), (0.15, 0.025))
FROM_A_VOTE = Cooling(0.6, (0.12, 0.12), (0.05, 0.05))


class Schedule(NamedTuple):
    """The last sweep of each phase. Sweeps count from 1."""

    forming: int
    """The priors cool, or else seed words or an earlier model steer the draws."""
    burn_in: int
    sweeps: int
    cooling: Cooling | None = None
    learn_every: int = MEASURE_EVERY
    fixed_point_steps: int = 3
    average_every: int = 3

    @classmethod
    def of(cls, settings: EngineSettings) -> "Schedule":
        """For a chain that starts from chance, or from an earlier model."""
        cools = settings.learn_priors and settings.is_fresh
        return cls._over(settings.iterations or SWEEPS, FROM_CHANCE if cools else None, settings)

    @classmethod
    def settling(cls, settings: EngineSettings, *, reheats: bool) -> "Schedule":
        """For a chain that starts from a vote. It has little time, so it learns more often."""
        cooling = FROM_A_VOTE if reheats and settings.learn_priors else None
        plan = cls._over(settings.iterations or SETTLING_SWEEPS, cooling, settings)
        every = 5 if cooling else MEASURE_EVERY
        return plan._replace(learn_every=every, fixed_point_steps=5, average_every=2)

    @classmethod
    def _over(cls, sweeps: int, cooling: Cooling | None, settings: EngineSettings) -> "Schedule":
        burn_in = int(sweeps * BURN_IN)
        if cooling:
            return cls(min(int(sweeps * COOLING), MOST_COOLING_SWEEPS), burn_in, sweeps, cooling)
        is_steered = settings.seed_context is not None or settings.parent_counts is not None
        return cls(min(STEERED_SWEEPS, burn_in) if is_steered else 0, burn_in, sweeps)

    def heat(self, sweep: int, lengths: np.ndarray, settings: EngineSettings) -> np.ndarray:
        """The factors of the given α and β. They fall geometrically, and never below 1."""
        if self.cooling is None or sweep > self.forming:
            return np.ones(2)
        tokens, (alpha, beta, most_beta) = lengths.sum(), self.cooling
        by_document = tokens / np.count_nonzero(lengths) / settings.alpha.sum()
        by_topic = tokens / settings.topics / settings.beta.sum()
        betas = np.minimum(np.multiply(beta, by_topic), np.divide(most_beta, settings.beta.mean()))
        first, last = portable.log(np.maximum([[alpha * by_document, betas[0]], [1, betas[1]]], 1))
        return portable.exp(first + (last - first) * ((sweep - 1) / self.forming))

    def learns(self, sweep: int) -> bool:
        """Every few sweeps between forming and averaging, or else the last of burn-in."""
        first, last, step = max(self.forming, 1), max(self.burn_in, 1), self.learn_every
        return sweep in (range(first + -first % step, last + 1, step) or [last])

    def measures(self, sweep: int) -> bool:
        return sweep % MEASURE_EVERY == 0 or sweep == self.sweeps

    def averages(self, sweep: int) -> bool:
        return sweep > self.burn_in and (self.sweeps - sweep) % self.average_every == 0

    def cut_short(self, sweep: int) -> "Schedule":
        """End burn-in here, if the topics have formed, and average for as long in proportion."""
        if not self.forming < sweep < self.burn_in:
            return self
        return self._replace(burn_in=sweep, sweeps=min(self.sweeps, int(sweep / BURN_IN) + 1))
