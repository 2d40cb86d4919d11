"""German lemmas, for which a dictionary needs to know whether a word has a capital.

Words are counted in lower case, where `fragen` may be a noun or a verb and `große` an adjective or
a noun made of one. `lemma` takes a noun before a verb, as it says more of a topic, and an adjective
before a noun made of it. Where a noun has a meaning of its own, as `Alter` and `Ebene`, the noun is
taken, unless `with_plain_adjectives` saw the word in lower case.
"""

from collections.abc import Container
from functools import lru_cache

import regex

from topiccli.text.lazy import Lazy

_DECLINED = Lazy(r"(.{2,}?)e[mnrs]?")
_LOWER_CASE_FORM = Lazy(r"(?<![^\s(\"„»])\p{Ll}{3,40}+(?<=e[nrs]?)(?![\w@]|\.\w)")


def lemma(word: str) -> str:
    """Return the dictionary form of a word in lower case. A noun's has its capital."""
    noun = _looked_up(word.capitalize())
    if noun.islower() or (word.startswith(noun.lower()) and _has_own_meaning(noun)):
        return noun
    return _adjective(word) or noun


def with_plain_adjectives(text: str, stop_words: Container[str]) -> str:
    """Return the text with `alt` for `alter`, which `lemma` would take for `Alter`."""

    def plain(found: regex.Match[str]) -> str:
        word = found[0]
        adjective = _told_from_noun(word)
        return word if word in stop_words or adjective in stop_words else adjective

    return _LOWER_CASE_FORM.sub(plain, text)


@lru_cache(2**16)
def _told_from_noun(word: str) -> str:
    adjective = _adjective(word)
    is_mistaken = adjective and adjective == _looked_up(word) and lemma(word).lower() != adjective
    return adjective if adjective and is_mistaken else word


def _adjective(word: str) -> str | None:
    """Return the adjective of which a word is a declined form. Only those have one in `-em`."""
    from simplemma import is_known

    declined = _DECLINED.fullmatch(word)
    if not declined or not is_known(f"{declined[1]}em", "de"):
        return None
    stem = declined[1]
    adjective = _looked_up(f"{stem}em")
    if not adjective.islower():
        return None
    # A participle's lemma is its verb, which says less than `vorsitzend` or `angestellt`.
    return stem if adjective.endswith("n") and not stem.startswith(adjective) else adjective


def _has_own_meaning(noun: str) -> bool:
    """Return whether a noun is declined as a noun is, and so is no adjective with a capital."""
    from simplemma import is_known

    inflected = noun + ("n" if noun.endswith("e") else "s")
    return _looked_up(noun) == noun and is_known(inflected, "de") and _looked_up(inflected) == noun


def _looked_up(word: str) -> str:
    from simplemma import lemmatize

    return lemmatize(word, "de")
