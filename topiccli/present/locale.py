"""Choosing the language of a report or a figure."""

from topiccli.config.languages import language_code
from topiccli.locales.translation import SOURCE_LANGUAGE, locale_codes
from topiccli.model.model import Model


def locale_for(model: Model, asked: str | None = None) -> str:
    """Return the code of the language that was asked for, or else that of the corpus.

    A corpus in a language that has no translation gets English.
    """
    if asked is not None:
        return language_code(asked)
    code = model.vectorizer.main_language
    return code if code in locale_codes() else SOURCE_LANGUAGE
