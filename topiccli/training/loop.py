"""From counts and settings to an estimate: find a start, and step an engine from it to its end."""

import logging
import math
import time
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.engines.algorithms import Algorithm
from topiccli.engines.embedding.priors import EmbeddingPriors
from topiccli.engines.embedding.start import embedding_start
from topiccli.engines.engine import (
    Engine,
    EngineSettings,
    Estimate,
    Start,
    Vote,
)
from topiccli.engines.start.short_chain import short_chain_start
from topiccli.engines.start.vote import voted_start
from topiccli.engines.state import Pause, StateToSave, carry_on
from topiccli.errors import RunError
from topiccli.messages import option
from topiccli.progress import Progress
from topiccli.training.checkpoints import Checkpoints, History
from topiccli.training.resources import Resources

log = logging.getLogger(__name__)

TRAINING = "Training"
"""The stage in which the engine runs, for progress and for checkpoints."""
WINDOW = 5
"""Over so many measurements the objective must have levelled off."""


class EngineRun(NamedTuple):
    estimate: Estimate
    history: History
    seconds: dict[str, float]
    """Of the start and of the iterations."""


def run_engine(
    algorithm: Algorithm,
    counts: Counts,
    settings: EngineSettings,
    resources: Resources = Resources(),  # noqa: B008
    *,
    store: Path | None = None,
    fingerprint: str = "",
    start: Start | None = None,
    first_counts: np.ndarray | None = None,
) -> EngineRun:
    """Run an algorithm to its end, going on from a checkpoint if this run has left one.

    A cluster reads the counts from the folder `store`. A checkpoint is known by the `fingerprint`
    of the counts and settings. Without a `start`, one is sought. If that would be a start from
    chance, the tokens are drawn from any `first_counts` instead.
    """
    workers = resources.workers(store)
    checkpoints = Checkpoints(resources.checkpoints, fingerprint) if resources.checkpoints else None
    saved = checkpoints.load() if checkpoints else None
    if saved:
        log.info("Resuming from step %d of the %s.", saved.step, saved.stage.lower())
    history = saved.history if saved else []

    def pauses() -> AbstractContextManager[Pause]:
        if checkpoints:
            return checkpoints.pauses(resources.progress, history)
        return nullcontext(lambda progress, _: resources.progress(progress))

    resources.progress(Progress("Starting", 0))
    started = time.monotonic()
    if saved and saved.stage == TRAINING:
        start = Start(settings.alpha, vote=Vote.restored(saved.state))
        engine = algorithm.engine(counts, settings, start, workers, saved.state)
    elif start:
        engine = algorithm.engine(counts, settings, start, workers)
    else:
        with pauses() as pause:
            if isinstance(settings.document_priors, EmbeddingPriors):
                start = embedding_start(counts, settings, workers, pause)
            elif algorithm.votes:
                ballots = saved.state if saved else None
                start = voted_start(counts, settings, workers, pause, ballots)
            else:
                start = short_chain_start(counts, settings, workers, pause)
        if start.word_topic_counts is None:
            start = start._replace(word_topic_counts=first_counts)
        engine = algorithm.engine(counts, settings, start, workers)
    vote = start.vote
    del start, saved  # Both hold tables that the engine needs no more.

    ready = time.monotonic()
    with pauses() as pause:
        iterate(engine, history, settings.training.tolerance, pause, vote)
    seconds = {"start": ready - started, "iterations": time.monotonic() - ready}

    estimate = engine.estimate()
    if vote:
        estimate = estimate._replace(vote=vote._replace(pseudocounts=None))
    return EngineRun(estimate, history, seconds)


def iterate(
    engine: Engine,
    history: History,
    tolerance: float | None,
    pause: Pause = carry_on,
    vote: Vote | None = None,
) -> None:
    """Step to the end, adding to `history`. It pauses after each step, with `vote` in its state."""

    def state() -> StateToSave:
        return engine.state() | (vote.state() if vote else {})

    if tolerance is None:
        tolerance = engine.default_tolerance
    while engine.steps < engine.last_step:
        engine.step()
        if engine.objective is not None:
            if not math.isfinite(engine.objective):
                raise RunError(
                    "Training gave a number that is not finite. Try a larger"
                    f" {option('alpha')} and {option('beta')}."
                )
            history.append((engine.iteration, engine.objective))
            if has_levelled_off(history, tolerance):
                engine.stop_early()
        _, objective = history[-1] if history else (0, None)
        pause(Progress(TRAINING, engine.steps, engine.last_step, objective), state)


def has_levelled_off(history: History, tolerance: float) -> bool:
    """Return whether the objective lately gained under `tolerance` of itself per iteration."""
    if tolerance == 0 or len(history) <= WINDOW:
        return False
    then, before = history[-1 - WINDOW]
    now, after = history[-1]
    return after - before <= tolerance * abs(before) * (now - then)
