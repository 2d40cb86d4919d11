"""Saying a sentence in the reader's language.

As with gettext, the English stands in the source and is the key of its translations. The report's
`scripts/translation.js` fills a sentence by the same rules.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib import resources
from numbers import Integral
from typing import Any, NamedTuple

from topiccli.errors import InputError
from topiccli.messages import option

SOURCE_LANGUAGE = "en"
FIELD = re.compile(r"\{(\w+)(?:\|([^{}]*))?\}")
"""`{name}` stands for a value, and `{name|one|many}` for the form that goes with that number."""
_FOLDER = resources.files(__package__)
_code = ContextVar("locale", default=SOURCE_LANGUAGE)


class Locale(NamedTuple):
    code: str
    space: str  # what stands between sentences
    thousands: str  # what stands between groups of three digits
    plurals: list[str]  # a pattern for the numbers of each form but the last
    strings: dict[str, str]  # by their English

    def for_page(self) -> dict[str, Any]:
        """Return it as the report's scripts read it."""
        return self._asdict()


def locale_codes() -> list[str]:
    """Return the codes of the languages that have a file."""
    names = (file.name for file in _FOLDER.iterdir())
    return sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml"))


@contextmanager
def speaking(code: str) -> Iterator[None]:
    """Have `say` use this language within the block."""
    if code not in locale_codes():
        known = ", ".join(locale_codes())
        raise InputError(f"{option('locale')} cannot be {code!r}. Use one of {known}.")
    before = _code.set(code)
    try:
        yield
    finally:
        _code.reset(before)


def current_locale() -> Locale:
    """Return the language that is being spoken: English, outside any `speaking`."""
    return _read(_code.get())


def say(english: str, /, **values: object) -> str:
    """Return a sentence in the current language, with its fields filled.

    A whole number gets its thousands set apart, so pass a year as text.
    """
    locale = current_locale()

    def filled(field: re.Match[str]) -> str:
        name, forms = field.groups()
        value = values[name]
        if forms is not None:
            return _form_for(value, forms.split("|"), locale)
        if isinstance(value, Integral):
            return f"{value:,}".replace(",", locale.thousands)
        return str(value)

    return FIELD.sub(filled, locale.strings.get(english, english))


def sentences(*parts: str) -> str:
    """Return sentences in a row, without the empty ones. Not every language has spaces between."""
    return current_locale().space.join(filter(None, parts))


def _form_for(number: object, forms: list[str], locale: Locale) -> str:
    pairs = zip(locale.plurals, forms, strict=False)
    return next((form for pattern, form in pairs if re.search(pattern, str(number))), forms[-1])


@cache
def _read(code: str) -> Locale:
    import tomllib

    content = tomllib.loads(_FOLDER.joinpath(f"{code}.toml").read_text("utf-8"))
    rules = content.pop("rules")
    strings = {english: own for section in content.values() for english, own in section.items()}
    return Locale(code, rules["space"], rules["thousands"], rules["plurals"], strings)
