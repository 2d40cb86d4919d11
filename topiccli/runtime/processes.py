"""A `map` over local processes that never outlive the run."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from topiccli.errors import RunError

_tasks: list[Callable[[], Any]] = []  # in a fork, which inherits them with no pickling


def process_map(
    function: Callable[[Any], Any], items: Iterable[Any], processes: int
) -> Iterator[Any]:
    lifeline, held_end = os.pipe()
    # Any other start method runs the caller's main script again in each process.
    context = multiprocessing.get_context("fork")
    tasks: list[Callable[[], Any]] = [partial(function, item) for item in items]
    pool = ProcessPoolExecutor(processes, context, _start, (lifeline, held_end, tasks))
    try:
        futures = [pool.submit(_run, number) for number in range(len(tasks))]
        futures.reverse()
        while futures:
            yield futures.pop().result()
        pool.shutdown()
    except BrokenProcessPool:
        raise RunError("A reading process died. If memory ran out, lower --threads.") from None
    finally:
        os.close(held_end)
        pool.shutdown()
        os.close(lifeline)


def _run(number: int) -> Any:
    return _tasks[number]()


def _start(lifeline: int, held_end: int, tasks: list[Callable[[], Any]]) -> None:
    """End when the parent lets go of the pipe, even by a kill: a fork also holds its lock."""

    def watch() -> None:
        os.read(lifeline, 1)
        os._exit(1)

    os.close(held_end)
    _tasks[:] = tasks
    _move_apart()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


def _move_apart() -> None:
    """Linux may leave forks on one core for a second. Each starts on its own, and is then free."""
    number = int(multiprocessing.current_process().name.rpartition("-")[2].rpartition(":")[2])
    if hasattr(os, "sched_setaffinity"):
        with suppress(OSError):
            cores = sorted(os.sched_getaffinity(0))
            os.sched_setaffinity(0, [cores[(os.getppid() + number) % len(cores)]])
            os.sched_setaffinity(0, cores)
