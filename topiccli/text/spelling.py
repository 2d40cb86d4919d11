"""The one spelling in which text and word lists are compared."""

import unicodedata

import regex

# NFKC would glue a trademark sign to its word as the letters TM.
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}\u034f™℠]+")
_RESPELLED = (("’", "'"), ("ʼ", "'"), ("i\u0307", "i"))


def normalized(text: str) -> str:
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).lower()
    for old, new in _RESPELLED:
        text = text.replace(old, new)
    return text
