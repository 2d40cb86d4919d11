"""How often `alerts` tells what a night holds, and where a new subject's documents land.

    python -m benchmarks.streams questions.tsv bbc.tsv --vectors FOLDER

Each table is trained on, less some labels, and with one more thinned to 3% of the rows. Nights of
500 are drawn from its other rows: ordinary ones, ones with 30 rows of a withheld label, and ones in
which the thinned label, or the model's topic nearest to 3%, has three times its share. FOLDER holds
a NAME.npy for each table, with a vector for each of its first rows.
"""

import argparse
import copy
import logging
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.labelled.corpus import Labelled, read_table
from benchmarks.report import table_head, table_line
from topiccli import TopicModel

SMALL_SHARE = 0.03
NEW_SHARE = 0.06
FEWEST_TOPICS, MOST_TOPICS = 20, 50
FIGURES = ("New told", "Label tripled", "Topic tripled", "False alarms", "Lands, from", "update")

Outcomes = defaultdict[str, list[float]]
"""By figure: 1 or 0 for each night, or the share of each subject that landed."""


class Plan(NamedTuple):
    night: int = 500
    history: int = 4000  # at most
    ordinary_nights: int = 10
    subjects: int = 4  # nights with a new subject; half as many have each kind of spike
    grown: int = 2  # of those nights are also trained on


