"""How a corpus or model turns text into counts: its settings, tokenizer and vocabulary."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from topiccli.corpus.batches import Batch
from topiccli.errors import InputError
from topiccli.storage.blobs import Files, InMemory, Value
from topiccli.storage.csv_text import unguard

if TYPE_CHECKING:
    from topiccli.config.settings import Config
    from topiccli.corpus.counts import Counts
    from topiccli.text.tokenizer import Tokenizer
    from topiccli.text.tokens import Tokens

CONFIG = "config.yaml"
VOCABULARY, STEMS, FREQUENCIES = "vocabulary.txt", "stems.txt", "frequencies.npy"
STOP_WORDS, USER_WORDS, PHRASES = "stopwords.txt", "user-words.txt", "phrases.txt"
NAMES, BOILERPLATE = "people.txt", "boilerplate.txt"
REMOVED, DROPPED, METADATA = "removed.csv", "dropped-words.txt", "metadata.csv"


@dataclass(frozen=True)
class Vectorizer(Value):
    """Each part is decoded on first use, so that listing topics loads no tokenizer."""

    files: Files

    @cached_property
    def config(self) -> "Config":
        """Each list that it names goes by its name among `files`."""
        from topiccli.config.loading import parse_config
        from topiccli.config.settings import Config

        return Config().changed(parse_config(self.files.text(CONFIG).read(), CONFIG))

    @cached_property
    def words(self) -> list[str]:
        """The spelling of each column."""
        return self.files.lines(VOCABULARY)

    @cached_property
    def keys(self) -> list[str]:
        """What each column is matched by: its stem if words are stemmed, else its spelling."""
        return self.files.lines(STEMS) or self.words

    @cached_property
    def column_of(self) -> dict[str, int]:
        return {key: column for column, key in enumerate(self.keys)}

    @cached_property
    def frequencies(self) -> np.ndarray:
        """Words x 2 (int64): each word's tokens, and the documents that hold it."""
        return self.files.array(FREQUENCIES)

    @cached_property
    def tokenizer(self) -> "Tokenizer":
        from topiccli.corpus.build.recipe import saved_tokenizer

        return saved_tokenizer(self)

    def removed(self) -> Iterator[tuple[str, str, int]]:
        """Each word that a filter removed, with that filter and its documents."""
        rows = csv.reader(self.files.text(REMOVED))
        next(rows)
        return ((unguard(word), reason, int(documents)) for word, reason, documents in rows)

    def counts(self, tokens: "Tokens") -> "Counts":
        """Unknown words are left out."""
        from topiccli.corpus.counting import count_tokens

        return count_tokens(tokens, tokens.columns(self.column_of), len(self.keys))

    def batch(
        self,
        tokens: "Tokens",
        *,
        ids: list[str],
        fingerprints: np.ndarray,
        metadata: list[dict[str, str]],
    ) -> Batch:
        """Return new documents in this vocabulary's terms.

        A word's repeats beyond `model.max_count` are not tokens at all, known or unknown.
        """
        counts = self.counts(tokens)
        lengths = tokens.lengths()
        if most := self.config.model.max_count:
            capped = counts.capped(most)
            lengths -= counts.lengths() - capped.lengths()
            counts = capped
        return Batch(
            ids=ids, tokens=lengths, counts=counts, fingerprints=fingerprints, metadata=metadata
        )

    def keys_of(self, text: str) -> list[str]:
        """The keys that a text gives, known or not. A word of the vocabulary gives its own key."""
        from topiccli.corpus.build.vocabulary import keys_of

        if text in self.column_of:
            return [text]
        if self.keys is not self.words and text in self.words:
            return [self.keys[self.words.index(text)]]
        return keys_of(text, self.tokenizer)

    def columns_of(self, text: str) -> list[int]:
        return [self.column_of[key] for key in self.keys_of(text) if key in self.column_of]

    def find(self, word: str, owner: str) -> int:
        """The column of a word as it is spelled here, or as it would be read in a document."""
        from difflib import get_close_matches

        keys = self.keys_of(word)
        if len(keys) == 1 and keys[0] in self.column_of:
            return self.column_of[keys[0]]
        removed = {spelling: reason for spelling, reason, _ in self.removed()}
        reasons = [removed[form] for form in (word, word.lower(), *keys[:1]) if form in removed]
        if len(keys) > 1:
            cause = f"It is read as {len(keys)} words: {', '.join(keys)}. Ask for one of them."
        elif reasons:
            cause = f"It was removed by --{reasons[0].replace('_', '-')}."
        elif not keys:
            cause = "It is a stop word, or is not read as a word."
        else:
            near = get_close_matches(keys[0], self.words, n=1, cutoff=0.75)
            cause = f"Did you mean '{near[0]}'?" if near else "The training text did not have it."
        raise InputError(f"'{word}' is not among the words of {owner}. {cause}")

    def configured(self, config: "Config") -> "Vectorizer":
        """With the settings of a model: its own for text, and the others from `config`."""
        from topiccli.config.loading import dump_config
        from topiccli.config.settings import SECTIONS, TEXT_KEYS

        whole = config.changed({key: self.config.get(key) for key in TEXT_KEYS})
        text = dump_config(whole, SECTIONS).encode()
        return Vectorizer(Files(self.files, **{CONFIG: InMemory(text)}))
