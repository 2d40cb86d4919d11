"""The cost of one Gibbs sweep or PLSA pass, inside the training loop."""

from collections.abc import Iterator
from statistics import median

from benchmarks.bench import GIBBS_PEERS, Bench, alternate
from benchmarks.contenders import OURS, Run
from benchmarks.report import Row, Skipped, cores, medians, ratios

SWEEP_TARGETS = {20: 4.0, 100: 4.5, 1000: 3.5}
LOG_JOINT_MARGIN = 0.01  # a share of the peer's log joint


def sweep_count(bench: Bench, topics: int) -> int:
    """Up to 100, in tens: fewer for many tokens or many topics."""
    tens = 7e6 / (bench.tokens * max(topics / 300, 1))
    return 10 if bench.smoke else 10 * min(max(round(tens), 1), 10)


def sweeps(bench: Bench) -> Iterator[Row]:
    peers = bench.need(*GIBBS_PEERS)
    for topics in [20] if bench.smoke else SWEEP_TARGETS:
        for threads in (1, 2):
            yield _sweep_row(bench, peers, topics, threads)


def _sweep_row(bench: Bench, peers: list[str], topics: int, threads: int) -> Row:
    count = sweep_count(bench, topics)
    runs = alternate(
        [OURS, *peers],
        bench.repeats(3, large=1),
        lambda tool, seed: bench.train(tool, "lda", count, threads, seed, topics, True),
    )
    cost = {tool: _nanoseconds_a_token(bench, runs[tool]) for tool in runs}
    log_joint = {tool: [run.log_joint for run in runs[tool]] for tool in runs}
    # No peer is ruled out for its log joint. Only ours can fall short.
    fastest = min(peers, key=lambda tool: median(cost[tool]))
    behind = median(log_joint[OURS]) < median(log_joint[fastest]) * (1 + LOG_JOINT_MARGIN)
    return Row(
        f"Gibbs sweep, K={topics}, threads={threads}, first {count}; {fastest} / ours",
        ratios(cost[fastest], cost[OURS]),
        f"ns a token: {medians(cost, '{:.1f}')}; log joint a token: {medians(log_joint, '{:.3f}')}",
        at_least=SWEEP_TARGETS[topics],
        shortfall=f"log joint is over {LOG_JOINT_MARGIN:.0%} below {fastest}'s" if behind else "",
    )


def plsa(bench: Bench) -> Iterator[Row]:
    count = max(sweep_count(bench, bench.topics) // 10, 3)
    runs = alternate(
        [OURS, *bench.need("sklearn")],
        bench.repeats(3, large=1),
        lambda tool, seed: bench.train(tool, "plsa", count, 1, seed),
    )
    cost = {tool: _milliseconds(runs[tool]) for tool in runs}
    yield Row(
        f"PLSA pass, K={bench.topics}, threads=1, first {count}; sklearn's KL-NMF / ours",
        ratios(cost["sklearn"], cost[OURS]),
        medians(cost, "{:.1f} ms"),
        at_least=15,
    )


def threads(bench: Bench) -> Iterator[Row]:
    if cores() < 2:
        raise Skipped("needs two cores")
    yield _threads_row(bench, "lda", "Gibbs sweep")
    yield _threads_row(bench, "plsa", "PLSA pass")


def _threads_row(bench: Bench, algorithm: str, what: str) -> Row:
    count, fixed = sweep_count(bench, bench.topics), algorithm == "lda"
    runs = alternate(
        [1, 2],
        bench.repeats(3),
        lambda threads, seed: bench.train(OURS, algorithm, count, threads, seed, None, fixed),
    )
    one, two = _milliseconds(runs[1]), _milliseconds(runs[2])
    return Row(
        f"Our {what}, K={bench.topics}, first {count}; one thread / two",
        ratios(one, two),
        medians({"one": one, "two": two}, "{:.1f} ms"),
        at_least=1.7,
    )


def _milliseconds(runs: list[Run]) -> list[float]:
    return [run.loop_seconds / run.iterations * 1e3 for run in runs]


def _nanoseconds_a_token(bench: Bench, runs: list[Run]) -> list[float]:
    return [cost * 1e6 / bench.tokens for cost in _milliseconds(runs)]
