"""The recipe of a store: its text settings with the lists that they name, by content."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from topiccli.config.loading import dump_config, names_a_language
from topiccli.config.settings import (
    TEXT_SECTIONS,
    Config,
    TokenSettings,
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
