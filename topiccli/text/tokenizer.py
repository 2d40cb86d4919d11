"""From a text to its words, and from a word to the key that it is counted under.

A text is first split into pieces at white space, which is quick. Most pieces repeat, so the caller
asks for the words of each distinct piece only once.
"""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

import regex

from topiccli.errors import InputError
from topiccli.runtime.extras import from_extra
from topiccli.text.chinese import HAN_RUN, segmented, unwrapped
from topiccli.text.entries import REVISION
from topiccli.text.hyphens import unbroken
from topiccli.text.spelling import normalized

GAP = ""
"""Stands where punctuation or a number was, so that no phrase is formed across it."""
MAX_WORD = 200

_WHOLE, _JOINT = (
    "\0",
    "\1",
)  # A piece that starts with the first is a user word; the second, its space.
_WINDOW = 2**20
_MARKS = ".,;:!?\"'()[]<>*"
_DIGITS_AND_MARKS = _MARKS + "0123456789-+/%$"
_SPACE = re.compile(r"\s")
_ENTITY = re.compile(r"&#?\w{2,8};")
_LEFTOVER = re.compile(  # HTML tags and colour codes, as scraped and logged text has them
    r"</?(?:a|b|br|div|em|font|h[1-6]|i|img|li|ol|p|span|strong|td|tr|u|ul)"
    r"(?: [a-z-]+=[^<>]{0,999}| ?/?)>|\x1b\[[0-9;]*m"
)
_LINK = r"""(?<![a-z0-9])(?:[a-z]{2,8}://|www\.|mailto:)[!#-;=?-~]++
    | (?<![a-z0-9._+-])[a-z0-9._+-]++@[a-z0-9-]++(?:\.[a-z0-9-]++)++"""
_LINKS = regex.compile(_LINK, regex.VERBOSE)
_WORD = regex.compile(
    rf"""{_LINK}
    | ( [a-z](?:\.[a-z](?![\p{{L}}\p{{N}}]))++                 # u.s
      | [a-z]{{1,2}}&[a-z]{{1,2}}(?![\p{{L}}\p{{N}}])          # at&t
      | (?:\d++(?:[.,]\d++)*+|[\p{{L}}\p{{N}}]) [\p{{L}}\p{{M}}\p{{N}}]*+
        (?:(?:_|'(?=\p{{L}}))[\p{{L}}\p{{M}}\p{{N}}]++)*+ )
    | (-)(?=\p{{L}})                                           # a hyphen leaves no gap
    | .""",
    regex.VERBOSE,
)
_NUMBER = regex.compile(r"[\p{N}\p{M}.,_]++(?:st|nd|rd|th|'?s)?|\d+[.,].*")
_CLITICS = re.compile(r"^(?:[cdjlmnst]|qu|un|(?:a|da|de|ne|su)ll)'(?=..)|'s$")
_LETTER = r"[[\p{L}\p{M}\p{N}]--\p{Han}]"
_EDGE = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"


