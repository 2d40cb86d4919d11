"""Checkpoints: enough to go on from the same step and end with the bytes of an unbroken run."""

import logging
import shutil
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from topiccli.engines.state import Pause, State, StateToSave
from topiccli.errors import InputError, RunError
from topiccli.progress import OnProgress, Progress
from topiccli.runtime.system import STOP_SIGNALS
from topiccli.storage.blobs import Draft
from topiccli.storage.publish import seal
from topiccli.storage.snapshot import Snapshot

log = logging.getLogger(__name__)

LEAST_SECONDS = 30.0
TIME_SHARE = 0.02
"""A slow checkpoint puts off the next one until it has cost only this share of the time."""

History = list[tuple[int, float]]
"""(iteration, objective per token) wherever it was measured."""


class Checkpoint(NamedTuple):
    stage: str
    """That of the `Progress` at which it was saved."""
    step: int
    state: State
    history: History


class _Interrupted(Exception):
    """Raised at a pause, to leave the work there."""


class Checkpoints:
    """Keeps at most one checkpoint in `folder`. `run` fingerprints the input and the settings."""

    def __init__(self, folder: Path, run: str) -> None:
        self._folder = folder
        self._run = run

    def load(self) -> Checkpoint | None:
        """Return the checkpoint of this run, if there is a whole one."""
        for folder in sorted(self._folder.glob("checkpoint-*"), reverse=True):
            try:
                snapshot = Snapshot(folder, "checkpoint")
                if snapshot.manifest.fingerprints["run"] == self._run:
                    files, details = snapshot.files(), snapshot.manifest.details
                    return Checkpoint(
                        stage=details["stage"],
                        step=details["step"],
                        state={Path(name).stem: files.array(name) for name in files},
                        history=[tuple(row) for row in details["history"]],
                    )
            except InputError:
                pass  # It was cut short, which the hashes show.
            shutil.rmtree(folder, ignore_errors=True)
        return None

    @contextmanager
    def pauses(self, show: OnProgress, history: History) -> Iterator[Pause]:
        """Give a `Pause` that shows progress and saves now and then.

        SIGINT and SIGTERM wait for the next pause, and take effect once its state is saved.
        """
        latest: tuple[Progress, Callable[[], StateToSave]] | None = None
        due = time.monotonic() + LEAST_SECONDS

        def save_latest() -> None:
            if latest:
                progress, state = latest
                self._save(progress, state, history)

        def pause(progress: Progress, state: Callable[[], StateToSave] | None) -> None:
            nonlocal latest, due
            latest = (progress, state) if state else None
            show(progress)
            if received:
                raise _Interrupted
            if (started := time.monotonic()) >= due:
                save_latest()
                now = time.monotonic()
                due = now + max(LEAST_SECONDS, (now - started) / TIME_SHARE)

        with _signals_held() as received:
            try:
                yield pause
            except _Interrupted:
                pass
            except RunError:
                save_latest()  # Work that a cluster failed to finish has changed nothing.
                raise
            if received:
                save_latest()
                log.info("Interrupted. Run the same command again to go on.")
        latest = None  # It holds the work's memory.

    def _save(self, progress: Progress, state: Callable[[], StateToSave], history: History) -> None:
        folder = self._folder / f"checkpoint-{progress.stage.lower()}-{progress.done:012}"
        if folder.exists():
            return
        details = {"stage": progress.stage, "step": progress.done, "history": history}
        try:
            for name, value in state().items():
                Draft(folder).write_array(f"{name}.npy", value)
            seal(folder, "checkpoint", {}, {"run": self._run}, details)
        except OSError as error:
            shutil.rmtree(folder, ignore_errors=True)
            log.warning("No checkpoint could be written: %s.", error.strerror)
            return
        for older in set(self._folder.glob("checkpoint-*")) - {folder}:
            shutil.rmtree(older, ignore_errors=True)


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
            for number in STOP_SIGNALS:
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    handlers.callback(signal.signal, number, signal.signal(number, hold))
        yield received
    if received:
        signal.raise_signal(received[0])
        raise KeyboardInterrupt  # The caller's own handler returned, but the run is over.
