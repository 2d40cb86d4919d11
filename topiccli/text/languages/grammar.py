"""Dictionary forms and parts of speech in languages that put spaces between words."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib import resources
from typing import Any

import regex

from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.runtime.extras import from_extra
from topiccli.text.languages import german
from topiccli.text.languages.spelling import normalized
from topiccli.text.lazy import Lazy
from topiccli.text.patterns import LINK

Tagger = Callable[[list[str]], list[str]]
"""From the tokens of a sentence to their tags."""

_SIMPLEMMA_CODES = {"no": "nb", "hr": "hbs"}
_HANTA = {"en": "en", "de": "ger", "nl": "dutch"}
_SPACY = "ca da el es fi fr hr it lt mk nb pl pt ro ru sl sv uk"
_PARTS = Lazy(  # in the tag sets C5, STTS, CGN and Universal Dependencies
    r"""(?P<noun>NN|NP0|NE$|N\(|SPEC\(deeleigen|NOUN|PROPN) | (?P<verb>VV|WW|VERB)
    | (?P<adj>AJ|ADJ) | (?P<adv>AV0|ADV|BW)""",
    regex.VERBOSE,
)
_LETTER = r"[[\p{L}\p{M}\p{N}_]--\p{Han}]"
_TOKEN = Lazy(
    rf"(?ix:{LINK})|({_LETTER}++(?:['&]{_LETTER}++|(?<=\b\p{{L}})\.\p{{L}}\b)*+|\p{{Han}}++|\S)",
    regex.VERSION1,
)
_CLITIC = Lazy(r"(?<=.)(?:n't|'[a-z]{1,2})$")
# The taggers' time grows faster than the length of a sentence, or of a word.
_LONGEST_SENTENCE = 60
_LONGEST_WORD = 40


def lemmatizer(language: str) -> Callable[[str], str]:
    """Return the function from a word in lower case to its dictionary form."""
    lemmatize = from_extra("simplemma", "lemmas", option("lemmas")).lemmatize
    code = _SIMPLEMMA_CODES.get(language, language)
    try:
        lemmatize("a", code)
    except ValueError:
        raise InputError(f"{option('lemmas')} has no dictionary for {language}. Drop it.") from None

    def lemma(word: str) -> str:
        if not word.isalpha() and not word.replace("'", "").isidentifier():
            return word
        found = german.lemma(word) if code == "de" else lemmatize(word, code)
        return word if " " in found else normalized(found, language)

    return lemma


@cache
def tagger(language: str) -> Tagger:
    """Return the language's tagger: HanTa's if it has one, and else spaCy's."""
    if language in _HANTA:
        library = from_extra("HanTa.HanoverTagger", "pos", f"{option('pos')}, except for Chinese,")
        # Given a bare name, HanTa would unpickle a file of that name in the current folder.
        path = resources.files("HanTa") / f"morphmodel_{_HANTA[language]}.pgz"
        model = library.HanoverTagger(str(path))
        return lambda tokens: model.tag_sent(tokens, taglevel=0)
    code = "nb" if language == "no" else language
    if code not in _SPACY.split():
        known = " ".join(sorted([*_HANTA, "zh", "ja", "ko", "th", *_SPACY.split()]))
        raise InputError(f"{option('pos')} has no tagger for {language}. It has one for: {known}.")
    pipeline, make_doc = _spacy(f"{code}_core_news")
    return lambda tokens: [token.pos_ for token in pipeline(make_doc(pipeline.vocab, tokens))]


def _spacy(name: str) -> tuple[Any, Any]:
    """Return the smallest size of a pipeline that is installed, and spaCy's class of texts."""
    for size in ("sm", "md", "lg"):
        with suppress(ImportError, OSError):
            import spacy

            unused = ["parser", "ner", "lemmatizer"]
            # `spacy.load` would also take a folder of that name in the current one.
            pipeline = spacy.util.load_model_from_package(f"{name}_{size}", exclude=unused)
            return pipeline, spacy.tokens.Doc
    raise InputError(
        f"{option('pos')} needs the spaCy pipeline {name}_sm. Install it with:"
        f" pip install spacy && python -m spacy download {name}_sm"
    )


def only_parts(text: str, language: str, parts: tuple[str, ...]) -> str:
    """Return the text with `;` for each word of another part of speech. Chinese stays."""
    kept = []
    for tokens in _sentences(text):
        tags = tagger(language)([_CLITIC.sub("", token)[:_LONGEST_WORD] for token in tokens])
        for token, tag in zip(tokens, tags, strict=True):
            part = _PARTS.match(tag)
            is_chinese = token >= "\u2e80"
            if is_chinese or (part and part.lastgroup in parts):
                kept.append(token)
            elif token != "-":  # A hyphen leaves no gap.
                kept.append(";")
    return " ".join(kept)


def _sentences(text: str) -> Iterator[list[str]]:
    """Yield the tokens of each sentence, with `;` for a link."""
    tokens = []
    for found in _TOKEN.finditer(text):
        tokens.append(found[1] or ";")
        if tokens[-1] in ".!?" or len(tokens) == _LONGEST_SENTENCE:
            yield tokens
            tokens = []
    if tokens:
        yield tokens
