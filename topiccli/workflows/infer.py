"""Theta for new text, a batch at a time, here or on a cluster."""

import logging
import pickle
import tempfile
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from topiccli.config.settings import Given
from topiccli.corpus.batches import Batch
from topiccli.corpus.corpus import Corpus, open_store
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.errors import RunError
from topiccli.messages import counted
from topiccli.metadata.join import check_sparseness
from topiccli.model.inferred import InferredBatch, Tally
from topiccli.model.model import Model, load
from topiccli.model.names import Names
from topiccli.present.table import Column
from topiccli.present.tables.inferred import Extras, Layout
from topiccli.progress import OnProgress, Progress, ignore
from topiccli.runtime.machine import usable_threads
from topiccli.storage.snapshot import Snapshot
from topiccli.text.entries import Document
from topiccli.workflows import reading
from topiccli.workflows.inputs import cluster_for, store_among

log = logging.getLogger(__name__)

Rows = list[list[Any]]
Page = tuple[Rows, Tally]
"""A batch's rows, and its counts for the summary."""

_BATCH_CELLS = 2**19


class _Job(NamedTuple):
    """What a worker needs to make the same rows as this process would."""

    path: Path
    fingerprint: str
    names: Names
    extras: Extras
    format: str


def infer(model: Model, batches: Iterable[Batch], threads: int) -> Iterator[InferredBatch]:
    """Yield θ for the batches, and at the end warn of documents that lacked their metadata."""
    documents = 0
    lacking = 0
    for batch in _pieces(batches, len(model.topics)):
        inferred = model.infer(batch, threads)
        documents += batch.documents
        lacking += inferred.lacking_metadata
        yield inferred
    model.report_lacking(lacking, documents)


def theta_of(model: Model, documents: Iterable[Document], threads: int) -> np.ndarray:
    """Return θ with a row for each document, even if the model was trained on passages."""
    batches = reading.document_batches(model.vectorizer, documents, as_passages=False)
    blocks = [inferred.theta for inferred in infer(model, batches, threads)]
    return np.concatenate(blocks or [np.empty((0, len(model.topics)), np.float32)])


def pages_of(
    model: Model, layout: Layout, batches: Iterable[Batch], threads: int
) -> Iterator[Page]:
    return (_page(model, layout, threads, batch) for batch in _pieces(batches, layout.width))


def infer_rows(
    model: Model,
    names: list[str],
    given: Given,
    extras: Extras,
    format: str,
    *,
    output: Path | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: OnProgress = ignore,
) -> tuple[list[Column], Generator[Rows, None, None]]:
    """The columns of the `infer` command, and its rows in batches."""
    layout = Layout(model, extras, format)
    batches = reading.read_batches(model.vectorizer, names, given, output)
    if scheduler and model.path:
        job = _Job(model.path.absolute(), model.fingerprint, model.names, extras, format)
        pages = _cluster_pages(scheduler, job, layout.width, model, names, given, output)
    else:
        pages = pages_of(model, layout, batches, usable_threads(threads))
    return layout.columns(), reported(model, pages, progress)


def own_rows(
    model: Model,
    names: list[str],
    given: Given,
    extras: Extras,
    format: str,
    *,
    output: Path | None = None,
    threads: int | None = None,
    progress: OnProgress = ignore,
) -> tuple[list[Column], Generator[Rows, None, None]]:
    """The same for `--keep-columns`. Rows wait in a file, as the last may bring a new column."""
    layout, own = Layout(model, extras, format, is_added=True), dict[str, None]()
    cores = usable_threads(threads)

    def pages() -> Iterator[Page]:
        waiting = deque[dict[str, str]]()

        def batches() -> Iterator[Batch]:
            documents = cells = 0
            for batch in rows:
                own.update(dict.fromkeys(chain.from_iterable(batch.metadata)))
                documents += batch.documents
                check_sparseness(documents, own, cells := cells + sum(map(len, batch.metadata)))
                waiting.extend(batch.metadata)
                yield batch

        rows = reading.read_whole_rows(model.vectorizer, names, given, output)
        whole = reading.with_metadata(batches(), model.vectorizer, given)
        for page, tally in pages_of(model, layout, whole, cores):
            yield [[waiting.popleft(), row] for row in page], tally

    def joined() -> Generator[Rows, None, None]:
        with tempfile.TemporaryFile() as file:
            for rows in reported(model, pages(), progress):
                pickle.dump(rows, file)
            end = file.tell()
            file.seek(0)
            yield []  # The columns are known now.
            while file.tell() < end:
                yield [[*map(cells.get, own), *row] for cells, row in pickle.load(file)]

    next(rows := joined())
    return layout.after(own), rows


