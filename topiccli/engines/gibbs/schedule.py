"""The phases of a Gibbs run: topics form, the priors are learned, and samples are averaged."""

from typing import NamedTuple

from topiccli.engines.engine import Settings

SWEEPS = 450
COOLING, BURN_IN = 0.55, 0.7
"""Where they end, as shares of the sweeps."""
MOST_COOLING_SWEEPS, STEERED_SWEEPS = 2000, 20
MEASURE_EVERY, AVERAGE_EVERY = 10, 3


class Schedule(NamedTuple):
    """The last sweep of each phase. Sweeps count from 1."""

    forming: int
    """The priors cool, or else seed words or an earlier model steer the draws."""
    burn_in: int
    sweeps: int

    @classmethod
    def of(cls, settings: Settings) -> "Schedule":
        sweeps = settings.iterations or SWEEPS
        burn_in = int(sweeps * BURN_IN)
        if settings.cools:
            return cls(min(int(sweeps * COOLING), MOST_COOLING_SWEEPS), burn_in, sweeps)
        is_steered = settings.seed_context is not None or settings.parent_counts is not None
        return cls(min(STEERED_SWEEPS, burn_in) if is_steered else 0, burn_in, sweeps)

    def learns(self, sweep: int) -> bool:
        """Every tenth sweep between forming and averaging, or else the last of burn-in."""
        first, last = max(self.forming, 1), max(self.burn_in, 1)
        return sweep in (range(first + -first % MEASURE_EVERY, last + 1, MEASURE_EVERY) or [last])

    def measures(self, sweep: int) -> bool:
        return sweep % MEASURE_EVERY == 0 or sweep == self.sweeps

    def averages(self, sweep: int) -> bool:
        return sweep > self.burn_in and (self.sweeps - sweep) % AVERAGE_EVERY == 0

    def cut_short(self, sweep: int) -> "Schedule":
        """End burn-in here, if the topics have formed, and average for as long in proportion."""
        if not self.forming < sweep < self.burn_in:
            return self
        return Schedule(self.forming, sweep, min(self.sweeps, int(sweep / BURN_IN) + 1))
