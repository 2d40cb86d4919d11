"""Taking dropped words out of a vocabulary and its counts, and surplus repeats out of counts."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain, compress

import numpy as np

from topiccli.corpus import vectorizer as names
from topiccli.corpus.corpus import COUNTS, OFFSETS, WORDS, Corpus
from topiccli.corpus.counts import Counts
from topiccli.corpus.documents import DOCUMENTS, SKIPPED, DocumentTable
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.errors import InputError
from topiccli.runtime.ragged import offsets_of
from topiccli.storage.blobs import Draft
from topiccli.storage.csv_text import csv_row


def without_words(old: Vectorizer, is_dropped: np.ndarray, dropped: list[str]) -> Vectorizer:
    """`dropped` go on record, so that later training leaves them out too."""
    draft = Draft(files=old.files)
    for name in {names.VOCABULARY, names.STEMS} & old.files.keys():
        draft.write_lines(name, compress(old.files.lines(name), ~is_dropped))
    draft.write_array(names.FREQUENCIES, old.frequencies[~is_dropped])
    draft.write_lines(names.DROPPED, sorted({*old.files.lines(names.DROPPED), *dropped}))
    gone = ((old.words[w], "drop_words", old.frequencies[w, 1]) for w in np.flatnonzero(is_dropped))
    rows = {row[0]: csv_row(map(str, row)) for row in chain(old.removed(), gone)}
    draft.write_lines(names.REMOVED, ["word,reason,documents", *rows.values()])
    return Vectorizer(draft.files)


def recounted_documents(table: DocumentTable, tokens: np.ndarray, draft: Draft) -> DocumentTable:
    if np.array_equal(tokens, table.tokens):
        return table
    draft = Draft(draft.folder, table.files)
    rows = ([row[0], str(size), *row[2:]] for row, size in zip(table.rows(), tokens, strict=True))
    draft.write_lines(DOCUMENTS, map(csv_row, chain([table.columns], rows)))
    emptied = compress(table.ids(), (tokens == 0) & (table.tokens > 0))
    skipped = chain(table.skipped(), ([name, "empty: its words were dropped"] for name in emptied))
    draft.write_lines(SKIPPED, chain(["id,reason"], map(csv_row, skipped)))
    return replace(table, files=draft.files)


def without_dropped(corpus: Corpus, parent: Vectorizer, draft: Draft) -> Corpus:
    """The corpus less the words that were dropped from a model, by the stems of either."""
    if not (dropped := parent.files.lines(names.DROPPED)):
        return corpus
    own, is_dropped = corpus.vectorizer, np.zeros(corpus.sizes["words"], bool)
    for tokenizer in (own.tokenizer, parent.tokenizer):
        keys = set(tokenizer.keys(dropped)) - {""}
        is_dropped |= [key in keys for key in tokenizer.keys(own.words)]
    vectorizer = without_words(own, is_dropped, dropped)
    return _recounted(corpus, vectorizer, lambda batch: batch.without_words(is_dropped), draft)


def capped(corpus: Corpus, most: int | None, draft: Draft) -> Corpus:
    """The corpus with no word counted more often in a document."""
    if most is None:
        return corpus
    frequencies, words = (
        np.array(corpus.vectorizer.frequencies),
        Draft(None, corpus.vectorizer.files),
    )
    for _, batch in corpus.counts.batches():
        frequencies[:, 0] -= batch.word_totals() - batch.capped(most).word_totals()
    words.write_array(names.FREQUENCIES, frequencies)
    return _recounted(corpus, Vectorizer(words.files), lambda batch: batch.capped(most), draft)


def _recounted(
    corpus: Corpus, vectorizer: Vectorizer, change: Callable[[Counts], Counts], draft: Draft
) -> Corpus:
    sizes, tokens = [np.zeros(0, int)], [np.zeros(0, int)]
    with draft.rows(WORDS, "<u4") as words, draft.rows(COUNTS, "<u4") as values:
        for _, whole in corpus.counts.batches():
            batch = change(whole)
            words(batch.words)
            values(batch.counts)
            sizes.append(np.diff(batch.offsets))
            tokens.append(batch.lengths())
    draft.write_array(OFFSETS, offsets := offsets_of(np.concatenate(sizes)))
    if not offsets[-1]:
        raise InputError("Every word of this text was dropped from the model. Give other text.")
    lengths = np.concatenate(tokens)
    totals = {
        "words": len(vectorizer.words),
        "tokens": int(lengths.sum()),
        "nonzeros": int(offsets[-1]),
    }
    documents = recounted_documents(corpus.documents, lengths, draft)
    return replace(
        corpus,
        vectorizer=vectorizer,
        documents=documents,
        arrays=draft.files,
        sizes=corpus.sizes | totals,
        path=draft.folder,
    )
