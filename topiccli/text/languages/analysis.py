"""What a language and its options do to a stretch of text: segment it, and choose its words."""

from collections.abc import Iterator
from dataclasses import dataclass

from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.text.languages import chinese, german, grammar
from topiccli.text.languages.segmenters import (
    FUNCTION,
    PERSON,
    SEGMENTERS,
    Word,
    unwrapped_japanese,
)
from topiccli.text.languages.spelling import lowered, without_elisions
from topiccli.text.lazy import Lazy
from topiccli.text.rules import Rule

UNINFLECTED = ("zh", "th")
_FOREIGN = Lazy(r"\p{L}+")
_JAMO = Lazy(r"[\u1100-\u11ff]+")


@dataclass(frozen=True)
class Analyzer:
    language: str | None
    pos: tuple[str, ...]
    lemmas: bool
    stop_words: frozenset[str]
    han_words: frozenset[str]  # the user words that the Chinese segmenter keeps whole
    rules: frozenset[Rule]

    @property
    def needs_case(self) -> bool:
        """Whether it takes text whose capitals still stand, to tell nouns by."""
        return self._is_tagged or self._has_german_lemmas

    @property
    def _has_german_lemmas(self) -> bool:
        return self.lemmas and self.language == "de"

    @property
    def _is_tagged(self) -> bool:
        """Whether a tagger of spaced text chooses the parts of speech, and not a segmenter."""
        return bool(self.pos) and self.language not in ("zh", *SEGMENTERS)

    def check(self) -> None:
        """Refuse settings that the language cannot have, and load what it needs."""
        if self.lemmas and self.language in UNINFLECTED:
            lemmas = option("lemmas")
            raise InputError(f"{lemmas} has no effect in {self.language}, which does not inflect.")
        if self.language in SEGMENTERS:
            SEGMENTERS[self.language].load()
        elif self.language and self._is_tagged:
            grammar.tagger(self.language)

    def unwrapped(self, text: str) -> str:
        """Return the text without the line breaks that fall inside an unspaced script."""
        return unwrapped_japanese(text) if self.language == "ja" else chinese.unwrapped(text)

    def spaced(self, text: str) -> str:
        """Return the text with unspaced words set apart, and `;` for each unwanted word."""
        text = without_elisions(text, self.language)
        if self._is_tagged:
            text = grammar.only_parts(text, self.language or "en", self.pos)
        if self._has_german_lemmas:
            text = german.with_plain_adjectives(text, self.stop_words)
        if self.needs_case:
            text = lowered(text, self.language)
        if Rule.JAMO in self.rules and self.language == "ko":
            text = _JAMO.sub(";", text)
        if Rule.DATE_UNITS in self.rules and self.language not in SEGMENTERS and not text.isascii():
            return chinese.without_lone_units(self._segmented(chinese.without_dates(text)))
        return self._segmented(text)

    def words(self, text: str) -> Iterator[Word]:
        """Yield the words that are in the segmenter's script."""
        return (word for run in self._run().findall(text) for word in self._cut(run))

    def _segmented(self, text: str) -> str:
        if self.language not in SEGMENTERS and not self.pos:
            return text if text.isascii() else chinese.segmented(text, self.han_words)
        stretches = self._run().split(text)
        if self.pos and not self._is_tagged and "noun" not in self.pos:
            # Amid these scripts, a word in Latin letters counts as a noun.
            stretches[::2] = [_FOREIGN.sub(";", stretch) for stretch in stretches[::2]]
        stretches[1::2] = [" ".join(map(self._shown, self._cut(run))) for run in stretches[1::2]]
        return " ".join(stretches)

    def _run(self) -> Lazy:
        return SEGMENTERS[self.language].run if self.language in SEGMENTERS else chinese.HAN_RUN

    def _cut(self, run: str) -> Iterator[Word]:
        if self.language in SEGMENTERS:
            return SEGMENTERS[self.language].words(run, bool(self.pos))
        return chinese.tagged(run, self.han_words)

    def _shown(self, word: Word) -> str:
        """Return the word's form or lemma, or `;` if its tag leaves it out."""
        form, lemma, tag = word.form, word.lemma, word.tag
        if form in self.stop_words or form in self.han_words:
            return form
        if lemma in self.stop_words:
            return lemma
        if self.pos and ("noun" if tag == PERSON else tag) not in self.pos:
            return ";"
        if tag == FUNCTION and SEGMENTERS[str(self.language)].particle in self.stop_words:
            return ";"
        return lemma if self.lemmas else form
