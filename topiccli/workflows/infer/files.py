"""θ for files or a store, as a view whose rows come a page at a time."""

import pickle
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import IO

from topiccli.analysis.topics.explanations import Extras
from topiccli.corpus.batches import Batch
from topiccli.corpus.vectors.encoded import Encoding
from topiccli.metadata.join import check_sparseness
from topiccli.model.model import Model
from topiccli.present.tables.inferred import InferredPage, inferred_view
from topiccli.present.view import View
from topiccli.progress import OnProgress, ignore
from topiccli.workflows import reading
from topiccli.workflows.infer.cluster import cluster_pages
from topiccli.workflows.infer.new_text import NewText
from topiccli.workflows.infer.pages import (
    pages_of,
    with_summary,
)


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
        pages = cluster_pages(scheduler, model, text, extras)
    else:
        batches = text.batches(model, Encoding(threads, progress, earlier=[model]))
        pages = pages_of(model, extras, batches, threads)
    with closing(pages):
        summed = with_summary(model, pages, progress)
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
        for page in with_summary(model, pages_of(model, extras, batches, threads), progress):
            own_rows = [waiting.popleft() for _ in range(page.inferred.batch.documents)]
            pickle.dump((page, own_rows), file)
            count += 1
        yield inferred_view(model, extras, read_back(file, count), list(names))
