"""The whole `train` command with its defaults: time, quality and memory."""

from collections.abc import Iterator
from statistics import mean, median

from benchmarks.bench import GIBBS_PEERS, LARGE_CORPUS, THREADS, Bench, alternate
from benchmarks.contenders import OURS
from benchmarks.report import Row, means, medians, ratios

NPMI_MARGIN = 0.005


def headline(bench: Bench) -> Iterator[Row]:
    gibbs = bench.need(*GIBBS_PEERS)
    peers = [*gibbs, *(bench.peers.present("gensim") if bench.gensim else ())]
    runs = alternate([OURS, *peers], bench.repeats(3, large=1), bench.default_run)
    scores = {tool: [bench.score(run) for run in runs[tool]] for tool in runs}
    seconds = {tool: [run.seconds for run in runs[tool]] for tool in runs}
    perplexity = {tool: [score.perplexity for score in scores[tool]] for tool in runs}
    npmi = {tool: [score.npmi for score in scores[tool]] for tool in runs}
    diversity = {tool: [score.diversity for score in scores[tool]] for tool in runs}

    fastest = min(gibbs, key=lambda tool: median(seconds[tool]))
    lowest = min(peers, key=lambda tool: mean(perplexity[tool]))
    highest = max(peers, key=lambda tool: mean(npmi[tool]))
    shortfalls = []
    if mean(perplexity[OURS]) > mean(perplexity[lowest]):
        shortfalls.append(f"perplexity is above {lowest}'s")
    if mean(npmi[OURS]) < mean(npmi[highest]) - NPMI_MARGIN:
        shortfalls.append(f"NPMI is over {NPMI_MARGIN} below {highest}'s")
    sweeps = median(run.iterations for run in runs[OURS])
    targets = {100: 16 if bench.tokens > LARGE_CORPUS else 14, 300: 7}
    yield Row(
        f"Headline: `train -k {bench.topics}`, {THREADS} threads, whole process; time of "
        f"{fastest}'s {bench.peer_sweeps} sweeps / time of our defaults ({sweeps:g} sweeps)",
        ratios(seconds[fastest], seconds[OURS]),
        f"{medians(seconds, '{:.1f} s')}; mean perplexity: {means(perplexity, '{:.1f}')}; "
        f"mean NPMI: {means(npmi, '{:.4f}')}; mean diversity: {means(diversity, '{:.3f}')}",
        at_least=targets.get(bench.topics),
        shortfall="; ".join(shortfalls),
    )


def memory(bench: Bench) -> Iterator[Row]:
    seeds = range(1, bench.repeats(3, large=1) + 1)
    peaks = [bench.default_run(OURS, seed).peak_bytes for seed in seeds]
    cells = bench.topics * (len(bench.split.words) + len(bench.split.train))
    allowed = 250e6 + 20 * bench.tokens + 8 * cells
    yield Row(
        f"Peak memory of `train -k {bench.topics}` / (250 MB + 20 B a token + 8 B x K x (V + D))",
        [peak / allowed for peak in peaks],
        f"{median(peaks) / 1e6:.0f} MB of {allowed / 1e6:.0f} MB",
        at_most=1,
    )
