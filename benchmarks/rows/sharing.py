"""Training beside another busy process, as on a CI runner."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter

from benchmarks.bench import Bench, alternate
from benchmarks.contenders import OURS
from benchmarks.report import Row, cores, medians, ratios


def sharing(bench: Bench) -> Iterator[Row]:
    """Each of the two runs has a thread for every core."""

    def both(at_once: int, seed: int) -> float:
        start = perf_counter()
        with ThreadPoolExecutor(at_once) as pool:
            list(pool.map(lambda _: bench.train(OURS, "lda", 0, cores(), seed), range(2)))
        return perf_counter() - start

    bench.default_run(OURS, 1)  # fills the kernel cache
    seconds = alternate([1, 2], bench.repeats(3, large=1), both)
    yield Row(
        f"Two runs of `train -k {bench.topics}`; at once / in turn",
        ratios(seconds[2], seconds[1]),
        medians({"at once": seconds[2], "in turn": seconds[1]}, "{:.1f} s"),
        at_most=1.15,
    )
