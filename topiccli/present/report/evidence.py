"""Each topic's strongest documents, with the passage that earned each its place."""

import re
from typing import Any, NamedTuple

import numpy as np

from topiccli.analysis.topics.ranking import TopK, theta_blocks
from topiccli.corpus.build.dedupe import find_originals, signatures_of
from topiccli.corpus.documents import DocumentTable
from topiccli.corpus.stored_text import TEXT_CHARACTERS
from topiccli.metadata.groups import Grouping
from topiccli.model.model import Model
from topiccli.present.passages import Finder, Weights, best_passage, stretches, word_forms
from topiccli.present.report.privacy import Privacy
from topiccli.text.pieces import numbering, split_and_number
from topiccli.text.tokens import Tokens

_FEWEST_DOCUMENTS, _MOST_DOCUMENTS = 2, 20  # of a topic
_ALL_DOCUMENTS = 1200
_TEXT_BYTES = 1_900_000
_TEXT_LIMITS = (TEXT_CHARACTERS, 10_000, 5_000, 3_000, 2_000, 1_500, 1_000, 500)
_COMPARED_CHARACTERS = 5_000
_LONGEST_VALUE = 80
_WHOLE_FROM = 0.995  # shown as 100%
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")  # or a Han character


class Evidence(NamedTuple):
    documents: list[dict[str, Any]]  # each document once
    by_topic: list[list[dict[str, Any]]]  # `document` is a position in `documents`
    text_limit: int
    forms: dict[str, list[str]]  # by spelling, the other words of the texts that count as it


class Candidate(NamedTuple):
    number: int  # of the document
    share: float
    copies: int  # other documents that it stands for


def strongest_documents(
    model: Model, weights: list[Weights], about: list[Grouping], privacy: Privacy
) -> Evidence:
    """Return the documents that the page lists, each described by its groups in `about`.

    Copies appear once. The texts are cut to the longest limit that keeps the page small.
    """
    size = int(np.clip(_ALL_DOCUMENTS // len(weights), _FEWEST_DOCUMENTS, _MOST_DOCUMENTS))
    candidates = _candidates(model, 2 * size)
    wanted = {each.number for own in candidates for each in own}
    ids = {n: privacy.masked(name) for n, name in enumerate(model.documents.ids()) if n in wanted}
    texts = {
        number: privacy.masked(_tidied(text))  # Closing up spaces may bring out a phone number.
        for number, text in enumerate(model.documents.texts())
        if number in wanted
    }
    originals = _near_originals(texts)
    listed = [
        _without_copies(_telling_first(own, words, texts), originals)[:size] if words else []
        for own, words in zip(candidates, weights, strict=True)
    ]
    numbers = sorted({each.number for own in listed for each in own})
    position = {number: at for at, number in enumerate(numbers)}
    limit = _text_limit([texts[number] for number in numbers])
    forms = word_forms(model.vectorizer, (texts[number] for number in numbers))

    by_topic: list[list[dict[str, Any]]] = []
    longer_than_passage = set()
    for own, words in zip(listed, weights, strict=True):
        finder = Finder(words, forms)
        by_topic.append([])
        for each in own:
            passage = _passage(texts[each.number], finder, words, limit)
            if passage["excerpt"] != texts[each.number]:
                longer_than_passage.add(each.number)
            facts = {"document": position[each.number], "share": round(each.share, 3)}
            by_topic[-1].append(facts | {"copies": each.copies} | passage)

    documents = [
        {
            "id": ids[number],
            "about": [
                value for value in _values(about, number) if not ids[number].startswith(value)
            ],
            "text": texts[number][:limit] if number in longer_than_passage else "",
            "cut": len(texts[number]) > limit,
        }
        for number in numbers
    ]
    return Evidence(documents, by_topic, limit, forms)


def _candidates(model: Model, most: int) -> list[list[Candidate]]:
    """Return each topic's strongest documents, leaving out those known to be copies."""
    equals = _equals(model.documents)
    strongest = TopK(len(model.topics), most)
    for numbers, theta in theta_blocks(
        model.theta, np.where(equals > 0, model.documents.tokens, 0)
    ):
        strongest.add(numbers, theta.T)
    return [
        [Candidate(number, share, copies=int(equals[number]) - 1) for number, share in entries]
        for entries in strongest.ranked()
    ]


def _equals(table: DocumentTable) -> np.ndarray:
    """Return how many documents each stands for, itself included. A copy stands for none."""
    _, firsts, places = np.unique(table.fingerprints, return_index=True, return_inverse=True)
    return np.bincount(table.originals[firsts[places]], minlength=len(places))


def _tidied(text: str) -> str:
    lines = "\n".join(" ".join(line.split()) for line in text.splitlines())
    return re.sub("\n{3,}", "\n\n", lines)


def _near_originals(texts: dict[int, str]) -> dict[int, int]:
    """Return a key for each text that its near copies share, by the rule of `dedupe`."""
    spaced = (" ".join(_WORD.findall(t[:_COMPARED_CHARACTERS].lower())) for t in texts.values())
    numbers = numbering()
    sequence, offsets = split_and_number(spaced, numbers)
    tokens = Tokens(words=list(numbers), keys=list(numbers), sequence=sequence, offsets=offsets)
    return dict(zip(texts, find_originals(signatures_of(tokens)).tolist(), strict=True))


def _telling_first(
    candidates: list[Candidate], weights: Weights, texts: dict[int, str]
) -> list[Candidate]:
    """Return the candidates in the order to show them.

    Hundreds of short texts may be wholly on a topic. Of those, the ones with its words come first.
    """
    finder = Finder(weights, {})

    def weight(candidate: Candidate) -> float:
        marks = finder.marks(texts[candidate.number][:_COMPARED_CHARACTERS])
        return sum(weights.get(word, 0) for word in sorted({mark.word for mark in marks}))

    whole = [each for each in candidates if each.share >= _WHOLE_FROM]
    return sorted(whole, key=weight, reverse=True) + candidates[len(whole) :]


def _without_copies(candidates: list[Candidate], originals: dict[int, int]) -> list[Candidate]:
    """Return the first of each set of near copies, standing for the others too."""
    firsts: dict[int, Candidate] = {}
    for each in candidates:
        key = originals[each.number]
        if first := firsts.get(key):
            firsts[key] = first._replace(copies=first.copies + 1 + each.copies)
        else:
            firsts[key] = each
    return list(firsts.values())


def _passage(text: str, finder: Finder, weights: Weights, limit: int) -> dict[str, Any]:
    marks = finder.marks(text)
    start, stop = best_passage(text, marks, weights)
    lead = "…" if start else ""
    tail = "…" if stop < len(text) else ""
    return {
        "excerpt": lead + text[start:stop] + tail,
        "marks": stretches(marks, start, stop, len(lead)),
        "textMarks": stretches(marks, 0, limit) if lead or tail else [],
    }


def _values(groupings: list[Grouping], document: int) -> list[str]:
    known = (each for each in groupings if each.codes[document] >= 0)
    return [each.values[each.codes[document]][:_LONGEST_VALUE] for each in known]


def _text_limit(texts: list[str]) -> int:
    """Return the most characters that each text may keep."""
    lengths = np.array([len(text) for text in texts])
    density = np.array([len(text.encode()) for text in texts]) / np.maximum(lengths, 1)
    fitting = (most for most in _TEXT_LIMITS if np.minimum(lengths, most) @ density <= _TEXT_BYTES)
    return next(fitting, _TEXT_LIMITS[-1])
