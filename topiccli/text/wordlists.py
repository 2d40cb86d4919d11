"""Stop words and user words, from the lists that come with topiccli and from users' files."""

import re
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from topiccli.config.languages import NAMES, USUAL_LANGUAGES, language_code, language_codes
from topiccli.config.settings import TokenSettings
from topiccli.config.small_files import small_text
from topiccli.config.values import names_a_language
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.text.languages.chinese import HAN_RUN
from topiccli.text.languages.spelling import normalized

_NOT_LATIN = ("ar", "ja", "ko", "ru", "th")
_JIEBA_ENTRY = re.compile(r"(?P<word>.+?)(?P<uses> \d+)?(?P<tag> [a-z]{1,4})?")


class WordLists(NamedTuple):
    """The lists that settings name, as they are written. Their spelling waits for the language."""

    codes: frozenset[str] = frozenset()  # of the stop lists that were chosen, or `none`
    stop_entries: tuple[str, ...] = ()
    user_entries: tuple[str, ...] = ()

    def stop_words(self, language: str | None) -> frozenset[str]:
        """Return the stop words under a value of the setting `language`.

        Among several languages, a word such as `de:die` is one only in the texts of that language.
        """
        languages = language_codes(language)
        main = languages[0] if languages else None
        words = list(self.stop_entries)
        for code in self.codes - {"none"}:
            words += _of_language(code, "stopwords")
        if len(languages) > 1:
            words += (f"{code}:{word}" for code in languages for word in self._implied(code))
        else:
            words += self._implied(main)
        spelled = frozenset(normalized(" ".join(words), main).split())
        return spelled | only_for(main, spelled) if main and len(languages) == 1 else spelled

    def user_words(self, settings: TokenSettings) -> frozenset[str]:
        """Return the entries of the user's list of words, spelled as text is."""
        main = next(iter(language_codes(settings.language)), None)
        words = set()
        for line in self.user_entries:
            word = " ".join((line if settings.pretokenized else normalized(line, main)).split())
            # jieba's dictionaries add a frequency and a tag, but `windows 10` is a word.
            entry = _JIEBA_ENTRY.fullmatch(word)
            if entry and ((entry["uses"] and entry["tag"]) or HAN_RUN.search(entry["word"])):
                word = entry["word"]
            words.add(word)
        return frozenset(words - {""})

    def with_stop_words(self, words: frozenset[str], language: str | None) -> "WordLists":
        """Return lists that give these words in this language, and the user's part in any other."""
        usual = WordLists().stop_words(language)
        if usual <= words:
            return self._replace(codes=frozenset(), stop_entries=tuple(sorted(words - usual)))
        return self._replace(codes=frozenset({"none"}), stop_entries=tuple(sorted(words)))

    def _implied(self, language: str | None) -> list[str]:
        """Return the stop words that come with one language."""
        own = _of_language(language, "language") if language else []  # An unknown one is refused.
        if self.codes:
            return [] if "none" in self.codes else own
        if language is None or language in USUAL_LANGUAGES:
            return [word for code in USUAL_LANGUAGES for word in function_words(code)]
        # One language's function words are another's nouns: but, See, 本.
        return own + function_words("en") if language in _NOT_LATIN else own


def read_lists(settings: TokenSettings) -> WordLists:
    """Return what the settings' language codes, files and single words hold."""
    codes = frozenset(entry.lower() for entry in settings.stopwords if names_a_language(entry))
    entries = list(settings.extra_stopwords)
    for file in (entry for entry in settings.stopwords if not names_a_language(entry)):
        code = language_code(file)
        if code in NAMES and not Path(file).exists():
            meant = option("language", code)
            raise InputError(f"{option('stopwords', file)}: no such file. Is {meant} meant?")
        for line in _lines(file, "stopwords"):
            entries += _stop_entries(line)
    return WordLists(
        codes=frozenset() if codes == {*USUAL_LANGUAGES} else frozenset(map(language_code, codes)),
        stop_entries=tuple(entries),
        user_entries=tuple(
            _lines(settings.user_words, "user_words") if settings.user_words else ()
        ),
    )


def stop_words(settings: TokenSettings) -> frozenset[str]:
    """Return the stop words of all the languages, files and single words that settings name."""
    return read_lists(structs.replace(settings, user_words=None)).stop_words(settings.language)


def user_words(settings: TokenSettings) -> frozenset[str]:
    """Return the words of the list that the setting `user_words` names."""
    return read_lists(structs.replace(settings, stopwords=())).user_words(settings)


def only_for(language: str, stop_words: frozenset[str]) -> frozenset[str]:
    """Return the stop words that are marked as those of one language."""
    mark = f"{language}:"
    return frozenset(word.removeprefix(mark) for word in stop_words if word.startswith(mark)) - {""}


def telling_words(language: str, stop_words: frozenset[str]) -> list[str]:
    """Return the function words by which a language's texts are known among those of others."""
    words = only_for(language, stop_words) or function_words(language)
    return [word for word in words if language not in _NOT_LATIN or not word.isascii()]


def _stop_entries(line: str) -> list[str]:
    """Return the words between spaces or commas. A mark that stands alone is an entry itself."""
    return line.split() if len(line) == 1 else re.findall(r"[^\s,;，、]+", line)


def own_list(name: str) -> list[str]:
    """Return a list that comes with topiccli, such as `stopwords/en`."""
    return (resources.files("topiccli.text") / f"{name}.txt").read_text("utf-8").split()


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
