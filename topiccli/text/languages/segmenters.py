"""Cutting Japanese, Korean and Thai into words. Each library loads when it is first needed."""

import os
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from topiccli.messages import option
from topiccli.runtime.extras import from_extra
from topiccli.text.lazy import Lazy

PERSON = "person"
FUNCTION = "function"


class Word(NamedTuple):
    form: str
    lemma: str
    tag: str  # a part of speech, PERSON, FUNCTION or nothing


class Segmenter(NamedTuple):
    letters: str  # of its scripts, as the inside of a character class
    run: Lazy
    load: Callable[[], Any]
    words: Callable[[str, bool], Iterator[Word]]  # of a run; tags may be left out unless asked for
    particle: str  # Where this is a stop word, so is whatever is tagged as a function word.


_JAPANESE_TAGS = {"名詞": "noun", "動詞": "verb", "形容詞": "adj", "副詞": "adv"}
_JAPANESE_FUNCTIONS = {"非自立", "接尾", "代名詞", "数", "特殊", "接続詞的", "動詞非自立的"}
_KOREAN_TAGS = {
    **dict.fromkeys(("NNG", "NNP", "SH", "UNKNOWN"), "noun"),
    **{"VV": "verb", "VA": "adj", "XR": "adj", "MAG": "adv"},
}
_THAI_TAGS = {"NOUN": "noun", "PROPN": "noun", "VERB": "verb", "ADJ": "adj", "ADV": "adv"}


@cache
def _ipadic() -> Any:
    mecab = from_extra("fugashi", "ja", option("language", "ja"))
    dictionary = from_extra("ipadic", "ja", option("language", "ja"))
    return mecab.GenericTagger(dictionary.MECAB_ARGS)


@cache
def _ko_dic() -> Any:
    return from_extra("mecab_ko", "ko", option("language", "ko")).Tagger()


@cache
def _pythainlp() -> Any:
    os.environ.setdefault("PYTHAINLP_READ_ONLY", "1")  # or it makes a folder in the user's home
    return from_extra("pythainlp", "th", option("language", "th"))


def _parsed(tagger: Any, run: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each word that MeCab finds, with its dictionary's features."""
    for line in tagger.parse(run).split("\n"):
        form, tab, features = line.partition("\t")
        if tab:
            yield form, features.split(",")


def _japanese(run: str, with_tags: bool) -> Iterator[Word]:
    for form, (part, kind, detail, _, _, _, lemma, *_) in _parsed(_ipadic(), run):
        tag = FUNCTION if kind in _JAPANESE_FUNCTIONS else _JAPANESE_TAGS.get(part, FUNCTION)
        if len(form) == 1 and "ぁ" <= form <= "ー" and lemma in (form, "*"):
            tag = FUNCTION  # A lone kana is mostly an ending that the dictionary lacks.
        elif tag == "noun" and kind == "形容動詞語幹":
            tag = "adj"
        elif tag == "noun" and detail == "人名":
            tag = PERSON
        yield Word(form=form, lemma=form if lemma == "*" else lemma, tag=tag)


def _korean(run: str, with_tags: bool) -> Iterator[Word]:
    for form, (parts, meaning, _, _, kind, _, _, pieces) in _parsed(_ko_dic(), run):
        part = parts.partition("+")[0]
        stem = pieces.partition("/")[0] if kind == "Inflect" else form
        tag = PERSON if meaning == "인명" else _KOREAN_TAGS.get(part, FUNCTION)
        yield Word(form=form, lemma=f"{stem}다" if part.startswith("V") else stem, tag=tag)


def _thai(run: str, with_tags: bool) -> Iterator[Word]:
    library = _pythainlp()
    forms = library.word_tokenize(run, engine="newmm")
    tagged = library.pos_tag(forms, corpus="orchid_ud") if with_tags else ((f, "") for f in forms)
    return (Word(form=form, lemma=form, tag=_THAI_TAGS.get(tag, "")) for form, tag in tagged)


def _run_of(letters: str, inside: str = "") -> Lazy:
    """Return the pattern of a run of these letters, which may have the marks `inside` it.

    A run takes the number before it, which tells a counter from a noun.
    """
    return Lazy(rf"((?:(?<![!-~])[0-9]{{1,20}})?[{letters}][{letters}{inside}]{{0,2000}})")


_JAPANESE = r"\p{Han}\p{Hiragana}\p{Katakana}ー〆"
_KOREAN = r"\p{Hangul}"
_THAI = r"\p{Thai}"
SEGMENTERS = {
    "ja": Segmenter(
        letters=_JAPANESE,
        run=_run_of(_JAPANESE, "、。「」"),
        load=_ipadic,
        words=_japanese,
        particle="の",
    ),
    "ko": Segmenter(
        letters=_KOREAN, run=_run_of(_KOREAN, " "), load=_ko_dic, words=_korean, particle="는"
    ),
    "th": Segmenter(
        letters=_THAI, run=_run_of(_THAI), load=_pythainlp, words=_thai, particle="และ"
    ),
}
_WRAP = Lazy(
    r"(?<=[\p{Han}\p{Hiragana}\p{Katakana}ー])[ \t]*+\r?\n(?=[\p{Han}\p{Hiragana}\p{Katakana}ー])"
)


def unwrapped_japanese(text: str) -> str:
    """Return the text without the single line breaks inside Japanese."""
    return _WRAP.sub("", text) if "\n" in text else text
