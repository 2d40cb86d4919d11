"""Vectors from an encoder. No text is encoded twice, nor one that an earlier folder has."""

import logging
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import IO, NamedTuple, Protocol

import numpy as np

from topiccli.corpus.build.segments import BLANK, Segment
from topiccli.corpus.documents import DocumentTable
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.corpus.vectors.compact import compact
from topiccli.corpus.vectors.origin import Origin, origin_of
from topiccli.errors import InputError
from topiccli.messages import counted, option
from topiccli.progress import OnProgress, Progress, ignore
from topiccli.runtime.cluster import DaskCluster
from topiccli.runtime.machine import usable_threads
from topiccli.storage.blobs import release
from topiccli.text.encoders.encoder import MOST_WINDOWS, load_encoder, sampled
from topiccli.text.encoders.files import EncoderFiles, find_encoder

log = logging.getLogger(__name__)

JOB_CHARACTERS = 2**14
_PIECE_CHARACTERS = 4
_KEPT_IN_MEMORY = 2**26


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
            _Earlier(each.documents)
            for each in self._encoding.earlier
            if (origin := origin_of(each.vectorizer)) and origin.matches(self.origin)
        ]
        with tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY) as file:
            seen = _Seen(file, self.origin.dimensions)
            for segment in segments:
                if segment.tokens.weights is not None:
                    raise InputError(
                        "An encoder needs text, and counts have none. Give the text, or your own"
                        f" vectors with {option('embeddings', 'FILE.npy')}."
                    )
                yield segment._replace(vectors=self._vectors_of(segment, earlier, seen))
        if self._total is not None:
            log.info("%s", self._summary())

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Return the compact vectors of these texts."""
        window = self._files.usage.window
        texts = [sampled(text, window) for text in texts]
        jobs = _jobs(texts, MOST_WINDOWS * window * _PIECE_CHARACTERS)
        vectors = np.zeros((len(texts), self.origin.dimensions), np.int8)
        results = self._results([texts[row] for row in job] for job in jobs)
        for job, block in zip(jobs, results, strict=True):
            vectors[job] = block
            self._done += len(job)
            self._encoding.progress(Progress("Encoding", self._done, self._total))
        self._encoded += len(texts)
        return vectors

    def _summary(self) -> str:
        summary = f"Encoded {counted(self._encoded, 'text')} with {self._files.name}."
        if others := self._done - self._encoded:
            summary += f" Known already, repeated or empty: {others:,}."
        return summary

    def _vectors_of(self, segment: Segment, earlier: list["_Earlier"], seen: "_Seen") -> np.ndarray:
        prints, firsts, places = np.unique(
            segment.fingerprints, return_index=True, return_inverse=True
        )
        vectors = np.zeros((len(prints), self.origin.dimensions), np.int8)
        lacking = np.flatnonzero(prints != BLANK)
        sources: list[_Earlier | _Seen] = [*earlier, seen]
        for known in sources:
            rows = known.index.rows_of(prints[lacking])
            vectors[lacking[rows >= 0]] = known.read(rows[rows >= 0])
            lacking = lacking[rows < 0]

        self._done += len(places) - len(lacking)
        vectors[lacking] = self.encode([segment.whole_texts[row] for row in firsts[lacking]])
        seen.add(prints[lacking], vectors[lacking])
        return vectors[places]

    def _results(self, jobs: Iterable[list[str]]) -> Iterator[np.ndarray]:
        if cluster := self._encoding.cluster:
            yield from cluster(partial(_encode_on_worker, self.origin), jobs)
            return
        encoder = load_encoder(self._files)
        with ThreadPoolExecutor(usable_threads(self._encoding.threads)) as pool:
            yield from map(compact, pool.map(encoder.encode, jobs))


def check_unchanged(files: EncoderFiles, origin: Origin) -> None:
    """Refuse an encoder whose files are not those that a model's vectors came from."""
    if files.sha256 != origin.sha256:
        raise InputError(
            f"The files of the encoder {files.name} are not those that the model was trained with,"
            f" so their vectors cannot be compared. Give {option('embeddings')} a folder with the"
            " same files, or train again."
        )


def _encode_on_worker(origin: Origin, texts: list[str]) -> np.ndarray:
    """A worker finds the encoder for itself, in the same folder or in its own cache."""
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


class _Index(NamedTuple):
    """Where each text's vector is, by its fingerprint. It takes 16 bytes a text."""

    prints: np.ndarray  # sorted
    rows: np.ndarray

    def rows_of(self, prints: np.ndarray) -> np.ndarray:
        """Return the row of each, or -1."""
        if not len(self.prints):
            return np.full(len(prints), -1)
        places = np.minimum(self.prints.searchsorted(prints), len(self.prints) - 1)
        return np.where(self.prints[places] == prints, self.rows[places], -1)


class _Earlier:
    """The vectors of a store or model."""

    def __init__(self, table: DocumentTable) -> None:
        assert table.vectors is not None
        self._vectors = table.vectors
        self.index = _Index(*np.unique(table.fingerprints, return_index=True))

    def read(self, rows: np.ndarray) -> np.ndarray:
        block = self._vectors[rows]
        release(self._vectors)
        return block


class _Seen:
    """The vectors that this run has encoded. They wait in a file."""

    def __init__(self, file: IO[bytes], dimensions: int) -> None:
        self._file = file
        self._dimensions = dimensions
        self.index = _Index(np.zeros(0, np.uint64), np.zeros(0, np.int64))

    def add(self, sorted_prints: np.ndarray, vectors: np.ndarray) -> None:
        size = len(self.index.rows)
        self._file.seek(size * self._dimensions)
        self._file.write(vectors.tobytes())
        places = self.index.prints.searchsorted(sorted_prints)
        self.index = _Index(
            prints=np.insert(self.index.prints, places, sorted_prints),
            rows=np.insert(self.index.rows, places, size + np.arange(len(vectors))),
        )

    def read(self, rows: np.ndarray) -> np.ndarray:
        data = bytearray()
        for row in rows.tolist():
            self._file.seek(row * self._dimensions)
            data += self._file.read(self._dimensions)
        return np.frombuffer(data, np.int8).reshape(len(rows), self._dimensions)
