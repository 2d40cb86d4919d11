"""The one rule by which the words of two vocabularies are matched."""

from typing import NamedTuple

import numpy as np

from topiccli.corpus.vectorizer import Vectorizer
from topiccli.text.rules import Rule


class Alignment(NamedTuple):
    """The term of each column of two vocabularies. Words that match have the same term."""

    first: np.ndarray
    second: np.ndarray
    terms: int


def align(first: Vectorizer, second: Vectorizer) -> Alignment:
    """Return the terms that two vocabularies share.

    Words match by stem if either side is stemmed, so one may match several; else by spelling.
    Likewise, the two scripts of Chinese match if they do on either side.
    """
    stem = first.config.tokens.stem or second.config.tokens.stem
    rules = (first.rules | second.rules) & {Rule.ONE_SCRIPT}
    terms: dict[str, int] = {}

    def numbers(side: Vectorizer) -> np.ndarray:
        keys = side.keys
        if side.config.tokens.stem != stem or not rules <= side.rules:
            from topiccli.text.tokenizer import Tokenizer

            keys = Tokenizer(stem=stem, rules=rules).keys(side.words)
        return np.array([terms.setdefault(key, len(terms)) for key in keys])

    return Alignment(numbers(first), numbers(second), len(terms))
