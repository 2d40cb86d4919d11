"""Stop words and user words, from the lists that come with topiccli and from users' files."""

import re
from importlib import resources
from pathlib import Path

from topiccli.config.languages import NAMES, language_code
from topiccli.config.loading import names_a_language
from topiccli.config.settings import TokenSettings
from topiccli.config.small_files import small_text
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.text.languages.chinese import HAN_RUN
from topiccli.text.languages.spelling import normalized

DEFAULT_LISTS = ("en", "zh")
_NOT_LATIN = ("ar", "ja", "ko", "ru", "th")
_UNSEGMENTED = {
    "ja": re.compile("[\u3040-\u30ff]"),
    "ko": re.compile("[\uac00-\ud7a3]"),
    "th": re.compile("[\u0e00-\u0e7f]"),
    "Lao, Myanmar or Khmer": re.compile("[\u0e80-\u0eff\u1000-\u109f\u1780-\u17ff]"),
}
_JIEBA_ENTRY = re.compile(r"(?P<word>.+?)(?P<uses> \d+)?(?P<tag> [a-z]{1,4})?")


def stop_words(settings: TokenSettings) -> frozenset[str]:
    """Return the stop words of all the languages, files and single words that settings name."""
    language = settings.language
    codes = [entry.lower() for entry in settings.stopwords if names_a_language(entry)]
    files = [entry for entry in settings.stopwords if not names_a_language(entry)]
    words = list(settings.extra_stopwords)
    if language:
        of_language = _of_language(language, "language")  # An unknown one is refused in any case.
        if "none" not in codes:
            words += of_language
        if codes in ([], [*DEFAULT_LISTS]) and language not in DEFAULT_LISTS:
            # One language's function words are another's nouns: but, See, 本.
            codes = ["en" if language in _NOT_LATIN else "none"]
    for code in set(codes or DEFAULT_LISTS) - {"none"}:
        words += _of_language(code, "stopwords")
    for file in files:
        code = language_code(file)
        if code in NAMES and not Path(file).exists():
            meant = option("language", code)
            raise InputError(f"{option('stopwords', file)}: no such file. Is {meant} meant?")
        for line in _lines(file, "stopwords"):
            words += _stop_entries(line)
    return frozenset(normalized(" ".join(words), language).split())


def user_words(settings: TokenSettings) -> frozenset[str]:
    """Return the entries of the user's list of words, spelled as text is."""
    if settings.user_words is None:
        return frozenset()
    words = set()
    for line in _lines(settings.user_words, "user_words"):
        if not settings.pretokenized:
            line = normalized(line, settings.language)
        word = " ".join(line.split())
        # jieba's dictionaries add a frequency and a tag, but `windows 10` is a word.
        entry = _JIEBA_ENTRY.fullmatch(word)
        if entry and ((entry["uses"] and entry["tag"]) or HAN_RUN.search(entry["word"])):
            word = entry["word"]
        words.add(word)
    return frozenset(words - {""})


def _stop_entries(line: str) -> list[str]:
    """Return the words between spaces or commas. A mark that stands alone is an entry itself."""
    return line.split() if len(line) == 1 else re.findall(r"[^\s,;，、]+", line)


def own_list(name: str) -> list[str]:
    """Return a list that comes with topiccli, such as `stopwords/en`."""
    return (resources.files("topiccli.text") / f"{name}.txt").read_text("utf-8").split()


def language_of(commonest: list[str], among_all: bool) -> tuple[str | None, list[str]]:
    """Return the language with most of these as function words, if it has many, and those words.

    With `among_all`, the languages of stopwords-iso are tried where none of topiccli's fits well.
    """
    lists = {code: set(own_list(f"stopwords/{code}")) for code in NAMES}
    found = {code: [word for word in commonest if word in lists[code]] for code in lists}
    if among_all and max(map(len, found.values())) < 0.6 * len(commonest):
        import stopwordsiso

        for code in sorted(stopwordsiso.langs() - NAMES.keys()):
            words = stopwordsiso.stopwords(code)
            found[code] = [word for word in commonest if word in words]
    code = max(found, key=lambda code: len(found[code]))
    has_many = len(found[code]) >= max(3, 0.3 * len(commonest))
    return (code if has_many else None), found[code]


def unsegmented_script(uses: dict[str, int]) -> str | None:
    """Return the language in need of a segmenter that has a quarter of these letters, if any."""
    letters = {word: len(word) * times for word, times in uses.items()}
    for code, letter in _UNSEGMENTED.items():
        if 4 * sum(letters[w] for w in letters if letter.search(w)) > sum(letters.values()):
            return code
    return None


def function_words(code: str) -> list[str]:
    """Return topiccli's own list for a language, or else that of stopwords-iso, if it has one."""
    if code in NAMES:
        return own_list(f"stopwords/{code}")
    import stopwordsiso

    return [word for word in stopwordsiso.stopwords(code) if " " not in word]


def _of_language(code: str, key: str) -> list[str]:
    if words := function_words(code):
        return words
    import stopwordsiso

    known = " ".join(sorted(stopwordsiso.langs()))
    raise InputError(f"{option(key, code)}: there is no such list. The languages are: {known}.")


def _lines(path: str, key: str) -> list[str]:
    """Return the lines of a list, without comments."""
    text = small_text(path, option(key, path))
    return [line.strip() for line in text.splitlines() if not line.startswith("# ")]
