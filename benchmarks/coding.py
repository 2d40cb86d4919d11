"""Codes, themes and K against people's labels: `python -m benchmarks.coding TABLE...`.

codes   Five rows of each label are coded, under numbers that say nothing. A fifth of the others is
        kept for `infer`. Logistic regression learns from the same rows, on tf-idf or the vectors.
free    A fifth of the labels is withheld, and K is the number of all labels. `spare` withholds
        none, and has five topics more than codes. A cost is the accuracy that the coded labels'
        rows lose. `found` is the share of the withheld rows in free topics, paired one to one.
themes  As many themes as labels above three times as many topics, beside a flat model, by NMI.
auto    The K that `-k auto` chooses, its NMI, and its seconds.
"""

import argparse
import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.labelled.corpus import read_table
from benchmarks.labelled.scores import matched_share, nmi
from topiccli import TopicModel

EXAMPLES = 5
SPARE_TOPICS = 5
SMOKE_ROWS = 200


class Case(NamedTuple):
    texts: list[str]
    labels: np.ndarray  # numbered from 0
    vectors: np.ndarray | None
    seed: int

    @property
    def kinds(self) -> int:
        return int(self.labels.max()) + 1

    def only(self, is_kept: np.ndarray) -> "Case":
        texts = [text for text, keeps in zip(self.texts, is_kept, strict=True) if keeps]
        vectors = None if self.vectors is None else self.vectors[is_kept]
        return Case(texts, self.labels[is_kept], vectors, self.seed)

    def fitted(
        self, topics: int | str, is_coded: np.ndarray | None = None, **more: Any
    ) -> TopicModel:
        metadata = None
        if is_coded is not None:
            metadata = {"code": np.where(is_coded, self.labels.astype(str), "").tolist()}
            more["labels"] = "code"
        model = TopicModel(topics, seed=self.seed, threads=1, **more)
        return model.fit(self.texts, metadata=metadata, embeddings=self.vectors)

    def drawn(self) -> np.ndarray:
        """Return whether each row is one of its label's examples."""
        order = np.random.default_rng(self.seed).permutation(len(self.labels))
        firsts = [order[self.labels[order] == label][:EXAMPLES] for label in range(self.kinds)]
        return np.isin(np.arange(len(order)), np.concatenate(firsts))


def top(model: TopicModel) -> np.ndarray:
    """Return each document's largest topic, or -1 if the model knows nothing of it."""
    return np.where(model.model_.has_shares, model.theta.argmax(axis=1), -1)


def codes(case: Case) -> dict[str, float]:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    is_coded = case.drawn()
    is_new = ~is_coded & (np.arange(len(is_coded)) % 5 == 0)
    old, new, is_example = case.only(~is_new), case.only(is_new), is_coded[~is_new]
    model = old.fitted(case.kinds, is_example)
    is_right = (top(model) == old.labels)[~is_example]
    inferred = model.transform(new.texts, embeddings=new.vectors).argmax(axis=1)

    table = old.vectors
    if table is None:
        table = TfidfVectorizer(sublinear_tf=True).fit_transform(old.texts)
    peer = LogisticRegression(C=10, max_iter=300).fit(table[is_example], old.labels[is_example])
    return {
        "uncoded rows": is_right.mean(),
        "and fit": (is_right & model.model_.has_top_topic[~is_example]).mean(),
        "new rows": np.mean(inferred == new.labels),
        "logistic regression": peer.score(table[~is_example], old.labels[~is_example]),
    }


def free(case: Case) -> dict[str, float]:
    sizes = np.bincount(case.labels)
    common = np.flatnonzero(sizes >= np.median(sizes) / 2)
    withheld = np.random.default_rng(case.seed).permutation(common)[: max(round(case.kinds / 5), 1)]
    order = np.argsort(np.isin(np.arange(case.kinds), withheld), kind="stable")
    case = case._replace(labels=np.argsort(order)[case.labels])
    kept = case.kinds - len(withheld)
    is_drawn, is_known = case.drawn(), case.labels < kept

    def accuracy(found: np.ndarray, among: np.ndarray) -> float:
        return float(np.mean((found == case.labels)[among & ~is_drawn]))

    closed, opened = (top(case.fitted(k, is_drawn & is_known)) for k in (kept, case.kinds))
    whole, spare = (top(case.fitted(case.kinds + n, is_drawn)) for n in (0, SPARE_TOPICS))
    is_caught = ~is_known & (opened >= kept)
    paired = matched_share(case.labels[is_caught], opened[is_caught]) if is_caught.any() else 0
    return {
        "found": paired * is_caught.sum() / np.sum(~is_known),
        "cost": accuracy(closed, is_known) - accuracy(opened, is_known),
        "cost of spare": accuracy(whole, ~is_drawn) - accuracy(spare, ~is_drawn),
    }


def themes(case: Case) -> dict[str, float]:
    flat = case.fitted(case.kinds)
    model = case.fitted(3 * case.kinds, themes=case.kinds)
    assert model.model_.themes is not None
    return {
        "themes": nmi(case.labels, model.model_.themes[model.theta.argmax(axis=1)]),
        "flat": nmi(case.labels, flat.theta.argmax(axis=1)),
    }


def auto(case: Case) -> dict[str, float]:
    started = time.process_time()
    theta = case.fitted("auto").theta
    seconds = time.process_time() - started
    return {"K": theta.shape[1], "NMI": nmi(case.labels, theta.argmax(axis=1)), "seconds": seconds}


JOBS: dict[str, Callable[[Case], dict[str, float]]] = {
    job.__name__: job for job in (codes, free, themes, auto)
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("tables", nargs="+", type=Path, help="shuffled label and text, as .tsv or .csv; may be .xz")
    add("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    add("--seeds", nargs="+", type=int, default=[11, 12, 13], metavar="N")
    add(
        "--vectors",
        type=Path,
        metavar="FOLDER",
        help="has NAME.npy, a vector a row, for each table",
    )
    add("--rows", type=int, metavar="N", help="use only the first N rows of each table")
    add("--smoke", action="store_true", help="a tiny run")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    seeds = options.seeds[:1] if options.smoke else options.seeds
    for job in options.jobs:
        for path in options.tables:
            corpus = read_table(path, SMOKE_ROWS if options.smoke else options.rows)
            labels = np.unique(corpus.labels, return_inverse=True)[1]
            vectors = None
            if options.vectors:
                vectors = np.load(options.vectors / f"{corpus.name}.npy")[: len(labels)]
            runs = [JOBS[job](Case(corpus.texts, labels, vectors, seed)) for seed in seeds]
            means = (f"{name} {np.mean([run[name] for run in runs]):.3f}" for name in runs[0])
            print(f"{job}, {corpus.name}, {len(labels):,} rows: {', '.join(means)}", flush=True)


if __name__ == "__main__":
    main()
