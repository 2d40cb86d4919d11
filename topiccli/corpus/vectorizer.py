"""How a corpus or model turns text into counts: its settings, tokenizer and vocabulary."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from topiccli.config.languages import FUNCTION_WORD, language_codes
from topiccli.config.settings import TEXT_KEYS, Config
from topiccli.corpus.batches import Batch
from topiccli.corpus.counts import Counts
from topiccli.corpus.removals import RemovedWord, unlisted_counts
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.storage.blobs import Draft, Files, InMemory, Value
from topiccli.storage.layout import (
    FOUND_SETTINGS,
    FREQUENCIES,
    PERSON_NAMES,
    REMOVED,
    RULES,
    SETTINGS_FILE,
    STEMS,
    VOCABULARY,
    WORD_LANGUAGES,
    Owner,
)
from topiccli.storage.manifest import to_json
from topiccli.text.rules import Rule

if TYPE_CHECKING:
    from topiccli.text.entries import Document
    from topiccli.text.tokenizer import Tokenizer
    from topiccli.text.tokens import Tokens


@dataclass(frozen=True)
class Vectorizer(Value):
    """Each list is decoded on first use, so that showing topics loads no tokenizer."""

    config: Config  # Each list that it names goes by its name among `files`.
    files: Files

    @classmethod
    def of(cls, files: Files) -> "Vectorizer":
        """Return the vectorizer among a folder's files."""
        config = msgspec.json.decode(files[SETTINGS_FILE].open().read(), type=Config)
        return cls(config, files.owned_by(Owner.VECTORIZER).without([SETTINGS_FILE]))

    def all_files(self) -> Files:
        """Return the files that `of` takes."""
        return Files(self.files, **{SETTINGS_FILE: InMemory(to_json(self.config))})

    def configured(self, config: Config) -> "Vectorizer":
        """Return it with the settings of a model: its own for text, and the rest from `config`."""
        own = {key: self.config.get(key) for key in TEXT_KEYS}
        return replace(self, config=config.changed(own))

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
    def term_frequencies(self) -> np.ndarray:
        """How many tokens each word has."""
        return self.files.array(FREQUENCIES)[:, 0]

    @cached_property
    def document_frequencies(self) -> np.ndarray:
        """How many documents hold each word."""
        return self.files.array(FREQUENCIES)[:, 1]

    @cached_property
    def languages(self) -> dict[str, np.ndarray]:
        """The columns of each language's words but its function words, if there are several."""
        labels = np.array(self.files.lines(WORD_LANGUAGES))
        codes = sorted(set(labels.tolist()) - {"", FUNCTION_WORD})
        return {code: np.flatnonzero(labels == code) for code in codes}

    @cached_property
    def main_language(self) -> str:
        """The code of the corpus's commonest language. English and Chinese need no setting."""
        if codes := language_codes(self.config.tokens.language):
            return codes[0]
        is_chinese = np.array(["\u3400" <= word[:1] <= "\u9fff" for word in self.words], bool)
        tokens = self.term_frequencies
        return "zh" if 2 * tokens[is_chinese].sum() > tokens.sum() else "en"

    @cached_property
    def found_settings(self) -> frozenset[str]:
        """The keys whose values the text showed, and no one gave."""
        return frozenset(self.files.lines(FOUND_SETTINGS))

    @cached_property
    def rules(self) -> frozenset[Rule]:
        """The rules for words that it was made with."""
        return frozenset(map(Rule, self.files.lines(RULES)))

    def recounted(self, tokens: np.ndarray, documents: np.ndarray) -> "Vectorizer":
        """Return it with other term and document frequencies."""
        draft = Draft(files=self.files)
        draft.write_array(FREQUENCIES, np.column_stack([tokens, documents]))
        return replace(self, files=draft.files)

    @cached_property
    def person_names(self) -> frozenset[str]:
        """The names that `drop_names` removes, as `masked` takes them."""
        return frozenset(self.files.lines(PERSON_NAMES))

    @cached_property
    def tokenizer(self) -> "Tokenizer":
        from topiccli.corpus.saved_tokenizer import load_tokenizer

        return load_tokenizer(self.config.tokens, self.files)

    def removed(self) -> Iterator[RemovedWord]:
        """Yield what the filters removed. A private folder lists only the common words."""
        return self.files.records(REMOVED, RemovedWord)

    def removed_counts(self) -> Counter[str]:
        """Return how many words each filter removed, listed or not."""
        return Counter(removal.reason for removal in self.removed()) + unlisted_counts(self.files)

    def counts(self, tokens: "Tokens") -> Counts:
        """Return the counts of the known words among these tokens."""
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

    def batch_of_one(self, document: "Document", fingerprints: np.ndarray) -> Batch:
        """Return what `batch` gives for one short text, at a fraction of its fixed cost."""
        from topiccli.corpus.counting import keys_of

        text = document.text.strip()
        keys = [] if self.tokenizer.is_non_answer(text) else keys_of(text, self.tokenizer)
        uses = Counter(map(self.column_of.get, keys, repeat(-1)))
        unknown = uses.pop(-1, 0)
        columns = sorted(uses)
        counts = Counts(
            offsets=np.array([0, len(columns)], np.int64),
            words=np.array(columns, np.uint32),
            counts=np.array([uses[column] for column in columns], np.uint32),
            vocabulary_size=len(self.keys),
        ).capped(self.config.model.max_count)
        return Batch(
            ids=[document.id],
            tokens=np.array([unknown + sum(counts.counts.tolist())], np.int64),
            counts=counts,
            fingerprints=fingerprints,
            metadata=[document.metadata],
        )

    def keys_of(self, text: str) -> list[str]:
        """Return the keys that a text gives, known or not. A listed word gives its own."""
        from topiccli.corpus.counting import keys_of

        if text in self.column_of:
            return [text]
        if self.keys is not self.words and text in self.words:
            return [self.keys[self.words.index(text)]]
        return keys_of(text, self.tokenizer)

    def columns_of(self, text: str) -> list[int]:
        """Return the columns of the known words in a text."""
        return [self.column_of[key] for key in self.keys_of(text) if key in self.column_of]

    def find(self, word: str, owner: str) -> int:
        """Return the column of one word, or raise with the reason why `owner` lacks it."""
        keys = self.keys_of(word)
        if len(keys) == 1 and keys[0] in self.column_of:
            return self.column_of[keys[0]]
        cause = self._why_absent(word, keys)
        raise InputError(f"'{word}' is not among the words of {owner}. {cause}")

    def _why_absent(self, word: str, keys: list[str]) -> str:
        from difflib import get_close_matches

        if len(keys) > 1:
            return f"It is read as {len(keys)} words: {', '.join(keys)}. Ask for one of them."
        reasons = {removal.word: removal.reason for removal in self.removed()}
        for form in (word, word.lower(), *keys):
            if form in reasons:
                return f"It was removed by {option(reasons[form])}."
        if not keys:
            return "It is a stop word, or is not read as a word."
        if near := get_close_matches(keys[0], self.words, n=1, cutoff=0.75):
            return f"Did you mean '{near[0]}'?"
        if unlisted_counts(self.files):
            return "It was too rare, or the training text did not have it."
        return "The training text did not have it."
