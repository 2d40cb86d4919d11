"""`infer` and `TopicModel.transform` against tomotopy. The first uses the headline models."""

import csv
import sys
from collections.abc import Iterator
from itertools import chain, cycle, islice
from pathlib import Path

import numpy as np

from benchmarks import scorer
from benchmarks.bench import THREADS, Bench, alternate
from benchmarks.contenders import OURS, TOPICCLI, run_driver
from benchmarks.job import load_model
from benchmarks.process import measure, thread_limits
from benchmarks.report import Row, medians, ratios

REQUEST_WORDS, REQUEST_TOPICS = 100, 20
"""With few topics the peer is at its quickest, and our fixed cost shows most."""


def infer(bench: Bench) -> Iterator[Row]:
    tools = [OURS, *bench.need("tomotopy")]
    models = {tool: bench.default_run(tool, 1).folder for tool in tools}
    outputs = {tool: bench.folder() / "theta.csv" for tool in tools}
    # The observed halves come first, to be scored; whole documents make up the number.
    count = 200 if bench.smoke else 10_000
    text = bench.write(
        islice(chain(_observed_halves(bench.split), cycle(bench.split.train)), count)
    )

    def run(tool: str, _: int) -> float:
        model, output = models[tool], outputs[tool]
        output.unlink(missing_ok=True)
        if tool != OURS:
            usage = run_driver(
                bench.peers.python, "tomotopy_infer", THREADS, model, text, output, THREADS
            )
            return usage.seconds
        options = ["--lines", "-o", output, "--threads", THREADS, "-q"]
        return measure([*TOPICCLI, "infer", model, text, *options], thread_limits(THREADS)).seconds

    run(OURS, 0)  # fills the kernel cache
    seconds = alternate(tools, bench.repeats(3, large=1), run)
    thetas = {
        OURS: _read_theta(outputs[OURS], bench.topics),
        "tomotopy": np.loadtxt(outputs["tomotopy"], delimiter=","),
    }
    perplexity = {tool: [_perplexity(bench.split, models[tool], thetas[tool])] for tool in tools}
    yield Row(
        f"`infer` on {count:,} documents, {THREADS} threads, whole process; tomotopy / ours",
        ratios(seconds["tomotopy"], seconds[OURS]),
        f"{medians(seconds, '{:.2f} s')}; perplexity: {medians(perplexity, '{:.1f}')}",
        at_least=3,
        shortfall="" if perplexity[OURS] <= perplexity["tomotopy"] else "perplexity is worse",
    )


def transform(bench: Bench) -> Iterator[Row]:
    """From a string to its theta, in a process that has the model loaded."""
    tools = [OURS, *bench.need("tomotopy")]
    sweeps = {OURS: 0, "tomotopy": bench.peer_sweeps}
    models = {
        tool: bench.train(tool, "lda", sweeps[tool], THREADS, 1, REQUEST_TOPICS).folder
        for tool in tools
    }
    count = 20 if bench.smoke else 500
    # The longest documents come first, so that most texts are a piece of a single one.
    documents = sorted(bench.split.train, key=len, reverse=True)
    words = chain.from_iterable(cycle(documents))
    texts = bench.write(list(islice(words, REQUEST_WORDS)) for _ in range(count))

    def run(tool: str, _: int) -> float:
        python = Path(sys.executable) if tool == OURS else bench.peers.python
        output = bench.folder() / "seconds.npy"
        run_driver(python, "one_text", 1, tool, models[tool], texts, output)
        return 1e3 * float(np.median(np.load(output)))

    cost = alternate(tools, bench.repeats(3), run)
    yield Row(
        f"`TopicModel.transform` on one text of {REQUEST_WORDS} words, K={REQUEST_TOPICS}, "
        f"median of {count} calls; tomotopy's `infer` / ours",
        ratios(cost["tomotopy"], cost[OURS]),
        medians(cost, "{:.3f} ms"),
        at_least=5,
    )


def _observed_halves(split: scorer.Split) -> Iterator[scorer.Document]:
    counts = split.observed
    for start, end in zip(counts.indptr[:-1], counts.indptr[1:], strict=True):
        columns = np.repeat(counts.indices[start:end], counts.data[start:end].astype(int))
        yield [split.words[column] for column in columns]


def _read_theta(path: Path, topics: int) -> np.ndarray:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file)
        return np.array([[float(row[f"topic_{k}"]) for k in range(topics)] for row in rows])


def _perplexity(split: scorer.Split, model: Path, theta: np.ndarray) -> float:
    phi, vocabulary, _ = load_model(model)
    halves = min(len(theta), split.scored.shape[0])
    theta = theta[:halves] / theta[:halves].sum(axis=1, keepdims=True)
    return scorer.perplexity(scorer.align(phi, vocabulary, split), theta, split.scored[:halves])
