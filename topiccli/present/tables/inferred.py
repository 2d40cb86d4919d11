"""The result of inference for a document, and its row in each table format."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from topiccli.analysis.topics.explanations import MAIN_TOPICS, Explainer, neighbours
from topiccli.analysis.topics.ranking import largest
from topiccli.corpus.counts import Counts
from topiccli.model.inferred import Inferred, InferredBatch
from topiccli.model.model import Model
from topiccli.present.captions import captions, main_topics
from topiccli.present.table import FLAT, FOR_PEOPLE, Column, as_shares, distinct, round7

Lists = dict[str, list[tuple[Any, ...]]]
"""For one document, the ranked entries that each of the `Extras` adds."""
_ADDED = ("top_topic", "top_label", "top_share", "status")


class Extras(NamedTuple):
    """How many entries each option of `infer` asks for; 0 if it is not given."""

    top: int = 0
    explain: int = 0
    predict: int = 0
    similar: int = 0


class Layout:
    """The columns of `infer`, and the rows that fill them.

    A layout that `is_added` to the user's own columns has no id, and leads with the main topic.
    """

    def __init__(self, model: Model, extras: Extras, format: str, is_added: bool = False) -> None:
        topics, self._is_added = model.named_topics, is_added
        self._model, self._topics, self._format = model, topics, format
        self._explainer, self._caption = Explainer(topics), captions(topics)
        self._label = ("label",) if any(topics.labels) else ()
        limits = (
            len(topics),
            len(topics),
            len(topics.vocabulary),
            model.sizes["documents"],
        )
        self._extras = Extras(*map(min, extras, limits))
        self.width = len(topics) + 10 * sum(self._extras)  # a row's memory, counted in shares
        fields = {
            "top": ("topic", "share", *self._label),
            "explain": ("topic", "words", *self._label),
            "predict": ("word", "probability"),
            "similar": ("id", "similarity"),
        }
        self._fields = {name: fields[name] for name in fields if getattr(extras, name)}

    def columns(self) -> list[Column]:
        if self._format in FOR_PEOPLE:
            return [Column("id"), Column("known", ","), Column("topics")][self._is_added :]
        names = list(_ADDED if self._is_added else Inferred._fields[:-1])
        if not self._extras.top:
            names += [f"topic_{topic}" for topic in range(len(self._topics))]
        names += ["top_label"] if self._label and not self._is_added else []
        for name, fields in self._fields.items():
            ranks = range(1, getattr(self._extras, name) + 1)
            numbered = [f"{name}_{rank}_{field}" for rank in ranks for field in fields]
            names += numbered if self._format in FLAT else [name]
        return [*map(Column, names)]

    def after(self, own: Iterable[str]) -> list[Column]:
        """The user's columns, which keep their names, and then these."""
        kept, added = [Column(name, is_metadata=True) for name in own], self.columns()
        names = distinct((column.name for column in added), (column.name for column in kept))
        return kept + [Column(name, each.spec) for name, each in zip(names, added, strict=True)]

    def rows(self, inferred: InferredBatch) -> list[list[Any]]:
        results, theta, counts = inferred.documents(), inferred.theta, inferred.batch.counts
        lists = self._lists(results, theta, counts)
        if self._format in FOR_PEOPLE:
            return [row[self._is_added :] for row in map(self._for_people, results, lists)]
        rows = [self._main(result) if self._is_added else [*result[:-1]] for result in results]
        if not self._extras.top:
            for row, shares in zip(rows, as_shares(theta), strict=True):
                row.append(shares)
        if self._label or self._fields:
            for row, result, entries in zip(rows, results, lists, strict=True):
                row += self._additions(result, entries)
        return rows

    def _main(self, result: Inferred) -> list[Any]:
        if (topic := result.top_topic) is None:
            return [None, None, None, result.status]
        return [topic, self._caption(topic), round7(result.theta[topic]), result.status]

    def _lists(self, results: list[Inferred], theta: np.ndarray, counts: Counts) -> list[Lists]:
        """A document with no known word has no entries."""
        lists: list[Lists] = [{name: [] for name in self._fields} for _ in results]
        known = [number for number, result in enumerate(results) if result.status == "ok"]
        extras, labels = self._extras, self._topics.labels
        for number in known if extras.top else ():
            shares = theta[number]
            main = largest(shares, extras.top)
            lists[number]["top"] = [(k, round7(shares[k]), labels[k]) for k in main]
        for number in known if extras.explain else ():
            reasons = self._explainer.reasons(counts.rows(number, number + 1), theta[number])
            lists[number]["explain"] = [(k, words, labels[k]) for k, words in reasons]
        for name, top, search in (
            ("predict", extras.predict, self._explainer.predictions),
            ("similar", extras.similar, self._similar),
        ):
            if top and known:
                for number, found in zip(known, search(theta[known], top), strict=True):
                    lists[number][name] = [(item, round7(score)) for item, score in found]
        return lists

    @cached_property
    def _training(self) -> tuple[np.ndarray, np.ndarray]:
        ids = np.fromiter((row[0] for row in self._model.documents.rows()), object)
        return ids, self._model.documents.tokens

    def _similar(self, theta: np.ndarray, top: int) -> list[list[tuple[str, float]]]:
        ids, tokens = self._training
        found = neighbours(theta, self._model.theta, tokens, top)
        return [[(ids[number], score) for number, score in row] for row in found]

    def _additions(self, result: Inferred, lists: Lists) -> list[Any]:
        """JSON nests each list; CSV spreads it over numbered columns."""
        cells: list[Any] = []
        if self._label and not self._is_added:
            cells += [None if result.top_topic is None else self._topics.labels[result.top_topic]]
        for name, fields in self._fields.items():
            entries = [entry[: len(fields)] for entry in lists[name]]
            if self._format in FLAT:
                cells += [cell for entry in entries for cell in entry]
                cells += [None] * len(fields) * (getattr(self._extras, name) - len(entries))
            else:
                cells.append([dict(zip(fields, entry, strict=True)) for entry in entries])
        return cells

    def _for_people(self, result: Inferred, lists: Lists) -> list[Any]:
        """All lists share one cell, a line each, because several wide columns fit no terminal."""
        facts = [result.id, f"{result.known_tokens:,}/{result.tokens:,}"]
        if result.status != "ok":
            return [*facts, f"({result.status})"]
        reasons = {topic: ", ".join(words) for topic, words, _ in lists.get("explain", ())}
        main = main_topics(result.theta, self._extras.top or MAIN_TOPICS, self._caption)
        lines = [f"{line} ← {reasons[k]}" if reasons.get(k) else line for k, line in main.items()]
        if "predict" in lists:
            lines.append("likeliest: " + ", ".join(word for word, _ in lists["predict"]))
        if "similar" in lists:
            near = (f"{id} ({similarity:.2f})" for id, similarity in lists["similar"])
            lines.append("similar: " + ", ".join(near))
        return [*facts, tuple(lines)]
