"""Which languages some texts are in, by their function words and their script.

Grefenstette (1995), Comparing two language identification schemes.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from string import printable
from typing import NamedTuple

import numpy as np

from topiccli.config.languages import NAMES, OTHER_NAMES, USUAL_LANGUAGES
from topiccli.text.languages.spelling import normalized
from topiccli.text.lazy import Lazy
from topiccli.text.wordlists import function_words

MINORITY = 0.03
"""The share of the texts that makes a corpus one of several languages."""
_SLICES, _SLICE_CHARACTERS = 4, 70
_FEWEST_HITS = 8  # in all of a language's texts, unless the sample is tiny
_FUNCTION_SHARE = 0.2  # of a text's words
_LEAD, _LEAD_FACTOR = 2, 1.5  # in function words, over the languages that are found already
_LONGEST_WITHOUT_KANA = 20  # characters of Japanese

_UNSPACED = {
    "zh": Lazy(r"\p{Han}+"),
    "ja": Lazy(r"[\p{Hiragana}\p{Katakana}]+"),
    "ko": Lazy(r"\p{Hangul}+"),
    "th": Lazy(r"\p{Thai}+"),
}
_ASCII_WORD = re.compile(r"[a-z]{2,}(?:'t)?|'ve|\.com")  # `ve` is Turkish, and `com` Portuguese.
_WORD = Lazy(r"(?V1)[\p{L}\p{M}--\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]{2,}")
_NOT_ASCII = Lazy(r"(?V1)[\p{L}--\p{ASCII}]")
_ALSO_ENGLISH = frozenset(
    """ad allen ben bin car certain come comment con dan dell dir dont door embargo era falls far
    fast font gene hat heel ins kim mag man men met na non os plus pour pro pure quest sea sean sim
    sin size solo son state sue tale tan ten ton van want war ward wider word""".split()  # noqa: SIM905
)
"""These function words of other languages say nothing where a text may be English."""


class _Evidence(NamedTuple):
    codes: list[str]
    hits: np.ndarray  # texts x codes: the distinct words that speak for each language
    words: np.ndarray  # of each text. In a script without spaces, two letters count as one.


class Detector:
    """Weighs texts for some languages, given the function words of each by its code."""

    def __init__(self, lists: Mapping[str, Collection[str]]) -> None:
        self._codes = list(lists)
        self._columns_of = defaultdict[str, list[int]](list)
        ambiguous = _ALSO_ENGLISH if "en" in lists else frozenset()
        for column, (code, words) in enumerate(lists.items()):
            for word in () if code in _UNSPACED else set(words) - ambiguous:
                self._columns_of[word].append(column)
        self._function_words = frozenset(self._columns_of)
        self._own_letters = [{*"".join(words)} - {*printable} for words in lists.values()]

    def likeliest(self, text: str) -> int:
        """Return the place of a text's language. A tie goes by its letters, or to the first."""
        hits, _ = self._weigh(text)
        letters = set() if text.isascii() else set(excerpt(text).lower())
        scores = list(zip(hits, (len(letters & own) for own in self._own_letters), strict=True))
        return scores.index(max(scores))

    def evidence(self, texts: Iterable[str]) -> _Evidence:
        """Return what speaks for each language in each text."""
        weighed = list(map(self._weigh, texts))
        hits = np.array([row for row, _ in weighed], np.int64).reshape(-1, len(self._codes))
        return _Evidence(self._codes, hits, np.array([words for _, words in weighed], np.int64))

    def _weigh(self, text: str) -> tuple[list[int], int]:
        """Return a text's row of `_Evidence.hits`, and its number of words."""
        text = normalized(excerpt(text))
        words = set((_ASCII_WORD if text.isascii() else _WORD).findall(text))
        hits = [0] * len(self._codes)
        for word in words & self._function_words:
            for column in self._columns_of[word]:
                hits[column] += 1
        if text.isascii():
            return hits, len(words)
        unspaced = _unspaced_words(text, may_be_chinese="zh" in self._codes)
        for code in unspaced.keys() & self._codes:
            hits[self._codes.index(code)] = unspaced[code]
        return hits, len(words) + max(unspaced.values())


