"""θ for new text, a batch at a time, here or on a cluster. Both fronts call these functions."""

import logging
import pickle
import tempfile
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache, partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from topiccli.analysis.topics.explanations import MAIN_TOPICS, BatchExplainer, Extras
from topiccli.config.settings import Given
from topiccli.corpus.batches import Batch
from topiccli.corpus.build.segments import BLANK
from topiccli.corpus.corpus import Corpus, open_store
from topiccli.corpus.documents import DocumentRow
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.corpus.vectors.encoded import Encoding
from topiccli.errors import RunError
from topiccli.messages import counted
from topiccli.metadata.join import check_sparseness
from topiccli.model.inferred import InferenceTotals, InferredBatch
from topiccli.model.model import Model, load
from topiccli.present.tables.inferred import InferredPage, inferred_view
from topiccli.present.view import View
from topiccli.progress import OnProgress, Progress, ignore
from topiccli.storage.snapshot import Snapshot
from topiccli.text.entries import Document
from topiccli.workflows import reading
from topiccli.workflows.inputs import cluster_for, store_among

log = logging.getLogger(__name__)

_BATCH_CELLS = 2**19
_CELLS_AN_ENTRY = 10  # An entry of a ranked list takes the memory of about so many shares.


class NewText(NamedTuple):
    """Where new text is, and how to read it."""

    inputs: list[str]
    given: Given
    output: Path | None = None  # never read as input


def infer(model: Model, batches: Iterable[Batch], threads: int) -> Iterator[InferredBatch]:
    """Yield θ for the batches, and at the end warn of documents that lacked their metadata."""
    documents = 0
    lacking = 0
    for batch in _pieces(batches, _page_documents(model, Extras())):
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
    for batch in _pieces(batches, _page_documents(model, Extras())):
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
    pages = _with_summary(model, _pages(model, extras, batches, threads), ignore)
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


@contextmanager
def infer_files(
    model: Model,
    text: NewText,
    extras: Extras,
    threads: int,
    scheduler: str | None = None,
    progress: OnProgress = ignore,
) -> Iterator[View]:
    """Give the view of files or a store. Its rows are inferred as they are asked for."""
    extras = extras.within(model)
    reading.check_reading_settings(model.vectorizer, text.inputs, text.given)
    if scheduler:
        pages = _cluster_pages(scheduler, model, text, extras)
    else:
        batches = _read(model, text, Encoding(threads, progress, earlier=[model]))
        pages = _pages(model, extras, batches, threads)
    with closing(pages):
        summed = _with_summary(model, pages, progress)
        # Input that cannot be read at all must fail before a header is out.
        first = list(islice(summed, 1))
        yield inferred_view(model, extras, chain(first, summed))


@contextmanager
def infer_keeping_columns(
    model: Model, text: NewText, extras: Extras, threads: int, progress: OnProgress = ignore
) -> Iterator[View]:
    """Give the view of the user's own rows with their topics added.

    The rows wait in a file until all are read, as the last may bring a new column.
    """
    extras = extras.within(model)
    names: dict[str, None] = {}
    waiting = deque[dict[str, str]]()  # each row's cells, without those of the `metadata` file

    def noting_cells(batches: Iterable[Batch]) -> Iterator[Batch]:
        documents = 0
        cells = 0
        for batch in batches:
            names.update(dict.fromkeys(chain.from_iterable(batch.metadata)))
            documents += batch.documents
            cells += sum(map(len, batch.metadata))
            check_sparseness(documents, names, cells)
            waiting.extend(batch.metadata)
            yield batch

    def read_back(file: IO[bytes], count: int) -> Iterator[InferredPage]:
        file.seek(0)
        for _ in range(count):
            page, rows = pickle.load(file)
            yield page._replace(own_cells=[[row.get(name) for name in names] for row in rows])

    encoding = Encoding(threads, progress, earlier=[model])
    rows = reading.read_whole_rows(model.vectorizer, text.inputs, text.given, text.output, encoding)
    batches = reading.with_metadata(noting_cells(rows), model.vectorizer, text.given)
    with tempfile.TemporaryFile() as file:
        count = 0
        for page in _with_summary(model, _pages(model, extras, batches, threads), progress):
            own_rows = [waiting.popleft() for _ in range(page.inferred.batch.documents)]
            pickle.dump((page, own_rows), file)
            count += 1
        yield inferred_view(model, extras, read_back(file, count), list(names))


def _whole_batches(
    model: Model, documents: Sequence[Document], threads: int, embeddings: str | None
) -> Iterator[Batch]:
    encoding = Encoding(threads, earlier=[model])
    return reading.document_batches(
        model.vectorizer, documents, embeddings, as_passages=False, encoding=encoding
    )


def _read(model: Model, text: NewText, encoding: Encoding) -> Iterator[Batch]:
    return reading.read_batches(
        model.vectorizer, text.inputs, text.given, text.output, encoding=encoding
    )


