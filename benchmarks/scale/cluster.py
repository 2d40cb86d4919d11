"""Two one-thread Dask workers on this machine against two local threads, and a projection."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil
from distributed import LocalCluster

from benchmarks.bench import TUNING_SEEDS, alternate
from benchmarks.report import ratios, table_head, table_line
from benchmarks.scale.running import record, run, same_bytes
from topiccli.corpus.corpus import open_store
from topiccli.engines.gibbs.shards import shard_bounds
from topiccli.engines.gibbs.sweeps import DenseSweep
from topiccli.engines.start.plan import LDA_RUNS

PASSES = 10
FEW_SLOTS, MANY_SLOTS = 8, 32
"""The projection is from two workers with so many threads in all, as if each were a core."""
CORES = (8, 64, 512)


class Spent(NamedTuple):
    """One command's seconds. All but the first are CPU time."""

    wall: float
    driver: float
    scheduler: float
    workers: float
    peak_bytes: int  # of the driver

    @property
    def driver_share(self) -> float:
        return self.driver / (self.driver + self.scheduler + self.workers)


@contextmanager
def started(slots: int = 2) -> Iterator[list[object]]:
    """Give the flag for a cluster of two workers. Its scheduler runs in this process."""
    with LocalCluster(
        n_workers=2,
        threads_per_worker=slots // 2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as workers:
        yield ["--scheduler", workers.scheduler_address]


def spent(*line: object) -> Spent:
    def cpu() -> tuple[float, float]:
        own = psutil.Process()
        return sum(own.cpu_times()[:2]), sum(sum(each.cpu_times()[:2]) for each in own.children())

    scheduler, workers = cpu()
    usage = run(*line, "--threads", 2)
    scheduler_after, workers_after = cpu()
    return Spent(
        wall=usage.seconds,
        driver=usage.cpu_seconds,
        scheduler=scheduler_after - scheduler,
        workers=workers_after - workers,
        peak_bytes=usage.peak_bytes,
    )


def _train(folder: Path, topics: int, seed: int, output: Path, where: list[object]) -> Spent:
    line = ["train", folder / "store", "-k", topics, "--seed", TUNING_SEEDS + seed, "--force"]
    return spent(*line, "-o", output, *where)


def training(folders: dict[str, Path], topics: int, repeats: int) -> Iterator[str]:
    """Yield the table of the default `train`, and the projection for the last of the folders."""
    columns = "Two threads", "Two workers", "Ratio", "Driver's CPU share", "Driver's memory"
    yield table_head("`train`", *columns, "Same bytes")
    with started() as flag:
        places = {"threads": [], "workers": flag}
        for size, folder in folders.items():

            def train(place: str, seed: int, folder: Path = folder) -> Spent:
                return _train(folder, topics, seed, folder / f"{place}.lda", places[place])

            local, remote = alternate(list(places), repeats, train).values()
            here, there = [each.wall for each in local], [each.wall for each in remote]
            yield table_line(
                size,
                f"{median(here):.1f} s",
                f"{median(there):.1f} s",
                f"{median(ratios(there, here)):.2f}",
                f"{median(each.driver_share for each in remote):.1%}",
                f"{median(each.peak_bytes for each in remote) / 1e6:.0f} MB",
                same_bytes(folder / "threads.lda", folder / "workers.lda"),
            )
    yield ""
    yield from _projection(folder, topics)


def _projection(folder: Path, topics: int) -> Iterator[str]:
    """What each further slot adds to the CPU time is the cost of its exchange.

    The driver and the scheduler pay theirs one slot after another, and the workers all at once.
    Only the voters share the start, and no more slots take part than there are shards.
    """

    def with_slots(slots: int) -> Spent:
        with started(slots) as flag:
            return _train(folder, topics, 1, folder / "slots.lda", flag)

    few, many = with_slots(FEW_SLOTS), with_slots(MANY_SLOTS)
    facts = record(folder / "workers.lda", "run.json")
    sweeps, start = facts["iterations"], 2 * facts["seconds"]["start"]
    shards = len(shard_bounds(open_store(folder / "store").counts, DenseSweep, 1)) - 1

    added = MANY_SLOTS - FEW_SLOTS
    central = few.driver + few.scheduler
    exchange = max(many.driver + many.scheduler - central, 0) / added
    rebuilding = max(many.workers - few.workers, 0) / added
    serial = central - FEW_SLOTS * exchange
    shared = max(few.workers - FEW_SLOTS * rebuilding - start, 0)
    yield (
        f"Serial: {serial:.1f} s. The start: {start:.1f} s. Shared by {shards} shards:"
        f" {shared:.1f} s. For each slot and each of {sweeps} sweeps:"
        f" {1000 * exchange / sweeps:.1f} ms on the driver, and"
        f" {1000 * rebuilding / sweeps:.0f} ms on the worker.\n"
    )
    yield table_head("Cores", "Projected time")
    for cores in CORES:
        slots = min(cores, shards)
        seconds = serial + start / min(slots, LDA_RUNS) + shared / slots
        yield table_line(str(cores), f"{seconds + rebuilding + exchange * slots:.0f} s")


def other_jobs(folders: dict[str, Path], topics: int, repeats: int) -> Iterator[str]:
    yield table_head("What", "Size", "Two threads", "Two workers", "Ratio", "Same bytes")
    with started() as flag:
        places = {"threads": [], "workers": flag}
        for what in ("a PLSA pass", "`prepare`", "`infer`"):
            for size, folder in folders.items():
                times = repeats if what == "a PLSA pass" else 1
                yield table_line(what, size, *_compare(what, folder, topics, places, times))


def _compare(
    what: str, folder: Path, topics: int, places: dict[str, list[object]], repeats: int
) -> list[str]:
    text = [folder / "text.txt", "--lines"]
    passes = ["-k", topics, "-a", "plsa", "--iterations", PASSES, "--tolerance", 0]
    line, suffix = {
        "a PLSA pass": (["train", folder / "store", *passes, "--force"], "model"),
        "`prepare`": (["prepare", *text, "--force"], "store"),
        "`infer`": (["infer", folder / "threads.model", *text, "--top", 3], "csv"),
    }[what]
    outputs = {place: folder / f"{place}.{suffix}" for place in places}

    def time(place: str, _: int) -> float:
        usage = run(*line, "-o", outputs[place], "--threads", 2, *places[place])
        if suffix == "model":
            return record(outputs[place], "run.json")["seconds"]["iterations"] / PASSES
        return usage.seconds

    local, remote = alternate(list(places), repeats, time).values()
    figures = [f"{median(local):.3g} s", f"{median(remote):.3g} s"]
    return [*figures, f"{median(ratios(remote, local)):.2f}", same_bytes(*outputs.values())]
