"""Threads that run the parts of a job. They choose where a part runs, never what it computes."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from itertools import count, takewhile
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

TURN_SECONDS = 1.0


@cache
def _pool(size: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(size, "topiccli")


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> list[Result]:
    """Return `function` of each item, in order. The calling thread is one of the workers."""
    if threads == 1:
        return [function(item) for item in items]
    jobs = list(enumerate(items))
    results: list[Any] = [None] * len(jobs)
    queue = iter(jobs)

    def work() -> None:
        for index, item in queue:
            results[index] = function(item)

    others = [_pool(threads - 1).submit(work) for _ in range(min(threads, len(jobs)) - 1)]
    try:
        work()
    finally:
        jobs.clear()
        # One that has not started has nothing left to do.
        others = [other for other in others if not other.cancel()]
        wait(others)
    for other in others:
        other.result()
    return results


def in_turns(jobs: list[Generator[None, None, Result]], threads: int) -> Iterator[list[Result]]:
    """Run generators, a thread each, and pause now and then with the next results in order.

    Nothing runs during a pause, so the caller may stop there for good.
    """
    waiting = deque(enumerate(jobs))
    given = 0
    results: dict[int, Result] = {}

    def work(deadline: float) -> None:
        while True:
            try:
                index, job = waiting.popleft()
            except IndexError:
                return
            try:
                next(job)
                while time.monotonic() < deadline:
                    next(job)
            except StopIteration as end:
                results[index] = end.value
            else:
                waiting.appendleft((index, job))
            if time.monotonic() >= deadline:
                return

    while given < len(jobs):
        deadline = time.monotonic() + TURN_SECONDS
        thread_map(work, [deadline] * min(threads, len(waiting)), threads)
        ready = list(takewhile(results.__contains__, count(given)))
        given += len(ready)
        yield [results.pop(index) for index in ready]


def finish(job: Generator[None, None, Result]) -> Result:
    """Run a generator to its end, and return its result."""
    return next(result for results in in_turns([job], 1) for result in results)


def row_slices(rows: int, width: int, *, cells: int = 2**18) -> list[slice]:
    """Return slices that cut the rows into pieces of about so many cells."""
    step = max(1, cells // max(width, 1))
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]
