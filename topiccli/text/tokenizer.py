"""From a text to its words, and from a word to the key that it is counted under.

A text is first split into pieces at white space, which is quick. Most pieces repeat, so the caller
asks for the words of each distinct piece only once.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import regex

from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.runtime.extras import from_extra
from topiccli.text.cleaning.boilerplate import without_boilerplate
from topiccli.text.cleaning.emoji import without_codes
from topiccli.text.cleaning.hyphens import unbroken
from topiccli.text.cleaning.markup import unescaped, without_markup, without_tags
from topiccli.text.cleaning.social import without_marks
from topiccli.text.languages.analysis import UNINFLECTED, Analyzer
from topiccli.text.languages.chinese import HAN_RUN, each_simplified
from topiccli.text.languages.detection import Detector
from topiccli.text.languages.grammar import lemmatizer
from topiccli.text.languages.non_answers import is_non_answer
from topiccli.text.languages.segmenters import SEGMENTERS
from topiccli.text.languages.spelling import cased, lowered, normalized
from topiccli.text.lazy import Lazy
from topiccli.text.patterns import LINK, whole_words
from topiccli.text.rules import ALL_RULES, Rule
from topiccli.text.wordlists import only_for, telling_words
from topiccli.text.words import GAP, MAX_WORD, words_in

NAME_MARK = "ǂ"
"""A letter that is added to a name such as Price, to tell it from the word in lower case."""

_WHOLE = "\0"
"""Starts a piece that is a user word or a hashtag, and so is one word as it stands."""
_JOINT = "\1"
"""Stands for a space in such a piece."""
_CAPITALIZED = Lazy(r"\b\p{Lu}[\p{L}\p{M}]++")
_LINKS = Lazy(LINK, regex.VERBOSE)


@dataclass(frozen=True)
class Tokenizer:
    """The rules for words, with the lists that were given or learned."""

    pretokenized: bool = False
    pattern: str | None = None
    stem: str | None = None
    stop_words: frozenset[str] = frozenset()
    user_words: frozenset[str] = frozenset()
    phrases: frozenset[tuple[str, str]] = frozenset()  # pairs of keys
    language: str | None = None
    other_languages: tuple[str, ...] = ()  # With any, `tokenize` gives each text to a member.
    social: bool = False
    lemmas: bool = False
    pos: tuple[str, ...] = ()
    names: frozenset[str] = frozenset()  # One with a capital is a name only where it has that.
    boilerplate: frozenset[str] = frozenset()  # keys of lines and sentences
    rules: frozenset[Rule] = ALL_RULES

    def check(self) -> None:
        """Refuse settings that cannot work, before any text is read."""
        if self.other_languages:
            for member in self.members:
                member.check()
            return
        pretokenized = option("pretokenized")
        if self.pattern and self.pretokenized:
            raise InputError(f"{option('pattern')} has no effect with {pretokenized}. Drop one.")
        if self.pos and self.pretokenized:
            raise InputError(f"{option('pos')} cannot go with {pretokenized}. Drop one.")
        if self.stem and self.lemmas:
            both = f"{option('stem')} and {option('lemmas')}"
            raise InputError(f"{both} both join a word's forms. Drop one of them.")
        if self.lemmas and self.pretokenized and self.language in SEGMENTERS:
            lemmas = f"{option('lemmas')} in {self.language}"
            raise InputError(f"{lemmas} cannot go with {pretokenized}. Drop one.")
        if self.pattern:
            _ = self._pattern
        if not self.pretokenized:
            self.analyzer.check()
        self._reducer()

    @cached_property
    def members(self) -> tuple["Tokenizer", ...]:
        """A tokenizer for each of its languages, the main one first."""
        if not self.other_languages:
            return (self,)
        return tuple(
            replace(
                self,
                language=code,
                other_languages=(),
                stop_words=self.stop_words | only_for(code, self.stop_words),
                lemmas=self.lemmas and code not in UNINFLECTED,
            )
            for code in self._languages
        )

    def member_for(self, text: str) -> "Tokenizer":
        """Return the tokenizer for the language that a text is in."""
        return self.members[self._detector.likeliest(text)] if self.other_languages else self

    def is_non_answer(self, text: str) -> bool:
        """Return whether a document of this text is read as an empty one."""
        return Rule.NON_ANSWERS in self.rules and is_non_answer(text)

    def unbroken(self, text: str) -> str:
        """Return the text with the words joined that a hyphen breaks at a line's end."""
        return text if self.pretokenized else unbroken(text)

    def cleaned(self, text: str) -> str:
        """Return the text unbroken, without boilerplate, markup or the marks of social media."""
        text = self.unbroken(text)
        if self.boilerplate:
            text = without_boilerplate(text, self.boilerplate)
        if self.drops_markup:
            text = without_markup(without_codes(text) if self.social else text)
        return without_marks(text) if self.social else text

    def spaced(self, text: str) -> str:
        """Return the text with white space between its pieces."""
        text = self.cleaned(text)
        if self.names:
            text = _CAPITALIZED.sub(self._marked, text)
        return text if self.pretokenized else self._spaced(text)

    def matches(self, text: str) -> Iterator[str]:
        """Yield the pieces of a text under `pattern`."""
        for place, stretch in enumerate(re.split(rf"({_WHOLE}\S+)", self.spaced(text))):
            if place % 2:
                yield stretch
                continue
            for after_link, run in enumerate(_LINKS.split(stretch)):
                if after_link:
                    yield GAP
                end = 0
                for found in self._pattern.finditer(run):
                    if run[end : found.start()].strip():
                        yield GAP
                    yield " ".join(found[0].split())
                    end = found.end()

    def words(self, piece: str) -> list[str]:
        """Return a piece's words, stop words too, with GAP for what is no word; at least one."""
        if piece.isalpha() and 1 < len(piece) <= MAX_WORD:
            return [piece]
        if piece.startswith(_WHOLE):
            return [piece[1:].replace(_JOINT, " ")]
        if self.pattern:
            return [piece]
        return words_in(piece)

    def keys(self, words: list[str], are_normalized: bool = False) -> list[str]:
        """Return what each word is counted under: itself, its stem or lemma, or GAP for nothing."""
        keys = self._keys_as_written(words, are_normalized)
        if Rule.ONE_SCRIPT not in self.rules or (twins := each_simplified(keys)) is keys:
            return keys
        return [GAP if twin in self._simplified_stop_words else twin for twin in twins]

    def is_name(self, word: str) -> bool:
        """Return whether a word is left out as a person's name."""
        return word.endswith(NAME_MARK) or normalized(word, self.language) in self.names

    @cached_property
    def drops_markup(self) -> bool:
        """Whether tags, LaTeX, the codes of emoji and a transcript's speakers are left out."""
        return Rule.MARKUP in self.rules and not self.pretokenized

    @cached_property
    def analyzer(self) -> Analyzer:
        """What applies the rules of the language."""
        return Analyzer(
            self.language, self.pos, self.lemmas, self.stop_words, self._han_words, self.rules
        )

    def _keys_as_written(self, words: list[str], are_normalized: bool) -> list[str]:
        stops = self.stop_words
        kept = self.user_words
        forms = words if are_normalized else [normalized(word, self.language) for word in words]
        pairs = zip(words, forms, strict=True)
        keys = [GAP if form in stops and word not in kept else word for word, form in pairs]
        if self.names:
            keys = [GAP if self.is_name(key) else key for key in keys]
        reduce = self._reducer()
        if reduce is None:
            return keys

        def reduced(word: str) -> str:
            if word in kept or not word or (self.social and word[0] == "#"):
                return word
            return "_".join(map(reduced, word.split("_"))) if "_" in word else reduce(word) or word

        keys = [reduced(key) for key in keys]
        if self.lemmas:
            return [GAP if key in stops and key not in kept else key for key in keys]
        return keys

    def _marked(self, found: regex.Match[str]) -> str:
        """Return a capitalized word, with NAME_MARK if it is a name."""
        if found[0].capitalize() not in self.names:
            return found[0]
        return " " if self.pattern else found[0] + NAME_MARK

    def _spaced(self, text: str) -> str:
        """Return the normalized text, with user words marked and unspaced words set apart."""
        analyzer = self.analyzer
        language = self.language
        text = unescaped(text)
        text = cased(text, language) if analyzer.needs_case else normalized(text, language)
        text = without_tags(text.replace(_WHOLE, " "))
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
        """Return the function from a word to its stem or lemma. A segmenter has its own lemmas."""
        if self.lemmas and self.language not in SEGMENTERS:
            return lemmatizer(self.language or "en")
        if not self.stem:
            return None
        library = from_extra("Stemmer", "stem", option("stem"))
        try:
            return library.Stemmer(self.stem.lower()).stemWord
        except (KeyError, UnicodeError):
            known = ", ".join(library.algorithms())
            given = option("stem", self.stem)
            raise InputError(f"{given}: no such language. Use one of {known}.") from None

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        try:
            return regex.compile(self.pattern or "", regex.IGNORECASE)
        except (regex.error, RecursionError) as error:
            raise InputError(f"{option('pattern')} is not a regular expression: {error}.") from None

    @property
    def _languages(self) -> tuple[str, ...]:
        return (self.language or "en", *self.other_languages)

    @cached_property
    def _detector(self) -> Detector:
        return Detector({code: telling_words(code, self.stop_words) for code in self._languages})

    @cached_property
    def _simplified_stop_words(self) -> frozenset[str]:
        stops = each_simplified(list(filter(HAN_RUN.search, self.stop_words)))
        return frozenset(stops).difference(each_simplified(list(self.user_words)))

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
