"""Quality against time for every tool, since a fixed 1,000 sweeps flatters the quickest."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.bench import GIBBS_PEERS, THREADS, Bench
from benchmarks.contenders import OURS, WARP
from benchmarks.report import Row
from benchmarks.scorer import Score

OUR_ITERATIONS = (20, 50, 0, 300)  # 0 is the default
PEER_SWEEPS = (40, 120, 320, 1000)
SMOKE_SWEEPS = (10,)
SEED = 1


class Point(NamedTuple):
    sweeps: int
    seconds: float
    score: Score


def curve(bench: Bench) -> Iterator[Row]:
    tools = [OURS, *bench.need(*GIBBS_PEERS)]
    if "topica" in tools:
        tools.append(WARP)
    points = {tool: list(_points(bench, tool)) for tool in tools}
    for tool, own in points.items():
        figures = (
            f"{each.sweeps} sweeps: {each.seconds:.1f} s,"
            f" {each.score.perplexity:.0f}, {each.score.npmi:.3f}"
            for each in own
        )
        yield Row(f"Time, perplexity and NPMI of {tool}, K={bench.topics}", [], "; ".join(figures))
    if bench.figure:
        draw(points, bench.figure)


def _points(bench: Bench, tool: str) -> Iterator[Point]:
    bench.default_run(OURS, SEED)  # It fills the kernel cache.
    usual = 0 if tool == OURS else bench.peer_sweeps
    wanted = OUR_ITERATIONS if tool == OURS else PEER_SWEEPS
    for sweeps in SMOKE_SWEEPS if bench.smoke else wanted:
        if sweeps == usual:
            run = bench.default_run(tool, SEED)
        else:
            run = bench.train(tool, "lda", sweeps, THREADS, SEED, votes=True)
        yield Point(run.iterations, run.seconds, bench.score(run))


def draw(points: dict[str, list[Point]], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator

    figure = Figure(figsize=(9, 3.7), layout="constrained")
    fit, coherence = figure.subplots(1, 2)
    for (tool, own), marker in zip(points.items(), "osD^v", strict=False):
        seconds = [each.seconds for each in own]
        style = {"marker": marker, "label": tool, "linewidth": 2.5 if tool == OURS else 1.2}
        fit.plot(seconds, [each.score.perplexity for each in own], **style)
        coherence.plot(seconds, [each.score.npmi for each in own], **style)
    for axes, title in (
        (fit, "Perplexity: lower is better"),
        (coherence, "NPMI: higher is better"),
    ):
        axes.set(xscale="log", xlabel="seconds, whole process", title=title)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(handles=fit.lines, loc="outside lower center", ncols=len(points), frameon=False)
    figure.savefig(path, dpi=110)
