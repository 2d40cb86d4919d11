"""Checkpoints: enough to go on from the same step and end with the bytes of an unbroken run."""

import logging
import shutil
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from topiccli.engines.engine import Engine, Estimate, State
from topiccli.errors import InputError, RunError
from topiccli.progress import OnProgress, Progress
from topiccli.storage.blobs import Draft
from topiccli.storage.publish import seal
from topiccli.storage.snapshot import Snapshot
from topiccli.training.loop import History, iterate

log = logging.getLogger(__name__)

LEAST_SECONDS = 30.0
TIME_SHARE = 0.02
"""A slow checkpoint puts off the next one until it has cost only this share of the time."""


class Checkpoints:
    """At most one checkpoint in `work`. `run` is the fingerprint of its input and settings."""

    def __init__(self, work: Path, run: str) -> None:
        self._work, self._run = work, run

    def load(self) -> tuple[State | None, History]:
        for folder in sorted(self._work.glob("checkpoint-*"), reverse=True):
            try:
                snapshot = Snapshot(folder, "checkpoint")
                if snapshot.manifest.fingerprints["run"] == self._run:
                    files = snapshot.files()
                    state = {Path(name).stem: files.array(name) for name in files}
                    return state, [tuple(row) for row in snapshot.manifest.details["history"]]
            except InputError:
                pass  # It was cut short, which the hashes show.
            shutil.rmtree(folder, ignore_errors=True)
        return None, []

    def clear(self, keep: Path | None = None) -> None:
        for folder in set(self._work.glob("checkpoint-*")) - {keep}:
            shutil.rmtree(folder, ignore_errors=True)

    def guard(
        self, records: Iterator[Progress], engine: Engine, history: History
    ) -> Generator[Progress, None, None]:
        """Pass the loop's records on. Save now and then, and when a signal or failure ends it."""
        due, first = time.monotonic() + LEAST_SECONDS, engine.steps
        with _signals_held() as received:
            try:
                for record in records:
                    yield record
                    if received or time.monotonic() >= due:
                        started = time.monotonic()
                        self._save(engine, history)
                        now = time.monotonic()
                        due = now + max(LEAST_SECONDS, (now - started) / TIME_SHARE)
                    if received:
                        log.info(
                            "Interrupted. The same command goes on from step %d.", engine.steps
                        )
                        return
            except RunError:
                # A pass that a cluster failed to finish has changed nothing.
                if engine.steps > first:
                    self._save(engine, history)
                raise

    def _save(self, engine: Engine, history: History) -> None:
        folder = self._work / f"checkpoint-{engine.steps:012}"
        if folder.exists() or not engine.steps:
            return
        try:
            for name, value in engine.state().items():
                Draft(folder).write_array(f"{name}.npy", value)
            seal(folder, "checkpoint", {}, {"run": self._run}, {"history": history})
        except OSError as error:
            shutil.rmtree(folder, ignore_errors=True)
            log.warning("No checkpoint could be written: %s.", error.strerror)
        else:
            self.clear(keep=folder)


def run_engine(
    build: Callable[..., Engine],
    tolerance: float | None,
    checkpoints: Checkpoints | None,
    progress: OnProgress,
) -> tuple[Estimate, History, dict[str, float]]:
    """To its end, from a checkpoint if there is one. `build` takes the state."""
    state, history = checkpoints.load() if checkpoints else (None, [])
    progress(Progress("Starting", 0))
    started, engine, ready = time.monotonic(), build(state), time.monotonic()
    if state is not None:
        log.info("Resuming from step %d of %d.", engine.steps, engine.last_step)
    del state
    steps = iterate(engine, history, tolerance)
    with closing(checkpoints.guard(steps, engine, history) if checkpoints else steps) as records:
        for record in records:
            progress(record)
    seconds = {"start": ready - started, "iterations": time.monotonic() - ready}
    return engine.estimate(), history, seconds


@contextmanager
def _signals_held() -> Iterator[list[int]]:
    """Hold back SIGINT or SIGTERM until the block ends. A second signal is not held."""
    received: list[int] = []
    handlers = ExitStack()

    def hold(number: int, _: object) -> None:
        received.append(number)
        handlers.close()

    with handlers:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    handlers.callback(signal.signal, number, signal.signal(number, hold))
        yield received
    if received:
        signal.raise_signal(received[0])
        raise KeyboardInterrupt  # The caller's own handler returned, but the run is over.
