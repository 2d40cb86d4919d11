"""What each algorithm can do. Importing this loads no engine, and so no numba."""

from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple


class Algorithm(NamedTuple):
    name: str
    description: str
    objective: str
    engine_path: str
    memory_grows_with: Literal["tokens", "documents", "nonzeros", "words"]
    has_priors: bool = True
    can_update: bool = True
    runs_on_cluster: bool = False
    takes_minibatches: bool = False
    takes_prevalence: bool = False
    votes: bool = False

    @property
    def engine(self) -> Any:
        """Its `Engine` class."""
        return resolve_name(f"topiccli.engines.{self.engine_path}")


_ELBO = "evidence lower bound"
_ALL = (
    Algorithm(
        *("lda", "LDA by Gibbs sampling", "log joint probability", "gibbs.consensus:Consensus"),
        "tokens",
        runs_on_cluster=True,
        takes_prevalence=True,
        votes=True,
    ),
    Algorithm(
        *("plsa", "PLSA by EM", "log-likelihood", "em.plsa:Plsa", "documents"),
        has_priors=False,
        can_update=False,
        runs_on_cluster=True,
    ),
    Algorithm(
        *("lda-vb", "LDA by variational EM", _ELBO, "em.variational:Variational", "nonzeros"),
        runs_on_cluster=True,
    ),
    Algorithm(
        *("lda-online", "LDA by online variational inference", _ELBO, "em.online:Online", "words"),
        takes_minibatches=True,
    ),
)
ALGORITHMS = {algorithm.name: algorithm for algorithm in _ALL}
