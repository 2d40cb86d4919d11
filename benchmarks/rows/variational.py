"""Time for our variational estimators to reach each variational peer's held-out perplexity."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from benchmarks.bench import Bench
from benchmarks.contenders import OURS
from benchmarks.report import Row, ratios

ESTIMATORS = ("lda-vb", "lda-online")
LADDER = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)  # passes; each is a fresh, whole run
THREADS = 1  # gensim learns alpha only in one process


class Attempt(NamedTuple):
    passes: int
    seconds: float
    loop_seconds: float
    perplexity: float


def variational(bench: Bench) -> Iterator[Row]:
    peers = bench.need("sklearn", "gensim")
    for algorithm in ESTIMATORS:
        bench.warm_up(algorithm, iterations=2)
    theirs: dict[str, list[Attempt]] = {peer: [] for peer in peers}
    climbs: dict[str, list[list[Attempt]]] = {algorithm: [] for algorithm in ESTIMATORS}
    for seed in range(1, bench.repeats(1) + 1):
        for peer in peers:
            theirs[peer].append(_attempt(bench, peer, "lda-vb", bench.peer_passes, seed))
        goals = [attempts[-1] for attempts in theirs.values()]
        for algorithm in ESTIMATORS:
            climbs[algorithm].append(_climb(bench, algorithm, goals, seed))
    for algorithm in ESTIMATORS:
        for peer in peers:
            yield _row(bench, algorithm, climbs[algorithm], peer, theirs[peer])


def _attempt(bench: Bench, tool: str, algorithm: str, passes: int, seed: int) -> Attempt:
    run = bench.train(tool, algorithm, passes, THREADS, seed)
    return Attempt(passes, run.seconds, run.loop_seconds, bench.score(run).perplexity)


def _climb(bench: Bench, algorithm: str, goals: list[Attempt], seed: int) -> list[Attempt]:
    """Try more passes until each goal is reached, or a run takes over half of that peer's time."""
    attempts = []
    for passes in LADDER[:1] if bench.smoke else LADDER:
        attempts.append(last := _attempt(bench, OURS, algorithm, passes, seed))
        if all(last.perplexity <= g.perplexity or last.seconds > g.seconds / 2 for g in goals):
            break
    return attempts


def _row(
    bench: Bench, algorithm: str, climbs: list[list[Attempt]], peer: str, goals: list[Attempt]
) -> Row:
    ours = [
        next((attempt for attempt in climb if attempt.perplexity <= goal.perplexity), climb[-1])
        for climb, goal in zip(climbs, goals, strict=True)
    ]
    reached = all(own.perplexity <= goal.perplexity for own, goal in zip(ours, goals, strict=True))
    speedups = ratios((goal.seconds for goal in goals), (own.seconds for own in ours))
    return Row(
        f"`{algorithm}` to {peer}'s perplexity, K={bench.topics}, threads={THREADS}, "
        f"whole process; {peer} / ours",
        speedups if reached else [],
        f"{_describe(OURS, ours)}; {_describe(peer, goals)}",
        at_least=10,
        shortfall="" if reached else "perplexity not reached",
    )


def _describe(tool: str, attempts: list[Attempt]) -> str:
    passes, seconds, loop_seconds, perplexity = map(median, zip(*attempts, strict=True))
    return (
        f"{tool} {perplexity:.1f} after pass {passes:g}, "
        f"{seconds:.2f} s ({loop_seconds:.2f} s training)"
    )
