"""Joining words that a hyphen breaks at the end of a line."""

import re
from collections import Counter
from itertools import pairwise

import regex

from topiccli.text.entries import Note
from topiccli.text.lazy import Lazy

HYPHENS_JOINED = Note("words broken at a line's end were joined", is_routine=True)

_PLAIN_BREAK = re.compile(r"-[ \r]?\n")  # the quickest to look for
_PART = r"[\p{Ll}\p{Lu}\p{M}]"
_BROKEN = Lazy(
    rf"""(?P<hyphen>[-\u2010\xad]) (?<=(?P<chain>[-\u2010]?)(?P<start>{_PART}{{2,50}}).)
    (?P<gap>[ \r]?\n (?:\n?\f\n?)? [ \t]{{0,80}})
    (?P<end>{_PART}{{2,50}}+) (?=(?P<more>-\p{{L}})?)""",
    regex.VERBOSE,
)
_WORDS = Lazy(rf"{_PART}++(?:[-\u2010]{_PART}++)*+")
_COMPOUNDING = ("self", "well")
_SUSPENDED = ("and", "und", "oder")  # as in "pre- and post-war"


def unbroken(text: str) -> str:
    """Return the text with `govern-` and `ment` as one word on the first of their lines.

    The hyphen stays where the text more often has the compound, as `long-term`, within a line.
    """
    if "\n" not in text:
        return text
    may_break = _PLAIN_BREAK.search(text) or "\u2010" in text or "\xad" in text
    if not may_break or not _BROKEN.search(text):
        return text
    forms: Counter[str] = Counter()
    for word, times in Counter(_WORDS.findall(text.lower())).items():
        parts = word.replace("\u2010", "-").split("-")
        for form in (*parts, *map("-".join, pairwise(parts))):
            forms[form] += times

    def joined(found: regex.Match[str]) -> str:
        return found["end"] + found["gap"] if _is_one_word(found, forms) else found[0]

    return _BROKEN.sub(joined, text)


def _is_one_word(found: regex.Match[str], forms: Counter[str]) -> bool:
    """Return whether a break is inside a word. `forms` counts the text's words and compounds."""
    if found["hyphen"] == "\xad":  # a soft hyphen
        return True
    start, end = found["start"], found["end"]
    if end in _SUSPENDED or not (end[0].islower() or (start + end).isupper()):
        return False
    as_word = forms[(start + end).lower()]
    as_compound = forms[f"{start}-{end}".lower()]
    looks_compound = found["chain"] or found["more"] or start.lower() in _COMPOUNDING
    return as_word >= as_compound and (as_word > 0 or not looks_compound)
