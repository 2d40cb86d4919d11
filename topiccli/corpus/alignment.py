"""The one rule by which the words of two vocabularies are matched."""

from typing import NamedTuple

import numpy as np

from topiccli.corpus.vectorizer import Vectorizer


class Alignment(NamedTuple):
    """The term of each column of two vocabularies. Words that match have the same term."""

    first: np.ndarray
    second: np.ndarray
    terms: int


def align(first: Vectorizer, second: Vectorizer) -> Alignment:
    """Return the terms that two vocabularies share.

    Words match by stem if either side is stemmed, so one may match several; else by spelling.
    """
    stem = first.config.tokens.stem or second.config.tokens.stem
    terms: dict[str, int] = {}

    def numbers(side: Vectorizer) -> np.ndarray:
        keys = side.keys
        if side.config.tokens.stem != stem:
            from topiccli.text.tokenizer import Tokenizer

            keys = Tokenizer(stem=stem).keys(side.words)
        return np.array([terms.setdefault(key, len(terms)) for key in keys])

    return Alignment(numbers(first), numbers(second), len(terms))
