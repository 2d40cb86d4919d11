"""What a query asks for: its words, their other forms, and the pairs that they make."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from topiccli.config.settings import TokenSettings
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.text.languages.chinese import HAN_RUN, simplified
from topiccli.text.languages.plurals import without_number
from topiccli.text.languages.segmenters import SEGMENTERS
from topiccli.text.languages.spelling import normalized
from topiccli.text.tokenizer import GAP, Tokenizer
from topiccli.text.tokens import tokenize
from topiccli.text.wordlists import stop_words

_CODE = re.compile(r"[!-~]+")
_EDGE_MARKS = ".,;:!?\"'()[]{}<>*"
_PLAIN_WORDS = re.compile(r"[a-z]{2,}|[a-z]+(?:['-][a-z]+)+|[^a-z0-9]*")
_INFLECTION = re.compile(r"(?<=[a-z]{3})(?:i?ed|ing|e|y)\Z")
_SUFFIX = re.compile(r"(?<=[a-z]{4})(?:(?:at)?(?:ion|iv)|at|ator|ment|ic|it)?(?:al)?\Z")
_DOUBLED = re.compile(r"([bdgmnprt])\1\Z")


class Reading(NamedTuple):
    """How a query and the documents are both split into words."""

    tokenizer: Tokenizer
    function_words: frozenset[str]  # A word that the user added to the stop list is none.
    joins_scripts: bool  # Traditional Chinese is read as Simplified.
    joins_endings: bool  # English words have other forms, as the model has no stems for them.

    def plain(self, text: str) -> str:
        """Return a text as it is searched, at the same length. A phrase is its words."""
        text = text.replace("_", " ")
        return simplified(text) if self.joins_scripts and not text.isascii() else text

    def root(self, key: str) -> str:
        """Return what a word's forms share: `activates` and `activation` are `activ`."""
        if not self.joins_endings:
            return key
        uninflected = _DOUBLED.sub(r"\1", _INFLECTION.sub("", without_number(key)))
        return _SUFFIX.sub("", uninflected, count=1)


class Query(NamedTuple):
    reading: Reading
    keys: Counter[str]  # of its words, function words aside
    pairs: list[tuple[str, str]]  # the keys of neighbouring words, function words too
    literals: list[str]  # what is no word to the tokenizer, such as `1987` and `c++`


def read_query(text: str, vectorizer: Vectorizer) -> Query:
    """Return what a text asks for. Its function words count only if it has nothing else."""
    reading = _reading(vectorizer, text)
    language = reading.tokenizer.language
    plain = reading.plain(text)
    tokens = tokenize([plain], reading.tokenizer)
    sequence = tokens.sequence.tolist()
    keys = [tokens.keys[word] for word in sequence]
    codes = (each.strip(_EDGE_MARKS) for each in _CODE.findall(normalized(plain, language)))
    literals = [code for code in codes if not _PLAIN_WORDS.fullmatch(code) and code not in keys]
    literals = [code for code in literals if _stands_alone(code, plain)]

    function_words = reading.function_words
    telling = [tokens.keys[word] for word in sequence if tokens.words[word] not in function_words]
    telling_literals = [code for code in literals if code not in function_words]
    if not telling and not telling_literals:
        telling, telling_literals = keys, literals
    return Query(
        reading=reading,
        keys=Counter(filter(None, telling)),
        pairs=list(dict.fromkeys(filter(all, pairwise(keys)))),
        literals=list(dict.fromkeys(telling_literals)),
    )


def _stands_alone(code: str, text: str) -> bool:
    """Return whether the run is no piece of a longer word.

    The `t` of `été` is a run of ASCII too.
    """
    return not code.isalpha() or bool(re.search(rf"(?i)(?<![a-zà-ɏ]){code}(?![a-zà-ɏ])", text))


def _reading(vectorizer: Vectorizer, query: str) -> Reading:
    """Return how a query and the texts are cut into words.

    The model's stems, segmenter and user words are kept, and none of its filters.
    """
    own = vectorizer.tokenizer
    is_segmented = any(member.language in SEGMENTERS for member in own.members)
    tokenizer = Tokenizer(
        pretokenized=own.pretokenized and is_segmented,
        stem=own.stem,
        user_words=own.user_words,
        language=own.language,
        other_languages=own.other_languages,
        lemmas=own.lemmas,
        rules=own.rules,
    )
    joins_scripts = not is_segmented and bool(HAN_RUN.search(query))
    if joins_scripts:
        tokenizer = replace(tokenizer, user_words=frozenset(map(simplified, own.user_words)))
    joins_endings = own.language in (None, "en", "zh") and not (own.stem or own.lemmas)
    language = own.member_for(query).language
    function_words = stop_words(TokenSettings(language=language)) | {GAP, "a", "i"}
    return Reading(tokenizer, function_words - own.user_words, joins_scripts, joins_endings)