class Stream:
    """A model of some rows of a table, and nights that are drawn from the others."""

    def __init__(
        self, table: Labelled, vectors: np.ndarray | None, plan: Plan, **settings: Any
    ) -> None:
        self.table, self.vectors, self.plan = table, vectors, plan
        self.rng = np.random.default_rng(settings["seed"])
        names, sizes = np.unique(table.labels, return_counts=True)
        is_usable = (sizes >= NEW_SHARE * plan.night) & (sizes < len(table.texts) / 4)
        usable = self.rng.permutation(names[is_usable]).tolist()
        self.withheld = usable[: max(1, min(plan.subjects, len(names) // 5))]
        rest = self.rng.permutation(np.flatnonzero(~np.isin(table.labels, self.withheld)))
        size = min(plan.history, len(rest) - max(plan.night, len(rest) // 3))
        history, self.others = rest[:size], rest[size:]

        # The small label is the one that needs the least thinning, if any has rows enough.
        shares = {name: np.mean(table.labels[history] == name) for name in names}
        enough = [name for name in names if shares[name] >= SMALL_SHARE] or names.tolist()
        self.small = min(enough, key=lambda name: abs(shares[name] - SMALL_SHARE))
        self.spare = self.others[table.labels[self.others] == self.small]
        self.history, self.others = self._thinned(history), self._thinned(self.others)
        topics = int(np.clip(len(names) - len(self.withheld), FEWEST_TOPICS, MOST_TOPICS))
        self.settings: dict[str, Any] = {"topics": topics} | settings
        self.model = TopicModel(**self.settings).fit(**self.text(self.history))

    def _thinned(self, rows: np.ndarray) -> np.ndarray:
        is_small = self.table.labels[rows] == self.small
        most = round(np.count_nonzero(~is_small) * SMALL_SHARE / (1 - SMALL_SHARE))
        return np.delete(rows, np.flatnonzero(is_small)[most:])

    def text(self, rows: np.ndarray) -> dict[str, Any]:
        vectors = None if self.vectors is None else self.vectors[rows]
        return {"X": [self.table.texts[row] for row in rows], "embeddings": vectors}

    def night(self, special: np.ndarray, share: float) -> tuple[np.ndarray, int]:
        """Return a night that starts with this share of `special` rows, and how many they are."""
        first = self.rng.permutation(special)[: round(share * self.plan.night)]
        others = self.rng.permutation(np.setdiff1d(self.others, special))
        return np.concatenate([first, others])[: self.plan.night], len(first)

    def alerts(self, rows: np.ndarray) -> list[dict[str, Any]]:
        return self.model.alerts(**self.text(rows))

    def top_topics(self, rows: np.ndarray) -> np.ndarray:
        topics: np.ndarray = self.model.transform(**self.text(rows)).argmax(axis=1)
        return topics


def replay(stream: Stream, outcomes: Outcomes) -> None:
    """Add the outcome of each kind of night."""
    plan = stream.plan
    for _ in range(plan.ordinary_nights):
        rows, _ = stream.night(stream.others[:0], 0)
        outcomes["False alarms"].append(bool(stream.alerts(rows)))
    for number in range(plan.subjects):
        label = stream.withheld[number % len(stream.withheld)]
        rows, size = stream.night(np.flatnonzero(stream.table.labels == label), NEW_SHARE)
        alerts = stream.alerts(rows)
        is_told = any(each["kind"] == "new" and int(each["example_id"]) < size for each in alerts)
        outcomes["New told"].append(is_told)
        outcomes["Any alert"].append(bool(alerts))
        if is_told and number < plan.grown:
            _grow(stream, rows, size, outcomes)

    size = len(stream.model.topics)
    shares = np.bincount(stream.model.theta.argmax(axis=1), minlength=size) / len(stream.history)
    topic = int(np.abs(shares - SMALL_SHARE).argmin())
    unseen = np.union1d(stream.others, stream.spare)
    of_topic = unseen[stream.top_topics(unseen) == topic]
    for _ in range(plan.subjects // 2):
        for figure, special, share in (
            ("Label tripled", stream.spare, SMALL_SHARE),
            ("Topic tripled", of_topic, shares[topic]),
        ):
            rows, size = stream.night(special, 3 * share)
            if size >= 0.9 * 3 * SMALL_SHARE * len(rows):  # A small table lacks the rows.
                outcomes[figure].append(_is_told(stream, rows, size))


def _is_told(stream: Stream, rows: np.ndarray, size: int) -> bool:
    """Return whether an alert is about the first so many rows: their main topic, or one of them."""
    topic = np.bincount(stream.top_topics(rows[:size])).argmax()
    return any(
        each["topic"] == topic or int(each["example_id"]) < size for each in stream.alerts(rows)
    )


def _grow(stream: Stream, rows: np.ndarray, size: int, outcomes: Outcomes) -> None:
    """Add the share of the first so many rows whose largest topic is their main added one."""
    old = len(stream.history)
    everything = stream.text(np.concatenate([stream.history, rows]))
    models = {
        "Lands, from": TopicModel(**stream.settings).fit(**everything, start_from=stream.model),
        "update": copy.copy(stream.model).partial_fit(**stream.text(rows)),
    }
    for figure, model in models.items():
        sizes = np.bincount(model.theta[old : old + size].argmax(axis=1))
        outcomes[figure].append(sizes[len(stream.model.topics) :].max(initial=0) / size)
        is_added = model.theta.argmax(axis=1) >= len(stream.model.topics)
        is_added[old : old + size] = False
        outcomes[f"Strays, {figure}"].append(is_added.sum())


def cells_of(outcomes: Outcomes) -> list[str]:
    return [
        f"{np.mean(outcomes[figure]):.0%} of {len(outcomes[figure])}" if outcomes[figure] else ""
        for figure in FIGURES
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.streams",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("tables", nargs="+", type=Path, help="with the columns label and text")
    parser.add_argument("--vectors", type=Path, metavar="FOLDER", help="train with embeddings")
    parser.add_argument("--seeds", type=int, nargs="+", default=[11, 12])
    parser.add_argument("--grown", type=int, default=Plan().grown, help="subjects to train on")
    parser.add_argument("--smoke", action="store_true", help="a few tiny nights")
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    plan = Plan(night=30, ordinary_nights=1, subjects=2) if given.smoke else Plan(grown=given.grown)

    print(table_head("Corpus", "Trained on", *FIGURES))
    total: Outcomes = defaultdict(list)
    for path in given.tables:
        name = read_table(path, 100).name
        vectors = np.load(given.vectors / f"{name}.npy") if given.vectors else None
        table = read_table(path, None if vectors is None else len(vectors))
        outcomes: Outcomes = defaultdict(list)
        for seed in given.seeds:
            stream = Stream(table, vectors, plan, seed=seed, threads=1)
            replay(stream, outcomes)
        print(table_line(name, f"{len(stream.history):,}", *cells_of(outcomes)), flush=True)
        for figure, own in outcomes.items():
            total[figure] += own
    print(table_line("all", "", *cells_of(total)))
    print(f"\nNights with a new subject that raised any alert: {np.mean(total['Any alert']):.0%}.")
    for figure in FIGURES[-2:]:
        if strays := total[f"Strays, {figure}"]:
            print(
                f"{figure}: other documents in an added topic, on average: {np.mean(strays):.0f}."
            )


if __name__ == "__main__":
    main()
