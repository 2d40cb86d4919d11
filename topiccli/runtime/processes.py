"""A `map` over local processes that never outlive the run."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, wait
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

from topiccli.errors import RunError
from topiccli.messages import command_line, on_command_line, option
from topiccli.runtime import system

_POLL_SECONDS = 0.2

_function: Callable[[Any], Any]  # in a worker, which gets it once and keeps what it has cached


def process_map(
    function: Callable[[Any], Any], items: Iterable[Any], processes: int
) -> Iterator[Any]:
    """Yield `function` of each item, in order. The caller's main script is not run again."""
    if multiprocessing.current_process().daemon:  # A worker of a `Pool` may have no children.
        yield from map(function, items)
        return
    if system.MAY_FORK:  # A fork has the items already, and needs only their places.
        inherited = list(items)
        function, items = partial(_call_on, function, inherited), range(len(inherited))
    lifeline, held_end = multiprocessing.Pipe(duplex=False)
    pool = _pool(processes, (function, lifeline, held_end))
    try:
        futures = deque(
            pool.submit(_run, item, on_command_line(), number if number < processes else None)
            for number, item in enumerate(items)
        )
        while futures:
            # Ctrl+C cannot break into a wait on Windows, so no wait is long.
            if wait([futures[0]], _POLL_SECONDS).done:
                yield futures.popleft().result()
        pool.shutdown()
    except BrokenExecutor:
        raise RunError(
            f"A process that was reading the input died. If memory ran out,"
            f" lower {option('threads')}."
        ) from None
    finally:
        held_end.close()
        pool.shutdown()
        lifeline.close()


def _call_on(function: Callable[[Any], Any], items: list[Any], place: int) -> Any:
    return function(items[place])


def _pool(processes: int, start_arguments: tuple[Any, ...]) -> Executor:
    if system.MAY_FORK:
        context = multiprocessing.get_context("fork")
        return ProcessPoolExecutor(processes, context, _start, start_arguments)
    # The standard library's other ways to start a process run the caller's main script again.
    import loky

    pool: Executor = loky.ProcessPoolExecutor(
        min(processes, system.MOST_PROCESSES), initializer=_start, initargs=start_arguments
    )
    return pool


def _start(function: Callable[[Any], Any], lifeline: Connection, held_end: Connection) -> None:
    """Set up a worker. It ends when the parent lets go of the pipe, as a killed one does."""
    global _function

    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    _function = function
    gc.freeze()  # A search for cycles would make a fork copy every page of its parent's objects.
    held_end.close()
    for number in system.STOP_SIGNALS:  # A key press reaches every process, and is the parent's.
        signal.signal(number, signal.SIG_DFL if number == signal.SIGTERM else signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _run(item: Any, is_command_line: bool, core: int | None) -> Any:
    if system.MAY_FORK and core is not None:
        _move_to(core)
    with command_line(is_command_line):
        return _function(item)


def _move_to(core: int) -> None:
    """Start on a core of one's own, and then be free. Linux may leave forks on one for a second."""
    with suppress(OSError):
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, [cores[(os.getppid() + core) % len(cores)]])
        os.sched_setaffinity(0, cores)
