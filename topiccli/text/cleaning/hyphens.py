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
    """`govern-` and `ment` become one word on the first line, so that lines and pages stay.

    The hyphen stays where the text more often has the compound, as `long-term`, within a line.
    """
    may_break = _PLAIN_BREAK.search(text) or "\u2010" in text or "\xad" in text
    if not may_break or "\n" not in text or not _BROKEN.search(text):
        return text
    forms: Counter[str] = Counter()
    for word, times in Counter(_WORDS.findall(text.lower())).items():
        parts = word.replace("\u2010", "-").split("-")
        for form in (*parts, *map("-".join, pairwise(parts))):
            forms[form] += times

    def join(found: regex.Match[str]) -> str:
        start, end = found["start"], found["end"]
        if found["hyphen"] != "\xad":
            is_one_word = end[0].islower() or (start + end).isupper()
            is_compound = forms[f"{start}-{end}".lower()] > forms[(start + end).lower()]
            is_likely = found["chain"] or found["more"] or start.lower() in _COMPOUNDING
            is_compound |= bool(is_likely) and not forms[(start + end).lower()]
            if is_compound or not is_one_word or end in _SUSPENDED:
                return found[0]
        return end + found["gap"]

    return _BROKEN.sub(join, text)
