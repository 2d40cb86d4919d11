"""The recipe of a store: its text settings with the lists that they name, by content."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from topiccli.config.loading import anchored, dump_config, names_a_language
from topiccli.config.settings import (
    READING_KEYS,
    SECTION_OF,
    TEXT_KEYS,
    TEXT_SECTIONS,
    Config,
    Given,
    TokenSettings,
    full_name,
)
from topiccli.corpus.vectorizer import (
    BOILERPLATE,
    CONFIG,
    METADATA,
    NAMES,
    PHRASES,
    STOP_WORDS,
    USER_WORDS,
    Vectorizer,
)
from topiccli.errors import InputError
from topiccli.metadata.join import Metadata, read_metadata
from topiccli.readers.encodings import encoding_name
from topiccli.storage.blobs import Draft, InMemory
from topiccli.storage.manifest import fingerprint_of
from topiccli.text.tokenizer import Tokenizer
from topiccli.text.wordlists import stop_words, user_words
from topiccli.version import __version__

log = logging.getLogger(__name__)


class Lists(NamedTuple):
    """Lists that are taken from a model, in place of those that a config names."""

    stop_words: frozenset[str] | None = None
    user_words: frozenset[str] | None = None


@dataclass(frozen=True)
class Recipe:
    config: Config  # as saved: each list goes by its name in the folder
    tokenizer: Tokenizer
    metadata: Metadata | None
    seed_words: tuple[str, ...]  # which, like user words, no filter removes
    sources: list[str]  # the files of its lists, which are no documents even in an input folder
    boilerplate: dict[str, int] = field(default_factory=dict)  # as learned, with its documents

    def fingerprint(self, input_fingerprint: str) -> str:
        """Names the request to make a store of this input in this way."""
        sections = [getattr(self.config, name) for name in TEXT_SECTIONS]
        lists = sorted(self.tokenizer.stop_words), sorted(self.tokenizer.user_words)
        table = self.metadata and self.metadata.text()
        return fingerprint_of(
            __version__,
            input_fingerprint,
            sections,
            lists,
            table,
            *self.seed_words,
        )

    def with_phrases(self, phrases: frozenset[tuple[str, str]]) -> "Recipe":
        return replace(self, tokenizer=replace(self.tokenizer, phrases=phrases))

    def save(self, draft: Draft) -> None:
        tokens, tokenizer = self.config.tokens, self.tokenizer
        config = self.config.changed({"language": tokenizer.language})
        draft.files[CONFIG] = InMemory(dump_config(config, TEXT_SECTIONS).encode())
        draft.write_lines(STOP_WORDS, sorted(tokenizer.stop_words))
        if tokens.user_words:
            draft.write_lines(USER_WORDS, sorted(tokenizer.user_words))
        if tokens.phrases:
            draft.write_lines(PHRASES, sorted(map("\t".join, tokenizer.phrases)))
        if tokens.drop_names:
            draft.write_lines(NAMES, sorted(tokenizer.names))
        if tokens.drop_boilerplate:
            draft.write_lines(BOILERPLATE, sorted(tokenizer.boilerplate))
        if self.metadata:
            draft.files[METADATA] = InMemory(self.metadata.text().encode())


def make_recipe(config: Config, base: Vectorizer | None = None, kept: Lists = Lists()) -> Recipe:  # noqa: B008
    """Read the lists that `config` names. With `base`, its words and passages stand instead."""
    if base is None:
        tokens = config.tokens
        lists = (
            stop_words(tokens) if kept.stop_words is None else kept.stop_words,
            user_words(tokens) if kept.user_words is None else kept.user_words,
        )
        tokenizer = _tokenizer(tokens, *lists)
    else:
        tokenizer, tokens = base.tokenizer, base.config.tokens
    if config.input.metadata_id and not config.input.metadata:
        raise InputError("--metadata-id names a column of the --metadata table. Give that too.")
    metadata = read_metadata(config.input) if config.input.metadata else None
    saved: dict[str, Any] = {
        "encoding": encoding_name(config.input.encoding),
        "stopwords": ("none", STOP_WORDS),
        "user_words": tokens.user_words and USER_WORDS,
        "metadata": metadata and METADATA,
        "metadata_id": None,
    }
    seeds = sorted({word for words in config.model.seed_words.values() for word in words})
    stop_files = [entry for entry in config.tokens.stopwords if not names_a_language(entry)]
    user_file = config.tokens.user_words if kept.user_words is None else None
    sources = [*stop_files, *filter(None, (user_file, config.input.metadata))]
    config = Config(config.input, tokens, config.vocabulary).changed(saved)
    return Recipe(config, tokenizer, metadata, tuple(seeds), sources)


def inherited_words(parent: Vectorizer, name: str, given: Given) -> tuple[dict[str, Any], Lists]:
    """A parent's settings for words, and its lists, wherever the user has given no others."""
    config, stops = parent.config, frozenset(parent.files.lines(STOP_WORDS))
    keys = [key for key in TEXT_KEYS if SECTION_OF[key] != "input" and key != "stopwords"]
    settings = {key: config.get(key) for key in keys if key not in given and config.differs(key)}
    asked = Config().changed({**settings, **given}).tokens
    users = frozenset(parent.files.lines(USER_WORDS)) if "user_words" in settings else None
    if asked.language != config.tokens.language:  # Only what was added to its list is kept.
        usual = TokenSettings(language=config.tokens.language)
        stops = stops - stop_words(usual) | stop_words(asked)
    if "extra_stopwords" in given:
        usual_words, old, new = (
            stop_words(
                TokenSettings(stopwords=lists, extra_stopwords=extras, language=asked.language)
            )
            for lists, extras in (
                (asked.stopwords, ()),
                (("none",), config.tokens.extra_stopwords),
                (("none",), asked.extra_stopwords),
            )
        )
        stops = stops - (old - usual_words) | new
    has_own_stops = "stopwords" not in given and stops != stop_words(asked)
    if taken := [*settings, *["stopwords"] * has_own_stops]:
        log.info("Words are read as in %s: %s.", name, ", ".join(map(full_name, taken)))
    return settings, Lists(stops if has_own_stops else None, users)


