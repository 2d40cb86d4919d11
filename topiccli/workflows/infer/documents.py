"""θ for documents that are in memory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from topiccli.analysis.topics.explanations import Extras
from topiccli.corpus.batches import Batch
from topiccli.corpus.vectors.encoded import Encoding
from topiccli.model.inferred import InferredBatch
from topiccli.model.model import Model
from topiccli.present.tables.inferred import InferredPage, inferred_view
from topiccli.present.view import View
from topiccli.progress import ignore
from topiccli.text.entries import Document
from topiccli.workflows import reading
from topiccli.workflows.infer.pages import page_documents, pages_of, pieces, with_summary


def infer(model: Model, batches: Iterable[Batch], threads: int) -> Iterator[InferredBatch]:
    """Yield θ for the batches, and at the end warn of documents that lacked their metadata."""
    documents = 0
    lacking = 0
    for batch in pieces(batches, page_documents(model, Extras())):
        inferred = model.infer(batch, threads)
        documents += batch.documents
        lacking += inferred.lacking_metadata
        yield inferred
    model.priors.report_lacking(lacking, documents)


def theta_of(
    model: Model, documents: Sequence[Document], threads: int, embeddings: str | None = None
) -> np.ndarray:
    """Return θ with a row for each document, even of a model of passages. No fit is judged."""
    blocks, lacking = [], 0
    batches = _whole_batches(model, documents, threads, embeddings)
    for batch in pieces(batches, page_documents(model, Extras())):
        priors = model.priors.new(batch)
        blocks.append(model.inference.theta(batch.counts, threads, priors.alphas))
        lacking += priors.lacking_metadata
    model.priors.report_lacking(lacking, len(documents))
    return np.concatenate(blocks or [np.empty((0, len(model.topics)), np.float32)])


def fit_of(
    model: Model, documents: Sequence[Document], threads: int, embeddings: str | None = None
) -> np.ndarray:
    """Return the fit of each row that `theta_of` gives."""
    batches = _whole_batches(model, documents, threads, embeddings)
    return np.concatenate([[], *(inferred.fit for inferred in infer(model, batches, threads))])


def infer_documents(
    model: Model,
    documents: Sequence[Document],
    extras: Extras,
    threads: int,
    own_columns: Mapping[str, Sequence[Any]] | None = None,
    embeddings: str | None = None,
) -> View:
    """Return the view of documents in memory. With `own_columns`, each of them stays one row."""
    extras = extras.within(model)
    encoding = Encoding(threads, earlier=[model])
    batches = reading.document_batches(
        model.vectorizer, documents, embeddings, as_passages=own_columns is None, encoding=encoding
    )
    pages = with_summary(model, pages_of(model, extras, batches, threads), ignore)
    if own_columns is None:
        return inferred_view(model, extras, pages)

    def with_own_cells() -> Iterator[InferredPage]:
        start = 0
        for page in pages:
            rows = range(start, start + page.inferred.batch.documents)
            cells = [[column[row] for column in own_columns.values()] for row in rows]
            yield page._replace(own_cells=cells)
            start = rows.stop

    return inferred_view(model, extras, with_own_cells(), list(own_columns))


def _whole_batches(
    model: Model, documents: Sequence[Document], threads: int, embeddings: str | None
) -> Iterator[Batch]:
    encoding = Encoding(threads, earlier=[model])
    return reading.document_batches(
        model.vectorizer, documents, embeddings, as_passages=False, encoding=encoding
    )
