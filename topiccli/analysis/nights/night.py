"""A night: the documents of a corpus that are new to a model, as that model reads them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from topiccli.corpus.alignment import align
from topiccli.corpus.batches import Batch
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.counts import Counts
from topiccli.corpus.documents import DocumentRow, DocumentTable
from topiccli.corpus.removals import TOO_RARE, unlisted_counts
from topiccli.corpus.vectors.origin import origin_of
from topiccli.model.model import Model
from topiccli.model.naming.sample import spread
from topiccli.runtime.ragged import offsets_of
from topiccli.storage.layout import DOCUMENTS

MOST_DOCUMENTS = 2**13
"""Of a larger night, so many are read, at even steps."""
NO_TOPIC = -1


@dataclass(frozen=True)
class Night:
    """`counts` and the arrays that follow it have a row for each of `rows`."""

    model: Model
    corpus: Corpus
    is_new: np.ndarray  # for each document of the corpus
    columns: np.ndarray  # for each word of the corpus: the model's column, or -1
    earlier_documents: np.ndarray  # for each word of the corpus: how many held it before
    rows: np.ndarray  # of the corpus
    counts: Counts  # in the corpus's vocabulary
    vectors: np.ndarray | None  # only if they can be compared with the model's
    theta: np.ndarray
    top_topics: np.ndarray  # NO_TOPIC where a document fits none

    def __len__(self) -> int:
        return len(self.rows)

    def documents_for(self, read: int) -> int:
        """Return how many of all the new documents so many of those that were read stand for."""
        return round(read * np.count_nonzero(self.is_new) / len(self))

    @cached_property
    def sources(self) -> np.ndarray:
        """A number for each document, which the passages of one text share."""
        names = self.corpus.documents.sources_at(self.rows.tolist())
        if not (names and self.corpus.vectorizer.config.input.chunk):
            return np.arange(len(self))
        return np.unique(list(names.values()), return_inverse=True)[1]

    def only(self, places: np.ndarray) -> "Night":
        """Return the night as if it had brought only the documents at these rising places."""
        return replace(
            self,
            rows=self.rows[places],
            counts=self.counts.take(places),
            vectors=None if self.vectors is None else self.vectors[places],
            theta=self.theta[places],
            top_topics=self.top_topics[places],
        )


def read_night(model: Model, corpus: Corpus, threads: int = 1) -> Night | None:
    """Return the corpus's new documents, without copies and empty ones, or None if it has none."""
    table = corpus.documents
    is_new = ~_is_known(model.documents, table) & is_counted(table)
    if not is_new.any():
        return None
    rows = spread(np.flatnonzero(is_new), MOST_DOCUMENTS)
    counts = corpus.counts.gather(rows)
    columns = _model_columns(model, corpus)
    old_origin, new_origin = origin_of(model.vectorizer), origin_of(corpus.vectorizer)
    vectors = None
    if table.vectors is not None and old_origin and new_origin and old_origin.matches(new_origin):
        vectors = table.vectors[rows]

    batch = Batch(
        ids=[""] * len(rows),
        tokens=np.maximum(table.unfiltered_tokens[rows], table.tokens[rows]),
        counts=_in_columns(counts, columns, len(model.vectorizer.words)),
        fingerprints=table.fingerprints[rows],
        metadata=list(table.metadata_at(rows.tolist()).values()),
        vectors=vectors,
    )
    inferred = model.infer(batch, threads)
    return Night(
        model=model,
        corpus=corpus,
        is_new=is_new,
        columns=columns,
        earlier_documents=_earlier_documents(model, corpus, columns, is_new),
        rows=rows,
        counts=counts,
        vectors=vectors,
        theta=inferred.theta.astype(np.float64),
        top_topics=np.where(inferred.has_top_topic, inferred.theta.argmax(axis=1), NO_TOPIC),
    )


def is_counted(table: DocumentTable) -> np.ndarray:
    """Return whether each document counts in a share: it had words, and is no copy."""
    return ((table.unfiltered_tokens > 0) | (table.tokens > 0)) & ~table.is_copy


def _is_known(old: DocumentTable, new: DocumentTable) -> np.ndarray:
    """Return whether the model has each document already: that text, under that id.

    A short answer may well be given again. But where most texts are known, the input is the
    model's own text with more added, and its ids may have shifted.
    """
    texts = np.unique(new.fingerprints)
    if not len(texts):
        return np.zeros(0, bool)
    places = np.minimum(texts.searchsorted(old.fingerprints), len(texts) - 1)
    is_repeated = texts[places] == old.fingerprints
    repeated = old.fingerprints[is_repeated]
    known_texts = np.unique(repeated)
    if not len(known_texts) or 2 * len(known_texts) > len(texts):
        return np.isin(new.fingerprints, known_texts)
    old_rows = old.files.records(DOCUMENTS, DocumentRow, bytearray(is_repeated))
    known = set(zip((row.id for row in old_rows), repeated.tolist(), strict=True))
    pairs = zip(new.ids(), new.fingerprints.tolist(), strict=True)
    return np.fromiter((pair in known for pair in pairs), bool, len(new))


def _model_columns(model: Model, corpus: Corpus) -> np.ndarray:
    """Return the model's column for each word of the corpus. Of several, it is the commonest."""
    old_terms, new_terms, term_count = align(model.vectorizer, corpus.vectorizer)
    terms, firsts = np.unique(old_terms, return_index=True)
    column_of_term = np.full(term_count, -1)
    column_of_term[terms] = firsts
    return column_of_term[new_terms]


def _in_columns(counts: Counts, columns: np.ndarray, size: int) -> Counts:
    """Return the counts with each word in its one of `size` columns, or left out for -1."""
    is_kept = columns[counts.words] >= 0
    documents = counts.cell_documents()[is_kept].astype(np.int64)
    cells, places = np.unique(
        documents * size + columns[counts.words[is_kept]], return_inverse=True
    )
    offsets = offsets_of(np.bincount(cells // size, minlength=counts.documents))
    sums = np.bincount(places, counts.counts[is_kept], len(cells))
    return Counts(offsets, (cells % size).astype(np.uint32), sums.astype(np.uint32), size)


def _earlier_documents(
    model: Model, corpus: Corpus, columns: np.ndarray, is_new: np.ndarray
) -> np.ndarray:
    """Return how many earlier documents held each word, also if the model's filters removed it."""
    old, new = model.vectorizer, corpus.vectorizer
    documents = np.where(columns >= 0, old.document_frequencies[columns], 0).astype(np.float64)
    if unlisted_counts(old.files)[TOO_RARE]:  # A private model does not list its rare words.
        documents[columns < 0] = (old.config.vocabulary.min_docs - 1) / 2
    removed = {word: count for word, _, count in old.removed()}
    for column in np.flatnonzero(columns < 0).tolist():
        documents[column] = removed.get(new.words[column], documents[column])

    # A retraining may read the old text into other words, such as new phrases.
    in_old_text = np.zeros(len(columns))
    for batch in corpus.batches_of(~is_new & ~corpus.documents.is_copy):
        in_old_text += np.bincount(batch.words, minlength=len(columns))
    return np.maximum(documents, in_old_text)
