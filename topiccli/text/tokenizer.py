"""From a text to its words, and from a word to the key that it is counted under.

A text is first split into pieces at white space, which is quick. Most pieces repeat, so the caller
asks for the words of each distinct piece only once.
"""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import regex

from topiccli.errors import InputError
from topiccli.runtime.extras import from_extra
from topiccli.text.cleaning.boilerplate import without_boilerplate
from topiccli.text.cleaning.hyphens import unbroken
from topiccli.text.cleaning.social import without_marks
from topiccli.text.languages.analysis import Analyzer
from topiccli.text.languages.chinese import HAN_RUN
from topiccli.text.languages.grammar import lemmatizer
from topiccli.text.languages.segmenters import SEGMENTERS
from topiccli.text.languages.spelling import cased, lowered, normalized
from topiccli.text.lazy import Lazy
from topiccli.text.patterns import LINK, whole_words

GAP = ""
"""Stands where punctuation or a number was, so that no phrase is formed across it."""
MAX_WORD = 200
NAME_MARK = "ǂ"
"""A letter that is added to a name such as Price, to tell it from the word in lower case."""

_WHOLE, _JOINT = (
    "\0",
    "\1",
)  # A piece that starts with the first is a user word; the second, its space.
_MARKS = ".,;:!?\"'()[]<>*"
_DIGITS_AND_MARKS = _MARKS + "0123456789-+/%$"
_CAPITALIZED = Lazy(r"\b\p{Lu}[\p{L}\p{M}]++")
_ENTITY = re.compile(r"&#?\w{2,8};")
_ESCAPED_AGAIN = re.compile(r"&(?:amp;){1,9}(?=#?\w{2,8};)")
_TAG = re.compile(  # as scraped text has them
    r"</?(?:a|b|br|div|em|font|h[1-6]|i|img|li|ol|p|span|strong|td|tr|u|ul)"
    r"(?: [a-z-]+=[^<>]{0,999}| ?/?)>",
    re.IGNORECASE,
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_unescaped = lru_cache(1024)(html.unescape)
_LINKS = Lazy(LINK, regex.VERBOSE)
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


@dataclass(frozen=True)
class Tokenizer:
    pretokenized: bool = False
    pattern: str | None = None
    stem: str | None = None
    stop_words: frozenset[str] = frozenset()
    user_words: frozenset[str] = frozenset()
    phrases: frozenset[tuple[str, str]] = frozenset()  # pairs of keys
    language: str | None = None
    social: bool = False
    lemmas: bool = False
    pos: tuple[str, ...] = ()
    names: frozenset[str] = frozenset()  # One with a capital is a name only where it has that.
    boilerplate: frozenset[str] = frozenset()  # keys of lines and sentences

    def check(self) -> None:
        """Refuse settings that cannot work, before any text is read."""
        if self.pattern and self.pretokenized:
            raise InputError("tokens.pattern has no effect with --pretokenized. Drop one of them.")
        if self.pos and self.pretokenized:
            raise InputError("--pos needs running text, and cannot go with --pretokenized.")
        if self.stem and self.lemmas:
            raise InputError("--stem and --lemmas both join a word's forms. Drop one of them.")
        if self.lemmas and self.pretokenized and self.language in SEGMENTERS:
            raise InputError(f"--lemmas in {self.language} cannot go with --pretokenized.")
        if self.pattern:
            _ = self._pattern
        if not self.pretokenized:
            self.analyzer.check()
        self._reducer()

    def unbroken(self, text: str) -> str:
        """The text with its words whole that a hyphen breaks at a line's end."""
        return text if self.pretokenized else unbroken(text)

    def cleaned(self, text: str) -> str:
        """Unbroken, and without boilerplate or the marks of social media."""
        text = self.unbroken(text)
        if self.boilerplate:
            text = without_boilerplate(text, self.boilerplate)
        return without_marks(text) if self.social else text

    def spaced(self, text: str) -> str:
        """The text with white space between its pieces."""
        text = self.cleaned(text)
        if self.names:
            text = _CAPITALIZED.sub(self._marked, text)
        return text if self.pretokenized else self._spaced(text)

    def matches(self, text: str) -> Iterator[str]:
        """The pieces of a text under `pattern`."""
        for place, stretch in enumerate(re.split(rf"({_WHOLE}\S+)", self.spaced(text))):
            if place % 2:
                yield stretch
                continue
            for after_link, run in enumerate(_LINKS.split(stretch)):
                yield from [GAP] * bool(after_link)
                end = 0
                for found in self._pattern.finditer(run):
                    word = " ".join(found[0].split())
                    yield from [GAP, word] if run[end : found.start()].strip() else [word]
                    end = found.end()

    def words(self, piece: str) -> list[str]:
        """The words in one piece, stop words included, with GAP for what is no word; never none."""
        if piece.isalpha() and 1 < len(piece) <= MAX_WORD:
            return [piece]
        if piece.startswith(_WHOLE):
            return [piece[1:].replace(_JOINT, " ")]
        if self.pattern:
            return [piece]
        # Most other pieces are a number, a word between marks or a compound, and skip `_WORD`.
        if not piece.strip(_DIGITS_AND_MARKS):
            return [GAP]
        word = piece.strip(_MARKS)
        if word.isalpha() and 1 < len(word) <= MAX_WORD:
            if piece[0] in _MARKS:
                return [GAP, word, GAP] if piece[-1] in _MARKS else [GAP, word]
            return [word, GAP]
        if len(piece) <= MAX_WORD and (simple := _COMPOUND.fullmatch(piece)):
            return simple[1].split("-") + [GAP] * bool(simple[2])
        return [_word(word) for word, hyphen in _WORD.findall(piece) if not hyphen]

    def keys(self, words: list[str], are_normalized: bool = False) -> list[str]:
        """What each word is counted under: itself, its stem or lemma, or GAP if it is left out."""
        stops, kept, language = self.stop_words, self.user_words, self.language
        forms = words if are_normalized else [normalized(word, language) for word in words]
        pairs = zip(words, forms, strict=True)
        keys = [GAP if form in stops and word not in kept else word for word, form in pairs]
        if self.names:
            keys = [GAP if self.is_name(key) else key for key in keys]
        if not (reduce := self._reducer()):
            return keys

        def reduced(word: str) -> str:
            if word in kept or not word or (self.social and word[0] == "#"):
                return word
            return "_".join(map(reduced, word.split("_"))) if "_" in word else reduce(word) or word

        keys = [reduced(key) for key in keys]
        if self.lemmas:
            return [GAP if key in stops and key not in kept else key for key in keys]
        return keys

    def is_name(self, word: str) -> bool:
        return word.endswith(NAME_MARK) or normalized(word, self.language) in self.names

    @cached_property
    def analyzer(self) -> Analyzer:
        return Analyzer(self.language, self.pos, self.lemmas, self.stop_words, self._han_words)

    def _marked(self, found: regex.Match[str]) -> str:
        if found[0].capitalize() not in self.names:
            return found[0]
        return " " if self.pattern else found[0] + NAME_MARK

    def _spaced(self, text: str) -> str:
        """The normalized text, with user words marked and unspaced words set apart."""
        analyzer, language = self.analyzer, self.language
        if "&" in text:
            if "&amp;" in text:
                text = _ESCAPED_AGAIN.sub("&", text)
            text = _ENTITY.sub(lambda entity: _unescaped(entity[0]), text)
        text = (cased if analyzer.needs_case else normalized)(text, language).replace(_WHOLE, " ")
        if "<" in text:
            text = _TAG.sub(" ", text)
        if "\x1b" in text:
            text = _COLOUR.sub(" ", text)
        is_plain = not language and not self.pos and (text.isascii() or not HAN_RUN.search(text))
        if not is_plain:
            text = analyzer.unwrapped(text)
        if self._whole_words is None:
            return text if is_plain else analyzer.spaced(text)
        stretches = self._whole_words.split(text)
        stretches[1::2] = [
            _WHOLE + _JOINT.join(lowered(word, language).split()) for word in stretches[1::2]
        ]
        if not is_plain:
            stretches[::2] = map(analyzer.spaced, stretches[::2])
        return " ".join(stretches)

    def _reducer(self) -> Callable[[str], str] | None:
        """From a word to its stem or lemma. A segmenter has given its lemmas already."""
        if self.lemmas and self.language not in SEGMENTERS:
            return lemmatizer(self.language or "en")
        if not self.stem:
            return None
        library = from_extra("Stemmer", "stem", "--stem")
        try:
            return library.Stemmer(self.stem.lower()).stemWord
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
        is_chinese = self.language not in SEGMENTERS
        return frozenset(filter(HAN_RUN.fullmatch, self.user_words if is_chinese else ()))

    @cached_property
    def _whole_words(self) -> regex.Pattern[str] | None:
        """Finds hashtags, and the user words that the Chinese segmenter does not see to."""
        words = sorted(word for word in self.user_words - self._han_words if len(word) <= MAX_WORD)
        unspaced = SEGMENTERS[self.language].letters if self.language in SEGMENTERS else r"\p{Han}"
        return whole_words(words, unspaced, self.social, self.analyzer.needs_case)


def _word(found: str) -> str:
    if not found or len(found) > MAX_WORD or (found[0].isnumeric() and _NUMBER.fullmatch(found)):
        return GAP
    word = _CLITICS.sub("", found) if "'" in found else found
    # One letter of an alphabet is an initial or a list mark; one Han character is a word.
    return GAP if len(word) == 1 and word.islower() else word
