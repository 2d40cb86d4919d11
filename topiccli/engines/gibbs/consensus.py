"""The default LDA: short chains vote on the topics, and one last chain settles the result."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from topiccli.corpus.corpus import COUNT_FILES
from topiccli.corpus.counts import Counts
from topiccli.engines.engine import Engine, EngineSettings, Estimate, Saved, State
from topiccli.engines.gibbs.plan import LDA_RUNS, MIXTURE_RUNS, PILOT_RUNS, runs_for
from topiccli.engines.gibbs.sampler import Gibbs
from topiccli.engines.gibbs.schedule import SETTLING_SWEEPS, Schedule
from topiccli.engines.gibbs.vote import signatures_of, stability, vote_on_documents, vote_on_topics
from topiccli.engines.gibbs.voters import (
    Ballot,
    Sample,
    Signatures,
    Voter,
    lda_voter,
    mixture_voter,
    nonzero_cells,
)
from topiccli.kernels.layout import padded, width_of
from topiccli.runtime.cluster import Remote
from topiccli.runtime.threads import finish, in_turns
from topiccli.storage.blobs import Draft

VOTER_SWEEPS, FEWEST_VOTER_SWEEPS, MOST_VOTER_SWEEPS = 0.3, 5, 300
"""An LDA voter's sweeps, as a share of the last chain's."""
FEWEST_DOCUMENTS, MOST_WORDS = 10, 300
"""A mixture is tried with so many documents a topic, of at most so many words on average."""
FILLED_FROM, LEAST_FILLED = 0.1, 0.55
"""A topic is filled by this part of an even share of the documents. So many must be."""
SHORT_TOKENS, SHORT_WEIGHT = 12, 0.5
"""Shorter documents cannot hold their topics, so draws lean on the vote's counts at this weight."""
_VOTER_BYTES, _STEPS_A_BALLOT = 2**28, 10


