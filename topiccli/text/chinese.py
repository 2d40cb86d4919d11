"""Cutting runs of Han characters into words. The libraries load when the first run is met."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import Any

import regex

from topiccli.text.segmenters import PERSON, Word

HAN_RUN = regex.compile(r"(\p{Han}{1,10000})")
_WRAP = regex.compile(r"(?<=\p{Han})[ \t]*+\r?\n[ \t]*+(?=\p{Han})")
_TAGS = {
    **dict.fromkeys(("n", "vn", "an", "j", "s", "x"), "noun"),
    **{"v": "verb", "a": "adj", "z": "adj", "b": "adj", "d": "adv", "ad": "adv", "zg": ""},
}
# The dictionary tags many common words as names, such as 安静 and 宝宝. Few of them start so.
_PERSON = regex.compile(
    "[王李张刘陈杨赵吴孙徐朱郭胡罗郑梁宋韩邓曹曾彭萧蔡潘袁董余苏吕魏蒋杜沈姚卢崔谭廖贾冯鲁].|.{3,}"
)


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


def tagged(run: str, user_words: frozenset[str]) -> Iterator[Word]:
    start = 0
    for word, tag in _segmenter(user_words).tag(_simplified(run)):
        form, start = run[start : start + len(word)], start + len(word)
        is_person = tag.startswith("nr") and _PERSON.fullmatch(word)
        yield Word(form, form, PERSON if is_person else _TAGS.get(tag, _TAGS.get(tag[:1], "")))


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
