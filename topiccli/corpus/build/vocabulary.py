"""Tallying words over a corpus, and choosing those that become its columns."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator
from fractions import Fraction
from itertools import compress
from typing import NamedTuple

import numpy as np

from topiccli.config import settings
from topiccli.corpus.counting import count_tokens
from topiccli.corpus.vectorizer import FREQUENCIES, REMOVED, STEMS, VOCABULARY, Vectorizer
from topiccli.messages import some_of
from topiccli.storage.blobs import Draft
from topiccli.storage.csv_text import csv_row
from topiccli.text.phrases import join_phrases
from topiccli.text.pieces import numbered, numbering
from topiccli.text.tokenizer import GAP, NAME_MARK, Tokenizer
from topiccli.text.tokens import Tokens, tokenize

log = logging.getLogger(__name__)

STOP_WORD, TOO_RARE, TOO_COMMON, TOO_MANY = "stopwords", "min_docs", "max_share", "max_words"
NAME, RECURRING = "drop_names", "drop_boilerplate"


class Vocabulary(NamedTuple):
    words: list[str]
    keys: list[str]
    frequencies: np.ndarray  # words x 2: tokens and documents
    removed: dict[str, dict[str, int]]  # by filter: each word's documents

    def save(self, draft: Draft, stemmed: bool) -> None:
        draft.write_lines(VOCABULARY, self.words)
        if stemmed:
            draft.write_lines(STEMS, self.keys)
        draft.write_array(FREQUENCIES, self.frequencies)
        draft.write_lines(REMOVED, self._removed_rows())

    def _removed_rows(self) -> Iterator[str]:
        yield "word,reason,documents"
        for reason, documents in self.removed.items():
            for word in sorted(sorted(documents), key=documents.__getitem__, reverse=True):
                yield f"{word if word.isalnum() else csv_row([word])},{reason},{documents[word]}"


class Tally:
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
        if self._tokenizer.stem:
            for word in np.flatnonzero(is_used).tolist():
                self._spellings[tokens.keys[word], tokens.words[word]] += int(totals[word])

    def warn(self) -> None:
        """Say what the words show to be wrong with the settings."""
        tokenizer = self._tokenizer
        if absent := sorted(word for word in tokenizer.user_words if word not in self._numbers):
            cause = " With --pretokenized, none with a space can." if tokenizer.pretokenized else ""
            log.warning("These user words never matched: %s.%s", some_of(absent), cause)

    def commonest(self, most: int) -> dict[str, int]:
        """Keys with their tokens."""
        keys = list(self._numbers)
        tokens = self._frequencies[: len(keys), 0]
        return {keys[n]: int(tokens[n]) for n in np.argsort(-tokens, kind="stable")[:most].tolist()}

    def stop_share(self) -> float:
        """Of each document's distinct words, the share that are stop words."""
        stops = self._stop_documents.total()
        return stops / max(1, stops + int(self._frequencies[:, 1].sum()))

    def choose(
        self,
        filters: settings.VocabularySettings,
        base: Vectorizer | None,
        seed_words: Collection[str] = (),
    ) -> Vocabulary:
        """The words of `base` in their order, then the others that pass, commonest first."""
        kept = {*self._tokenizer.user_words, *self._tokenizer.keys(list(seed_words))}
        kept.update(key for word in seed_words for key in keys_of(word, self._tokenizer))
        before = list(base.removed()) if base else []
        earlier = dict(zip(before, self._tokenizer.keys([row[0] for row in before]), strict=True))
        known = dict.fromkeys(base.keys if base else ())
        barred = {key for (_, reason, _), key in earlier.items() if reason == TOO_COMMON}
        keys = list(self._numbers)
        words = self._spelled(keys)
        tokens, documents = self._frequencies[: len(keys)].T.tolist()
        share = Fraction(str(filters.max_share))
        most = self.documents if base else int(share * self.documents)
        removed = {STOP_WORD: dict(+self._stop_documents), TOO_COMMON: {}}
        removed |= {TOO_RARE: {}, TOO_MANY: {}}
        if self._tokenizer.names:
            names = [*filter(self._tokenizer.is_name, removed[STOP_WORD])]
            removed[NAME] = {_as_name(word): removed[STOP_WORD].pop(word) for word in names}
        exempt, passed = [], []
        for number, key in enumerate(keys):
            if key in known or key in barred:
                continue
            if key in kept:
                exempt.append(number)
            elif documents[number] < filters.min_docs:
                removed[TOO_RARE][words[number]] = documents[number]
            elif documents[number] > most:
                removed[TOO_COMMON][words[number]] = documents[number]
            else:
                passed.append(number)

        def ranked(numbers: list[int]) -> list[int]:
            by_spelling = sorted(numbers, key=words.__getitem__)
            return sorted(by_spelling, key=tokens.__getitem__, reverse=True)

        passed, room = ranked(passed), max(0, filters.max_words - len(known))
        removed[TOO_MANY] = {words[number]: documents[number] for number in passed[room:]}
        new = ranked(passed[:room] + exempt)
        admitted = {keys[number] for number in new}
        for (word, reason, number), key in earlier.items():
            if key not in admitted:
                own = removed.setdefault(reason, {})
                tally = next((each for each in removed.values() if word in each), own)
                tally[word] = tally.get(word, 0) + number
        rows = [self._numbers.get(key, -1) for key in known] + new
        frequencies = np.vstack([self._frequencies[: len(keys)], [0, 0]])[rows]
        return Vocabulary(
            (base.words if base else []) + [words[number] for number in new],
            [*known, *(keys[number] for number in new)],
            frequencies,
            removed,
        )

    def _spelled(self, keys: list[str]) -> list[str]:
        """The commonest spelling of each key."""
        best: dict[str, str] = {}
        for (key, word), _ in sorted(self._spellings.items(), key=lambda item: (-item[1], item[0])):
            best.setdefault(key, word)
        return [best[key] for key in keys] if best else keys


def _as_name(word: str) -> str:
    return word[:-1].capitalize() if word.endswith(NAME_MARK) else word


def keys_of(text: str, tokenizer: Tokenizer) -> list[str]:
    tokens = join_phrases(tokenize([text], tokenizer), tokenizer.phrases)
    return [key for word in tokens.sequence.tolist() if (key := tokens.keys[word])]