class Consensus(Engine):
    """Until the last chain starts, a step lets the voters work for a moment."""

    default_tolerance = Gibbs.default_tolerance

    def __init__(
        self,
        counts: Counts,
        settings: EngineSettings,
        state: State | None = None,
        threads: int = 1,
        remote: Remote | None = None,
    ) -> None:
        self._counts, self._settings, self._threads = counts, settings, threads
        self._remote, self._sweeps = remote, settings.iterations or SETTLING_SWEEPS
        self._ballots: list[Ballot] = []
        self._kept: dict[str, np.ndarray] = {}
        """What outlasts the vote."""
        self._last: Gibbs | None = None
        self._voting_steps = 0
        if runs_for(settings.topics, settings.runs, LDA_RUNS if settings.is_fresh else 1) == 1:
            self._last = Gibbs(counts, settings, state, threads)
        elif state is not None and "voted-words" in state:
            self._kept = {key: np.array(state[key]) for key in state if key.startswith("voted-")}
            self._settle(None, state)
        else:
            self._ballots, self._turns = _ballots_in(state or {}), self._voting()
        self._follow()

    @property
    def iteration(self) -> int:
        return self.steps - self._voting_steps

    def step(self) -> None:
        if self._last:
            self._last.step()
        else:
            next(self._turns, None)
        self._follow()

    def wind_up(self) -> None:
        assert self._last
        self._last.wind_up()
        self._follow()

    def state(self) -> Saved:
        if self._last:
            return {**self._kept, **self._last.state()}
        return {
            f"{run}-{field}": array
            for run, ballot in enumerate(self._ballots)
            for field, array in ballot._asdict().items()
        }

    def estimate(self) -> Estimate:
        assert self._last
        estimate, size = self._last.estimate(), self._settings.topics
        if not self._kept:
            return estimate
        voted = Signatures(self._kept["voted-words"], self._kept["voted-weights"])
        found = stability(Signatures.of(*nonzero_cells(estimate.word_topic_sums), size), voted)
        voters = "mixture" if self._kept["voted-on-documents"][0] else "lda"
        search = {"runs": len(voted.words) // size, "voters": voters}
        return estimate._replace(stability=found, search=search)

    def _follow(self) -> None:
        self.steps = _STEPS_A_BALLOT * len(self._ballots)
        self._voting_steps = max(self._voting_steps, self.steps)
        if self._last:
            self.steps, self.objective = self._voting_steps + self._last.steps, self._last.objective
        self.last_step = self._voting_steps + (self._last.last_step if self._last else self._sweeps)

    def _voting(self) -> Iterator[None]:
        """A few mixture voters go first, and tell which kind the rest are to be."""
        settings, sample = self._settings, Sample.of(self._counts, self._settings)
        ballots = self._ballots
        pilots = PILOT_RUNS if _may_be_mixture(sample.counts, settings) else 0
        yield from self._gather(sample, partial(mixture_voter, settings), pilots)
        if is_mixture := bool(pilots) and _is_filled(ballots[:pilots], settings.topics):
            runs = runs_for(settings.topics, settings.runs, MIXTURE_RUNS)
            yield from self._gather(sample, partial(mixture_voter, settings), runs)
            table = vote_on_documents(ballots := ballots[:runs], sample.counts)
        else:
            sweeps = np.clip(VOTER_SWEEPS * self._sweeps, FEWEST_VOTER_SWEEPS, MOST_VOTER_SWEEPS)
            runs = pilots + runs_for(settings.topics, settings.runs)
            yield from self._gather(sample, partial(lda_voter, settings, int(sweeps)), runs)
            table = vote_on_topics(
                ballots := ballots[pilots:], len(settings.beta), _steered(settings)
            )

        words, weights = signatures_of(ballots)
        self._kept = {"voted-words": words, "voted-weights": weights}
        self._kept["voted-on-documents"] = np.array([is_mixture, self._voting_steps])
        tokens = sample.counts.counts.sum()
        if is_mixture and tokens < SHORT_TOKENS * sample.counts.documents:
            weight = SHORT_WEIGHT * self._counts.word_totals().sum() / tokens
            self._kept["voted-counts"] = (table * weight).astype(np.float32)
        self._ballots = []
        del sample, ballots
        self._settle(table, None)

    def _gather(self, sample: Sample, voter: Callable[..., Voter], runs: int) -> Iterator[None]:
        """Until there are `runs` ballots."""
        jobs = [partial(voter, run) for run in range(len(self._ballots), runs)]
        self._voting_steps = max(_STEPS_A_BALLOT * runs, self._voting_steps)
        if self._remote and jobs:
            folder = self._remote.scratch.absolute() / "sample"
            if not folder.exists():
                for name, array in zip(COUNT_FILES, sample.counts[:3], strict=True):
                    Draft(folder).write_array(name, array)
            task = partial(_remotely, folder, sample.counts.vocabulary_size)
            turns: Iterator[list[Ballot]] = ([each] for each in self._remote.cluster(task, jobs))
        else:
            rows = sample.counts.documents + sample.counts.vocabulary_size
            most = 3 + _VOTER_BYTES // (2 * rows * width_of(self._settings.topics))
            turns = in_turns([job(sample) for job in jobs], min(self._threads, most))
        for ballots in turns:
            self._ballots += ballots
            yield

    def _settle(self, table: np.ndarray | None, state: State | None) -> None:
        is_mixture, self._voting_steps = self._kept["voted-on-documents"].tolist()
        settings = self._settings
        schedule = Schedule.settling(settings, reheats=settings.is_fresh and not is_mixture)
        if "voted-counts" in self._kept:
            settings = replace(settings, parent_counts=padded(self._kept["voted-counts"]))
        self._last = Gibbs(self._counts, settings, state, self._threads, schedule, table)


def _ballots_in(state: State) -> list[Ballot]:
    return [
        Ballot(*(np.array(state[f"{run}-{field}"]) for field in Ballot._fields))
        for run in range(len(state) // len(Ballot._fields))
    ]


def _steered(settings: EngineSettings) -> int:
    """The first so many topics are told apart by seed words, or all by an earlier model."""
    if not settings.is_fresh:
        return settings.topics
    return 0 if settings.seed_context is None else int(settings.seed_context.any(axis=0).sum())


def _may_be_mixture(counts: Counts, settings: EngineSettings) -> bool:
    has_enough = counts.documents >= FEWEST_DOCUMENTS * settings.topics
    is_brief = len(counts.words) <= MOST_WORDS * counts.documents
    return has_enough and is_brief and not _steered(settings)


def _is_filled(ballots: list[Ballot], topics: int) -> bool:
    """Whether the documents fall into about K kinds. A mixture leaves spare topics empty."""
    sizes = np.array([np.bincount(ballot.topics, minlength=topics) for ballot in ballots])
    return bool((sizes > FILLED_FROM * sizes.mean()).mean() >= LEAST_FILLED)


def _remotely(folder: Path, words: int, job: Callable[[Sample], Voter]) -> Ballot:
    offsets, columns, values = (np.load(folder / name) for name in COUNT_FILES)
    return finish(job(Sample(Counts(offsets, columns, values, words))))
