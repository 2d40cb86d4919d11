"""Cutting runs of Han characters into words. The libraries load when the first run is met."""

from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import Any

import regex

HAN_RUN = regex.compile(r"(\p{Han}{1,10000})")
_WRAP = regex.compile(r"(?<=\p{Han})[ \t]*+\r?\n[ \t]*+(?=\p{Han})")


def unwrapped(text: str) -> str:
    """Chinese is wrapped anywhere, even inside a word, so a single line break means nothing."""
    return _WRAP.sub("", text) if "\n" in text else text


def segmented(text: str, user_words: frozenset[str]) -> str:
    """The text with a space on each side of every Chinese word."""
    stretches = HAN_RUN.split(text)
    for start in range(1, len(stretches), 2000):
        runs = slice(start, start + 2000, 2)
        stretches[runs] = _cut("\n".join(stretches[runs]), user_words).split("\n")
    return " ".join(stretches)


def _cut(text: str, user_words: frozenset[str]) -> str:
    """The dictionary is of Simplified words, so Traditional text is cut where its twin is."""
    twin = _simplified(text)
    words = _segmenter(user_words).cut(twin)
    if twin != text:
        ends = accumulate(map(len, words), initial=0)
        words = [text[start:stop] for start, stop in pairwise(ends)]
    return " ".join(words)


def _simplified(text: str) -> str:
    twin: str = _converter().convert(text)
    return twin if len(twin) == len(text) else text


@cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


@lru_cache(maxsize=2)
def _segmenter(user_words: frozenset[str]) -> Any:
    import rjieba

    if not user_words:
        return rjieba
    segmenter = rjieba.Jieba()
    for word in sorted(user_words, key=lambda word: (len(word), word)):
        segmenter.add_word(_simplified(word), None, None)
    return segmenter
