"""One seed's runs on one corpus. Each is saved as it ends, and is not run again."""

import json
import os
import subprocess
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from itertools import compress, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.contenders import OURS, ROOT, TOPICCLI, run_driver
from benchmarks.job import Job
from benchmarks.labelled.corpus import Labelled
from benchmarks.labelled.scores import LEFT_OUT
from benchmarks.labelled.vectors import folder_of, vectors_of, write_texts
from benchmarks.process import CommandFailed, Usage, measure, thread_limits

OURS_BY_MEANING = "embeddings"
# Peer -> the module that it needs.
WORD_PEERS = {"tomotopy": "tomotopy", "gsdmm": "topica", "nmf": "sklearn"}
VECTOR_PEERS = {"bertopic": "bertopic", "umap": "umap"}
ITERATIONS = {"tomotopy": 1000, "gsdmm": 30, "nmf": 200}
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
    threads: int
    encoder: str | None

    def result(self, tool: str) -> Result:
        path = self._saved(tool) / f"{tool}-{self.seed}.npz"
        if not path.exists():
            if tool in WORD_PEERS:
                found, usage = self._word_peer(tool)
            elif tool in VECTOR_PEERS:
                found, usage = self._vector_peer(tool)
            else:
                found, usage = self._ours(tool)
            topics = np.full(len(self.corpus.texts), LEFT_OUT, np.int32)
            topics[self.corpus.kept(self.seed)] = found
            path.parent.mkdir(parents=True, exist_ok=True)
            np.savez(draft := path.with_name("draft.npz"), topics=topics, seconds=usage.seconds)
            draft.replace(path)
        with np.load(path) as saved:
            return Result(saved["topics"], float(saved["seconds"]))

    def _saved(self, tool: str) -> Path:
        """Return the folder of a tool's saved runs."""
        if self.encoder and tool in (OURS_BY_MEANING, *VECTOR_PEERS):
            return folder_of(self.corpus, self.encoder, self.results)
        return self.results / self.corpus.key

    @cached_property
    def _texts(self) -> Path:
        lines = compress(self.corpus.texts, self.corpus.kept(self.seed))
        return write_texts(self.work / "texts.txt", lines)

    @cached_property
    def _vectors(self) -> Path:
        assert self.encoder
        vectors = vectors_of(self.corpus, self.encoder, self.results)
        path = self.work / "vectors.npy"
        np.save(path, vectors[self.corpus.kept(self.seed)])
        return path

    @cached_property
    def _store(self) -> Path:
        store = self.work / "store"
        measure([*TOPICCLI, "prepare", self._texts, "--lines", "-o", store, "-q"])
        return store

    def _ours(self, tool: str) -> tuple[np.ndarray, Usage]:
        """With vectors it starts from the text, as its peers then do."""
        model = self.work / tool
        given: list[object] = (
            [self._store]
            if tool == OURS
            else [self._texts, "--lines", "--embeddings", self._vectors]
        )
        command = [*TOPICCLI, "train", *given, "-o", model, "-k", self.corpus.topics]
        command += ["--seed", self.seed, "--threads", self.threads, "-q", "--force"]
        if not self.smoke and not any(self._saved(tool).glob(f"{tool}-*")):
            measure(command)  # fills the kernel cache
        usage = measure(command, thread_limits(1))
        return np.load(model / "theta.npy").argmax(axis=1), usage

    def _vector_peer(self, tool: str) -> tuple[np.ndarray, Usage]:
        """Its time leaves out starting, importing and compiling."""
        server = _vector_server(self.python, self.threads)
        assert server.stdin and server.stdout
        beside_vectors = self._vectors.with_name(self._texts.name)
        print(self._job(beside_vectors, tool, iterations=0), file=server.stdin, flush=True)
        if not (seconds := server.stdout.readline()):
            raise CommandFailed([tool], "Its messages are above.")
        return np.load(self.work / "topics.npy"), Usage(float(seconds), peak_bytes=0)

    def _job(self, text: Path, tool: str, iterations: int) -> str:
        sizes = self.corpus.topics, iterations, self.threads, self.seed
        return json.dumps(asdict(Job(str(text), str(self.work), tool, *sizes)))

    def _word_peer(self, tool: str) -> tuple[np.ndarray, Usage]:
        """It gets the store's tokens. A document with none joins its largest topic."""
        offsets, words, counts = (
            np.load(self._store / f"{name}.npy") for name in ("offsets", "words", "counts")
        )
        has_tokens, tokens = np.diff(offsets) > 0, self.work / "tokens.txt"
        with tokens.open("w", encoding="utf-8") as file:
            for start, end in pairwise(np.unique(offsets)):
                print(*(f"w{n}" for n in words[start:end].repeat(counts[start:end])), file=file)
        iterations = SMOKE_ITERATIONS if self.smoke else ITERATIONS[tool]
        job = self._job(tokens, tool, iterations)
        usage = run_driver(self.python, "assign", self.threads, job)
        found = np.load(self.work / "topics.npy")
        topics = np.full(len(has_tokens), np.bincount(found).argmax())
        topics[has_tokens] = found
        return topics, usage


@cache
def _vector_server(python: Path, threads: int) -> "subprocess.Popen[str]":
    """Return the one process that runs the peers that take vectors. It ends with its input."""
    variables = {**os.environ, **thread_limits(threads), "NUMBA_NUM_THREADS": str(threads)}
    command = [str(python), "-m", "benchmarks.drivers.assign_by_vectors"]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=ROOT, env=variables)