def _pieces(batches: Iterable[Batch], width: int) -> Iterator[Batch]:
    """Yield the batches cut so that each result stays small, at `width` numbers a document."""
    for batch in batches:
        yield from batch.split(max(1, _BATCH_CELLS // width))


def _page(model: Model, layout: Layout, threads: int, batch: Batch) -> Page:
    inferred = model.infer(batch, threads)
    return layout.rows(inferred), inferred.tally()


def _cluster_pages(
    address: str,
    job: _Job,
    width: int,
    model: Model,
    names: list[str],
    given: Given,
    output: Path | None,
) -> Iterator[Page]:
    with cluster_for(address, names, job.path) as cluster:
        assert cluster
        if store := store_among(names):
            rows = store.documents.rows()
            bounds = store.counts.bounds(_BATCH_CELLS, max(1, _BATCH_CELLS // width))
            runs = ((start, [*islice(rows, stop - start)]) for start, stop in pairwise(bounds))
            source = Path(names[0]).absolute(), store.fingerprint
            yield from cluster(partial(_stored_page, job, *source), runs)
            return
        # Reading and inferring are separate tasks, as all of a part's theta may be gigabytes.
        opener = partial(_worker_vectorizer, job)
        batches = reading.read_on_workers(cluster, opener, model.vectorizer, names, given, output)
        yield from cluster(partial(_worker_page, job), _pieces(batches, width))


def _worker_vectorizer(job: _Job) -> Vectorizer:
    return _worker_model(job)[0].vectorizer


def _stored_page(job: _Job, path: Path, fingerprint: str, run: tuple[int, list[list[str]]]) -> Page:
    vectorizer, store = _worker_model(job)[0].vectorizer, _worker_store(path, fingerprint)
    return _worker_page(job, reading.stored_batch(vectorizer, store, *run))


def _worker_page(job: _Job, batch: Batch) -> Page:
    return _page(*_worker_model(job), 1, batch)


@lru_cache(maxsize=1)
def _worker_model(job: _Job) -> tuple[Model, Layout]:
    model = replace(load(_unchanged(job.path, job.fingerprint)), names=job.names)
    return model, Layout(model, job.extras, job.format)


@lru_cache(maxsize=1)
def _worker_store(path: Path, fingerprint: str) -> Corpus:
    """Its first use checks the store's hashes, so a worker opens it once."""
    return open_store(_unchanged(path, fingerprint))


def _unchanged(path: Path, fingerprint: str) -> Snapshot:
    snapshot = Snapshot(path)
    if snapshot.manifest.fingerprint != fingerprint:
        raise RunError(f"{path} was replaced while it was being read. Run again.")
    return snapshot


def reported(
    model: Model, pages: Iterable[Page], progress: OnProgress
) -> Generator[Rows, None, None]:
    total = Tally()
    for rows, tally in pages:
        total.add(tally)
        progress(Progress("Inferring", total.documents))
        yield rows
    model.report_lacking(total.lacking_metadata, total.documents)
    facts = [counted(total.documents, "document")]
    if total.empty:
        facts.append(f"{total.empty:,} empty")
    if total.unknown_words:
        facts.append(f"{total.unknown_words:,} with no known word")
    summary = f"Inferred {', '.join(facts)}."
    if total.tokens:
        summary += f" The model knows {total.known_tokens / total.tokens:.0%} of the tokens."
    log.info("%s", summary)
