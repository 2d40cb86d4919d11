"""Which languages some texts are in, by their function words and their script.

Grefenstette (1995), Comparing two language identification schemes.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import regex

from topiccli.config.languages import NAMES
from topiccli.text.languages.spelling import normalized
from topiccli.text.wordlists import function_words

ENOUGH_CHARACTERS = 400
"""A text is judged by so much of its start."""
_LEAST_SHARE, _FEWEST_TEXTS = 0.03, 3  # in a language, for it to count
_FUNCTION_SHARE = 0.2  # of a text's words
_LEAD, _LEAD_FACTOR = 2, 1.5  # in function words, over the languages that are found already
_UNSPACED = {
    "zh": regex.compile(r"\p{Han}"),
    "ja": regex.compile(r"[\p{Hiragana}\p{Katakana}]"),
    "ko": regex.compile(r"\p{Hangul}"),
    "th": regex.compile(r"\p{Thai}"),
}
_WORD = regex.compile(r"(?V1)[\p{L}\p{M}--\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]+")
_NOT_ASCII = regex.compile(r"(?V1)[\p{L}--\p{ASCII}]")


class _Lists(NamedTuple):
    codes: list[str]  # those with topiccli's own lists first, so that they win a tie
    columns_of: dict[str, list[int]]  # by word, the places in `codes` of the lists that have it


def languages_in(texts: Iterable[str]) -> list[str]:
    """Return the codes of the languages of a sample of texts, the commonest first.

    A language counts if it fits 3% of the texts clearly better than those before it, so that
    Spanish is not taken for Portuguese as well.
    """
    evidence, words = _evidence(texts)
    enough = max(min(_FEWEST_TEXTS, len(words)), _LEAST_SHARE * len(words), 1)
    best_own = evidence[:, : len(NAMES)].max(axis=1)
    is_likely = evidence >= np.maximum(_FUNCTION_SHARE * words, best_own)[:, None]
    explained = np.zeros((len(words), 1), np.int64)
    found: list[str] = []
    while True:
        fits = is_likely & (evidence >= explained + _LEAD) & (evidence >= _LEAD_FACTOR * explained)
        gains = (evidence * fits).sum(axis=0) * (fits.sum(axis=0) >= enough)
        if not gains.any():
            return found
        column = int(gains.argmax())
        found.append(_lists().codes[column])
        explained = np.maximum(explained, evidence[:, [column]])


def language_of_each(texts: Iterable[str], codes: Sequence[str]) -> np.ndarray:
    """Return the place in `codes` of each text's language, or -1 if none fits best."""
    evidence = _evidence(texts)[0][:, [_lists().codes.index(code) for code in codes]]
    is_best = evidence == evidence.max(axis=1, keepdims=True)
    return np.where(is_best.sum(axis=1) == 1, evidence.argmax(axis=1), -1)


def is_english(texts: Sequence[str]) -> bool:
    """Return whether nothing in a sample of texts speaks for another language.

    Keywords have no function words, so their letters must tell.
    """
    if set(languages_in(texts)) - {"en"}:
        return False
    has_english = _evidence(texts)[0][:, _lists().codes.index("en")] > 0
    starts = (text[:ENOUGH_CHARACTERS] for text in texts)
    has_other_letters = np.array([bool(_NOT_ASCII.search(start)) for start in starts], bool)
    return bool(np.count_nonzero(has_other_letters & ~has_english) <= _LEAST_SHARE * len(texts))


def _evidence(texts: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return texts x languages, of the distinct words that speak for each, and the texts' words.

    In a script without spaces, two letters count as a word.
    """
    codes, columns_of = _lists()
    rows, sizes = [], []
    for text in texts:
        start = normalized(text[:ENOUGH_CHARACTERS])
        words = set(_WORD.findall(start))
        row = [0] * len(codes)
        for word in words:
            for column in columns_of.get(word, ()):
                row[column] += 1
        unspaced = {} if start.isascii() else _unspaced_words(start)
        for code, count in unspaced.items():
            row[codes.index(code)] = count
        rows.append(row)
        sizes.append(len(words) + sum(unspaced.values()))
    return np.array(rows, np.int64).reshape(-1, len(codes)), np.array(sizes, np.int64)


def _unspaced_words(text: str) -> dict[str, int]:
    letters = {code: len(letter.findall(text)) for code, letter in _UNSPACED.items()}
    if 10 * letters["ja"] > letters["zh"]:  # Japanese has Chinese characters too.
        letters["ja"] += letters.pop("zh")
    return {code: (count + 1) // 2 for code, count in letters.items()}


@cache
def _lists() -> _Lists:
    import stopwordsiso

    codes = [*NAMES, *sorted(stopwordsiso.langs() - NAMES.keys())]
    columns_of = defaultdict[str, list[int]](list)
    for column, code in enumerate(codes):
        for word in set(function_words(code)) if code not in _UNSPACED else ():
            if len(word) > 1 or code in NAMES:  # Some of the other lists have the alphabet.
                columns_of[word].append(column)
    return _Lists(codes, dict(columns_of))
