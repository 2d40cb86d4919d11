"""The phases of a Gibbs run: topics form, the priors are learned, and samples are averaged."""

import math
from typing import NamedTuple

import numpy as np

from topiccli.engines.engine import EngineSettings, Vote
from topiccli.engines.gibbs.sweeps import MOST_EXACT_TOKENS
from topiccli.kernels import portable

SWEEPS = 450
SWEEPS_AFTER_VOTE = 100
FULL_RUN_TOKENS, FEWEST_SWEEPS_AFTER_VOTE = 2**23, 30
"""Past so many tokens the sweeps after a vote fall with the root of the corpus's size, since each
of them tells more about the topics."""
FEWEST_DRAWS, MOST_SWEEPS_AFTER_VOTE = 2**26, 200
"""Stale counts of rare words settle slowly, so a reheated chain on a modest corpus runs longer."""
BURN_IN = 0.7
"""Where burn-in ends, as a share of the sweeps."""
MOST_COOLING_SWEEPS = 2000
GUIDED_SWEEPS = 20
"""How long topics take to form where seed words or an earlier model guide a chain."""
MEASURE_EVERY = 10
VOTER_SWEEPS = 0.3
"""An LDA voter's sweeps, as a share of the last chain's."""
FEWEST_VOTER_SWEEPS, MOST_VOTER_SWEEPS = 5, 300


class CorpusSize(NamedTuple):
    tokens: int
    documents: int  # those that have words


class Cooling(NamedTuple):
    """Annealing (Kirkpatrick et al. 1983) by the priors.

    Large priors flatten the posterior, so that topics form one after another as the priors fall,
    and are not frozen where the first sweeps happen to leave them.
    """

    alpha: tuple[float, float]
    """The first and the last Σα, over the mean document's tokens. Neither is under the given."""
    beta: tuple[float, float]
    """The first and the last Σβ, over the mean topic's tokens."""
    most_beta: tuple[float, float]
    """Their limits, for the mean word. More starves small topics."""
    share: float = 0.55
    """Of the sweeps."""


FROM_CHANCE = Cooling(alpha=(1.2, 0), beta=(0.18, 0.03), most_beta=(0.07, 0.025))
OF_A_VOTER = Cooling(alpha=(1.2, 0), beta=(0.3, 0.03), most_beta=(0.15, 0.025))
FROM_A_VOTE = Cooling(alpha=(2, 0.15), beta=(0.16, 0.16), most_beta=(0.06, 0.06), share=0.48)
FROM_A_VOTE_IF_LARGE, LARGE_TOKENS = FROM_A_VOTE._replace(alpha=(0.8, 0.06)), 2**21
"""A large corpus is heated less, as it would not settle again in the sweeps that are left."""


class Heat(NamedTuple):
    """The factors of the given α and β in one sweep."""

    alpha: float = 1.0
    beta: float = 1.0


