"""The recipe of a store: its text settings with the lists that they name, by content."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from topiccli import __version__
from topiccli.config.loading import dump_config, names_a_language
from topiccli.config.settings import TEXT_SECTIONS, Config
from topiccli.corpus.contents import CONFIG, Contents
from topiccli.corpus.metadata import Metadata, read_metadata
from topiccli.corpus.writing import write_lines
from topiccli.folders.manifest import fingerprint_of
from topiccli.text.stream import encoding_name
from topiccli.text.tokenizer import Tokenizer
from topiccli.text.wordlists import stop_words, user_words

STOP_WORDS, USER_WORDS, PHRASES = "stopwords.txt", "user-words.txt", "phrases.txt"
METADATA, REVISION = "metadata.csv", "revision.txt"


@dataclass(frozen=True)
class Recipe:
    config: Config  # as saved: each list goes by its name in the folder
    tokenizer: Tokenizer
    metadata: Metadata | None
    seed_words: tuple[str, ...]  # which, like user words, no filter removes

    def fingerprint(self, input_fingerprint: str) -> str:
        """Names the request to make a store of this input in this way."""
        sections = [getattr(self.config, name) for name in TEXT_SECTIONS]
        lists = sorted(self.tokenizer.stop_words), sorted(self.tokenizer.user_words)
        table = self.metadata and self.metadata.fingerprint()
        return fingerprint_of(
            __version__,
            self.tokenizer.revision,
            input_fingerprint,
            sections,
            lists,
            table,
            *self.seed_words,
        )

    def with_phrases(self, phrases: frozenset[tuple[str, str]]) -> "Recipe":
        return replace(self, tokenizer=replace(self.tokenizer, phrases=phrases))

    def save(self, folder: Path) -> None:
        (folder / CONFIG).write_text(dump_config(self.config, TEXT_SECTIONS), "utf-8")
        write_lines(folder / STOP_WORDS, sorted(self.tokenizer.stop_words))
        write_lines(folder / REVISION, [str(self.tokenizer.revision)])
        if self.config.tokens.user_words:
            write_lines(folder / USER_WORDS, sorted(self.tokenizer.user_words))
        if self.config.tokens.phrases:
            write_lines(folder / PHRASES, sorted(map("\t".join, self.tokenizer.phrases)))
        if self.metadata:
            self.metadata.save(folder / METADATA)


def make_recipe(config: Config, base: Contents | None = None) -> Recipe:
    """Read the lists that `config` names. With `base`, its words and passages stand instead."""
    if base is None:
        tokens = config.tokens
        lists = stop_words(tokens), user_words(tokens)
        tokenizer = Tokenizer(tokens.pretokenized, tokens.pattern, tokens.stem, *lists)
        tokenizer.check()
    else:
        tokenizer, tokens = saved_tokenizer(base), base.config.tokens
    metadata = read_metadata(config.input) if config.input.metadata else None
    saved: dict[str, Any] = {
        "encoding": encoding_name(config.input.encoding),
        "stopwords": ("none", STOP_WORDS),
        "user_words": tokens.user_words and USER_WORDS,
        "metadata": metadata and METADATA,
    }
    seeds = sorted({word for words in config.model.seed_words.values() for word in words})
    config = Config(config.input, tokens, config.vocabulary).changed(saved)
    return Recipe(config, tokenizer, metadata, tuple(seeds))


def saved_tokenizer(contents: Contents) -> Tokenizer:
    """The tokenizer that made a store or model, from its folder alone."""

    def saved(name: str) -> list[str]:
        return contents.snapshot.lines(name) if name in contents.snapshot else []

    tokens = contents.config.tokens
    pairs = (line.partition("\t") for line in saved(PHRASES))
    tokenizer = Tokenizer(
        tokens.pretokenized,
        tokens.pattern,
        tokens.stem,
        frozenset(saved(STOP_WORDS)),
        frozenset(saved(USER_WORDS)),
        frozenset((first, second) for first, _, second in pairs),
        int("".join(saved(REVISION)) or 1),
    )
    tokenizer.check()
    return tokenizer


def named_files(config: Config) -> list[str]:
    """The files that the text settings name. They are not documents, even in an input folder."""
    stop_files = [entry for entry in config.tokens.stopwords if not names_a_language(entry)]
    return [*stop_files, *filter(None, (config.tokens.user_words, config.input.metadata))]
