"""What every estimator takes and gives: settings and a start in, an estimate out."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal, NamedTuple, get_args

import numpy as np

from topiccli.config.settings import TrainingSettings
from topiccli.corpus.counts import Counts
from topiccli.engines.document_priors import DocumentPriors
from topiccli.engines.signatures import Signatures
from topiccli.engines.state import State, StateToSave
from topiccli.kernels.layout import padded
from topiccli.runtime.cluster import Remote

VoterKind = Literal["lda", "mixture", "layout"]
_VOTER_KINDS: tuple[VoterKind, ...] = get_args(VoterKind)


class StartKind(Enum):
    """What is known of the topics before the counts are seen."""

    FRESH = auto()
    """Nothing."""
    SEEDED = auto()
    """Seed words, which are the `prior_counts`. The `guide_counts` are the words that occur
    with them."""
    FROM_MODEL = auto()
    """An earlier model, whose counts are the `guide_counts`. Any seed words add theirs."""
    UPDATE = auto()
    """The model being updated, whose counts are the `prior_counts`. Any seed words guide it."""

    @property
    def inherits_topics(self) -> bool:
        """Whether an earlier model says what each topic is."""
        return self in (StartKind.FROM_MODEL, StartKind.UPDATE)

    @property
    def has_guide_counts(self) -> bool:
        return self in (StartKind.SEEDED, StartKind.FROM_MODEL)


@dataclass(frozen=True, kw_only=True)
class EngineSettings:
    """All that shapes a result, besides the counts. Tables are float32, words x width."""

    topics: int
    seed: int
    alpha: np.ndarray
    beta: np.ndarray
    learn_priors: bool
    training: TrainingSettings
    start_kind: StartKind
    prior_counts: np.ndarray | None = None
    """Added to beta, topic by topic. They are part of the model, so φ holds them."""
    guide_counts: np.ndarray | None = None
    """Every Gibbs draw leans on them too, but no estimate holds them."""
    document_priors: DocumentPriors | None = None
    """None if every document has `alpha`."""

    def prior_totals(self) -> np.ndarray:
        """Return `prior_counts` summed over the words."""
        if self.prior_counts is None:
            return np.zeros(self.topics)
        return column_sums(self.prior_counts, self.topics)


def column_sums(table: np.ndarray, topics: int) -> np.ndarray:
    return table.sum(axis=0, dtype=np.float64)[:topics]


class Workers(NamedTuple):
    """Where the work runs. It never changes a result."""

    threads: int = 1
    remote: Remote | None = None


ONE_THREAD = Workers()


class Vote(NamedTuple):
    """What outlasts a vote, and so goes into every later checkpoint."""

    voters: VoterKind
    signatures: Signatures
    """Of each voter's topics in turn."""
    rows: np.ndarray
    """Some of the documents that the voters saw."""
    document_topics: np.ndarray
    """Voters x `rows`: the topic that each gave most of each document."""
    pseudocounts: np.ndarray | None
    """For very short documents: the vote's counts, on which every draw of the last chain leans."""

    @property
    def runs(self) -> int:
        return len(self.document_topics)

    def state(self) -> StateToSave:
        state: StateToSave = {
            "vote-kind": np.array([_VOTER_KINDS.index(self.voters)]),
            "vote-words": self.signatures.words,
            "vote-weights": self.signatures.weights,
            "vote-rows": self.rows,
            "vote-document-topics": self.document_topics,
        }
        if self.pseudocounts is not None:
            state["vote-pseudocounts"] = self.pseudocounts
        return state

    @classmethod
    def restored(cls, state: State) -> "Vote | None":
        """Return the vote that a checkpoint holds, if it holds one."""
        if "vote-words" not in state:
            return None
        pseudocounts = state.get("vote-pseudocounts")
        return cls(
            voters=_VOTER_KINDS[state["vote-kind"].item()],
            signatures=Signatures(np.array(state["vote-words"]), np.array(state["vote-weights"])),
            rows=np.array(state["vote-rows"]),
            document_topics=np.array(state["vote-document-topics"]),
            pseudocounts=None if pseudocounts is None else padded(pseudocounts),
        )


class Start(NamedTuple):
    """Where an engine begins, as a function in `engines/start/` found it."""

    alpha: np.ndarray
    beta_scale: float = 1.0
    """The factor of `EngineSettings.beta`."""
    word_topic_counts: np.ndarray | None = None
    """n[w,k], which the engine may use up. Without it, a Gibbs chain starts from chance."""
    vote: Vote | None = None
    document_priors: DocumentPriors | None = None
    """Those of `EngineSettings`, if the start has added to what they know."""


class Estimate(NamedTuple):
    word_topic_sums: np.ndarray
    """Words x width. Divided by `samples`, they are the expected counts n[w,k]."""
    samples: int = 1
    alpha: np.ndarray | None = None
    beta_scale: float | None = None
    """The factor of `EngineSettings.beta`, as learned. PLSA has neither prior."""
    theta: Iterable[np.ndarray] | None = None
    """In blocks of rows. None if θ is to be inferred from φ."""
    document_priors: DocumentPriors | None = None
    vote: Vote | None = None


class Engine(ABC):
    """An estimator that `training/loop.py` runs a step at a time."""

    default_tolerance: float
    steps_per_iteration = 1
    steps: int
    """How many are done."""
    last_step: int
    """Where the run ends, as now planned."""
    objective: float | None = None
    """Per token, or None after a step that did not measure it."""

    @abstractmethod
    def __init__(
        self,
        counts: Counts,
        settings: EngineSettings,
        start: Start,
        workers: Workers,
        state: State | None = None,
    ) -> None:
        """Begin at `start`, or go on from `state`, in which case `start` has only its vote."""

    @property
    def iteration(self) -> int:
        """The iterations that are done, as the setting `iterations` counts them."""
        return self.steps // self.steps_per_iteration

    @abstractmethod
    def step(self) -> None: ...

    @abstractmethod
    def state(self) -> StateToSave:
        """Return all that is needed to go on to the bytes of an unbroken run."""

    @abstractmethod
    def estimate(self) -> Estimate: ...

    def stop_early(self) -> None:
        """Bring `last_step` forward, as the objective has levelled off."""
        self.last_step = self.steps

    def _steps_state(self) -> dict[str, np.ndarray]:
        return {"steps": np.array([self.steps]), "last_step": np.array([self.last_step])}

    def _restore_steps(self, state: State) -> None:
        self.steps = state["steps"].item()
        self.last_step = state["last_step"].item()
