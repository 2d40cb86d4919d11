"""How much work the Gibbs sampler's blocks offer to more threads than this machine has."""

import cProfile
import pstats
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.report import table_head, table_line
from topiccli.config.settings import TrainingSettings
from topiccli.corpus.corpus import open_store
from topiccli.engines.engine import EngineSettings, Start, StartKind, Workers
from topiccli.engines.gibbs.partition import groups_for, partition_tokens
from topiccli.engines.gibbs.sampler import Gibbs

THREADS, SWEEPS = 32, 20


def blocks(stores: dict[str, Path], topics: int) -> Iterator[str]:
    yield table_head("Size", "Grid", "Balance", "Serial share", f"Projected for {THREADS} threads")
    for name, path in stores.items():
        counts = open_store(path).counts
        groups = groups_for(int(counts.lengths().sum()))
        partition = partition_tokens(counts, groups, by_word=False)
        rounds = (partition.stops - partition.starts).reshape(groups, groups)
        balance = rounds.mean(axis=1).sum() / rounds.max(axis=1).sum()
        settings = EngineSettings(
            topics=topics,
            seed=0,
            alpha=np.full(topics, 0.04),
            beta=np.full(counts.vocabulary_size, 0.01),
            learn_priors=True,
            training=TrainingSettings(iterations=SWEEPS),
            start_kind=StartKind.FRESH,
        )
        serial = _serial_share(Gibbs(counts, settings, Start(settings.alpha), Workers()))
        speedup = 1 / (serial + (1 - serial) / (min(groups, THREADS) * balance))
        figures = f"{balance:.1%}", f"{serial:.2%}", f"{speedup:.1f}x"
        yield table_line(name, f"{groups} x {groups}", *figures)


def _serial_share(gibbs: Gibbs) -> float:
    """Of a whole run on one thread, the time outside the parts that threads would share."""
    with cProfile.Profile() as profile:
        while gibbs.steps < gibbs.last_step:
            gibbs.step()
    calls = pstats.Stats(profile).get_stats_profile().func_profiles
    return 1 - calls["thread_map"].cumtime / calls["step"].cumtime
