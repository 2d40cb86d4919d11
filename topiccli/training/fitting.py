"""From counts and settings to an estimate: the choice of engine, the loop and its checkpoints."""

import logging
import time
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from topiccli.corpus.counts import Counts
from topiccli.engines.engine import Engine, Estimate, Settings
from topiccli.progress import OnProgress, Progress
from topiccli.training.checkpoints import Checkpoints
from topiccli.training.loop import History, iterate

log = logging.getLogger(__name__)


class Fitted(NamedTuple):
    estimate: Estimate
    history: History
    seconds: dict[str, float]


def fit(
    build: Callable[..., Engine],
    counts: Counts,
    settings: Settings,
    tolerance: float | None,
    checkpoints: Checkpoints,
    threads: int,
    progress: OnProgress,
) -> Fitted:
    state, history = checkpoints.load()
    progress(Progress("Starting", 0))
    started = time.monotonic()
    engine = build(counts, settings, state, threads)
    if state is not None:
        log.info("Resuming from step %d of %d.", engine.steps, engine.last_step)
    del state
    ready = time.monotonic()
    with closing(
        checkpoints.guard(iterate(engine, history, tolerance), engine, history)
    ) as records:
        for record in records:
            progress(record)
    seconds = {"start": ready - started, "iterations": time.monotonic() - ready}
    return Fitted(engine.estimate(), history, seconds)
