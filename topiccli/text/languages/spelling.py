"""The one spelling in which text and word lists are compared, with each language's own rules."""

import unicodedata

import regex

# NFKC would glue a trademark sign to its word as the letters TM.
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}\u034f™℠]+")
_RESPELLED = (("’", "'"), ("ʼ", "'"))
_DOTLESS = ("tr", "az")
_VOWEL_MARKS = r"[\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed]+"  # and the tatweel
_LEFT_OUT = {
    **dict.fromkeys(("ar", "fa", "ur"), _VOWEL_MARKS),
    "he": r"[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7]+",
    **dict.fromkeys(("ru", "uk"), r"(?<=\p{Cyrillic})\u0301"),  # marks of stress
}
_ELIDED = {
    "fr": r"(?i)(?<!\p{L})(?:[cçdjlmnst]|(?:jus|lors|puis|quoi|quel|pres|parce)?qu)'",
    "it": r"(?<!\p{L})\p{L}{1,10}+'(?=\p{L})",
    "ca": r"(?i)(?<!\p{L})[dlmnst]'|(?<=\p{L})'(?:[lmnst]|ls|ns|hi|ho)(?!\p{L})",
    **dict.fromkeys(_DOTLESS, r"(?<=[\p{L}\p{N}])'\p{L}++"),  # the endings of a name
}


def normalized(text: str, language: str | None = None) -> str:
    """Return the text in NFKC and lower case, without invisible characters."""
    if language is None and text.isascii():
        return text.lower()
    return lowered(cased(text, language), language)


def cased(text: str, language: str | None = None) -> str:
    """Return the text as `normalized` does, but with its capitals."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
    for old, new in _RESPELLED:
        text = text.replace(old, new)
    if language == "th":  # NFKC takes the vowel sara am apart, and dictionaries do not.
        return text.replace("\u0e4d\u0e32", "\u0e33")
    return regex.sub(_LEFT_OUT[language], "", text) if language in _LEFT_OUT else text


def lowered(text: str, language: str | None = None) -> str:
    """Return the text in lower case, by the language's rule for the letter I."""
    if language in _DOTLESS:
        text = text.replace("I", "ı")
    text = text.lower()
    return text if text.isascii() else text.replace("i\u0307", "i")


def without_elisions(text: str, language: str | None) -> str:
    """Return the text with `à` for `jusqu'à`, and `Türkiye` for `Türkiye'nin`."""
    return regex.sub(_ELIDED[language], " ", text) if language in _ELIDED and "'" in text else text
