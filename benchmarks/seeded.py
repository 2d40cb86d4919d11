"""What seeded topics hold, where the documents' labels tell.

    python -m benchmarks.seeded bills.tsv -k 12 Health=health,medicare Sport=football,baseball

A topic that is named after a label should lead its rows, and any other should lead next to none.
"""

import argparse
import logging
from pathlib import Path

import numpy as np

from benchmarks.labelled.corpus import read_table
from benchmarks.report import table_head, table_line
from topiccli import TopicModel


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="with the columns label and text")
    parser.add_argument("seeds", nargs="+", metavar="NAME=WORD,WORD")
    parser.add_argument("-k", "--topics", type=int, required=True)
    parser.add_argument("--embeddings")
    parser.add_argument("--algorithm", default="lda")
    parser.add_argument("--runs", type=int, default=3, help="each with a seed of its own")
    given = parser.parse_args()
    logging.disable(logging.WARNING)

    table = read_table(given.table)
    pairs = (each.partition("=") for each in given.seeds)
    seed_words = {name: words.split(",") for name, _, words in pairs}
    top_topics = []
    for seed in range(1, given.runs + 1):
        model = TopicModel(
            topics=given.topics, seed_words=seed_words, algorithm=given.algorithm, seed=seed
        )
        more = {"embeddings": given.embeddings} if given.embeddings else {}
        top_topics.append(model.fit(table.texts, **more).theta.argmax(axis=1))

    print(table_head("Topic", "Rows with that label", "Rows that it leads", "Both"))
    for topic, name in enumerate(seed_words):
        is_labelled, is_led = table.labels == name, np.equal(top_topics, topic)
        counts = (
            is_labelled.sum(),
            is_led.sum() / given.runs,
            (is_led & is_labelled).sum() / given.runs,
        )
        print(table_line(name, *(f"{count:,.0f}" for count in counts)))


if __name__ == "__main__":
    main()
