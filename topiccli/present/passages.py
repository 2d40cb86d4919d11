"""Finding a topic's words in a text, and the passage that has most of them."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import regex

from topiccli.corpus.vectorizer import Vectorizer
from topiccli.errors import InputError

_PASSAGE, _HAN_PASSAGE = 320, 150
_HAN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
# A letter of a script that puts a space after each word. Korean joins its particles on.
_SPACED = r"[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Hangul}]]"
_WORD = regex.compile(_SPACED + "+", regex.V1)
_INSIDE_WORD = regex.compile(_SPACED + "{2}", regex.V1)
_SENTENCE_END = re.compile(r"[.!?][\"'”’)]*\s+|[。！？]|\n\s*\n")

Weights = dict[str, float]
"""How much each of a topic's words speaks for it, by spelling."""


class Mark(NamedTuple):
    start: int
    stop: int
    word: str


def word_forms(vectorizer: Vectorizer, texts: Iterable[str]) -> dict[str, list[str]]:
    """Return, for each word of the vocabulary, the other words of these texts that count as it."""
    forms = defaultdict(list)
    if vectorizer.config.tokens.stem or vectorizer.config.tokens.lemmas:
        spelling_of = dict(zip(vectorizer.keys, vectorizer.words, strict=True))
        words = sorted({word for text in texts for word in _WORD.findall(text.lower())})
        with suppress(InputError):  # Without the extra, only the spellings themselves are marked.
            for word, key in zip(words, vectorizer.tokenizer.keys(words), strict=True):
                if spelling_of.get(key, word) != word:
                    forms[spelling_of[key]].append(word)
    return forms


class Finder:
    """Finds a topic's words in a text, in any letter case and in any of their `forms`."""

    def __init__(
        self, words: Iterable[str], forms: dict[str, list[str]], shortest: int = 2
    ) -> None:
        # A lone Han character is mostly part of another word.
        spellings = (word for word in words if len(word) >= shortest)
        self._word_of = {_plain(form): w for w in spellings for form in (*forms.get(w, ()), w)}
        longest_first = sorted(self._word_of, key=len, reverse=True)
        choices = (re.escape(form).replace(r"\ ", r"[\s_-]+") for form in longest_first)
        self._pattern = re.compile("|".join(choices) or "(?!)")

    def marks(self, text: str) -> list[Mark]:
        lower = _lower(text)
        return [
            Mark(found.start(), found.end(), self._word_of.get(_plain(found[0]), ""))
            for found in self._pattern.finditer(lower)
            if not any(at and _INSIDE_WORD.match(lower, at - 1) for at in found.span())
        ]


def _lower(text: str) -> str:
    """Return the text in lower case, at the same length. The two Turkish letters i become one."""
    return text.replace("İ", "i").lower().replace("ı", "i").replace("’", "'")


def _plain(word: str) -> str:
    return " ".join(_lower(word).replace("_", " ").split()) or word


def best_passage(text: str, marks: list[Mark], weights: Weights) -> tuple[int, int]:
    """Return the start and stop of the stretch whose different words weigh most.

    It begins and ends with a sentence where one is near.
    """
    size = _HAN_PASSAGE if len(_HAN.findall(text[:200])) > 60 else _PASSAGE
    if len(text) <= 1.25 * size:
        return 0, len(text)
    starts = [mark.start for mark in marks]

    def inside(first: int) -> list[Mark]:
        return marks[first : bisect_left(starts, starts[first] + 0.85 * size)]

    def score(first: int) -> float:
        words = [mark.word for mark in inside(first)]
        return sum(weights.get(word, 0) for word in dict.fromkeys(words)) + 1e-3 * len(words)

    if not marks:
        return 0, _passage_stop(text, 0, 0, size)
    best = inside(max(range(len(marks)), key=score))
    start = _passage_start(text, best[0].start, best[-1].stop, size)
    return start, _passage_stop(text, start, best[-1].stop, size)


def _passage_start(text: str, first: int, last: int, size: int) -> int:
    """Return where to begin a passage that must hold the text from `first` to `last`."""
    earliest = max(0, min(last - size, len(text) - size, first - size // 3))
    sentences = [end.end() for end in _SENTENCE_END.finditer(text, earliest, first)]
    if sentences:
        return sentences[0] if len(text) - sentences[-1] < size else sentences[-1]
    if not earliest:
        return 0
    start = max(earliest, min(first - size // 6, len(text) - size))
    space = text.find(" ", start, first)
    return space + 1 if space >= 0 else start


def _passage_stop(text: str, start: int, last: int, size: int) -> int:
    """Return where to end a passage that must reach `last`."""
    stop = max(start + size, last)
    if stop >= len(text):
        return len(text)
    ends = [end.end() for end in _SENTENCE_END.finditer(text, max(last, stop - size // 4), stop)]
    if ends:
        return ends[-1]
    space = text.rfind(" ", max(last, stop - 30), stop)
    return space if space > 0 else stop
