"""Messages and progress on standard error: a bar on a terminal, a few plain lines elsewhere."""

import logging
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from topiccli.progress import OnProgress, Progress, ignore

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FIRST_LINE_SECONDS = 2.0


def printable(text: str) -> str:
    """Users' text with the characters that a terminal would obey spelled out."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


@contextmanager
def reporting(quiet: bool = False, level: int = logging.INFO) -> Iterator[OnProgress]:
    """Show the `topiccli` logger's messages from a level up, and give the progress listener."""
    logger = logging.getLogger("topiccli")
    handler = logging.NullHandler() if quiet else _Messages()
    logger.addHandler(handler)
    logger.setLevel(level)
    bar = _Bar()
    try:
        if sys.stderr.isatty() and not quiet:
            yield bar
        else:
            yield ignore if quiet or level > logging.INFO else _Lines()
    finally:
        bar.close()
        logger.removeHandler(handler)


class _Clock:
    """Words the progress of a stage, with the time left at its pace so far."""

    def __init__(self, first: Progress) -> None:
        self.first, self.started = first, time.monotonic()

    def elapsed(self) -> float:
        return time.monotonic() - self.started

    def describe(self, progress: Progress) -> str:
        done, total = progress.done, progress.total
        parts = [f"{done:,}" if total is None else f"{done:,}/{total:,}"]
        if progress.objective is not None:
            parts.append(f"objective {progress.objective:.4f}")
        if total is not None and self.first.done < done < total:
            left = round(self.elapsed() * (total - done) / (done - self.first.done))
            parts.append(f"up to {left // 60}:{left % 60:02} left")
        return ", ".join(parts)


class _Lines:
    """A line at doubling intervals, so that a night's log stays short."""

    def __init__(self) -> None:
        self._clock: _Clock | None = None
        self._due = 0.0

    def __call__(self, progress: Progress) -> None:
        if self._clock is None or self._clock.first.stage != progress.stage:
            self._clock, self._due = _Clock(progress), _FIRST_LINE_SECONDS
        if self._clock.elapsed() >= self._due:
            self._due = 2 * self._clock.elapsed()
            say(f"{progress.stage}: {self._clock.describe(progress)}")


class _Bar:
    """One transient bar for the stage at hand. It starts with the first progress record."""

    def __init__(self) -> None:
        self._clock: _Clock | None = None
        self._bar: Any = None

    def __call__(self, progress: Progress) -> None:
        if self._clock is None or self._clock.first.stage != progress.stage:
            from rich import progress as rich
            from rich.console import Console

            self.close()
            self._clock = _Clock(progress)
            self._bar = rich.Progress(
                rich.TextColumn("{task.description}", markup=False),
                rich.BarColumn(24),
                rich.TextColumn("{task.fields[facts]}", markup=False),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
                refresh_per_second=4,
            )
            self._bar.add_task(progress.stage, facts="", total=None)
            self._bar.start()
        facts = self._clock.describe(progress)
        task = self._bar.task_ids[0]
        self._bar.update(task, completed=progress.done, total=progress.total, facts=facts)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
