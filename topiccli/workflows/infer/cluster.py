"""Pages that a cluster's workers infer. Each opens the model for itself."""

from collections.abc import Generator
from functools import lru_cache, partial
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from topiccli.analysis.topics.explanations import BatchExplainer, Extras
from topiccli.corpus.batches import Batch
from topiccli.corpus.corpus import Corpus, open_store
from topiccli.corpus.documents import DocumentRow
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.corpus.vectors.encoded import Encoding
from topiccli.errors import RunError
from topiccli.model.model import Model, load
from topiccli.present.tables.inferred import InferredPage
from topiccli.storage.snapshot import Snapshot
from topiccli.workflows import reading
from topiccli.workflows.infer.new_text import NewText
from topiccli.workflows.infer.pages import BATCH_CELLS, page_documents, page_of, pieces
from topiccli.workflows.inputs import cluster_for, store_among


class _Folder(NamedTuple):
    """A model or store that a worker opens for itself."""

    path: Path
    fingerprint: str

    def snapshot(self) -> Snapshot:
        snapshot = Snapshot(self.path)
        if snapshot.manifest.fingerprint != self.fingerprint:
            raise RunError(f"{self.path} was replaced while it was being read. Run again.")
        return snapshot


def cluster_pages(
    address: str, model: Model, text: NewText, extras: Extras
) -> Generator[InferredPage, None, None]:
    assert model.path
    folder = _Folder(model.path.absolute(), model.fingerprint)
    most = page_documents(model, extras)
    with cluster_for(address, text.inputs, folder.path) as cluster:
        assert cluster
        if model.config.input.embeddings or any(map(text.given.get, ("embeddings", "where"))):
            # Given vectors and conditions need the whole input, and encoding dwarfs reading.
            batches = text.batches(model, Encoding(cluster=cluster, earlier=[model]))
        elif store := store_among(text.inputs):
            source = _Folder(Path(text.inputs[0]).absolute(), store.fingerprint)
            rows = store.documents.rows()
            bounds = pairwise(store.counts.bounds(BATCH_CELLS, most))
            runs = ((start, list(islice(rows, stop - start))) for start, stop in bounds)
            yield from cluster(partial(_stored_page, folder, extras, source), runs)
            return
        else:
            # Reading and inferring are separate tasks, as all of a part's θ may be gigabytes.
            opener = partial(_worker_vectorizer, folder)
            batches = reading.read_on_workers(
                cluster, opener, model.vectorizer, text.inputs, text.given, text.output
            )
        yield from cluster(partial(_worker_page, folder, extras), pieces(batches, most))


def _stored_page(
    folder: _Folder, extras: Extras, store: _Folder, run: tuple[int, list[DocumentRow]]
) -> InferredPage:
    start, rows = run
    batch = reading.stored_batch(_worker_vectorizer(folder), _worker_store(store), start, rows)
    return _worker_page(folder, extras, batch)


def _worker_page(folder: _Folder, extras: Extras, batch: Batch) -> InferredPage:
    return page_of(_worker_model(folder), _worker_explainer(folder, extras), batch, threads=1)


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
