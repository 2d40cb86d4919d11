"""From tokenized segments to a corpus: one pass to tally, and one to write."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, compress
from typing import Protocol

import numpy as np

from topiccli.config import settings
from topiccli.corpus.build.cleaners import fit_cleaners, needs_text_pass
from topiccli.corpus.build.dedupe import find_originals
from topiccli.corpus.build.hints import Sample, hint_at_language, hint_at_noise
from topiccli.corpus.build.recipe import Recipe
from topiccli.corpus.build.segments import BLANK, Segment, among, hashes, segments_of
from topiccli.corpus.build.skip_log import SkipLog
from topiccli.corpus.build.summary import summarize, why_no_words
from topiccli.corpus.build.vocabulary import (
    RECURRING,
    Tally,
)
from topiccli.corpus.build.writing import owners, write_copies, write_documents
from topiccli.corpus.corpus import Corpus, corpus_of
from topiccli.corpus.documents import SKIPPED, DocumentTable
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.errors import InputError
from topiccli.metadata.join import check_sparseness
from topiccli.storage.blobs import Draft
from topiccli.storage.csv_text import csv_row
from topiccli.storage.manifest import fingerprint_of
from topiccli.text.entries import Document
from topiccli.text.passages import as_read
from topiccli.text.phrases import join_phrases, learn_phrases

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
    known = np.sort(earlier[~held]) if base else None
    phrases: frozenset[tuple[str, str]] = frozenset()
    originals = None

    def segments() -> Iterator[Segment]:
        for segment in read():
            if known is not None:
                segment = segment.only(~among(segment.fingerprints, known))
            yield segment._replace(tokens=join_phrases(segment.tokens, phrases))

    if config.tokens.dedupe:
        originals = find_originals(segment.tokens for segment in segments())
    if config.tokens.phrases and base is None:
        phrases = learn_phrases(
            lambda: (each.tokens.only(~is_copy) for each, is_copy in _marked(read(), originals)),
            config.vocabulary.min_docs,
        )
        recipe = recipe.with_phrases(phrases)
    survey = _Survey(recipe, np.sort(earlier[held]))
    for segment, is_copy in _marked(segments(), originals):
        if base is None and segment.tokens.weights is not None:
            _refuse_for_counts(config)
        survey.add(segment, is_copy)
    found = sum(len(segment.ids) for segment in read()) if base else survey.documents
    if not found:
        raise InputError(survey.skip_log.no_documents())
    survey.check_ids(segments)
    survey.skip_log.report()
    survey.tally.warn()
    hint_at_language(survey.tally, recipe.tokenizer)
    vocabulary = survey.tally.choose(
        config.vocabulary, base.vectorizer if base else None, recipe.seed_words
    )
    if config.tokens.drop_boilerplate and base is None:
        vocabulary.removed[RECURRING] = recipe.boilerplate
    if not vocabulary.words:
        raise InputError(why_no_words(vocabulary, found, survey.copies, config))

    recipe.save(draft)
    vocabulary.save(draft, stemmed=bool(config.tokens.stem))
    with draft.text(SKIPPED) as skipped:
        skipped.writelines(["id,reason\n", *survey.skipped])
        sizes = write_documents(segments(), list(survey.columns), recipe, draft, skipped)
        if originals is not None:
            write_copies(originals, draft, skipped)
    if recipe.metadata and base is None:
        recipe.metadata.report()
    details = {
        "skipped": survey.skip_log.skipped,
        "empty": sizes.pop("empty"),
        "duplicates": survey.duplicates(),
        "phrases": len(recipe.tokenizer.phrases),
        "already_learned": found - survey.documents,
    } | {f"removed_by_{name}": len(words) for name, words in vocabulary.removed.items()}
    details |= {"copies": survey.copies} if config.tokens.dedupe else {}
    sizes["words"] = len(vocabulary.words)
    summarize(sizes, details, vocabulary, config.vocabulary)
    fingerprints = {"input": input_fingerprint, "request": recipe.fingerprint(input_fingerprint)}
    corpus = corpus_of(draft.files, sizes, fingerprints, details, draft.folder)
    if base is None:  # An update can take no other flags.
        hint_at_noise(corpus, survey.sample.texts(), config.tokens, recipe.tokenizer)
    return corpus


def vectorize_documents(documents: list[Document], recipe: Recipe, base: Known | None) -> Corpus:
    """In memory."""
    if needs_text_pass(recipe, vectorizer := base.vectorizer if base else None):
        texts = [recipe.tokenizer.unbroken(each.text) for each in documents]
        recipe = fit_cleaners(recipe, lambda: texts, vectorizer)
    settings, tokenizer = recipe.config.input, recipe.tokenizer
    documents = [read for each in documents for read in as_read(each, tokenizer, settings.chunk)]
    segments = list(segments_of(documents, tokenizer, settings.excerpts))
    content = fingerprint_of([(s.ids, s.metadata, s.fingerprints.tobytes()) for s in segments])
    return vectorize(lambda: segments, content, recipe, base, Draft())


def has_new_documents(corpus: Corpus, base: Known, gate: settings.GateSettings) -> bool:
    """What a gate held out is new only once there is no gate to hold it out again."""
    has_words = corpus.counts.lengths() > 0
    if gate.max_perplexity is not None:
        has_words &= ~np.isin(corpus.documents.fingerprints, base.documents.fingerprints)
    return bool(has_words.any())


def _marked(
    segments: Iterable[Segment], originals: np.ndarray | None
) -> Iterator[tuple[Segment, np.ndarray]]:
    """Each segment, with whether each of its documents is a copy."""
    start = 0
    for segment in segments:
        rows, start = np.arange(start, start + len(segment.ids)), start + len(segment.ids)
        yield segment, (rows if originals is None else originals[rows]) != rows


def _refuse_for_counts(config: settings.Config) -> None:
    for key in filter(config.get, ("social", "pos", "drop_names", "drop_boilerplate")):
        flag = key.replace("_", "-")
        raise InputError(f"--{flag} needs text, and counts have none. Drop the flag.")


class _Survey:
    """What the first pass learns. It holds 16 bytes for each document."""

    def __init__(self, recipe: Recipe, tallied: np.ndarray) -> None:
        """`tallied` are the sorted fingerprints of documents whose words an earlier run counted."""
        self._tallied, self._recipe = tallied, recipe
        self.tally, self.skip_log = Tally(recipe.tokenizer), SkipLog()
        self.columns: dict[str, None] = {}
        self.skipped: list[str] = []  # as lines of CSV
        self.sample = Sample()
        self.documents = self.copies = self._cells = 0
        self._texts, self._ids = [hashes([])], [hashes([])]

    def add(self, segment: Segment, is_copy: np.ndarray) -> None:
        again = among(segment.fingerprints, self._tallied) | is_copy
        self.copies += int(np.count_nonzero(is_copy))
        self.sample.add(segment)
        self.tally.add(segment.tokens.only(~again) if again.any() else segment.tokens)
        self.skip_log.add(segment.skipped, segment.ids, segment.notes)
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
        """Scrapers fetch a post twice, so under `dedupe` an id may come again with its text."""
        if not len(suspects := _repeats(self._ids)):
            return
        texts: dict[str, int] = {}
        for segment in read():
            rows = zip(segment.ids, segment.fingerprints.tolist(), strict=True)
            for name, text in compress(rows, among(_quick_hashes(segment.ids), suspects)):
                is_copy = texts.get(name) == text
                if name in texts and not (is_copy and self._recipe.config.tokens.dedupe):
                    raise InputError(
                        f"The id '{name}' is repeated. Name a column of unique values with"
                        " --id-column, or give --id-column '' to number the rows."
                        + " Its text is the same too, so --dedupe would also do."
                        * is_copy
                    )
                texts[name] = text


def _quick_hashes(texts: list[str]) -> np.ndarray:
    """Good within this process only."""
    return np.fromiter(map(hash, texts), np.int64, len(texts)).view(np.uint64)


def _repeats(parts: list[np.ndarray]) -> np.ndarray:
    values = np.concatenate(parts)
    values.sort()
    return values[1:][values[1:] == values[:-1]]
