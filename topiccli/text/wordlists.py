"""Stop words and user words, from the lists that come with topiccli and from users' files."""

import re
from importlib import resources
from pathlib import Path

import webencodings

from topiccli.config.loading import names_a_language
from topiccli.config.settings import Tokens
from topiccli.errors import InputError
from topiccli.text.chinese import HAN_RUN
from topiccli.text.spelling import normalized

MAX_LIST_BYTES = 64 * 2**20
OWN_LANGUAGES = ("en", "zh")
_JIEBA_ENTRY = re.compile(r"(.+?)( \d+)?( [a-z]{1,4})?")


def stop_words(settings: Tokens) -> frozenset[str]:
    languages = [entry.lower() for entry in settings.stopwords if names_a_language(entry)]
    words = list(settings.extra_stopwords)
    for language in languages or OWN_LANGUAGES:
        words += _of_language(language)
    for entry in settings.stopwords:
        if not names_a_language(entry):
            for line in _lines(entry, "--stopwords"):
                words += _stop_entries(line)
    return frozenset(normalized(" ".join(words)).split())


def user_words(settings: Tokens) -> frozenset[str]:
    if settings.user_words is None:
        return frozenset()
    words = set()
    for line in _lines(settings.user_words, "--user-words"):
        word = " ".join((line if settings.pretokenized else normalized(line)).split())
        # jieba's dictionaries add a frequency and a tag, but `windows 10` is a word.
        entry = _JIEBA_ENTRY.fullmatch(word)
        if entry and ((entry[2] and entry[3]) or HAN_RUN.search(entry[1])):
            word = entry[1]
        words.add(word)
    return frozenset(words - {""})


def _stop_entries(line: str) -> list[str]:
    """Words are set apart by spaces or commas. A mark that stands alone is an entry itself."""
    return line.split() if len(line) == 1 else re.findall(r"[^\s,;，、]+", line)


def _of_language(code: str) -> list[str]:
    if code == "none":
        return []
    if code in OWN_LANGUAGES:
        return (
            (resources.files("topiccli.text") / f"stopwords/{code}.txt").read_text("utf-8").split()
        )
    import stopwordsiso

    if not stopwordsiso.has_lang(code):
        known = " ".join(sorted(stopwordsiso.langs()))
        raise InputError(f"--stopwords {code}: there is no such list. The languages are: {known}.")
    return [word for word in stopwordsiso.stopwords(code) if " " not in word]


def _lines(path: str, flag: str) -> list[str]:
    """The lines of a list, without comments."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_LIST_BYTES + 1)
        if len(data) > MAX_LIST_BYTES:
            raise InputError(f"{flag} {path}: a list may hold at most {MAX_LIST_BYTES >> 20} MB.")
        text: str = webencodings.decode(data, "utf-8", "strict")[0]
    except OSError as error:
        hint = " A language is a two-letter code, such as de." if flag == "--stopwords" else ""
        raise InputError(f"{flag} {path}: cannot read it: {error.strerror}.{hint}") from None
    except UnicodeError:
        raise InputError(f"{flag} {path}: the list is not UTF-8. Save it as UTF-8.") from None
    return [line.strip() for line in text.splitlines() if not line.startswith("# ")]
