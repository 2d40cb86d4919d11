"""Whether stability tells which topics come back: `python -m benchmarks.stability TABLE...`.

Each table is trained on with several seeds, at as many topics as it has labels and at twice that.
How well a topic really returns is measured between those whole runs, and uses nothing of the vote.
Then the table's words are shuffled across its rows, which leaves no topic to find.
"""

import argparse
import logging
import random
from itertools import islice, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.stats import spearmanr

from benchmarks.labelled.corpus import read_table
from benchmarks.report import table_head, table_line
from topiccli import TopicModel
from topiccli.analysis.quality.diagnostics import UNSTABLE_BELOW

GOOD_FROM, BAD_BELOW = 0.6, 0.4
TOP_WORDS = 10
FIRST_SEED = 100  # The measure was chosen on the seeds 0 to 4.
SHUFFLED_ROWS = (100, 500, 3000)
SHUFFLED_TOPICS = (3, 8, 30)


class Judged(NamedTuple):
    """Each has a value for every topic of every run."""

    stability: np.ndarray
    returns: np.ndarray
    is_marked: np.ndarray


def overlaps(a: TopicModel, b: TopicModel) -> np.ndarray:
    """Return, for each topic of `a`, what it shares with its partner in `b`, from 0 to 1.

    That is the mean of two shares: of the documents whose largest topic it is (Dice's
    coefficient), and of its ten top words. Partners are paired one to one.
    """
    topics = len(a.phi)
    own, other = (np.eye(topics)[model.theta.argmax(axis=1)] for model in (a, b))
    documents = 2 * own.T @ other / np.maximum(own.sum(axis=0)[:, None] + other.sum(axis=0), 1)
    own, other = (np.argsort(np.argsort(-model.phi)) < TOP_WORDS for model in (a, b))
    words = own.astype(float) @ other.T / TOP_WORDS
    shared = (documents + words) / 2
    return shared[linear_sum_assignment(shared, maximize=True)]


def judged(texts: list[str], topics: int, seeds: int, **settings: Any) -> Judged:
    models = [
        TopicModel(topics, seed=FIRST_SEED + seed, threads=1, **settings).fit(texts)
        for seed in range(seeds)
    ]
    stability, returns, is_marked = [], [], []
    for model in models:
        others = [overlaps(model, other) for other in models if other is not model]
        marked = [record["topic"] for record in model.unsound_topics()]
        stability.append(model.topics.stability)
        returns.append(np.mean(others, axis=0))
        is_marked.append(np.isin(np.arange(topics), marked))
    return Judged(*map(np.concatenate, (stability, returns, is_marked)))


def cells(found: Judged) -> list[str]:
    def marked(among: np.ndarray) -> str:
        return f"{np.count_nonzero(found.is_marked[among])} of {np.count_nonzero(among)}"

    is_varied = np.ptp(found.stability) > 0 and np.ptp(found.returns) > 0
    return [
        f"{spearmanr(found.stability, found.returns).statistic:.2f}" if is_varied else "",
        f"{found.stability.mean():.2f}",
        f"{found.returns.mean():.2f}",
        marked(found.returns >= GOOD_FROM),
        marked(found.returns < BAD_BELOW),
    ]


def shuffled(texts: list[str], seed: int) -> list[str]:
    """Return texts of the same lengths, with the same words dealt out at random."""
    words = [word for text in texts for word in text.split()]
    random.Random(seed).shuffle(words)
    deck = iter(words)
    return [" ".join(islice(deck, len(text.split()))) for text in texts]


def shuffled_cells(texts: list[str], cases: list[tuple[int, int]], **settings: Any) -> list[str]:
    """Return what two seeds are told of shuffled text, summed over cases of (rows, topics)."""
    told = stable = matched = 0
    for number, (rows, topics) in enumerate(cases):
        noise = shuffled(texts[:rows], number)
        a, b = (TopicModel(topics, seed=seed, threads=1, **settings).fit(noise) for seed in (0, 1))
        told += not a.model_.provenance.has_structure
        stable += int((a.topics.stability >= UNSTABLE_BELOW).sum())
        matched += sum(pair["status"] == "matched" for pair in a.compare(b))
    total = sum(topics for _, topics in cases)
    return [f"{told} of {len(cases)}", f"{stable} of {total}", f"{matched} of {total}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("tables", nargs="+", type=Path, help="shuffled label and text, as .tsv or .csv; may be .xz")
    add("--rows", type=int, default=3000, help="the most of each table; default: %(default)s")
    add("--seeds", type=int, default=5, help="default: %(default)s")
    add("--embeddings", help="an encoder, as `train` takes it")
    add("--smoke", action="store_true", help="a tiny run, whose figures mean nothing")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    settings = {"embeddings": options.embeddings} if options.embeddings else {}
    rows, seeds = (100, 2) if options.smoke else (options.rows, options.seeds)
    corpora = [read_table(path, rows) for path in options.tables]

    scores = ("Rank correlation", "Stability", "Returns", "Good marked", "Bad marked")
    print(table_head("Corpus", "K", *scores))
    every = []
    for corpus, factor in product(corpora, (1, 2)):
        topics = factor * corpus.topics
        every.append(judged(corpus.texts, topics, seeds, **settings))
        print(table_line(corpus.name, str(topics), *cells(every[-1])), flush=True)
    print(table_line("all", "", *cells(Judged(*map(np.concatenate, zip(*every, strict=True))))))

    cases = [(rows, 3)] if options.smoke else list(product(SHUFFLED_ROWS, SHUFFLED_TOPICS))
    print("\n" + table_head("Shuffled", "No structure", "Stable", "Matched"))
    for corpus in corpora:
        print(table_line(corpus.name, *shuffled_cells(corpus.texts, cases, **settings)), flush=True)


if __name__ == "__main__":
    main()
