"""Telling that two words are a singular and its plural in -s, without a dictionary."""

import re
from functools import lru_cache

_NO_PLURALS = frozenset({"news", "goods", "means", "arms", "customs", "odds", "aids", "does"})
_ENDING = re.compile(r"(?<=\w\w)(?:(ies|ie|y)|(?:(?<=[sxo])|(?<=[cs]h))es?|(?<=\w{3})(?<![su])s)$")


@lru_cache(maxsize=2**15)
def without_number(word: str) -> str:
    """Return a key that `policy` and `policies` share. It need not be a word."""
    if word in _NO_PLURALS:
        return word
    return _ENDING.sub(lambda found: "y" if found[1] else "", word)
