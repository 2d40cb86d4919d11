"""What training night after night costs in fit, and how many topics ordinary nights add.

    python -m benchmarks.decay reuters.tokens.txt

The file has a document a line, shuffled and already tokenized. A tenth is kept to score on. The
rest is learned in ten batches by updates, and from a quarter of it over 30 nights by retraining.
Every word is kept, so that all models are scored on the same tokens.
"""

import argparse
import logging
import math
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.report import table_head, table_line
from topiccli import TopicModel

AS_IS: dict[str, Any] = {
    "pretokenized": True,
    "stopwords": "none",
    "min_docs": 1,
    "max_share": 1.0,
    "threads": 1,
}


def updated(model: TopicModel, texts: list[str], batches: int) -> TopicModel:
    for rows in np.array_split(np.arange(len(texts)), batches):
        model.partial_fit([texts[row] for row in rows])
    return model


def retrained(model: TopicModel, texts: list[str], nights: int) -> TopicModel:
    first, *ends = np.linspace(len(texts) / 4, len(texts), nights + 1).round().astype(int)
    model.fit(texts[:first])
    for end in ends:
        model.fit(texts[:end], start_from=model)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.decay",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("text", type=Path)
    parser.add_argument("-k", "--topics", type=int, default=20)
    parser.add_argument("--algorithm", default="lda")
    parser.add_argument("--seeds", type=int, nargs="+", default=[11, 12, 13])
    parser.add_argument("--batches", type=int, default=10, help="0 leaves the updates out")
    parser.add_argument("--nights", type=int, default=30, help="0 leaves the retraining out")
    parser.add_argument("--smoke", action="store_true", help="two of each, and one seed")
    given = parser.parse_args()
    if given.smoke:
        given.seeds, given.batches, given.nights = [0], 2, 2
    logging.disable(logging.WARNING)

    lines = given.text.read_text("utf-8").splitlines()
    held, texts = lines[: len(lines) // 10], lines[len(lines) // 10 :]
    print(table_head("Seed", "Learned by", "Perplexity", "Against a fresh model", "Topics added"))
    for seed in given.seeds:
        settings = AS_IS | {"topics": given.topics, "algorithm": given.algorithm, "seed": seed}
        fresh = math.exp(-TopicModel(**settings).fit(texts).score(held))
        for name, learn, steps in (
            ("batches", updated, given.batches),
            ("nights", retrained, given.nights),
        ):
            if steps:
                model = learn(TopicModel(**settings), texts, steps)
                score = math.exp(-model.score(held))
                added = len(model.topics) - given.topics
                cells = f"{steps} {name}", f"{score:.0f}", f"{score / fresh - 1:+.1%}", str(added)
                print(table_line(str(seed), *cells), flush=True)


if __name__ == "__main__":
    main()
