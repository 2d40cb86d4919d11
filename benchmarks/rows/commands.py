"""Whole commands that need no tokenized corpus: reading raw text, starting up, compiling."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import mallet
from benchmarks.bench import Bench, alternate
from benchmarks.contenders import OURS, ROOT, TOPICCLI
from benchmarks.process import measure
from benchmarks.report import Row, Skipped, medians, ratios

IMPORTS = "import typer, rich.table, numpy"
ONE_DOCUMENT = "`infer` on one document"


def prepare(bench: Bench) -> Iterator[Row]:
    """Both tools may use every core, and remove their own English stop words."""
    raw, script = bench.raw, bench.peers.mallet
    if raw is None or script is None:
        raise Skipped("needs mallet" if raw else "needs --raw FOLDER")

    def run(tool: str, _: int) -> float:
        output = bench.folder() / "store"
        if tool != OURS:
            return mallet.import_folder(script, raw, output).seconds
        options = ["-o", output, "--on-error", "replace", "-q"]
        return measure([*TOPICCLI, "prepare", raw, *options]).seconds

    run(OURS, 0)  # brings the files into memory for both
    seconds = alternate([OURS, "mallet"], bench.repeats(3), run)
    yield Row(
        f"`prepare` on the folder `{raw.name}`, whole process; mallet's `import-dir` / ours",
        ratios(seconds["mallet"], seconds[OURS]),
        medians(seconds, "{:.2f} s"),
        at_least=2,
    )


def startup(bench: Bench) -> Iterator[Row]:
    model = bench.folder() / "model"
    measure(_train_sample(model))
    commands: dict[str, list[object]] = {
        "imports": [sys.executable, "-c", IMPORTS],
        "`--help`": [*TOPICCLI, "--help"],
        "`topics`": [*TOPICCLI, "topics", model],
        ONE_DOCUMENT: [*TOPICCLI, "infer", model, ROOT / "sample_data/new/garden-to-kitchen.txt"],
    }
    seconds = alternate(
        list(commands), bench.repeats(9), lambda name, _: measure(commands[name]).seconds
    )
    imports = seconds.pop("imports")
    for name, times in seconds.items():
        yield Row(
            f'{name} / `python -c "{IMPORTS}"`',
            ratios(times, imports),
            medians({name: times, "imports": imports}, "{:.3f} s"),
            at_most=None if name == ONE_DOCUMENT else 1.5,
        )


def first_run(bench: Bench) -> Iterator[Row]:
    seconds: dict[str, list[float]] = {"first": [], "second": []}
    for _ in range(bench.repeats(3)):
        empty_cache = {"NUMBA_CACHE_DIR": bench.folder()}
        for times in seconds.values():
            times.append(measure(_train_sample(bench.folder() / "model"), empty_cache).seconds)
    yield Row(
        "`train` on the sample; the first run, with nothing compiled / the second",
        ratios(seconds["first"], seconds["second"]),
        medians(seconds, "{:.2f} s"),
        at_most=5,
    )


def _train_sample(model: Path) -> list[object]:
    return [*TOPICCLI, "train", ROOT / "sample_data" / "en", "-k", 6, "-o", model]