@dataclass(frozen=True)
class Tokenizer:
    pretokenized: bool = False
    pattern: str | None = None
    stem: str | None = None
    stop_words: frozenset[str] = frozenset()
    user_words: frozenset[str] = frozenset()
    phrases: frozenset[tuple[str, str]] = frozenset()  # pairs of keys
    revision: int = REVISION

    def check(self) -> None:
        """Refuse settings that cannot work, before any text is read."""
        if self.pattern and self.pretokenized:
            raise InputError("tokens.pattern has no effect with --pretokenized. Drop one of them.")
        if self.pattern:
            _ = self._pattern
        if self.stem:
            self._stemmer()

    def unbroken(self, text: str) -> str:
        """The text with its words whole that a hyphen breaks at a line's end."""
        return text if self.pretokenized or self.revision < 2 else unbroken(text)

    def pieces(self, text: str) -> Iterable[list[str]]:
        """The pieces of a text, in lists of bounded length."""
        if not self.pretokenized:
            text = self._spaced(self.unbroken(text))
        if self.pattern:
            return self._matches(text)
        return (text.split(),) if len(text) <= _WINDOW else _windows(text)

    def words(self, piece: str) -> list[str]:
        """The words in one piece, stop words included, with GAP for what is no word; never none."""
        if piece.isalpha() and 1 < len(piece) <= MAX_WORD:
            return [piece]
        if piece.startswith(_WHOLE):
            return [piece[1:].replace(_JOINT, " ")]
        if self.pattern:
            return [piece]
        # Most other pieces are a number, or a word between marks, and need no pattern.
        if not piece.strip(_DIGITS_AND_MARKS):
            return [GAP]
        word = piece.strip(_MARKS)
        if word.isalpha() and 1 < len(word) <= MAX_WORD:
            return [GAP] * (piece[0] in _MARKS) + [word] + [GAP] * (piece[-1] in _MARKS)
        return [_word(word) for word, hyphen in _WORD.findall(piece) if not hyphen]

    def keys(self, words: list[str]) -> list[str]:
        """What each word is counted under: itself or its stem, or GAP if it is a stop word."""
        stops, kept = self.stop_words, self.user_words
        keys = [GAP if normalized(word) in stops and word not in kept else word for word in words]
        if not self.stem:
            return keys
        stem = self._stemmer().stemWord

        def stemmed(word: str) -> str:
            if word in kept or not word:
                return word
            return "_".join(map(stemmed, word.split("_"))) if "_" in word else stem(word) or word

        return [stemmed(key) for key in keys]

    def _spaced(self, text: str) -> str:
        """The normalized text, with user words marked and Chinese words set apart."""
        if "&" in text:
            text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        text = normalized(text).replace(_WHOLE, " ")
        if "<" in text or "\x1b" in text:
            text = _LEFTOVER.sub(" ", text)
        has_han = not text.isascii() and HAN_RUN.search(text)
        if has_han:
            text = unwrapped(text)
        if self._user_pattern is None:
            return segmented(text, self._han_words) if has_han else text
        stretches = self._user_pattern.split(text)
        stretches[1::2] = [_WHOLE + _JOINT.join(word.split()) for word in stretches[1::2]]
        if has_han:
            stretches[::2] = [segmented(stretch, self._han_words) for stretch in stretches[::2]]
        return " ".join(stretches)

    def _matches(self, text: str) -> Iterator[list[str]]:
        for place, stretch in enumerate(re.split(rf"({_WHOLE}\S+)", text)):
            if place % 2:
                yield [stretch]
                continue
            for after_link, run in enumerate(
                _LINKS.split(stretch) if self.revision > 1 else [stretch]
            ):
                yield [GAP] * bool(after_link)
                end = 0
                for found in self._pattern.finditer(run):
                    word = " ".join(found[0].split())
                    yield [GAP, word] if run[end : found.start()].strip() else [word]
                    end = found.end()

    def _stemmer(self) -> Any:
        library = from_extra("Stemmer", "stem", "--stem")
        try:
            return library.Stemmer(str(self.stem).lower())
        except (KeyError, UnicodeError):
            known = ", ".join(library.algorithms())
            raise InputError(f"--stem {self.stem}: no such language. Use one of {known}.") from None

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        try:
            return regex.compile(self.pattern or "", regex.IGNORECASE)
        except (regex.error, RecursionError) as error:
            raise InputError(f"tokens.pattern is not a regular expression: {error}.") from None

    @cached_property
    def _han_words(self) -> frozenset[str]:
        return frozenset(filter(HAN_RUN.fullmatch, self.user_words))

    @cached_property
    def _user_pattern(self) -> regex.Pattern[str] | None:
        """Finds, outside links, the user words that the segmenter does not see to."""
        words = sorted(word for word in self.user_words - self._han_words if len(word) <= MAX_WORD)
        if not words:
            return None
        source = rf"(?x:{_LINK})(*SKIP)(*FAIL)|{_EDGE}({_any_of(words)}){_EDGE}"
        return regex.compile(source, regex.VERSION1)


def _word(found: str) -> str:
    if not found or len(found) > MAX_WORD or (found[0].isnumeric() and _NUMBER.fullmatch(found)):
        return GAP
    word = _CLITICS.sub("", found) if "'" in found else found
    # One letter of an alphabet is an initial or a list mark; one Han character is a word.
    return GAP if len(word) == 1 and word.islower() else word


def _windows(text: str) -> Iterator[list[str]]:
    start = 0
    while start < len(text):
        space = _SPACE.search(text, start + _WINDOW)
        stop = space.end() if space else len(text)
        yield text[start:stop].split()
        start = stop


def _any_of(words: list[str]) -> str:
    """A pattern for the longest of some sorted words, as a trie: its speed ignores their number."""
    branches = [
        (r"\s+" if first == " " else regex.escape(first)) + _any_of([word[1:] for word in group])
        for first, group in groupby(filter(None, words), key=lambda word: word[0])
    ]
    if "" in words:
        return f"(?:{'|'.join(branches)})?" if branches else ""
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
