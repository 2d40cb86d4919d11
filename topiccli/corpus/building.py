"""From tokenized segments to a corpus: one pass to tally, and one to write."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, compress
from typing import Protocol

import numpy as np

from topiccli.config import settings
from topiccli.corpus.corpus import Corpus, corpus_of
from topiccli.corpus.documents import SKIPPED, DocumentTable
from topiccli.corpus.metadata import check_sparseness
from topiccli.corpus.phrases import join_phrases, learn_phrases
from topiccli.corpus.recipe import Recipe
from topiccli.corpus.remarks import Remarks
from topiccli.corpus.segments import BLANK, Segment, hashes, segments_of
from topiccli.corpus.vectorizer import REMOVED, Vectorizer
from topiccli.corpus.vocabulary import (
    STOP_WORD,
    TOO_COMMON,
    TOO_MANY,
    TOO_RARE,
    Tally,
    Vocabulary,
)
from topiccli.corpus.writing import owners, write_documents
from topiccli.errors import InputError
from topiccli.folders.blobs import Draft
from topiccli.folders.csv_text import csv_row
from topiccli.folders.manifest import fingerprint_of
from topiccli.text.entries import Document
from topiccli.text.passages import as_read
from topiccli.text.wording import counted

log = logging.getLogger(__name__)
Segments = Callable[[], Iterable[Segment]]
"""Gives the same segments each time that it is called."""


class Known(Protocol):
    """A model that is being updated."""

    @property
    def vectorizer(self) -> Vectorizer: ...

    @property
    def documents(self) -> DocumentTable: ...


def vectorize(
    read: Segments, input_fingerprint: str, recipe: Recipe, base: Known | None, draft: Draft
) -> Corpus:
    """Logs the summary. With `base`, it starts with its words, and lacks what it has learned."""
    config = recipe.config
    held = base.documents.held_out if base else np.zeros(0, bool)
    earlier = base.documents.fingerprints if base else hashes([])
    learned = np.sort(earlier[~held]) if base else None
    phrases: frozenset[tuple[str, str]] = frozenset()
    if config.tokens.phrases and base is None:
        phrases = learn_phrases(
            lambda: (each.tokens for each in read()), config.vocabulary.min_docs
        )
        recipe = recipe.with_phrases(phrases)

    def segments() -> Iterator[Segment]:
        for segment in read():
            if learned is not None:
                segment = segment.only(~_among(segment.fingerprints, learned))
            yield segment._replace(tokens=join_phrases(segment.tokens, phrases))

    survey = _Survey(recipe, np.sort(earlier[held]))
    for segment in segments():
        survey.add(segment)
    found = sum(len(segment.ids) for segment in read()) if base else survey.documents
    if not found:
        raise InputError(survey.remarks.no_documents())
    survey.check_ids(segments)
    survey.remarks.report()
    survey.tally.warn()
    vocabulary = survey.tally.choose(
        config.vocabulary, base.vectorizer if base else None, recipe.seed_words
    )
    if not vocabulary.words:
        raise InputError(_why_no_words(vocabulary, found, config.vocabulary))

    recipe.save(draft)
    vocabulary.save(draft, stemmed=bool(config.tokens.stem))
    with draft.text(SKIPPED) as skipped:
        skipped.writelines(["id,reason\n", *survey.skipped])
        sizes = write_documents(segments(), list(survey.columns), recipe, draft, skipped)
    if recipe.metadata and base is None:
        recipe.metadata.report()
    details = {
        "skipped": survey.remarks.skipped,
        "empty": sizes.pop("empty"),
        "duplicates": survey.duplicates(),
        "phrases": len(recipe.tokenizer.phrases),
        "already_learned": found - survey.documents,
    } | {f"removed_by_{name}": len(words) for name, words in vocabulary.removed.items()}
    sizes["words"] = len(vocabulary.words)
    _summarize(sizes, details, config.vocabulary)
    fingerprints = {"input": input_fingerprint, "request": recipe.fingerprint(input_fingerprint)}
    return corpus_of(draft.files, sizes, fingerprints, details, draft.folder)


def vectorize_documents(documents: list[Document], recipe: Recipe, base: Known | None) -> Corpus:
    """In memory."""
    settings, tokenizer = recipe.config.input, recipe.tokenizer
    documents = [read for each in documents for read in as_read(each, tokenizer, settings.chunk)]
    segments = list(segments_of(documents, tokenizer, settings.excerpts))
    content = fingerprint_of([(s.ids, s.metadata, s.fingerprints.tobytes()) for s in segments])
    return vectorize(lambda: segments, content, recipe, base, Draft())


def has_news(corpus: Corpus, base: Known, gate: settings.Gate) -> bool:
    """What a gate held out is new only once there is no gate to hold it out again."""
    has_words = corpus.counts.lengths() > 0
    if gate.max_perplexity is not None:
        has_words &= ~np.isin(corpus.documents.fingerprints, base.documents.fingerprints)
    return bool(has_words.any())


def _among(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    return np.searchsorted(ordered, values, "right") > np.searchsorted(ordered, values)


class _Survey:
    """What the first pass learns. It holds 16 bytes for each document."""

    def __init__(self, recipe: Recipe, tallied: np.ndarray) -> None:
        """`tallied` are the sorted fingerprints of documents whose words an earlier run counted."""
        self._tallied, self._recipe = tallied, recipe
        self.tally, self.remarks = Tally(recipe.tokenizer), Remarks()
        self.columns: dict[str, None] = {}
        self.skipped: list[str] = []  # as lines of CSV
        self.documents = self._cells = 0
        self._texts, self._ids = [hashes([])], [hashes([])]

    def add(self, segment: Segment) -> None:
        again = _among(segment.fingerprints, self._tallied)
        self.tally.add(segment.tokens.only(~again) if again.any() else segment.tokens)
        self.remarks.add(segment.skipped, segment.ids, segment.notes)
        self.skipped += (f"{csv_row(entry[:2])}\n" for entry in segment.skipped)
        self.columns.update(dict.fromkeys(chain.from_iterable(segment.metadata)))
        if table := self._recipe.metadata:
            table.see(owners(segment, self._recipe))
        self.documents += len(segment.ids)
        self._cells += sum(map(len, segment.metadata))
        check_sparseness(self.documents, self.columns, self._cells)
        self._texts.append(segment.fingerprints[segment.fingerprints != BLANK])
        self._ids.append(_quick_hashes(segment.ids))

    def duplicates(self) -> int:
        return len(_repeats(self._texts))

    def check_ids(self, read: Segments) -> None:
        if not len(suspects := _repeats(self._ids)):
            return
        uses: Counter[str] = Counter()
        for segment in read():
            for name in compress(segment.ids, _among(_quick_hashes(segment.ids), suspects)):
                uses[name] += 1
                if uses[name] > 1:
                    raise InputError(
                        f"The id '{name}' is repeated. Name a column of unique values with"
                        " --id-column, or give --id-column '' to number the rows."
                    )


def _quick_hashes(texts: list[str]) -> np.ndarray:
    """Good within this process only."""
    return np.fromiter(map(hash, texts), np.int64, len(texts)).view(np.uint64)


def _repeats(parts: list[np.ndarray]) -> np.ndarray:
    values = np.concatenate(parts)
    values.sort()
    return values[1:][values[1:] == values[:-1]]


def _removals(removed: dict[str, int], filters: settings.Vocabulary) -> str:
    causes = {
        STOP_WORD: "--stopwords",
        TOO_RARE: f"--min-docs {filters.min_docs}",
        TOO_COMMON: f"--max-share {filters.max_share:g}",
        TOO_MANY: f"--max-words {filters.max_words}",
    }
    return ", ".join(
        f"{counted(removed[name], 'word')} by {flag}"
        for name, flag in causes.items()
        if removed[name]
    )


def _why_no_words(vocabulary: Vocabulary, documents: int, filters: settings.Vocabulary) -> str:
    removed = {name: len(words) for name, words in vocabulary.removed.items()}
    start = f"No words are left in {counted(documents, 'document')}"
    if not any(removed.values()):
        return (
            f"{start}: the text is empty (in a table, check --text-column), or is all numbers,"
            " links and single letters, which are no words unless --pretokenized."
        )
    fixes = {TOO_RARE: "lower --min-docs", TOO_COMMON: "raise --max-share"}
    fix = (
        " or ".join(fix for name, fix in fixes.items() if removed[name]) or "give --stopwords none"
    )
    if documents < 4:
        fix = f"split a file into documents with --lines or --chunk N, or {fix}"
    return f"{start}. Removed {_removals(removed, filters)}. To keep some, {fix}."


def _summarize(
    sizes: dict[str, int], details: dict[str, int], filters: settings.Vocabulary
) -> None:
    facts = [counted(sizes[f"{noun}s"], noun) for noun in ("document", "token", "word")]
    log.info("Read %s: %s of %s.", *facts)
    removed = {
        name: details[f"removed_by_{name}"] for name in (STOP_WORD, TOO_RARE, TOO_COMMON, TOO_MANY)
    }
    if any(removed.values()):
        log.info("Removed %s (see %s).", _removals(removed, filters), REMOVED)
    others = {
        "empty": f"{counted(details['empty'], 'empty document')} (see {SKIPPED})",
        "duplicates": counted(details["duplicates"], "duplicate document"),
        "phrases": counted(details["phrases"], "phrase"),
        "already_learned": f"{counted(details['already_learned'], 'document')} already learned",
    }
    if found := [text for name, text in others.items() if details[name]]:
        log.info("Found %s.", ", ".join(found))
