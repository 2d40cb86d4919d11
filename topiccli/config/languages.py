"""The ways in which people name a language or a part of speech."""

import re

NAMES = {
    "ar": "Arabic",
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fr": "French",
    "it": "Italian",
    "ja": "Japanese",
    "ko": "Korean",
    "nl": "Dutch",
    "pt": "Portuguese",
    "ru": "Russian",
    "th": "Thai",
    "tr": "Turkish",
    "zh": "Chinese",
}
"""The languages whose stop lists come with topiccli."""
OTHER_NAMES = {
    "af": "Afrikaans", "bg": "Bulgarian", "bn": "Bengali", "br": "Breton",
    "ca": "Catalan", "cs": "Czech", "da": "Danish", "el": "Greek",
    "eo": "Esperanto", "et": "Estonian", "eu": "Basque", "fa": "Persian",
    "fi": "Finnish", "ga": "Irish", "gl": "Galician", "gu": "Gujarati",
    "ha": "Hausa", "he": "Hebrew", "hi": "Hindi", "hr": "Croatian",
    "hu": "Hungarian", "hy": "Armenian", "id": "Indonesian", "ku": "Kurdish",
    "la": "Latin", "lt": "Lithuanian", "lv": "Latvian", "mr": "Marathi",
    "ms": "Malay", "no": "Norwegian", "pl": "Polish", "ro": "Romanian",
    "sk": "Slovak", "sl": "Slovenian", "so": "Somali", "st": "Sotho",
    "sv": "Swedish", "sw": "Swahili", "tl": "Tagalog", "uk": "Ukrainian",
    "ur": "Urdu", "vi": "Vietnamese", "yo": "Yoruba", "zu": "Zulu",
}  # fmt: skip
"""Those whose stop lists come from stopwords-iso."""
USUAL_LANGUAGES = ("en", "zh")
"""Without a setting, text is read by the rules of both."""
FUNCTION_WORD = "stop"
"""Stands where the code of a word's language would, if it is a function word there."""
PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")

_CODES = {name.lower(): code for code, name in (NAMES | OTHER_NAMES).items()}
_CODES |= {"jp": "ja", "kr": "ko", "cn": "zh", "nb": "no", "nn": "no", "fil": "tl"}
_PARTS = {"n": "noun", "v": "verb", "a": "adj", "adjective": "adj", "adverb": "adv"}


def language_code(text: str) -> str:
    """Return `de` for `DE`, `de-AT`, `de_DE.UTF-8` or `German`."""
    name = re.split("[-_]", text.strip().lower())[0]
    return _CODES.get(name, name)


def language_name(code: str) -> str:
    """Return `German` for `de`."""
    return NAMES.get(code) or OTHER_NAMES.get(code, code)


def language_codes(setting: str | None) -> list[str]:
    """Return the codes in a value of the setting `language`, such as `en,de`."""
    return setting.split(",") if setting else []


def part_of_speech(text: str) -> str:
    """Return `adj` for `ADJ`, `a` or `adjectives`."""
    name = text.lower().removesuffix("s")
    return _PARTS.get(name, name)