def excerpt(text: str) -> str:
    """Return the little of a text that it is judged by. Its start may be an English abstract."""
    if len(text) <= _SLICES * _SLICE_CHARACTERS:
        return text
    step = len(text) // _SLICES
    starts = (n * step + (step - _SLICE_CHARACTERS) // 2 for n in range(_SLICES))
    slices = (text[start : start + _SLICE_CHARACTERS] for start in starts)
    # A half word at an edge could pass for a function word.
    return " ".join(each.partition(" ")[2].rpartition(" ")[0] or each for each in slices)


def languages_in(texts: Sequence[str], least_share: float = MINORITY) -> list[str]:
    """Return the codes of the languages of a sample of texts, the commonest first.

    A language counts if it fits `least_share` of the texts clearly better than those before it, so
    that Spanish is not taken for Portuguese as well.
    """
    evidence = _detector(*NAMES).evidence(texts)
    found = _clear_languages(evidence, least_share)
    if not _is_usual(found, evidence, texts):  # The further lists are slow to load.
        evidence = _detector(*NAMES, *OTHER_NAMES).evidence(texts)
        found = _clear_languages(evidence, least_share)
    if not found:
        return []
    hits = evidence.hits[:, [evidence.codes.index(code) for code in found]]
    sizes = np.bincount(hits.argmax(axis=1)[hits.any(axis=1)], minlength=len(found))
    found = [found[place] for place in np.argsort(-sizes, kind="stable")]
    if 4 * sizes.sum() < np.count_nonzero(evidence.words) and found != ["en"]:
        return list(dict.fromkeys(["en", *found]))  # Most are keywords, and read as English is.
    return found


def language_of_each(texts: Iterable[str], codes: Sequence[str]) -> np.ndarray:
    """Return the place in `codes` of each text's language, or -1 if none fits best."""
    hits = _detector(*codes).evidence(texts).hits
    is_best = hits == hits.max(axis=1, keepdims=True)
    return np.where(is_best.sum(axis=1) == 1, hits.argmax(axis=1), -1)


def is_english(texts: Sequence[str]) -> bool:
    """Return whether nothing in a sample of texts speaks for another language.

    Keywords have no function words, so their letters must tell.
    """
    if set(languages_in(texts)) - {"en"}:
        return False
    has_english = _detector("en").evidence(texts).hits[:, 0] > 0
    others = np.count_nonzero(_has_other_letters(texts) & ~has_english)
    return bool(others <= MINORITY * len(texts))


def _clear_languages(evidence: _Evidence, least_share: float) -> list[str]:
    """Return the languages that each explain enough texts which those before them do not."""
    codes, hits, words = evidence
    # The lists of stopwords-iso have subject words too, so more must speak for their languages.
    is_own = np.array([code in NAMES for code in codes])
    lead = np.where(is_own, _LEAD, _LEAD + 1)
    shares = np.where(is_own, least_share, max(least_share, MINORITY))

    best_own = hits[:, is_own].max(axis=1)
    is_likely = hits >= np.maximum(_FUNCTION_SHARE * words, best_own)[:, None]
    is_likely[:, ~is_own] &= hits[:, ~is_own] > best_own[:, None]
    explained = np.zeros((len(words), 1), np.int64)
    found: list[str] = []
    while True:
        fits = is_likely & (hits >= explained + lead) & (hits >= _LEAD_FACTOR * explained)
        gains = (hits * fits).sum(axis=0) * (fits.sum(axis=0) >= shares * len(words))
        if gains.max() < min(_FEWEST_HITS, 1 + len(words) / 2):
            return found
        column = int(gains.argmax())
        found.append(codes[column])
        explained = np.maximum(explained, hits[:, [column]])


def _is_usual(found: list[str], evidence: _Evidence, texts: Sequence[str]) -> bool:
    """Return whether English and Chinese leave too few texts for another language to count."""
    usual = evidence.hits[:, [evidence.codes.index(code) for code in USUAL_LANGUAGES]].max(axis=1)
    is_open = (usual < _LEAD + 1) & (evidence.words >= 2 * (_LEAD + 1))
    foreign = int(np.count_nonzero(is_open & _has_other_letters(texts)))
    is_mostly_explained = 2 * int(np.count_nonzero(is_open)) <= len(texts)
    return {*found} <= {*USUAL_LANGUAGES} and is_mostly_explained and foreign <= len(texts) // 100


def _has_other_letters(texts: Sequence[str]) -> np.ndarray:
    return np.array([not t.isascii() and bool(_NOT_ASCII.search(excerpt(t))) for t in texts], bool)


def _unspaced_words(text: str, may_be_chinese: bool) -> dict[str, int]:
    """Return how many words speak for each language that is told by its script."""
    letters = {code: sum(map(len, run.findall(text))) for code, run in _UNSPACED.items()}
    han, kana = letters["zh"], letters["ja"]
    if not may_be_chinese or (kana > 1 and 10 * kana > han):  # Japanese has Han characters too,
        letters |= {"ja": kana + han, "zh": 0}
    elif han <= _LONGEST_WITHOUT_KANA:  # and a short text may have no others.
        letters["ja"] = max(0, kana + han - 2)
    return {code: (count + 1) // 2 for code, count in letters.items()}


@cache
def _detector(*codes: str) -> Detector:
    return Detector({code: () if code in _UNSPACED else function_words(code) for code in codes})