def saved_tokenizer(vectorizer: Vectorizer) -> Tokenizer:
    """The tokenizer that made a store or model, from its folder alone."""
    tokens, saved = vectorizer.config.tokens, vectorizer.files.lines
    pairs = (line.partition("\t") for line in saved(PHRASES))
    return _tokenizer(
        tokens,
        frozenset(saved(STOP_WORDS)),
        frozenset(saved(USER_WORDS)),
        frozenset((first, second) for first, _, second in pairs),
        names=frozenset(saved(NAMES)),
        boilerplate=frozenset(saved(BOILERPLATE)),
    )


def _tokenizer(tokens: TokenSettings, *lists: Any, **learned: Any) -> Tokenizer:
    tokenizer = Tokenizer(tokens.pretokenized, tokens.pattern, tokens.stem, *lists)
    options = {key: getattr(tokens, key) for key in ("language", "social", "lemmas", "pos")}
    tokenizer = replace(tokenizer, **options, **learned)
    tokenizer.check()
    return tokenizer


def portable_settings(made: Vectorizer, folder: Path | None) -> dict[str, Any]:
    """The settings that would make it again from other texts, where they are not the default."""
    config, words = made.config, made.files.lines(STOP_WORDS)
    own = (*READING_KEYS, "metadata", "stopwords", "extra_stopwords", "forgetting")
    given = {key: config.get(key) for key in SECTION_OF if key not in own and config.differs(key)}
    given = {key: anchored(key, value, folder or Path()) for key, value in given.items()}
    if set(words) != stop_words(TokenSettings(language=config.tokens.language)):
        given |= {"stopwords": ("none",), "extra_stopwords": tuple(words)}
    return given


def check_text_settings(made: Vectorizer, name: str, given: Given, keys: Iterable[str]) -> None:
    """Refuse a setting among `keys` that differs from the one that made a store or model."""
    for key in keys:
        if key in given and not is_same(key, given, made):
            old = made.config.get(key)
            is_list = key in ("stopwords", "extra_stopwords", "user_words", "metadata")
            was = "a different one" if is_list else str(list(old) if old == () else old).lower()
            raise InputError(
                f"{name} was made with another {full_name(key)} ({was}), and its text settings"
                " stand. Drop the setting, or start again from the text."
            )


def is_same(key: str, given: Given, made: Vectorizer) -> bool:
    """Lists are compared by content, and names in any letter case."""
    asked = made.config.changed(given)
    value, old = asked.get(key), made.config.get(key)
    if key in ("stopwords", "extra_stopwords"):
        if "stopwords" not in given:
            extras = asked.changed({"stopwords": ("none",)}).tokens
            return stop_words(extras) <= made.tokenizer.stop_words
        return stop_words(asked.tokens) == made.tokenizer.stop_words
    if key == "user_words":
        return user_words(asked.tokens) == made.tokenizer.user_words
    if key == "metadata" and value and old:
        return read_metadata(asked.input).text() == made.files.text(METADATA).read()
    if key == "metadata_id" and "metadata" in given:
        return is_same("metadata", given, made)
    if key == "encoding":
        return bool(encoding_name(value) == old)
    is_name = key in ("text_column", "id_column", "stem")
    return bool(repr(value).lower() == repr(old).lower() if is_name else value == old)
