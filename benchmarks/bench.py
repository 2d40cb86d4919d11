"""What the rows share: the corpus, the contenders, and the order in which they run."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from benchmarks import mallet, scorer
from benchmarks.contenders import OURS, RELEASE, WARP, Run, train_ours, train_peer
from benchmarks.job import Job, load_model
from benchmarks.peers import Peers
from benchmarks.report import Skipped

THREADS = 2
TUNING_SEEDS = 100
"""Seeds up to this are for trying out defaults. The benchmark's come after them."""
GIBBS_PEERS = ("tomotopy", "topica", "mallet")
LARGE_CORPUS = 2_000_000  # tokens

Contender = TypeVar("Contender")
Result = TypeVar("Result")


def alternate(
    contenders: Sequence[Contender], repeats: int, run: Callable[[Contender, int], Result]
) -> dict[Contender, list[Result]]:
    """Call `run(contender, seed)` in rounds, with seeds from 1. A new one leads each round."""
    results: dict[Contender, list[Result]] = {contender: [] for contender in contenders}
    for repeat in range(repeats):
        lead = repeat % len(contenders)
        for contender in (*contenders[lead:], *contenders[:lead]):
            results[contender].append(run(contender, repeat + 1))
    return results


@dataclass
class Bench:
    split: scorer.Split
    peers: Peers
    work: Path
    raw: Path | None
    seeds: int | None
    topics: int
    smoke: bool
    gensim: bool
    iterations: int = 0  # of the row `release`; 0 is the default
    release: Path | None = None  # the `topiccli` of an earlier release
    figure: Path | None = None  # where the row `curve` draws
    _default_runs: dict[tuple[str, int], Run] = field(default_factory=dict)

    @cached_property
    def tokens(self) -> int:
        return sum(map(len, self.split.train))

    @cached_property
    def train_file(self) -> Path:
        return self.write(self.split.train)

    @property
    def peer_sweeps(self) -> int:
        return 20 if self.smoke else 1000

    @property
    def peer_passes(self) -> int:
        """Of the variational peers; 10 is scikit-learn's default."""
        return 2 if self.smoke else 10

    def repeats(self, small: int, large: int | None = None) -> int:
        """The repeats asked for, or else a row's own number for a corpus of this size."""
        usual = large if large and self.tokens > LARGE_CORPUS else small
        return self.seeds or (1 if self.smoke else usual)

    def need(self, *names: str) -> list[str]:
        if present := self.peers.present(*names):
            return present
        raise Skipped(f"needs {' or '.join(names)}")

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.work))

    def write(self, documents: Iterable[scorer.Document]) -> Path:
        path = self.folder() / "documents.txt"
        path.write_text("".join(" ".join(tokens) + "\n" for tokens in documents), encoding="utf-8")
        return path

    def train(
        self,
        tool: str,
        algorithm: str,
        iterations: int,
        threads: int,
        seed: int,
        topics: int | None = None,
        fixed_priors: bool = False,
        votes: bool = False,
    ) -> Run:
        files = str(self.train_file), str(self.folder())
        seed += TUNING_SEEDS
        job = Job(*files, algorithm, topics or self.topics, iterations, threads, seed, fixed_priors)
        if tool == OURS:
            return train_ours(job, votes=votes)
        if tool == RELEASE:
            return train_ours(job, [self.release], votes=votes)
        if tool == WARP:
            return train_peer(self.peers.python, "topica", replace(job, algorithm="warp"))
        if tool == "mallet" and self.peers.mallet:
            return mallet.train(self.peers.mallet, job)
        return train_peer(self.peers.python, tool, job)

    def warm_up(self, algorithm: str, iterations: int) -> None:
        """Fill topiccli's kernel cache with an untimed run on at most a million tokens."""
        share = min(1_000_000 / self.tokens, 1)
        corpus = self.write(self.split.train[: int(len(self.split.train) * share)])
        files = str(corpus), str(self.folder())
        train_ours(Job(*files, algorithm, self.topics, iterations, THREADS, seed=0))

    def default_run(self, tool: str, seed: int) -> Run:
        """The headline's run, which the memory and inference rows use too."""
        if not self._default_runs:
            self.warm_up("lda", iterations=0)
        if (tool, seed) not in self._default_runs:
            iterations = {OURS: 0, "gensim": self.peer_passes}.get(tool, self.peer_sweeps)
            self._default_runs[tool, seed] = self.train(tool, "lda", iterations, THREADS, seed)
        return self._default_runs[tool, seed]

    def score(self, run: Run) -> scorer.Score:
        return scorer.score(*load_model(run.folder), self.split)
