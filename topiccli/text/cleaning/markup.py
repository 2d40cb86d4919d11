"""The markup that scraped text and logs keep: HTML entities and tags, and terminal colours."""

import html
import re
from functools import lru_cache

_ENTITY = re.compile(r"&#?\w{2,8};")
_ESCAPED_AGAIN = re.compile(r"&(?:amp;){1,9}(?=#?\w{2,8};)")
_TAG = re.compile(
    r"</?(?:a|b|br|div|em|font|h[1-6]|i|img|li|ol|p|span|strong|td|tr|u|ul)"
    r"(?: [a-z-]+=[^<>]{0,999}| ?/?)>",
    re.IGNORECASE,
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_character_of = lru_cache(1024)(html.unescape)


def unescaped(text: str) -> str:
    """Return the text with a character for each entity, also for one that was escaped again."""
    if "&" not in text:
        return text
    if "&amp;" in text:
        text = _ESCAPED_AGAIN.sub("&", text)
    return _ENTITY.sub(lambda entity: _character_of(entity[0]), text)


def without_tags(text: str) -> str:
    """Return the text with a space for each common HTML tag and each colour code."""
    if "<" in text:
        text = _TAG.sub(" ", text)
    return _COLOUR.sub(" ", text) if "\x1b" in text else text
