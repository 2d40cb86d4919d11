"""Changes to a corpus that is built: fewer words, fewer repeats, no text, or more metadata."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, compress

import numpy as np

from topiccli.corpus.corpus import Corpus
from topiccli.corpus.counts import Counts
from topiccli.corpus.documents import DocumentRow, DocumentTable, SkipRecord
from topiccli.corpus.removals import DROPPED_WORD, WORDS_DROPPED, RemovedWord
from topiccli.corpus.stored_text import prose_columns, without_text
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.errors import InputError
from topiccli.messages import some_of
from topiccli.runtime.ragged import offsets_of
from topiccli.storage import layout
from topiccli.storage.blobs import Derived, Draft, Files

log = logging.getLogger(__name__)


def without_words(old: Vectorizer, is_dropped: np.ndarray, dropped: list[str]) -> Vectorizer:
    """Return a vectorizer that lacks some columns, and that lists `dropped` for later training."""
    draft = Draft(files=old.files)
    for name in old.files.only(layout.running_along(layout.Axis.WORDS)):
        if name.endswith(".npy"):
            draft.write_array(name, old.files.array(name)[~is_dropped])
        else:
            draft.write_lines(name, compress(old.files.lines(name), ~is_dropped))
    draft.write_lines(layout.DROPPED, sorted({*old.files.lines(layout.DROPPED), *dropped}))
    gone = {
        old.words[column]: int(old.document_frequencies[column])
        for column in np.flatnonzero(is_dropped)
    }
    earlier = (removal for removal in old.removed() if removal.word not in gone)
    added = (RemovedWord(word, DROPPED_WORD, documents) for word, documents in gone.items())
    draft.write_records(layout.REMOVED, chain(earlier, added))
    return replace(old, files=draft.files)


def recounted_documents(table: DocumentTable, tokens: np.ndarray, draft: Draft) -> DocumentTable:
    """Return the table with these lengths. A document that they leave empty is listed as such."""
    if np.array_equal(tokens, table.tokens):
        return table
    draft = Draft(draft.folder, table.files)
    draft.write_array(layout.LENGTHS, tokens.astype(np.int64))
    emptied = compress(table.ids(), (tokens == 0) & (table.tokens > 0))
    added = (SkipRecord(name, WORDS_DROPPED) for name in emptied)
    draft.write_records(layout.SKIPPED, chain(table.skipped(), added))
    return replace(table, files=draft.files)


def without_dropped(corpus: Corpus, parent: Vectorizer, draft: Draft) -> Corpus:
    """Return the corpus less the words that were dropped from a model, by the stems of either."""
    dropped = parent.files.lines(layout.DROPPED)
    if not dropped:
        return corpus
    own = corpus.vectorizer
    is_dropped = np.zeros(len(own.words), bool)
    for tokenizer in (own.tokenizer, parent.tokenizer):
        keys = set(tokenizer.keys(dropped)) - {""}
        is_dropped |= [key in keys for key in tokenizer.keys(own.words)]
    vectorizer = without_words(own, is_dropped, dropped)
    smaller = _recounted(corpus, vectorizer, lambda batch: batch.without_words(is_dropped), draft)
    if corpus.plan is None and not smaller.sizes["tokens"]:
        raise InputError("Every word of this text was dropped from the model. Give other text.")
    return smaller


def capped(corpus: Corpus, most: int | None, draft: Draft) -> Corpus:
    """Return the corpus with no word counted more often in a document."""
    if most is None:
        return corpus
    tokens = np.array(corpus.vectorizer.term_frequencies)
    for _, batch in corpus.counts.batches():
        tokens -= batch.word_totals() - batch.capped(most).word_totals()
    vectorizer = corpus.vectorizer.recounted(tokens, corpus.vectorizer.document_frequencies)
    smaller = _recounted(corpus, vectorizer, lambda batch: batch.capped(most), draft)
    before, after = corpus.documents, smaller.documents
    if layout.UNFILTERED_LENGTHS not in before.files:
        return smaller
    # Surplus repeats are not tokens at all, whereas a dropped word is an unknown one.
    draft = Draft(draft.folder, after.files)
    surplus = before.tokens - after.tokens
    draft.write_array(layout.UNFILTERED_LENGTHS, before.unfiltered_tokens - surplus)
    return replace(smaller, documents=replace(after, files=draft.files))


def private(corpus: Corpus) -> Corpus:
    """Return the corpus with no passage and no rare word of its text."""
    config = corpus.vectorizer.config.changed({"excerpts": False})
    vectorizer = Vectorizer(config, without_text(corpus.vectorizer.files))
    table = corpus.documents
    if prose := prose_columns(table):
        log.info("These columns are text too, and so are left out: %s.", some_of(prose))
        table = _without_columns(table, prose)
    documents = replace(table, files=without_text(table.files))
    return replace(corpus, vectorizer=vectorizer, documents=documents)


def _without_columns(table: DocumentTable, names: list[str]) -> DocumentTable:
    is_kept = [name not in names for name in table.metadata_columns]

    def rows() -> Iterator[DocumentRow]:
        return (DocumentRow(row.id, list(compress(row.metadata, is_kept))) for row in table.rows())

    draft = Draft(files=table.files)
    draft.write_records(layout.COLUMNS, compress(table.metadata_columns, is_kept))
    draft.files[layout.DOCUMENTS] = Derived.of_records(rows)
    return replace(table, files=draft.files)


def with_joined_columns(corpus: Corpus, made: Vectorizer, earlier: DocumentTable) -> Corpus:
    """Return the corpus with the columns that a table of metadata gave an earlier model.

    An id may have passed to another document, so only one that also has its old text gets its old
    cells. If none has, the corpus is returned as it is.
    """
    table = corpus.documents
    added = [name for name in earlier.metadata_columns if name not in table.metadata_columns]
    places = [earlier.metadata_columns.index(name) for name in added]
    cells_of = {
        (row.id, text): [row.metadata[place] for place in places]
        for row, text in zip(earlier.rows(), earlier.fingerprints.tolist(), strict=True)
    }
    keys = list(zip(table.ids(), table.fingerprints.tolist(), strict=True))
    if not added or cells_of.keys().isdisjoint(keys):
        return corpus
    blanks = [""] * len(added)
    pairs = zip(table.rows(), keys, strict=True)
    rows = (DocumentRow(row.id, row.metadata + cells_of.get(key, blanks)) for row, key in pairs)
    draft = Draft(files=table.files)
    draft.write_records(layout.COLUMNS, table.metadata_columns + added)
    draft.write_records(layout.DOCUMENTS, rows)
    vectorizer = Vectorizer(
        corpus.vectorizer.config.changed({"metadata": layout.METADATA}),
        Files(corpus.vectorizer.files | made.files.only([layout.METADATA])),
    )
    return replace(corpus, vectorizer=vectorizer, documents=replace(table, files=draft.files))


def _recounted(
    corpus: Corpus, vectorizer: Vectorizer, change: Callable[[Counts], Counts], draft: Draft
) -> Corpus:
    cells = [np.zeros(0, np.int64)]
    lengths = [np.zeros(0, np.int64)]
    with (
        draft.rows(layout.WORDS, "<u4") as add_words,
        draft.rows(layout.COUNTS, "<u4") as add_counts,
    ):
        for _, whole in corpus.counts.batches():
            batch = change(whole)
            add_words(batch.words)
            add_counts(batch.counts)
            cells.append(np.diff(batch.offsets))
            lengths.append(batch.lengths())
    draft.write_array(layout.OFFSETS, offsets_of(np.concatenate(cells)))
    return replace(
        corpus,
        vectorizer=vectorizer,
        documents=recounted_documents(corpus.documents, np.concatenate(lengths), draft),
        count_files=draft.files,
        path=draft.folder,
    )
