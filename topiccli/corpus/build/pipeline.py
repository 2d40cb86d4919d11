"""From tokenized segments to a corpus: find the copies and the phrases, tally, and then write."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import compress
from typing import Protocol

import numpy as np

from topiccli.corpus.build.changed_cells import warn_of_changed_cells
from topiccli.corpus.build.dedupe import HASHES, find_originals, signatures_of
from topiccli.corpus.build.hints import hint_at_noise
from topiccli.corpus.build.narrowing import kept_documents, tokenized
from topiccli.corpus.build.recipe import Recipe
from topiccli.corpus.build.segments import RawSegment, Segment, Segments, with_rows
from topiccli.corpus.build.study import studied
from topiccli.corpus.build.summary import summarize, why_no_words
from topiccli.corpus.build.survey import Survey
from topiccli.corpus.build.vocabulary import Vocabulary
from topiccli.corpus.build.writing import Copies, write_documents
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.documents import DocumentTable
from topiccli.corpus.removals import RECURRING_LINE, Emptiness
from topiccli.corpus.transforms import private
from topiccli.corpus.update.plan import UpdatePlan, plan_update
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.corpus.vectors.encoded import DEFAULT_ENCODING, Encoding
from topiccli.corpus.vectors.languages import (
    mixed_languages,
    sample_of,
    texts_of,
    with_word_languages,
)
from topiccli.corpus.vectors.sources import VectorSource, corpus_source, for_kept, write_vectors
from topiccli.errors import InputError
from topiccli.storage.blobs import Draft, Files
from topiccli.storage.layout import PHRASES, SIGNATURES, UNLISTED, Owner
from topiccli.storage.manifest import Fingerprints, fingerprint_of
from topiccli.text.entries import Document
from topiccli.text.passages import as_read
from topiccli.text.phrases import join_phrases, learn_phrases
from topiccli.text.sample import glimpses_of


class UpdatedModel(Protocol):
    """What building a corpus needs of the model that it will be added to."""

    @property
    def vectorizer(self) -> Vectorizer: ...

    @property
    def documents(self) -> DocumentTable: ...


def vectorize(
    read: Segments,
    input_fingerprint: str,
    recipe: Recipe,
    base: UpdatedModel | None,
    draft: Draft,
    signatures: np.ndarray | None = None,
    vectors: VectorSource | None = None,
) -> Corpus:
    """Return the corpus of these segments, and log its summary.

    With a `base`, the corpus starts with that model's words, and lacks the documents that it has
    learned. `signatures` are for `dedupe`, where the input has lost the order of its words.
    """
    config = recipe.config
    whole_input = read
    plan = _plan(read, base, is_chunked=bool(config.input.chunk)) if base else None
    if plan:
        read = _only(read, plan.is_taken)
        signatures = None if signatures is None else signatures[plan.is_taken]
    copies = _find_copies(read, signatures, base, plan) if config.tokens.dedupe else None
    is_copy = copies.is_copy if copies else None

    if base:
        recipe = recipe.with_phrases(base.vectorizer.tokenizer.phrases)
    elif config.tokens.phrases and not recipe.is_of_store:
        distinct = read if is_copy is None else _only(read, ~is_copy)
        phrases = learn_phrases(
            lambda: (segment.tokens for segment in distinct()), config.vocabulary.min_docs
        )
        recipe = recipe.with_phrases(phrases)
    read = _with_phrases(read, recipe.tokenizer.phrases)

    survey = Survey.of(read, recipe, is_copy, plan)
    known = base.vectorizer if base else None
    languages = mixed_languages(sample_of(read()), known) if vectors else []
    vocabulary = _choose_words(survey, recipe, base)

    if vectors:
        write_vectors(whole_input(), vectors, plan.is_taken if plan else None, draft)
    vectorizer = _write_vectorizer(recipe, vocabulary, base, draft)
    empty = write_documents(read(), survey, vectorizer, recipe, copies, plan, draft)
    if recipe.metadata and base is None:
        recipe.metadata.report()
    fingerprints = Fingerprints(input_fingerprint, recipe.fingerprint(input_fingerprint))
    corpus = Corpus.of(Files(draft.files | vectorizer.all_files()), fingerprints, {}, draft.folder)
    corpus = replace(corpus, tallies=_tallies(corpus, survey, vocabulary, empty, plan), plan=plan)
    corpus = with_word_languages(corpus, texts_of(read()), languages, known)

    summarize(corpus, vocabulary)
    if base and plan:
        warn_of_changed_cells(whole_input(), base.documents, plan, recipe)
    if base is None and not recipe.is_of_store:  # Neither can take other options.
        hint_at_noise(corpus, survey.sample.texts(), recipe)
    return corpus if config.input.excerpts else private(corpus)


def vectorize_documents(
    documents: list[Document],
    recipe: Recipe,
    base: UpdatedModel | None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> Corpus:
    """Return the corpus of these documents. Nothing is written to disk."""
    vectorizer = base.vectorizer if base else None
    is_kept = None
    if recipe.config.input.where:
        is_kept = kept_documents(recipe.config.input, documents.__iter__, recipe.metadata)
        documents = list(compress(documents, is_kept))
    settings = recipe.config.input
    documents = [read for each in documents for read in as_read(each, recipe.tokenizer, None)]
    sample = glimpses_of(documents, is_chunked=bool(settings.chunk))
    recipe = studied(recipe, sample, lambda: (each.text for each in documents), vectorizer)
    segments = list(tokenized(RawSegment(documents, []), settings, recipe.tokenizer))
    content = [(each.ids, each.metadata, each.fingerprints.tobytes()) for each in segments]
    vectors = for_kept(corpus_source(recipe, lambda: segments, vectorizer, None, encoding), is_kept)
    fingerprint = fingerprint_of(content)
    return vectorize(lambda: segments, fingerprint, recipe, base, Draft(), vectors=vectors)


def _plan(read: Segments, base: UpdatedModel, is_chunked: bool) -> UpdatePlan:
    ids: list[str] = []
    fingerprints = [np.zeros(0, np.uint64)]
    for segment in read():
        ids += segment.ids
        fingerprints.append(segment.fingerprints)

    def texts(rows: Collection[int]) -> dict[int, str]:
        every_text = (text for segment in read() for text in segment.texts)
        return {row: text for row, text in enumerate(every_text) if row in rows}

    return plan_update(base.documents, ids, np.concatenate(fingerprints), texts, is_chunked)


def _only(read: Segments, is_wanted: np.ndarray) -> Segments:
    return lambda: (segment.only(is_wanted[rows]) for segment, rows in with_rows(read()))


def _with_phrases(read: Segments, phrases: frozenset[tuple[str, str]]) -> Segments:
    def joined() -> Iterator[Segment]:
        for segment in read():
            yield segment._replace(tokens=join_phrases(segment.tokens, phrases))

    return joined


def _find_copies(
    read: Segments,
    signatures: np.ndarray | None,
    base: UpdatedModel | None,
    plan: UpdatePlan | None,
) -> Copies:
    """Return the copies within the input, and those of the documents that `base` has learned."""
    if signatures is None:
        data = bytearray()
        for segment in read():
            data += signatures_of(segment.tokens).tobytes()
        signatures = np.frombuffer(data, "<u2").reshape(-1, HASHES)
    if base is None or plan is None:
        return Copies(signatures, find_originals(signatures), {})

    table = base.documents
    staying = plan.order[plan.order < len(table)]
    learned = staying[table.is_learned[staying]]
    found = find_originals(np.concatenate([table.files.array(SIGNATURES)[learned], signatures]))
    numbers = np.concatenate([-1 - learned, np.arange(len(signatures))])
    originals = numbers[found[len(learned) :]]
    copied = set(originals[originals < 0].tolist())
    names = {-1 - row: name for row, name in enumerate(table.ids()) if -1 - row in copied}
    return Copies(signatures, originals, names)


def _choose_words(survey: Survey, recipe: Recipe, base: UpdatedModel | None) -> Vocabulary:
    config = recipe.config
    known = base.vectorizer if base else None
    vocabulary = survey.tally.choose(config.vocabulary, known, recipe.seed_words)
    if config.tokens.drop_boilerplate and base is None and not recipe.is_of_store:
        vocabulary.removed[RECURRING_LINE] = recipe.boilerplate
    if not vocabulary.words:
        raise InputError(why_no_words(vocabulary, survey.documents, survey.copies, config))
    return vocabulary


def _write_vectorizer(
    recipe: Recipe, vocabulary: Vocabulary, base: UpdatedModel | None, draft: Draft
) -> Vectorizer:
    recipe.save(draft)
    vocabulary.save(draft, stemmed=bool(recipe.config.tokens.stem))
    if base:
        draft.files |= base.vectorizer.files.only([UNLISTED])
    return Vectorizer(recipe.config, draft.files.owned_by(Owner.VECTORIZER))


def _tallies(
    corpus: Corpus,
    survey: Survey,
    vocabulary: Vocabulary,
    empty: Counter[Emptiness],
    plan: UpdatePlan | None,
) -> dict[str, int]:
    """Return the figures that a store's manifest keeps as its details."""
    tallies = {
        "skipped": survey.skip_log.skipped,
        "empty": empty.total(),
        **{cause.tally: empty[cause] for cause in Emptiness},
        "duplicates": survey.duplicates(),
        "phrases": len(corpus.vectorizer.files.lines(PHRASES)),
        "already_learned": int(np.count_nonzero(~plan.is_taken)) if plan else 0,
    }
    for reason, words in vocabulary.removed.items():
        tallies[f"removed_by_{reason}"] = len(words)
    if corpus.vectorizer.config.tokens.dedupe:
        tallies["copies"] = survey.copies
    return tallies
