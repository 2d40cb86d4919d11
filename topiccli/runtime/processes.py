"""A `map` over local processes that never outlive the run."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from typing import Any

from topiccli.errors import RunError


def process_map(
    function: Callable[[Any], Any], items: Iterable[Any], processes: int
) -> Iterator[Any]:
    lifeline, held_end = os.pipe()
    # Any other start method runs the caller's main script again in each process.
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(processes, context, _start, (lifeline, held_end))
    try:
        futures = [pool.submit(function, item) for item in items]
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


def _start(lifeline: int, held_end: int) -> None:
    """End when the parent lets go of the pipe, even by a kill: a fork also holds its lock."""

    def watch() -> None:
        os.read(lifeline, 1)
        os._exit(1)

    os.close(held_end)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
