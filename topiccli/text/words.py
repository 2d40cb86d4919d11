"""What counts as a word: the words in one piece of text between white space."""

import re

import regex

from topiccli.text.patterns import LINK

GAP = ""
"""Stands where punctuation or a number was, so that no phrase is formed across it."""
MAX_WORD = 200

_MARKS = ".,;:!?\"'()[]<>*"
_DIGITS_AND_MARKS = _MARKS + "0123456789-+/%$"
_WORD = regex.compile(
    rf"""{LINK}
    | ( [a-z](?:\.[a-z](?![\p{{L}}\p{{N}}]))++                 # u.s
      | [a-z]{{1,2}}&[a-z]{{1,2}}(?![\p{{L}}\p{{N}}])          # at&t
      | (?:\d++(?:[.,]\d++)*+|[\p{{L}}\p{{N}}]) [\p{{L}}\p{{M}}\p{{N}}]*+
        (?:(?:_|'(?=\p{{L}}))[\p{{L}}\p{{M}}\p{{N}}]++)*+ )
    | (-)(?=\p{{L}})                                           # a hyphen leaves no gap
    | .""",
    regex.VERBOSE,
)
_NUMBER = regex.compile(r"[\p{N}\p{M}.,_]++(?:st|nd|rd|th|'?s)?|\d+[.,].*")
_COMPOUND = re.compile(r"([a-z]{2,}(?:-[a-z]{2,})*)(?:'s)?([.,]?)")
_CLITICS = re.compile(r"^(?:[cdjlmnst]|qu|un|(?:a|da|de|ne|su)ll)'(?=..)|'s$")


def words_in(piece: str) -> list[str]:
    """Return the words in a piece that is not all letters, with GAP for whatever is no word."""
    # Most such pieces are a number, a word between marks or a compound, and skip `_WORD`.
    if not piece.strip(_DIGITS_AND_MARKS):
        return [GAP]
    word = piece.strip(_MARKS)
    if word.isalpha() and 1 < len(word) <= MAX_WORD:
        if piece[0] in _MARKS:
            return [GAP, word, GAP] if piece[-1] in _MARKS else [GAP, word]
        return [word, GAP]
    if len(piece) <= MAX_WORD and (found := _COMPOUND.fullmatch(piece)):
        compound, mark = found.groups()
        parts = compound.split("-")
        return [*parts, GAP] if mark else parts
    return [_word_or_gap(word) for word, hyphen in _WORD.findall(piece) if not hyphen]


def _word_or_gap(found: str) -> str:
    if not found or len(found) > MAX_WORD or (found[0].isnumeric() and _NUMBER.fullmatch(found)):
        return GAP
    word = _CLITICS.sub("", found) if "'" in found else found
    # One letter of an alphabet is an initial or a list mark; one Han character is a word.
    return GAP if len(word) == 1 and word.islower() else word
