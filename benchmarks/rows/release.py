"""The whole `train` command against that of an earlier release."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.bench import THREADS, Bench, alternate
from benchmarks.contenders import OURS, RELEASE
from benchmarks.report import Row, Skipped, means, medians, ratios

TARGETS = {(1000, 0): 2, (2000, 50): 5}  # by K and --iterations
_WARM_UP_TOKENS, _WARM_UP_SWEEPS = 300_000, 2
"""A run of this size compiles the kernels for this K."""


def release(bench: Bench) -> Iterator[Row]:
    if bench.release is None:
        raise Skipped("needs --release")
    documents = bench.split.train[: len(bench.split.train) * _WARM_UP_TOKENS // bench.tokens]
    small = replace(bench, split=replace(bench.split, train=documents))
    for tool in (OURS, RELEASE):
        small.train(tool, "lda", _WARM_UP_SWEEPS, THREADS, 0, votes=True)
    runs = alternate(
        [OURS, RELEASE],
        bench.repeats(3),
        lambda tool, seed: bench.train(tool, "lda", bench.iterations, THREADS, seed, votes=True),
    )
    seconds = {tool: [run.seconds for run in runs[tool]] for tool in runs}
    scores = {tool: [bench.score(run) for run in runs[tool]] for tool in runs}
    figures = [medians(seconds, "{:.1f} s")]
    for name, style in (("perplexity", "{:.1f}"), ("npmi", "{:.4f}"), ("diversity", "{:.3f}")):
        values = {tool: [getattr(score, name) for score in scores[tool]] for tool in runs}
        figures.append(f"mean {name}: {means(values, style)}")
    flags = f"-k {bench.topics}" + (f" --iterations {bench.iterations}" if bench.iterations else "")
    yield Row(
        f"`train {flags}`, {THREADS} threads; time of the earlier release / ours",
        ratios(seconds[RELEASE], seconds[OURS]),
        "; ".join(figures),
        at_least=TARGETS.get((bench.topics, bench.iterations)),
    )