class Schedule(NamedTuple):
    """The last sweep of each phase. Sweeps count from 1."""

    forming: int
    """The priors cool, or else seed words or an earlier model guide the draws."""
    burn_in: int
    sweeps: int
    cooling: Cooling | None = None
    learn_every: int = MEASURE_EVERY
    fixed_point_steps: int = 3
    average_every: int = 3

    @classmethod
    def of(cls, settings: EngineSettings, vote: Vote | None, size: CorpusSize) -> "Schedule":
        """Return the schedule of the chain whose estimate becomes the model."""
        iterations = settings.training.iterations
        if vote is None:
            return cls.without_vote(settings, iterations or SWEEPS)
        reheats = _may_cool(settings) and vote.voters == "lda"
        reheating = FROM_A_VOTE if size.tokens < LARGE_TOKENS else FROM_A_VOTE_IF_LARGE
        cooling = reheating if reheats else None
        # After a vote there is little time, so the chain learns and averages more often.
        return cls._over(
            iterations or _sweeps_after_vote(size, reheats), cooling, settings
        )._replace(
            learn_every=3 if reheats else MEASURE_EVERY, fixed_point_steps=5, average_every=2
        )

    @classmethod
    def without_vote(cls, settings: EngineSettings, sweeps: int) -> "Schedule":
        return cls._over(sweeps, FROM_CHANCE if _may_cool(settings) else None, settings)

    @classmethod
    def of_voter(cls, settings: EngineSettings) -> "Schedule":
        """Return the schedule of an LDA voter, whose topics form for all of its sweeps."""
        share = VOTER_SWEEPS * (settings.training.iterations or SWEEPS_AFTER_VOTE)
        sweeps = int(np.clip(share, FEWEST_VOTER_SWEEPS, MOST_VOTER_SWEEPS))
        cooling = None if settings.start_kind.inherits_topics else OF_A_VOTER
        return cls(forming=sweeps, burn_in=sweeps, sweeps=sweeps, cooling=cooling)

    @classmethod
    def _over(cls, sweeps: int, cooling: Cooling | None, settings: EngineSettings) -> "Schedule":
        burn_in = int(sweeps * BURN_IN)
        if cooling:
            forming = min(int(sweeps * cooling.share), MOST_COOLING_SWEEPS)
        elif settings.start_kind.has_guide_counts:
            forming = min(GUIDED_SWEEPS, burn_in)
        else:
            forming = 0
        return cls(forming=forming, burn_in=burn_in, sweeps=sweeps, cooling=cooling)

    def heat(self, sweep: int, size: CorpusSize, settings: EngineSettings) -> Heat:
        """Return the factors of a sweep. They fall geometrically, and never below 1."""
        if self.cooling is None or sweep > self.forming:
            return Heat()
        by_document = size.tokens / size.documents / settings.alpha.sum()
        by_topic = size.tokens / settings.topics / settings.beta.sum()
        first_beta, last_beta = np.minimum(
            np.multiply(self.cooling.beta, by_topic),
            np.divide(self.cooling.most_beta, settings.beta.mean()),
        )
        first_alpha, last_alpha = np.multiply(self.cooling.alpha, by_document)
        ends = [[first_alpha, first_beta], [last_alpha, last_beta]]
        first, last = portable.log(np.maximum(ends, 1))
        alpha, beta = portable.exp(first + (last - first) * ((sweep - 1) / self.forming))
        return Heat(alpha, beta)

    def learns(self, sweep: int) -> bool:
        """Return whether the priors are learned after this sweep.

        They are every few sweeps between forming and averaging, and at least once.
        """
        first = max(self.forming, 1)
        last = max(self.burn_in, 1)
        regular = range(first + -first % self.learn_every, last + 1, self.learn_every)
        return sweep in regular if regular else sweep == last

    def measures(self, sweep: int) -> bool:
        return sweep % MEASURE_EVERY == 0 or sweep == self.sweeps

    def averages(self, sweep: int) -> bool:
        return sweep > self.burn_in and (self.sweeps - sweep) % self.average_every == 0

    def cut_short(self, sweep: int) -> "Schedule":
        """End burn-in here, if the topics have formed, and average for as long in proportion."""
        if not self.forming < sweep < self.burn_in:
            return self
        return self._replace(burn_in=sweep, sweeps=min(self.sweeps, int(sweep / BURN_IN) + 1))


def _sweeps_after_vote(size: CorpusSize, reheats: bool) -> int:
    if reheats and MOST_EXACT_TOKENS <= size.tokens < FEWEST_DRAWS // SWEEPS_AFTER_VOTE:
        return min(FEWEST_DRAWS // size.tokens, MOST_SWEEPS_AFTER_VOTE)
    sweeps = int(SWEEPS_AFTER_VOTE * math.sqrt(min(FULL_RUN_TOKENS / size.tokens, 1)))
    return max(sweeps, FEWEST_SWEEPS_AFTER_VOTE)


def _may_cool(settings: EngineSettings) -> bool:
    """Return whether cooling would upset neither fixed priors nor an earlier model's topics."""
    return settings.learn_priors and not settings.start_kind.inherits_topics
