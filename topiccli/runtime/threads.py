"""Threads that run the parts of a job. They choose where a part runs, never what it computes."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def _pool(size: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(size, "topiccli")


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> list[Result]:
    """`function` of each item, in order. The calling thread is one of the workers."""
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


def row_slices(rows: int, width: int, *, cells: int = 2**18) -> list[slice]:
    """Rows in pieces of about so many cells."""
    step = max(1, cells // width)
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]
