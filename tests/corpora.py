"""Corpora drawn from planted topics, and ways to compare what is made of them."""

import os
import shutil
import subprocess
import sys

import numpy as np

from topiccli.config.settings import TrainingSettings
from topiccli.corpus.counts import Counts
from topiccli.engines.engine import EngineSettings, StartKind
from topiccli.runtime.ragged import offsets_of

AS_IS = {"lines": True, "pretokenized": True, "stopwords": "none", "min_docs": 1, "max_share": 1.0}
AS_IS_FLAGS = ["--lines", "--pretokenized", "--stopwords=none", "--min-docs=1", "--max-share=1"]
TOPICCLI = [sys.executable, "-m", "topiccli"]


def planted(documents, words=300, topics=6, length=50, seed=0):
    """A dense documents x words table of counts."""
    rng = np.random.default_rng(seed)
    phi = np.random.default_rng(words).dirichlet(np.full(words, 0.05), topics)
    theta = rng.dirichlet(np.full(topics, 0.1), documents)
    return rng.multinomial(rng.integers(length // 2, length * 3 // 2, documents), theta @ phi)


def counts_of(table):
    rows, words = np.nonzero(table)
    offsets = offsets_of(np.count_nonzero(table, axis=1))
    return Counts(offsets, words.astype("u4"), table[rows, words].astype("u4"), table.shape[1])


def write_lines(path, table):
    names = np.array([f"w{word}" for word in range(table.shape[1])], object)
    path.write_text("".join(" ".join(np.repeat(names, row)) + "\n" for row in table))
    return path


def settings_of(topics, words, alpha=0.3, beta=0.05, **more):
    """`more` has fields of `EngineSettings` and of its `training`."""
    training = {key: more.pop(key) for key in TrainingSettings.__struct_fields__ if key in more}
    return EngineSettings(
        topics=topics,
        seed=0,
        alpha=np.resize(alpha, topics),
        beta=np.resize(beta, words),
        training=TrainingSettings(**training),
        **{"learn_priors": False, "start_kind": StartKind.FRESH} | more,
    )


def saved(state):
    """Return a copy of an engine's state as a checkpoint gives it back, with its blocks joined."""
    return {
        name: np.array(value) if isinstance(value, np.ndarray) else np.concatenate(list(value))
        for name, value in state.items()
    }


def share(source, target):
    """Give a large file a second name, or where that cannot be done, a copy."""
    try:
        os.link(source.resolve(), target)
    except OSError:
        shutil.copy(source, target)


def files_of(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.name != "run.json"}


def run(*arguments, env=None, **options):
    """A command line in a process of its own."""
    command = [*TOPICCLI, *map(str, arguments)]
    environment = os.environ | (env or {})
    return subprocess.run(
        command, env=environment, capture_output=True, encoding="utf-8", **options
    )
