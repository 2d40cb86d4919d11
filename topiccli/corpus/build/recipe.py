"""The recipe of a store: its text settings with the lists that they name, by content."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from msgspec import structs

from topiccli.config.embeddings import OWN, names_vectors
from topiccli.config.settings import (
    TEXT_SECTIONS,
    Config,
    Given,
    TokenSettings,
)
from topiccli.config.values import names_a_language
from topiccli.corpus.saved_tokenizer import make_tokenizer, save_tokenizer
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.corpus.vectors.own import GivenVectors, own_vectors, refuse_passages
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.metadata.join import Metadata, read_metadata
from topiccli.readers.encodings import encoding_name
from topiccli.storage.blobs import Draft, InMemory
from topiccli.storage.layout import FOUND_SETTINGS, METADATA, STOP_WORDS, USER_WORDS
from topiccli.storage.manifest import fingerprint_of
from topiccli.text.encoders.files import encoder_folder, find_encoder
from topiccli.text.tokenizer import Tokenizer
from topiccli.text.wordlists import WordLists, read_lists
from topiccli.version import __version__


class Lists(NamedTuple):
    """Lists that are taken from a model, in place of those that a config names."""

    stop_words: frozenset[str] | None = None
    user_words: frozenset[str] | None = None
    found: frozenset[str] = frozenset()  # the inherited settings that the model's text had shown


@dataclass(frozen=True)
class Recipe:
    config: Config  # as saved: each list goes by its name in the folder
    tokenizer: Tokenizer
    metadata: Metadata | None
    seed_words: tuple[str, ...]  # which, like user words, no filter removes
    sources: list[str]  # the files of its lists, which are no documents even in an input folder
    vectors: GivenVectors | None = None  # the user's own
    encoder_sha256: str | None = None  # of the files of an encoder that is a folder
    boilerplate: dict[str, int] = field(default_factory=dict)  # as learned, with its documents
    lists: WordLists = WordLists()  # noqa: RUF009
    found: frozenset[str] = frozenset()  # the keys whose values the text showed, and no one gave
    is_of_store: bool = False  # The input is a store's counts, and the tokenizer is its own.

    def fingerprint(self, input_fingerprint: str) -> str:
        """Return a hash of the request to make a store of this input in this way."""
        content = self.vectors.sha256 if self.vectors else self.encoder_sha256
        config = self.config.changed({"embeddings": content}) if content else self.config
        config = config.changed(dict.fromkeys(self.found))  # It is known before any text is read.
        sections = [getattr(config, name) for name in TEXT_SECTIONS]
        stops = self.lists.stop_words(config.tokens.language)
        lists = sorted(stops), sorted(self.lists.user_words(config.tokens))
        table = self.metadata and self.metadata.text()
        return fingerprint_of(
            __version__,
            input_fingerprint,
            sections,
            lists,
            table,
            *self.seed_words,
        )

    def with_found(self, settings: Given) -> "Recipe":
        """Return it with settings that the text shows, or refuse those that cannot work."""
        config = self.config.changed(settings)
        tokenizer = _tokenizer(config.tokens, self.lists)
        return replace(self, config=config, tokenizer=tokenizer, found=self.found | {*settings})

    def with_phrases(self, phrases: frozenset[tuple[str, str]]) -> "Recipe":
        return replace(self, tokenizer=replace(self.tokenizer, phrases=phrases))

    def save(self, draft: Draft) -> None:
        """Write the lists that it names."""
        save_tokenizer(self.tokenizer, self.config.tokens, draft)
        if self.found:
            draft.write_lines(FOUND_SETTINGS, sorted(self.found))
        if self.metadata:
            draft.files[METADATA] = InMemory(self.metadata.text().encode())


def make_recipe(config: Config, base: Vectorizer | None = None, kept: Lists = Lists()) -> Recipe:  # noqa: B008
    """Return the recipe, with the lists that `config` names read. Those of a `base` stand."""
    if base is None:
        tokens = config.tokens
        lists, found = _lists(tokens, kept), kept.found
        tokenizer = _tokenizer(tokens, lists)
    else:
        tokens = base.config.tokens
        lists = WordLists().with_stop_words(base.tokenizer.stop_words, tokens.language)
        found = base.found_settings
        # Phrases are joined later, as in a first run, so that copies are told by the same words.
        tokenizer = replace(base.tokenizer, phrases=frozenset())
    if config.input.metadata_id and not config.input.metadata:
        raise InputError(
            f"{option('metadata_id')} names a column of the table that {option('metadata')} names."
            " Give that too."
        )
    metadata = read_metadata(config.input) if config.input.metadata else None
    embeddings = config.input.embeddings
    vectors = encoder_sha256 = None
    if embeddings and names_vectors(embeddings):
        refuse_passages(config.input.chunk)
        vectors = own_vectors(embeddings)
        embeddings = OWN
    elif embeddings and (folder := encoder_folder(embeddings)):
        encoder_sha256 = find_encoder(embeddings).sha256
        embeddings = str(folder)
    as_saved: dict[str, Any] = {
        "encoding": encoding_name(config.input.encoding),
        "stopwords": ("none", STOP_WORDS),
        "user_words": USER_WORDS if tokens.user_words else None,
        "metadata": METADATA if metadata else None,
        "metadata_id": None,
        "embeddings": embeddings,
    }
    seeds = sorted({word for words in config.model.seed_words.values() for word in words})
    sources = [entry for entry in config.tokens.stopwords if not names_a_language(entry)]
    if config.tokens.user_words and kept.user_words is None:
        sources.append(config.tokens.user_words)
    if config.input.metadata:
        sources.append(config.input.metadata)
    if vectors and vectors.path:
        sources.append(vectors.path)
    saved = Config(config.input, tokens, config.vocabulary).changed(as_saved)
    return Recipe(
        config=saved,
        tokenizer=tokenizer,
        metadata=metadata,
        seed_words=tuple(seeds),
        sources=sources,
        vectors=vectors,
        encoder_sha256=encoder_sha256,
        lists=lists,
        found=found,
    )


def _lists(settings: TokenSettings, kept: Lists) -> WordLists:
    if kept.user_words is None:
        lists = read_lists(settings)
    else:
        lists = read_lists(structs.replace(settings, user_words=None))
        lists = lists._replace(user_entries=tuple(sorted(kept.user_words)))
    if kept.stop_words is None:
        return lists
    return lists.with_stop_words(kept.stop_words, settings.language)


def _tokenizer(settings: TokenSettings, lists: WordLists) -> Tokenizer:
    return make_tokenizer(settings, lists.stop_words(settings.language), lists.user_words(settings))
