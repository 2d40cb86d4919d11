"""Vectors from an encoder. No text is encoded twice, nor one that an earlier folder has."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from topiccli.corpus.build.segments import Segment
from topiccli.corpus.documents import DocumentTable
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.corpus.vectors.compact import compact
from topiccli.corpus.vectors.known import FolderVectors, Journal, open_journal
from topiccli.corpus.vectors.origin import Origin, origin_of
from topiccli.errors import InputError
from topiccli.messages import counted, option
from topiccli.progress import OnProgress, Progress, ignore
from topiccli.runtime.cluster import DaskCluster
from topiccli.runtime.machine import usable_threads
from topiccli.text.encoders.encoder import MOST_WINDOWS, load_encoder, sampled
from topiccli.text.encoders.files import EncoderFiles, find_encoder

log = logging.getLogger(__name__)

JOB_CHARACTERS = 2**14
_PIECE_CHARACTERS = 4

Keep = Callable[[np.ndarray, np.ndarray], None]
"""Takes the rows of some texts, and their vectors."""


class Encoded(Protocol):
    """A store or a model, which may have vectors."""

    @property
    def vectorizer(self) -> Vectorizer: ...

    @property
    def documents(self) -> DocumentTable: ...


class Encoding(NamedTuple):
    """Where encoding runs, and what spares it. None of it changes a vector."""

    threads: int | None = None  # None is every core.
    progress: OnProgress = ignore
    cluster: DaskCluster | None = None
    earlier: Sequence[Encoded] = ()
    work: Path | None = None  # a folder that outlives a run that fails


DEFAULT_ENCODING = Encoding()


class EncodedVectors:
    def __init__(self, files: EncoderFiles, encoding: Encoding, total: int | None = None) -> None:
        """`total` is how many documents a corpus has. Those of new text are not counted ahead."""
        self._files = files
        self._encoding = encoding
        self._total = total
        self._done = 0
        self._encoded = 0
        dimensions = load_encoder(files).dimensions
        self.origin = Origin(dimensions, files.name, files.revision, files.sha256)

    def attach(self, segments: Iterable[Segment]) -> Iterator[Segment]:
        """Yield each segment with its vectors, as soon as it has them."""
        earlier = [
            FolderVectors(each.documents)
            for each in self._encoding.earlier
            if (origin := origin_of(each.vectorizer)) and origin.matches(self.origin)
        ]
        with open_journal(self.origin, self._encoding.work) as journal:
            for segment in segments:
                if segment.tokens.weights is not None:
                    raise InputError(
                        "An encoder needs text, and counts have none. Give the text, or your own"
                        f" vectors with {option('embeddings', 'FILE.npy')}."
                    )
                yield segment._replace(vectors=self._vectors_of(segment, earlier, journal))
        if self._total is not None:
            log.info("%s", self._summary())

    def encode(self, texts: Sequence[str], keep: Keep | None = None) -> np.ndarray:
        """Return the compact vectors of these texts. `keep` is told of each job that is done."""
        window = self._files.usage.window
        texts = [sampled(text, window) for text in texts]
        jobs = _jobs(texts, MOST_WINDOWS * window * _PIECE_CHARACTERS)
        vectors = np.zeros((len(texts), self.origin.dimensions), np.int8)
        with closing(self._results([texts[row] for row in job] for job in jobs)) as results:
            for job, block in zip(jobs, results, strict=True):
                vectors[job] = block
                if keep:
                    keep(job, block)
                self._done += len(job)
                self._encoding.progress(Progress("Encoding", self._done, self._total))
        self._encoded += len(texts)
        return vectors

    def _vectors_of(
        self, segment: Segment, earlier: list[FolderVectors], journal: Journal
    ) -> np.ndarray:
        prints, firsts, places = np.unique(
            segment.fingerprints, return_index=True, return_inverse=True
        )
        vectors = np.zeros((len(prints), self.origin.dimensions), np.int8)
        lacking = np.flatnonzero(~segment.is_blank()[firsts])
        sources: list[FolderVectors | Journal] = [*earlier, journal]
        for known in sources:
            rows = known.rows_of(prints[lacking])
            vectors[lacking[rows >= 0]] = known.read(rows[rows >= 0])
            lacking = lacking[rows < 0]

        def keep(job: np.ndarray, block: np.ndarray) -> None:
            journal.add(prints[lacking[job]], block)

        self._done += len(places) - len(lacking)
        vectors[lacking] = self.encode([segment.whole_texts[row] for row in firsts[lacking]], keep)
        return vectors[places]

    def _results(self, jobs: Iterable[list[str]]) -> Generator[np.ndarray, None, None]:
        if cluster := self._encoding.cluster:
            yield from cluster(partial(_encode_on_worker, self.origin), jobs)
            return
        pool = ThreadPoolExecutor(usable_threads(self._encoding.threads))
        try:
            yield from map(compact, pool.map(load_encoder(self._files).encode, jobs))
        finally:
            pool.shutdown(cancel_futures=True)

    def _summary(self) -> str:
        summary = f"Encoded {counted(self._encoded, 'text')} with {self._files.name}."
        if others := self._done - self._encoded:
            summary += f" Known already, repeated or empty: {others:,}."
        return summary


def check_unchanged(files: EncoderFiles, origin: Origin) -> None:
    """Refuse an encoder whose files are not those that a model's vectors came from."""
    if files.sha256 != origin.sha256:
        raise InputError(
            f"The files of the encoder {files.name} are not those that the model was trained with,"
            f" so their vectors cannot be compared. Give {option('embeddings')} a folder with the"
            " same files, or train again."
        )


def _encode_on_worker(origin: Origin, texts: list[str]) -> np.ndarray:
    """Return the vectors of the texts.

    A worker finds the encoder for itself, in the same folder or in its own cache.
    """
    assert origin.encoder
    files = find_encoder(origin.encoder, origin.revision)
    check_unchanged(files, origin)
    return compact(load_encoder(files).encode(texts))


def _jobs(texts: list[str], most_read: int) -> list[np.ndarray]:
    """Return groups of rows of about equal work. Texts of one length run fastest together."""
    lengths = np.array([min(len(text), most_read) for text in texts], np.int64)
    order = np.argsort(lengths, kind="stable")
    numbers = np.cumsum(lengths[order] + 2 * _PIECE_CHARACTERS) // JOB_CHARACTERS
    return np.split(order, np.flatnonzero(np.diff(numbers)) + 1) if texts else []
