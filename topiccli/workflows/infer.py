"""Theta for new text, a batch at a time, here or on a cluster."""

import logging
import pickle
import tempfile
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from topiccli.config.settings import Given
from topiccli.corpus.batches import Batch, batches_of
from topiccli.corpus.corpus import Corpus, open_store
from topiccli.errors import RunError
from topiccli.metadata.join import check_sparseness
from topiccli.model.model import Model, load
from topiccli.model.names import Names
from topiccli.present.table import Column
from topiccli.present.tables.inferred import Extras, Inferred, Layout, results_of
from topiccli.progress import OnProgress, Progress, ignore
from topiccli.runtime.machine import usable_threads
from topiccli.storage.snapshot import Snapshot
from topiccli.workflows import reading
from topiccli.workflows.inputs import cluster_for, store_among

log = logging.getLogger(__name__)

Rows = list[list[Any]]
Page = tuple[Rows, Counter[str]]
"""A batch's rows, and its counts for the summary."""

_BATCH_CELLS = 2**19


class _Job(NamedTuple):
    """What a worker needs to make the same rows as this process would."""

    path: Path
    fingerprint: str
    names: Names
    extras: Extras
    format: str


def infer(model: Model, batches: Iterable[Batch], threads: int) -> Iterator[Inferred]:
    lacking = documents = 0
    for whole in batches:
        for batch in _pieces(len(model.topics), whole):
            priors, more = model.priors(batch.metadata)
            lacking, documents = lacking + more, documents + len(batch.ids)
            theta = model.inference.theta(batch.counts, threads, priors)
            yield from results_of(batch.ids, batch.tokens, batch.counts, theta)
    model.report_lacking(lacking, documents)


def pages_of(
    model: Model, layout: Layout, batches: Iterable[Batch], threads: int
) -> Iterator[Page]:
    pieces = (batch for whole in batches for batch in _pieces(layout.width, whole))
    return map(partial(_page, model, layout, threads), pieces)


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
            for segment in segments:
                own.update(dict.fromkeys(chain.from_iterable(segment.metadata)))
                documents += len(segment.ids)
                check_sparseness(documents, own, cells := cells + sum(map(len, segment.metadata)))
                waiting.extend(segment.metadata)
                yield from batches_of(
                    segment, model.vectorizer.column_of, model.vectorizer.max_count
                )

        segments = reading.read_rows(model.vectorizer, names, given, output)
        whole = reading.with_metadata(batches(), model.vectorizer, given)
        for rows, tally in pages_of(model, layout, whole, cores):
            yield [[waiting.popleft(), row] for row in rows], tally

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


def _pieces(width: int, batch: Batch) -> list[Batch]:
    """A batch cut so that each result stays small, however many numbers a document gets."""
    return list(batch.split(max(1, _BATCH_CELLS // width)))


def _page(model: Model, layout: Layout, threads: int, batch: Batch) -> Page:
    priors, lacking = model.priors(batch.metadata)
    theta = model.inference.theta(batch.counts, threads, priors)
    results = results_of(batch.ids, batch.tokens, batch.counts, theta)
    tally = Counter(result.status for result in results)
    tally.update(
        tokens=int(batch.tokens.sum()), known=int(batch.counts.counts.sum()), lacking=lacking
    )
    return layout.rows(results, theta, batch.counts), tally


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
        split = partial(_pieces, width)
        pieces = reading.map_batches(split, cluster, model.vectorizer, names, given, output)
        joined = reading.with_metadata(chain.from_iterable(pieces), model.vectorizer, given)
        yield from cluster(partial(_worker_page, job), joined)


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
    total, documents = Counter[str](), 0
    for rows, tally in pages:
        total += tally
        documents += len(rows)
        progress(Progress("Inferring", documents))
        yield rows
    model.report_lacking(total["lacking"], documents)
    facts = [f"{documents:,} document{'' if documents == 1 else 's'}"]
    facts += [f"{total['empty']:,} empty"] if total["empty"] else []
    facts += [f"{total['unknown_words']:,} with no known word"] if total["unknown_words"] else []
    known = total["known"] / total["tokens"] if total["tokens"] else None
    coverage = "" if known is None else f" The model knows {known:.0%} of the tokens."
    log.info("Inferred %s.%s", ", ".join(facts), coverage)
