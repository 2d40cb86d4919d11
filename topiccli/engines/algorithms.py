"""What each algorithm can do. Importing this loads no engine, and so no numba.

To add one, write an `Engine`, describe it here, and allow its name in `config/settings.py`.
"""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from topiccli.engines.engine import Engine


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    name: str
    description: str
    objective: str
    engine_path: str
    """Its `Engine` class as `module:Class`, below `topiccli.engines`."""
    memory_grows_with: Literal["tokens", "documents", "nonzeros", "words"]
    can_update: bool = True
    runs_on_cluster: bool = False
    votes: bool = False
    """Whether it starts from a vote of short chains. The others start from one short chain."""

    @property
    def engine(self) -> "type[Engine]":
        """Import and return its `Engine` class."""
        engine: type[Engine] = resolve_name(f"topiccli.engines.{self.engine_path}")
        return engine


_ALL = (
    Algorithm(
        name="lda",
        description="LDA by Gibbs sampling",
        objective="log joint probability",
        engine_path="gibbs.sampler:Gibbs",
        memory_grows_with="tokens",
        runs_on_cluster=True,
        votes=True,
    ),
    Algorithm(
        name="plsa",
        description="PLSA by EM",
        objective="log-likelihood",
        engine_path="em.plsa:Plsa",
        memory_grows_with="documents",
        can_update=False,
        runs_on_cluster=True,
    ),
    Algorithm(
        name="lda-vb",
        description="LDA by variational EM",
        objective="evidence lower bound",
        engine_path="em.variational:Variational",
        memory_grows_with="nonzeros",
        runs_on_cluster=True,
    ),
    Algorithm(
        name="lda-online",
        description="LDA by online variational inference",
        objective="evidence lower bound",
        engine_path="em.online:Online",
        memory_grows_with="words",
    ),
)
ALGORITHMS = {algorithm.name: algorithm for algorithm in _ALL}