def _page_documents(model: Model, extras: Extras) -> int:
    """Return how many documents keep a page small, however many numbers each of them gets."""
    entries = extras.top + extras.predict + extras.similar
    if extras.explain:
        entries += MAIN_TOPICS
    return max(1, _BATCH_CELLS // (len(model.topics) + _CELLS_AN_ENTRY * entries))


def _pieces(batches: Iterable[Batch], documents: int) -> Iterator[Batch]:
    for batch in batches:
        yield from batch.split(documents)


def _pages(
    model: Model, extras: Extras, batches: Iterable[Batch], threads: int
) -> Generator[InferredPage, None, None]:
    explainer = BatchExplainer(model, extras)
    for batch in _pieces(batches, _page_documents(model, extras)):
        yield _page(model, explainer, batch, threads)


def _page(model: Model, explainer: BatchExplainer, batch: Batch, threads: int) -> InferredPage:
    inferred = model.infer(batch, threads)
    return InferredPage(inferred, explainer.explain(inferred))


def _with_summary(
    model: Model, pages: Iterable[InferredPage], progress: OnProgress
) -> Iterator[InferredPage]:
    """Yield the pages, and after the last one log how much of the text the model knew."""
    total = InferenceTotals()
    blank = 0
    for page in pages:
        blank += int(np.count_nonzero(page.inferred.batch.fingerprints == BLANK))
        total.add(page.inferred.totals())
        progress(Progress("Inferring", total.documents))
        yield page
    model.priors.report_lacking(total.lacking_metadata, total.documents)
    facts = [counted(total.documents, "document")]
    if total.empty:
        facts.append(f"{total.empty:,} empty")
    if total.unknown_words:
        facts.append(f"{total.unknown_words:,} with no known word")
    if total.no_fit:
        facts.append(f"{total.no_fit:,} with no topic that fits")
    summary = f"Inferred {', '.join(facts)}."
    if wordless := total.empty - blank:
        summary += f" Not blank, but with only stop words, marks or a non-answer: {wordless:,}."
    if total.tokens:
        summary += f" The model knows {total.known_tokens / total.tokens:.0%} of the tokens."
    log.info("%s", summary)


# On a cluster


class _Folder(NamedTuple):
    """A model or store that a worker opens for itself."""

    path: Path
    fingerprint: str

    def snapshot(self) -> Snapshot:
        snapshot = Snapshot(self.path)
        if snapshot.manifest.fingerprint != self.fingerprint:
            raise RunError(f"{self.path} was replaced while it was being read. Run again.")
        return snapshot


def _cluster_pages(
    address: str, model: Model, text: NewText, extras: Extras
) -> Generator[InferredPage, None, None]:
    assert model.path
    folder = _Folder(model.path.absolute(), model.fingerprint)
    most = _page_documents(model, extras)
    with cluster_for(address, text.inputs, folder.path) as cluster:
        assert cluster
        if model.config.input.embeddings or any(map(text.given.get, ("embeddings", "where"))):
            # Given vectors and conditions need the whole input, and encoding dwarfs reading.
            batches = _read(model, text, Encoding(cluster=cluster, earlier=[model]))
        elif store := store_among(text.inputs):
            source = _Folder(Path(text.inputs[0]).absolute(), store.fingerprint)
            rows = store.documents.rows()
            bounds = pairwise(store.counts.bounds(_BATCH_CELLS, most))
            runs = ((start, list(islice(rows, stop - start))) for start, stop in bounds)
            yield from cluster(partial(_stored_page, folder, extras, source), runs)
            return
        else:
            # Reading and inferring are separate tasks, as all of a part's θ may be gigabytes.
            opener = partial(_worker_vectorizer, folder)
            batches = reading.read_on_workers(
                cluster, opener, model.vectorizer, text.inputs, text.given, text.output
            )
        yield from cluster(partial(_worker_page, folder, extras), _pieces(batches, most))


def _stored_page(
    folder: _Folder, extras: Extras, store: _Folder, run: tuple[int, list[DocumentRow]]
) -> InferredPage:
    start, rows = run
    batch = reading.stored_batch(_worker_vectorizer(folder), _worker_store(store), start, rows)
    return _worker_page(folder, extras, batch)


def _worker_page(folder: _Folder, extras: Extras, batch: Batch) -> InferredPage:
    return _page(_worker_model(folder), _worker_explainer(folder, extras), batch, threads=1)


def _worker_vectorizer(folder: _Folder) -> Vectorizer:
    return _worker_model(folder).vectorizer


@lru_cache(maxsize=1)
def _worker_model(folder: _Folder) -> Model:
    return load(folder.snapshot())


@lru_cache(maxsize=1)
def _worker_explainer(folder: _Folder, extras: Extras) -> BatchExplainer:
    return BatchExplainer(_worker_model(folder), extras)


@lru_cache(maxsize=1)
def _worker_store(folder: _Folder) -> Corpus:
    """Return the store, which a worker opens once, as its first use checks the hashes."""
    return open_store(folder.snapshot())
