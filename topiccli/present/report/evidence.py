"""Each topic's strongest documents, with the passage that earned each its place."""

import re
from typing import Any, NamedTuple

import numpy as np

from topiccli.analysis.topics.ranking import TopK, theta_blocks
from topiccli.corpus.documents import TEXT_CHARACTERS, DocumentTable
from topiccli.model.model import Model
from topiccli.present.report.passages import Finder, Weights, best_passage, stretches, word_forms

_MOST_DOCUMENTS, _FEWEST_DOCUMENTS, _ALL_DOCUMENTS = 20, 2, 1200
_TEXT_BYTES = 1_900_000
_LIMITS = (TEXT_CHARACTERS, 10_000, 5_000, 3_000, 2_000, 1_500, 1_000, 500)
_SAME_FROM, _COMPARED = 0.8, 5_000
_WHOLE_FROM = 0.995  # shown as 100%
_UNIT = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")


class Documents(NamedTuple):
    shared: list[dict[str, Any]]  # each document once
    by_topic: list[list[dict[str, Any]]]  # `document` is a position in `shared`
    text_limit: int
    forms: dict[str, list[str]]  # by spelling, the other words of the texts that count as it


def strongest_documents(model: Model, weights: list[Weights], columns: list[str]) -> Documents:
    """Copies appear once. The texts are cut to the longest limit that keeps the page small."""
    size = int(np.clip(_ALL_DOCUMENTS // len(weights), _FEWEST_DOCUMENTS, _MOST_DOCUMENTS))
    copies = _copies(model.documents)
    leaders = TopK(len(weights), 2 * size)
    for numbers, theta in theta_blocks(model.theta, model.documents.tokens * (copies > 0)):
        leaders.add(numbers, theta.T)
    ranked = [
        entries if own else [] for own, entries in zip(weights, leaders.ranked(), strict=True)
    ]

    wanted = {number for entries in ranked for number, _ in entries}
    rows = {n: row for n, row in enumerate(model.documents.rows()) if n in wanted}
    texts = {n: _tidied(text) for n, text in enumerate(model.documents.texts()) if n in wanted}
    ranked = [_telling_first(*each, texts) for each in zip(ranked, weights, strict=True)]
    families = [_distinct(entries, texts)[:size] for entries in ranked]
    place = {n: at for at, n in enumerate(sorted({n for own in families for (n, _), *_ in own}))}
    limit = _text_limit([texts[number] for number in place])
    forms = word_forms(model.vectorizer, (texts[number] for number in place))

    by_topic, opens = [], set()
    for found, own in zip(families, weights, strict=True):
        finder = Finder(own, forms)
        by_topic.append(list[dict[str, Any]]())
        for (number, share), *near in found:
            text, marks = texts[number], finder.marks(texts[number])
            start, stop = best_passage(text, marks, own)
            if is_part := stop - start < len(text):
                opens.add(number)
            lead, tail = "…" * (start > 0), "…" * (stop < len(text))
            by_topic[-1].append(
                {
                    "document": place[number],
                    "share": round(share, 3),
                    "copies": int(copies[[number, *(other for other, _ in near)]].sum()) - 1,
                    "excerpt": lead + text[start:stop] + tail,
                    "marks": stretches(marks, start, stop, len(lead)),
                    "textMarks": stretches(marks, 0, limit) if is_part else [],
                }
            )

    def describe(number: int) -> dict[str, Any]:
        name, text = rows[number][0], texts[number]
        values = (rows[number][at][:80] for at in places)
        return {
            "id": name,
            "about": [value for value in values if value and not name.startswith(value)],
            "text": text[:limit] if number in opens else "",
            "cut": len(text) > limit,
        }

    places = [model.documents.columns.index(name) for name in columns]
    return Documents([*map(describe, place)], by_topic, limit, forms)


def _copies(table: DocumentTable) -> np.ndarray:
    """How many documents each stands for, with its equals and what `dedupe` found; a copy, 0."""
    _, firsts, places = np.unique(table.fingerprints, return_index=True, return_inverse=True)
    return np.bincount(table.originals[firsts[places]], minlength=len(places))


def _tidied(text: str) -> str:
    lines = "\n".join(" ".join(line.split()) for line in text.splitlines())
    return re.sub("\n{3,}", "\n\n", lines)


def _telling_first(
    entries: list[tuple[int, float]], weights: Weights, texts: dict[int, str]
) -> list[tuple[int, float]]:
    """Hundreds of short texts may be wholly on a topic. Of those, its words tell which to show."""
    finder = Finder(weights, {})

    def weight(entry: tuple[int, float]) -> float:
        words = {word for *_, word in finder.marks(texts[entry[0]][:_COMPARED])}
        return sum(weights[word] for word in sorted(words))

    whole = [entry for entry in entries if entry[1] >= _WHOLE_FROM]
    return sorted(whole, key=weight, reverse=True) + entries[len(whole) :]


def _distinct(
    entries: list[tuple[int, float]], texts: dict[int, str]
) -> list[list[tuple[int, float]]]:
    """Each text with its near copies, which share most runs of three words (Broder, 1997)."""
    families: list[tuple[set[tuple[str, ...]], list[tuple[int, float]]]] = []
    for entry in entries:
        units = _UNIT.findall(texts[entry[0]][:_COMPARED].lower())
        own = {tuple(units[at : at + 3]) for at in range(max(len(units) - 2, 1))}
        for theirs, family in families if units else ():
            if (shared := len(own & theirs)) >= _SAME_FROM * (len(own) + len(theirs) - shared):
                family.append(entry)
                break
        else:
            families.append((own, [entry]))
    return [family for _, family in families]


def _text_limit(texts: list[str]) -> int:
    lengths = np.array([len(text) for text in texts])
    density = np.array([len(text.encode()) for text in texts]) / np.maximum(lengths, 1)
    fitting = (limit for limit in _LIMITS if np.minimum(lengths, limit) @ density <= _TEXT_BYTES)
    return next(fitting, _LIMITS[-1])
