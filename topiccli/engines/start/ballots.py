"""Running voters on threads or on a cluster, and keeping their ballots across a checkpoint."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from topiccli.engines.engine import EngineSettings, Workers
from topiccli.engines.start.sample import DocumentSample
from topiccli.engines.start.voters import LdaBallot, MixtureBallot
from topiccli.engines.state import State, StateToSave
from topiccli.kernels.layout import width_of
from topiccli.runtime.threads import finish, in_turns

Ballot = TypeVar("Ballot", LdaBallot, MixtureBallot)
Voter = Callable[[EngineSettings, int, DocumentSample], Generator[None, None, Ballot]]

_VOTER_BYTES = 2**28
"""Beyond three, only so many voters run at once as have their tables within this."""


@dataclass
class Ballots:
    """Those cast so far, in the order of their runs."""

    mixture: list[MixtureBallot] = field(default_factory=list)
    lda: list[LdaBallot] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.mixture) + len(self.lda)

    def state(self) -> StateToSave:
        return _state_of(self.mixture, "mixture") | _state_of(self.lda, "lda")

    @classmethod
    def restored(cls, state: State) -> "Ballots":
        return cls(_read(state, "mixture", MixtureBallot), _read(state, "lda", LdaBallot))


def _state_of(ballots: list[Ballot], prefix: str) -> StateToSave:
    state: StateToSave = {f"{prefix}-runs": np.array([len(ballots)])}
    for run, ballot in enumerate(ballots):
        state |= {f"{prefix}-{run}-{name}": array for name, array in ballot._asdict().items()}
    return state


def _read(state: State, prefix: str, kind: type[Ballot]) -> list[Ballot]:
    return [
        kind(**{name: np.array(state[f"{prefix}-{run}-{name}"]) for name in kind._fields})
        for run in range(state[f"{prefix}-runs"].item())
    ]


def run_voters(
    voter: Voter[Ballot],
    runs: range,
    settings: EngineSettings,
    sample: DocumentSample,
    workers: Workers,
) -> Iterator[list[Ballot]]:
    """Yield the ballots of these runs in order, a few at a time.

    On threads it yields about once a second, even with no new ballot, so that the caller can stop.
    """
    if workers.remote and runs:
        path = workers.remote.scratch.absolute() / "sample"
        if not path.exists():
            sample.save(path)
        task = partial(_vote_on_worker, voter, settings, path)
        return ([ballot] for ballot in workers.remote.cluster(task, runs))
    table_rows = sample.counts.documents + sample.counts.vocabulary_size
    most_threads = 3 + _VOTER_BYTES // (2 * table_rows * width_of(settings.topics))
    voters = [voter(settings, run, sample) for run in runs]
    return in_turns(voters, min(workers.threads, most_threads))


def _vote_on_worker(voter: Voter[Ballot], settings: EngineSettings, path: Path, run: int) -> Ballot:
    return finish(voter(settings, run, DocumentSample.load(path)))
