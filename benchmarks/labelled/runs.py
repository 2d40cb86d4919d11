"""One seed's runs on one corpus. Each is saved as it ends, and is not run again."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import compress, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.bench import THREADS
from benchmarks.contenders import OURS, TOPICCLI, run_driver
from benchmarks.job import Job
from benchmarks.labelled.corpus import Labelled
from benchmarks.labelled.scores import LEFT_OUT
from benchmarks.process import Usage, measure, thread_limits

# Contender -> the module that it needs, and its iterations.
PEERS = {"tomotopy": ("tomotopy", 1000), "gsdmm": ("topica", 30), "nmf": ("sklearn", 200)}
SMOKE_ITERATIONS = 10


class Result(NamedTuple):
    topics: np.ndarray  # of each document
    seconds: float


@dataclass
class Round:
    corpus: Labelled
    seed: int
    python: Path  # of the peers
    work: Path
    results: Path
    smoke: bool

    def result(self, tool: str) -> Result:
        path = self.results / self.corpus.key / f"{tool}-{self.seed}.npz"
        if not path.exists():
            found, usage = self._ours() if tool == OURS else self._peer(tool)
            topics = np.full(len(self.corpus.texts), LEFT_OUT, np.int32)
            topics[self.corpus.kept(self.seed)] = found
            path.parent.mkdir(parents=True, exist_ok=True)
            np.savez(draft := path.with_name("draft.npz"), topics=topics, seconds=usage.seconds)
            draft.replace(path)
        with np.load(path) as saved:
            return Result(saved["topics"], float(saved["seconds"]))

    @cached_property
    def _store(self) -> Path:
        text, store = self.work / "texts.txt", self.work / "store"
        lines = compress(self.corpus.texts, self.corpus.kept(self.seed))
        text.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        measure([*TOPICCLI, "prepare", text, "--lines", "-o", store, "-q"])
        return store

    def _ours(self) -> tuple[np.ndarray, Usage]:
        model = self.work / "model"
        command = [*TOPICCLI, "train", self._store, "-o", model, "-k", self.corpus.topics]
        command += ["--seed", self.seed, "--threads", THREADS, "-q", "--force"]
        if not self.smoke and not any(self.results.glob(f"{self.corpus.key}/{OURS}-*")):
            measure(command)  # fills the kernel cache
        usage = measure(command, thread_limits(THREADS))
        return np.load(model / "theta.npy").argmax(axis=1), usage

    def _peer(self, tool: str) -> tuple[np.ndarray, Usage]:
        """It gets the store's tokens. A document with none joins its largest topic."""
        offsets, words, counts = (
            np.load(self._store / f"{name}.npy") for name in ("offsets", "words", "counts")
        )
        has_tokens, tokens = np.diff(offsets) > 0, self.work / "tokens.txt"
        with tokens.open("w", encoding="utf-8") as file:
            for start, end in pairwise(np.unique(offsets)):
                print(*(f"w{n}" for n in words[start:end].repeat(counts[start:end])), file=file)
        iterations = SMOKE_ITERATIONS if self.smoke else PEERS[tool][1]
        sizes = self.corpus.topics, iterations, THREADS, self.seed
        job = Job(str(tokens), str(self.work), tool, *sizes)
        usage = run_driver(self.python, "assign", THREADS, json.dumps(asdict(job)))
        found = np.load(self.work / "topics.npy")
        topics = np.full(len(has_tokens), np.bincount(found).argmax())
        topics[has_tokens] = found
        return topics, usage
