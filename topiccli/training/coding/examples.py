"""What a run is told of its codes: the coded rows, the codebook, and an earlier model's codes."""

import logging
from typing import NamedTuple

import numpy as np

from topiccli.corpus.corpus import Corpus
from topiccli.corpus.counts import Counts
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.corpus.vectors.sources import encode_texts
from topiccli.errors import InputError
from topiccli.messages import option, some_of
from topiccli.model.codes import code_key
from topiccli.runtime.ragged import offsets_of
from topiccli.training.request import Request

log = logging.getLogger(__name__)

MOST_CODES = 1000


class Examples(NamedTuple):
    names: list[str]  # an earlier model's codes, then the codebook's, then the column's
    document_codes: np.ndarray  # each document's place in `names`, or -1
    # The codebook's texts, and the codes' own names where those hold a known word:
    counts: Counts
    vectors: np.ndarray | None  # zeros, if the corpus has vectors and no encoder
    text_codes: np.ndarray


def examples_of(request: Request, corpus: Corpus) -> Examples:
    """Return the codes and all that is known of each, or refuse codes that cannot be learned."""
    earlier = request.parent.codes if request.parent else None
    names = list(earlier.names) if earlier else []
    place_of = {code_key(name): place for place, name in enumerate(names)}

    def place(name: str) -> int:
        if code_key(name) not in place_of:
            place_of[code_key(name)] = len(names)
            names.append(" ".join(name.split()))
        return place_of[code_key(name)]

    codebook = request.codebook
    texts: list[tuple[int, str]] = []
    for name, own in codebook.texts.items() if codebook else ():
        code = place(name)
        texts += [(code, text) for text in own]
    if codebook and codebook.unused_columns:
        log.info("Columns of the codebook that are not used: %s.", some_of(codebook.unused_columns))
    in_codebook = len(names)

    values, groups = code_column(request, corpus)
    document_codes = np.array([*(place(value) if value else -1 for value in values), -1])[groups]
    if len(names) > MOST_CODES:
        raise InputError(
            f"There are {len(names):,} different codes, and at most {MOST_CODES:,} can be learned."
            f" Check that {option('labels')} names the column of codes."
        )
    if codebook and len(names) > in_codebook:
        log.warning("Codes that the codebook lacks are added: %s.", some_of(names[in_codebook:]))

    spaced = [name.replace("_", " ") for name in names]
    has_word = _counts_of(corpus.vectorizer, spaced).lengths() > 0
    is_told = np.isin(range(len(names)), [*np.unique(document_codes), *(code for code, _ in texts)])
    texts += [(code, spaced[code]) for code in np.flatnonzero(has_word | ~is_told).tolist()]
    only_texts = [text for _, text in texts]
    return Examples(
        names=names,
        document_codes=document_codes.astype(np.int32),
        counts=_counts_of(corpus.vectorizer, only_texts),
        vectors=_vectors_of(corpus, only_texts),
        text_codes=np.array([code for code, _ in texts], np.int64),
    )


def code_count(request: Request, corpus: Corpus) -> int:
    """Return how many different codes the codebook and the column have."""
    values, _ = code_column(request, corpus)
    listed = request.codebook.texts if request.codebook else ()
    return len({code_key(name) for name in (*listed, *values) if name})


def code_column(request: Request, corpus: Corpus) -> tuple[list[str], np.ndarray]:
    """Return the values of the column of codes, and each document's place among them.

    Later text of a coded model need not have the column.
    """
    name = request.config.model.labels
    uncoded: tuple[list[str], np.ndarray] = ([], np.full(len(corpus.documents), -1))
    if name is None:
        return uncoded
    is_optional = request.parent is not None and request.parent.config.model.labels == name
    columns = {column.strip().casefold() for column in corpus.documents.metadata_columns}
    if is_optional and name.strip().casefold() not in columns:
        log.info("This text has no column '%s', so none of it counts as coded.", name)
        return uncoded
    groups = corpus.documents.column(name, with_empty=True).groups
    if not any(groups.values) and not is_optional:
        raise InputError(f"{option('labels', name)}: the column is blank. Code some rows first.")
    return groups.values, groups.codes


def _counts_of(vectorizer: Vectorizer, texts: list[str]) -> Counts:
    cells = [np.unique(vectorizer.columns_of(text), return_counts=True) for text in texts]
    return Counts(
        offsets=offsets_of(np.array([len(words) for words, _ in cells], np.int64)),
        words=np.concatenate([[], *(words for words, _ in cells)]).astype(np.uint32),
        counts=np.concatenate([[], *(counts for _, counts in cells)]).astype(np.uint32),
        vocabulary_size=len(vectorizer.words),
    )


def _vectors_of(corpus: Corpus, texts: list[str]) -> np.ndarray | None:
    if corpus.documents.vectors is None:
        return None
    encoded = encode_texts(corpus.vectorizer, texts) if texts else None
    shape = (len(texts), corpus.documents.vectors.shape[1])
    return np.zeros(shape, np.int8) if encoded is None else encoded
