"""Tallying words over a corpus, and choosing those that become its columns."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction
from itertools import compress
from typing import NamedTuple

import numpy as np

from topiccli.config import settings
from topiccli.corpus.counting import count_tokens, keys_of
from topiccli.corpus.removals import (
    PERSON_NAME,
    STOP_WORD,
    TOO_COMMON,
    TOO_MANY,
    TOO_RARE,
    RemovedWord,
)
from topiccli.corpus.stored_text import stored_word
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.messages import option, some_of
from topiccli.storage.blobs import Draft
from topiccli.storage.layout import FREQUENCIES, REMOVED, STEMS, VOCABULARY
from topiccli.text.languages.chinese import is_traditional
from topiccli.text.pieces import numbered, numbering
from topiccli.text.tokenizer import GAP, NAME_MARK, Tokenizer
from topiccli.text.tokens import Tokens

log = logging.getLogger(__name__)


class Vocabulary(NamedTuple):
    words: list[str]
    keys: list[str]
    frequencies: np.ndarray  # words x 2: tokens and documents
    removed: dict[str, dict[str, int]]  # by filter: each word's documents

    def save(self, draft: Draft, stemmed: bool) -> None:
        draft.write_lines(VOCABULARY, self.words)
        if stemmed or self.keys != self.words:
            draft.write_lines(STEMS, self.keys)
        draft.write_array(FREQUENCIES, self.frequencies)
        draft.write_records(REMOVED, self._removals())

    def _removals(self) -> Iterator[tuple[str, str, int]]:
        """Yield the fields of each `RemovedWord`: by filter, and then the commonest first."""
        for reason, documents in self.removed.items():
            for word in sorted(sorted(documents), key=documents.__getitem__, reverse=True):
                yield stored_word(word), reason, documents[word]


class WordTally:
    """The tokens and documents of every key. Its memory grows with the number of keys alone."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._numbers = numbering()
        self._frequencies = np.zeros((0, 2), np.int64)
        self._stop_documents: Counter[str] = Counter()
        self._spellings: Counter[tuple[str, str]] = Counter()
        self.documents = 0  # that have words

    def add(self, tokens: Tokens) -> None:
        is_counted, totals = tokens.is_counted(), tokens.totals()
        is_used = is_counted & (totals > 0)
        columns = np.full(len(totals), -1, np.int64)
        columns[is_used] = numbered(compress(tokens.keys, is_used.tolist()), self._numbers)
        size = len(self._numbers)
        if size > len(self._frequencies):
            self._frequencies = np.pad(self._frequencies, ((0, size), (0, 0)))
        known, columns[is_used] = np.unique(columns[is_used], return_inverse=True)
        stops = [word for word in np.flatnonzero(~is_counted).tolist() if tokens.words[word] != GAP]
        columns[stops] = len(known) + np.arange(len(stops))  # They come last in each row.
        counts = count_tokens(tokens, columns, len(known) + len(stops))
        documents = np.bincount(counts.words, minlength=counts.vocabulary_size)
        np.add.at(self._frequencies[:, 0], known[columns[is_used]], totals[is_used])
        self._frequencies[known, 1] += documents[: len(known)]
        firsts = counts.words[counts.offsets[:-1][np.diff(counts.offsets) > 0]]
        self.documents += int(np.count_nonzero(firsts < len(known)))
        for word, number in zip(stops, documents[len(known) :].tolist(), strict=True):
            self._stop_documents[tokens.words[word]] += number
        for word in np.flatnonzero(is_used & self._is_shown_as_written(tokens)).tolist():
            self._spellings[tokens.keys[word], tokens.words[word]] += int(totals[word])

    def warn_of_unused_user_words(self) -> None:
        tokenizer = self._tokenizer
        listed = sorted(tokenizer.user_words)
        pairs = zip(listed, tokenizer.keys(listed), strict=True)
        if absent := [word for word, key in pairs if key not in self._numbers]:
            message = f"These user words never matched: {some_of(absent)}."
            if tokenizer.pretokenized:
                message += f" With {option('pretokenized')}, none that has a space can."
            log.warning("%s", message)

    def choose(
        self,
        filters: settings.VocabularySettings,
        base: Vectorizer | None,
        seed_words: Collection[str] = (),
    ) -> Vocabulary:
        """Return the words of `base` in their order, then the others that pass, commonest first."""
        keys = list(self._numbers)
        words = self._spelled(keys)
        tokens, documents = self._frequencies[: len(keys)].T.tolist()
        known = dict.fromkeys(base.keys if base else ())
        earlier = self._removed_earlier(base)
        barred = {key for key, removal in earlier if removal.reason == TOO_COMMON}
        protected = self._protected_keys(seed_words)
        # A batch may be all on one subject, so its new words are never too common.
        most = self.documents if base else int(Fraction(str(filters.max_share)) * self.documents)

        removed = self._removed_while_tokenizing()
        exempt, passed = [], []
        for number, key in enumerate(keys):
            if key in known or key in barred:
                continue
            if key in protected:
                exempt.append(number)
            elif documents[number] < filters.min_docs:
                removed[TOO_RARE][words[number]] = documents[number]
            elif documents[number] > most:
                removed[TOO_COMMON][words[number]] = documents[number]
            else:
                passed.append(number)

        def commonest_first(numbers: list[int]) -> list[int]:
            by_spelling = sorted(numbers, key=words.__getitem__)
            return sorted(by_spelling, key=tokens.__getitem__, reverse=True)

        passed = commonest_first(passed)
        room = max(0, filters.max_words - len(known))
        removed[TOO_MANY] = {words[number]: documents[number] for number in passed[room:]}
        new = commonest_first(passed[:room] + exempt)
        admitted = {keys[number] for number in new}
        _add_removals(removed, (removal for key, removal in earlier if key not in admitted))

        # A known word that this text lacks gets the last row, of zeros.
        rows = [self._numbers.get(key, -1) for key in known] + new
        return Vocabulary(
            words=(base.words if base else []) + [words[number] for number in new],
            keys=[*known, *(keys[number] for number in new)],
            frequencies=np.vstack([self._frequencies[: len(keys)], [0, 0]])[rows],
            removed=removed,
        )

    def _protected_keys(self, seed_words: Collection[str]) -> set[str]:
        """Return the keys of the user words and the seed words, which no filter removes."""
        protected = set(self._tokenizer.keys([*self._tokenizer.user_words, *seed_words]))
        protected.update(key for word in seed_words for key in keys_of(word, self._tokenizer))
        return protected

    def _removed_earlier(self, base: Vectorizer | None) -> list[tuple[str, RemovedWord]]:
        """Return what the filters of `base` removed, each with its key."""
        removals = list(base.removed()) if base else []
        keys = self._tokenizer.keys([removal.word for removal in removals])
        return list(zip(keys, removals, strict=True))

    def _removed_while_tokenizing(self) -> dict[str, dict[str, int]]:
        """Return `Vocabulary.removed` with the stop words and the names alone filled in."""
        stop_words = dict(+self._stop_documents)
        removed = {STOP_WORD: stop_words, TOO_COMMON: {}, TOO_RARE: {}, TOO_MANY: {}}
        if self._tokenizer.names:
            names = list(filter(self._tokenizer.is_name, stop_words))
            removed[PERSON_NAME] = {_as_name(word): stop_words.pop(word) for word in names}
        return removed

    def _is_shown_as_written(self, tokens: Tokens) -> np.ndarray:
        """Return for each word whether it may be shown for its key, as a stem's words may."""
        if self._tokenizer.stem:
            return np.ones(len(tokens.words), bool)
        is_respelled = np.fromiter(map(str.__ne__, tokens.words, tokens.keys), bool)
        for word in np.flatnonzero(is_respelled).tolist():
            is_respelled[word] = is_traditional(tokens.keys[word], tokens.words[word])
        return is_respelled

    def _spelled(self, keys: list[str]) -> list[str]:
        """Return the commonest spelling of each key, in the script that most Chinese is in."""
        spellings = self._spellings
        traditional = Counter({pair: n for pair, n in spellings.items() if is_traditional(*pair)})
        rows = list({self._numbers[key] for key, _ in traditional})
        if 2 * traditional.total() <= self._frequencies[rows, 0].sum():
            spellings = spellings - traditional
        best: dict[str, str] = {}
        for key, word in sorted(sorted(spellings), key=spellings.__getitem__, reverse=True):
            best.setdefault(key, word)
        return [best.get(key, key) for key in keys] if best else keys


def _add_removals(removed: dict[str, dict[str, int]], earlier: Iterable[RemovedWord]) -> None:
    """Add an earlier run's removals. A word that was removed again stands under its new reason."""
    for word, reason, documents in earlier:
        under_old_reason = removed.setdefault(reason, {})
        listing = next((each for each in removed.values() if word in each), under_old_reason)
        listing[word] = listing.get(word, 0) + documents


def _as_name(word: str) -> str:
    return word[:-1].capitalize() if word.endswith(NAME_MARK) else word
