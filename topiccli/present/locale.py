"""Choosing the language of a report or a figure."""

from collections import Counter

import numpy as np

from topiccli.config.languages import language_code
from topiccli.locales.translation import SOURCE_LANGUAGE, locale_codes
from topiccli.model.model import Model
from topiccli.text.languages.detection import languages_in

_SAMPLE = 200


def locale_for(model: Model, asked: str | None = None) -> str:
    """Return the code of the language that was asked for, or else that of the corpus.

    A corpus in a language that has no translation gets English.
    """
    if asked is not None:
        return language_code(asked)
    code = model.config.tokens.language or _commonest_language(_sample(model))
    return code if code in locale_codes() else SOURCE_LANGUAGE


def _sample(model: Model) -> list[str]:
    """Return texts from all over the corpus, or each topic's top words if it stores none."""
    step = len(model.documents) // _SAMPLE + 1
    rows = range(0, len(model.documents), step)
    if texts := [text for _, text in model.documents.texts_at(rows) if text]:
        return texts
    top_words = (np.argsort(-row, kind="stable")[:20] for row in model.topics.phi[:_SAMPLE])
    return [" ".join(model.topics.vocabulary[word] for word in own) for own in top_words]


def _commonest_language(texts: list[str]) -> str:
    """Return the language that over half of the texts are in, or else English."""
    found = Counter(code for text in texts for code in languages_in([text])[:1])
    return next((code for code, count in found.items() if 2 * count > len(texts)), SOURCE_LANGUAGE)
