"""Two one-thread Dask workers on this machine against two local threads."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from distributed import LocalCluster

from benchmarks.bench import alternate
from benchmarks.report import ratios, table_head, table_line
from benchmarks.scale.running import record, run, same_bytes

PASSES = 10


def cluster(folders: dict[str, Path], topics: int, repeats: int) -> Iterator[str]:
    yield table_head("What", "Size", "Two threads", "Two workers", "Ratio", "Same bytes")
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as workers:
        places = {"threads": [], "workers": ["--scheduler", workers.scheduler_address]}
        for what in ("`train`", "a PLSA pass", "`prepare`", "`infer`"):
            for size, folder in folders.items():
                times = repeats if what in ("`train`", "a PLSA pass") else 1
                yield table_line(what, size, *_compare(what, folder, topics, places, times))


def _compare(
    what: str, folder: Path, topics: int, places: dict[str, list[str]], repeats: int
) -> list[str]:
    text = [folder / "text.txt", "--lines"]
    passes = ["-k", topics, "-a", "plsa", "--iterations", PASSES, "--tolerance", 0]
    line, suffix = {
        "`train`": (["train", folder / "store", "-k", topics, "--force"], "lda"),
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
