"""Theta for new text, a batch at a time, here or on a cluster."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from topiccli.config.loading import given_settings
from topiccli.config.settings import Given
from topiccli.corpus.store import Store
from topiccli.engines.inference import Inference
from topiccli.errors import InputError, RunError
from topiccli.folders.snapshot import Snapshot
from topiccli.machine import usable_threads
from topiccli.model.folder import Model, load
from topiccli.model.names import named_topics
from topiccli.present.inferred import Extras, Inferred, Layout, results_of
from topiccli.present.table import Column
from topiccli.progress import OnProgress, Progress, ignore
from topiccli.workflows.prepare import Inputs, as_inputs, refuse_pipes, store_among
from topiccli.workflows.reading import (
    Batch,
    check_reading_settings,
    map_batches,
    read_batches,
    stored_batch,
)

log = logging.getLogger(__name__)

Rows = list[list[Any]]
Page = tuple[Rows, Counter[str]]
"""A batch's rows, and its counts for the summary."""

_BATCH_CELLS = _TASK_CELLS = 2**19


class _Job(NamedTuple):
    """What a worker needs to make the same rows as this process would."""

    path: Path
    fingerprint: str
    labels: tuple[str, ...]
    extras: Extras
    format: str


def infer(
    model: Model | str | os.PathLike[str],
    inputs: Inputs,
    *,
    threads: int | None = None,
    **settings: Any,
) -> Iterator[Inferred]:
    """Yield each document's topics as it is read. `settings` say how to read, as `lines=True`."""
    model = model if isinstance(model, Model) else load(model)
    names, given = as_inputs(inputs), given_settings(None, settings)
    check_reading_settings(model, names, given)
    return _results(model, read_batches(model, names, given), usable_threads(threads))


def _results(model: Model, batches: Iterable[Batch], threads: int) -> Iterator[Inferred]:
    inference = Inference(model.phi, model.topics.alpha)
    for whole in batches:
        for batch in _pieces(len(model.topics), whole):
            theta = inference.theta(batch.counts, threads)
            yield from results_of(batch.ids, batch.tokens, batch.counts, theta)


def infer_rows(
    path: Path,
    inputs: Inputs,
    extras: Extras,
    format: str,
    *,
    output: Path | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: OnProgress = ignore,
    **settings: Any,
) -> tuple[list[Column], Generator[Rows, None, None]]:
    """The columns of the `infer` command, and its rows in batches."""
    model, given, names = load(path), given_settings(None, settings), as_inputs(inputs)
    if output and output.is_file() and output.resolve() in (Path(name).resolve() for name in names):
        raise InputError(f"{output} is an input, and would be lost. Give -o another name.")
    topics = named_topics(model)
    layout = Layout(model, topics, extras, format)
    if scheduler:
        job = _Job(path.absolute(), model.manifest.fingerprint, (*topics.labels,), extras, format)
        pages = _cluster_pages(scheduler, job, layout.width, model, names, given, output)
    else:
        page = partial(_page, layout, Inference(model.phi, topics.alpha), usable_threads(threads))
        batches = read_batches(model, names, given, output)
        pages = (page(batch) for whole in batches for batch in _pieces(layout.width, whole))
    return layout.columns(), _reported(pages, progress)


def _pieces(width: int, batch: Batch) -> list[Batch]:
    """A batch cut so that each result stays small, however many numbers a document gets."""
    pieces = []
    for start, counts in batch.counts.batches(documents=max(1, _BATCH_CELLS // width)):
        span = slice(start, start + counts.documents)
        pieces.append(Batch(batch.ids[span], batch.tokens[span], counts, batch.fingerprints[span]))
    return pieces


def _page(layout: Layout, inference: Inference, threads: int, batch: Batch) -> Page:
    theta = inference.theta(batch.counts, threads)
    results = results_of(batch.ids, batch.tokens, batch.counts, theta)
    tally = Counter(result.status for result in results)
    tally.update(tokens=int(batch.tokens.sum()), known=int(batch.counts.counts.sum()))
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
    from topiccli.runtime.cluster import connect

    refuse_pipes(names)
    check_reading_settings(model, names, given)
    with connect(address, [job.path, *(Path(name).absolute() for name in names)]) as mapper:
        if store := store_among(names):
            ids = (row[0] for row in store.documents())
            bounds = store.counts.bounds(_TASK_CELLS, max(1, _BATCH_CELLS // width))
            runs = ((start, [*islice(ids, stop - start)]) for start, stop in pairwise(bounds))
            source = store.path.absolute(), store.manifest.fingerprint
            yield from mapper(partial(_stored_page, job, *source), runs)
            return
        # Reading and inferring are separate tasks, as all of a part's theta may be gigabytes.
        pieces = map_batches(partial(_pieces, width), mapper, model, names, given, output)
        yield from mapper(partial(_worker_page, job), chain.from_iterable(pieces))


def _stored_page(job: _Job, path: Path, fingerprint: str, run: tuple[int, list[str]]) -> Page:
    return _worker_page(job, _worker_store(job, path, fingerprint)(*run))


@lru_cache(maxsize=1)
def _worker_store(job: _Job, path: Path, fingerprint: str) -> Callable[[int, list[str]], Batch]:
    """Opening checks the store's hashes, so a worker does it once."""
    return stored_batch(
        Model(_unchanged(job.path, job.fingerprint)), Store(_unchanged(path, fingerprint))
    )


def _unchanged(path: Path, fingerprint: str) -> Snapshot:
    snapshot = Snapshot(path)
    if snapshot.manifest.fingerprint != fingerprint:
        raise RunError(f"{path} was replaced while it was being read. Run again.")
    return snapshot


def _worker_page(job: _Job, batch: Batch) -> Page:
    return _page(*_worker_state(job), 1, batch)


@lru_cache(maxsize=1)
def _worker_state(job: _Job) -> tuple[Layout, Inference]:
    model = Model(_unchanged(job.path, job.fingerprint))
    topics = replace(model.topics, labels=list(job.labels))
    return Layout(model, topics, job.extras, job.format), Inference(model.phi, topics.alpha)


def _reported(pages: Iterable[Page], progress: OnProgress) -> Generator[Rows, None, None]:
    total, documents = Counter[str](), 0
    for rows, tally in pages:
        total += tally
        documents += len(rows)
        progress(Progress("Inferring", documents))
        yield rows
    facts = [f"{documents:,} document{'' if documents == 1 else 's'}"]
    facts += [f"{total['empty']:,} empty"] if total["empty"] else []
    facts += [f"{total['unknown_words']:,} with no known word"] if total["unknown_words"] else []
    known = total["known"] / total["tokens"] if total["tokens"] else None
    coverage = "" if known is None else f" The model knows {known:.0%} of the tokens."
    log.info("Inferred %s.%s", ", ".join(facts), coverage)
