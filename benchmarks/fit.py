"""How many rows `no_fit` refuses, of a model's own kind and of others.

    python -m benchmarks.fit banking.tsv questions.tsv patients.tsv --vectors FOLDER

Each table is trained on in turn, less a fifth of its labels. Its other rows are the new on-topic
ones, those labels are the withheld ones, and the other tables' rows, cut to the lengths of the new
ones, are off topic. FOLDER holds a NAME.npy for each table, with a vector for each row.
"""

import argparse
import logging
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.labelled.corpus import Labelled, read_table
from benchmarks.report import table_head, table_line
from topiccli import TopicModel
from topiccli.storage.layout import FIT, FIT_SCALE

MOST_TESTED = 1200
WITHHELD_EVERY = 5
_SLACK = 10  # characters


class Rows(NamedTuple):
    texts: list[str]
    vectors: np.ndarray | None

    def only(self, rows: np.ndarray) -> "Rows":
        vectors = None if self.vectors is None else self.vectors[rows]
        return Rows([self.texts[row] for row in rows], vectors)


def off_topic(others: list[Rows], like: Rows) -> Rows:
    """Return rows of the other tables, each as near as can be in length to one of `like`.

    A text is cut if it is still too long. Its vector is that of the whole.
    """
    texts, vectors = [], []
    lengths = [np.array([len(text) for text in other.texts], float) for other in others]
    for number, text in enumerate(like.texts[: sum(map(len, lengths))]):
        other, own = others[number % len(others)], lengths[number % len(others)]
        row = int(np.abs(own - len(text)).argmin())
        own[row] = np.inf
        texts.append(textwrap.shorten(other.texts[row], len(text) + _SLACK, placeholder=""))
        if other.vectors is not None:
            vectors.append(other.vectors[row])
    return Rows(texts, np.array(vectors) if vectors else None)


def refusals(model: TopicModel, rows: Rows) -> np.ndarray:
    """Return whether each row gets no topic, the shortest first. Empty rows are left out."""
    records = model.infer(rows.texts, top=1, embeddings=rows.vectors)
    records.sort(key=lambda record: record["tokens"])
    return np.array([each["status"] != "ok" for each in records if each["status"] != "empty"])


def figures(
    table: Labelled, own: Rows, others: list[Rows], most: int, **settings: Any
) -> list[str]:
    """Return the cells of one line, but for its name."""
    labels = np.unique(table.labels, return_inverse=True)[1]
    is_withheld = (labels + settings["seed"]) % WITHHELD_EVERY == 0
    kept = np.flatnonzero(~is_withheld)
    size = min(most, len(kept) * 2 // 3)
    trained, new = own.only(kept[:size]), own.only(kept[size:][:MOST_TESTED])
    withheld = own.only(np.flatnonzero(is_withheld)[:MOST_TESTED])
    other = off_topic(others, new)

    model = TopicModel(topics=len(set(labels[kept])), **settings)
    model.fit(trained.texts, embeddings=trained.vectors)
    refused = refusals(model, new)
    cells = [
        f"{size:,}",
        f"{refused.mean():.1%}",
        " / ".join(f"{third.mean():.0%}" for third in np.array_split(refused, 3)),
        f"{refusals(model, other).mean():.0%}",
        f"{refusals(model, withheld).mean():.0%}",
    ]
    if own.vectors is not None:
        return [*cells, ""]
    results = model.model_.results.without([FIT, FIT_SCALE])
    old = TopicModel.of(replace(model.model_, results=results))
    return [*cells, f"{refusals(old, new).mean():.0%}, {refusals(old, other).mean():.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="+", help="of label and text, shuffled")
    parser.add_argument("--vectors", type=Path)
    parser.add_argument("--documents", type=int, default=3000, help="the most to train on")
    parser.add_argument("--algorithm", default="lda")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--smoke", action="store_true", help="one table will do, as its own other")
    given = parser.parse_args()
    logging.disable(logging.WARNING)

    tables, rows = [], []
    for path in given.tables:
        name = read_table(path, 100).name
        vectors = np.load(given.vectors / f"{name}.npy") if given.vectors else None
        table = read_table(path, None if vectors is None else len(vectors))
        if vectors is not None and len(vectors) != len(table.texts):
            parser.error(f"{path} has fewer rows with a label and a text than vectors.")
        tables.append(table)
        rows.append(Rows(table.texts, vectors))
    if len(tables) < 2 and not given.smoke:
        parser.error("Give at least two tables.")

    settings = {"algorithm": given.algorithm, "seed": given.seed, "threads": 1}
    print(
        table_head("Corpus", "Trained on", "New", "By length", "Off topic", "Withheld", "No scale")
    )
    for table, own in zip(tables, rows, strict=True):
        others = [each for each in rows if each is not own] or rows
        cells = figures(table, own, others, given.documents, **settings)
        print(table_line(table.name, *cells), flush=True)


if __name__ == "__main__":
    main()
