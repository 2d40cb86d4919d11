"""Vectors that are given, with a row a document: the user's own, or those of a store."""

import hashlib
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from topiccli.config.embeddings import VectorsInMemory
from topiccli.corpus.build.segments import Segment, with_rows
from topiccli.corpus.vectors.compact import compact
from topiccli.corpus.vectors.origin import Origin
from topiccli.errors import InputError
from topiccli.messages import counted, option
from topiccli.runtime.system import map_file
from topiccli.storage import privacy
from topiccli.storage.blobs import blocks_of

FEWEST_DIMENSIONS, MOST_DIMENSIONS = 2, 2**14
_HOW_TO_SAVE = "Save a 2-D array of numbers with numpy.save"


@dataclass(frozen=True)
class GivenVectors:
    """The array may be mapped, and is read a block at a time."""

    array: np.ndarray
    name: str  # for messages
    origin: Origin
    path: str | None = None  # of the user's file
    kept: np.ndarray | None = None  # the rows of the documents that `where` keeps

    @cached_property
    def sha256(self) -> str:
        """A hash of the vectors as they are kept, whatever their file's path or number type."""
        digest = hashlib.sha256(str(self.array.shape).encode())
        for block in self.blocks(slice(0, len(self.array))):
            digest.update(block.data)
        return digest.hexdigest()

    def blocks(self, rows: slice) -> Iterator[np.ndarray]:
        """Yield some rows in their compact form."""
        first = rows.start
        for block in blocks_of(self.array[rows]):
            is_finite = np.isfinite(block).all(axis=1)
            if not is_finite.all():
                raise InputError(
                    f"{self.name} has NaN or infinity in row {first + is_finite.argmin():,},"
                    " counting from 0. Give zeros for a document that has no vector."
                )
            yield compact(block)
            first += len(block)

    def attach(self, segments: Iterable[Segment]) -> Iterator[Segment]:
        """Yield the segments with their rows, and raise at the end unless the numbers agree."""
        if self.kept is not None:
            for segment, rows in with_rows(segments):
                yield _with_vectors(segment, self._taken(self.kept[rows]))
            return
        documents = 0
        skipped = 0
        for segment, rows in with_rows(segments):
            documents = rows.stop
            skipped += len(segment.skipped)
            if documents <= len(self.array):
                yield _with_vectors(segment, np.concatenate(list(self.blocks(rows))))
        self.check_rows(documents, skipped)

    def _taken(self, rows: np.ndarray) -> np.ndarray:
        """Return the compact form of these rising rows."""
        taken = []
        start, stop = (rows[0], rows[-1] + 1) if len(rows) else (0, 0)
        for block in self.blocks(slice(start, stop)):
            first, last = rows.searchsorted([start, start + len(block)])
            taken.append(block[rows[first:last] - start])
            start += len(block)
        return np.concatenate(taken)

    def check_rows(self, documents: int, skipped: int = 0) -> None:
        if documents == len(self.array):
            return
        message = (
            f"{self.name} has {counted(len(self.array), 'row')}, and the input has"
            f" {counted(documents, 'document')}. Give a row for each document, in the order of the"
            " input. A table's row with empty text is a document, and a blank line is none."
        )
        if skipped:
            message += f" What was skipped has no row (files and rows: {skipped:,})."
        raise InputError(message)


def _with_vectors(segment: Segment, vectors: np.ndarray) -> Segment:
    if segment.tokens.weights is None:  # Counts have no text that could be empty.
        vectors[segment.is_blank()] = 0
    return segment._replace(vectors=vectors)


def own_vectors(setting: str) -> GivenVectors:
    """Return the vectors that the setting names, or refuse what cannot be a row a document."""
    if isinstance(setting, VectorsInMemory):
        path = None
        name = option("embeddings")
        array = _as_array(setting.array, name)
    else:
        path = name = setting
        array = _mapped(Path(setting))
    if array.dtype.kind not in "fiu":
        raise InputError(f"{name} must hold real numbers, and holds {array.dtype.name}.")
    if array.ndim != 2 or not FEWEST_DIMENSIONS <= array.shape[1] <= MOST_DIMENSIONS:
        raise InputError(
            f"{name} has the shape {array.shape}. It needs a row for each document, of"
            f" {FEWEST_DIMENSIONS} to {MOST_DIMENSIONS:,} numbers."
        )
    return GivenVectors(array, name, Origin(array.shape[1]), path)


def refuse_passages(chunk: int | None) -> None:
    """Refuse the user's own vectors for text that is cut into passages."""
    if chunk:
        raise InputError(
            f"Your own vectors have a row a document, so they say nothing of the passages that"
            f" {option('chunk')} cuts. Use {option('embeddings', 'auto')}, or cut the text yourself"
            " and give a vector for each passage."
        )


def _as_array(value: object, name: str) -> np.ndarray:
    """Return the vectors as numbers. A column of a data frame holds its vectors as objects."""
    try:
        array = np.asarray(value)
        return np.array(array.tolist(), float) if array.dtype == object else array
    except (ValueError, TypeError):
        raise InputError(f"{name} must be a dense array of numbers, a row a document.") from None


def _mapped(path: Path) -> np.ndarray:
    """Return the array of a file. Only its header is parsed, so a pickle in it is never run."""
    privacy.note_files([str(path)])
    try:
        with path.open("rb") as file:
            is_short_header = np.lib.format.read_magic(file) == (1, 0)
            shape, is_fortran, dtype = (
                np.lib.format.read_array_header_1_0(file)
                if is_short_header
                else np.lib.format.read_array_header_2_0(file)
            )
            if dtype.hasobject:
                raise InputError(
                    f"{path} holds pickled objects, which are never loaded. {_HOW_TO_SAVE}."
                )
            data = map_file(file.fileno())
            return np.ndarray(shape, dtype, data, file.tell(), order="F" if is_fortran else "C")
    except (ValueError, TypeError, EOFError, io.UnsupportedOperation):
        raise InputError(f"{path} is not a whole .npy file. {_HOW_TO_SAVE}.") from None
    except OSError as error:
        raise InputError(f"{option('embeddings', str(path))}: {error.strerror}.") from None
