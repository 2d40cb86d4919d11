"""The named arrays and texts behind a value, held in memory or mapped from a folder."""

import hashlib
import io
import mmap
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import compress, islice
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol, TextIO, TypeVar

import msgspec
import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from topiccli.errors import RunError
from topiccli.runtime.system import map_file
from topiccli.storage import layout
from topiccli.storage.moving import link, to_keep

Record = TypeVar("Record")

SMALL_BYTES = 2**18
"""A file up to this size is read at once, and not kept open or mapped."""
_HEADER = re.compile(
    r"\{'descr': '(?P<type>[<>|][biuf][1248])', 'fortran_order': False,"
    r" 'shape': \((?P<shape>[\d, ]*)\)"
)


class Blob(Protocol):
    """The bytes of one file, as a stream from their start or as one buffer."""

    def open(self) -> IO[bytes]: ...

    def buffer(self) -> bytes | mmap.mmap: ...


class InMemory(NamedTuple):
    data: bytes

    def open(self) -> IO[bytes]:
        return io.BytesIO(self.data)

    def buffer(self) -> bytes:
        return self.data


class OnDisk(NamedTuple):
    path: Path

    def open(self) -> IO[bytes]:
        return self.path.open("rb")

    def buffer(self) -> bytes | mmap.mmap:
        if self.path.stat().st_size <= SMALL_BYTES:
            return self.path.read_bytes()
        with self.open() as file, to_keep(file) as kept:
            return map_file(kept.fileno())


class Derived(NamedTuple):
    """A file that is worked out from others each time that it is read, a piece at a time."""

    pieces: Callable[[], Iterable[bytes]]

    @classmethod
    def of_lines(cls, lines: Callable[[], Iterable[str]]) -> "Derived":
        return cls(lambda: (f"{line}\n".encode() for line in lines()))

    @classmethod
    def of_records(cls, records: Callable[[], Iterable[object]]) -> "Derived":
        return cls(lambda: (msgspec.json.encode(record) + b"\n" for record in records()))

    @classmethod
    def of_array(cls, array: Callable[[], np.ndarray]) -> "Derived":
        @cache
        def pieces() -> list[bytes]:
            values = array()
            return [npy_header(values.dtype, values.shape), values.tobytes()]

        return cls(pieces)

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_Pieces(self.pieces()))

    def buffer(self) -> bytes:
        return b"".join(self.pieces())


class _Pieces(io.RawIOBase):
    """A stream of some runs of bytes, one after another."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces = filter(None, pieces)
        self._rest = memoryview(b"")
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(rest))
        buffer[:size] = rest[:size]
        self._rest = rest[size:]
        self._position += size
        return size


class Files(dict[str, Blob]):
    """Blobs by file name. Nothing is read before its first use, and a pickle holds the bytes."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Files, ({name: InMemory(blob.open().read()) for name, blob in self.items()},)

    def only(self, names: Iterable[str]) -> "Files":
        return Files({name: self[name] for name in names if name in self})

    def without(self, names: Iterable[str]) -> "Files":
        return self.only(sorted(self.keys() - set(names)))

    def owned_by(self, owner: layout.Owner) -> "Files":
        return self.only(layout.owned_by(owner))

    def text(self, name: str) -> TextIO:
        """Return a stream of lines that end only at a line feed."""
        return io.TextIOWrapper(self[name].open(), encoding="utf-8", newline="\n")

    def lines(self, name: str) -> list[str]:
        """Return a file's lines, or an empty list if there is no such file."""
        return self[name].open().read().decode().split("\n")[:-1] if name in self else []

    def records(
        self, name: str, kind: type[Record], wanted: Iterable[int] | None = None
    ) -> Iterator[Record]:
        """Return the values in a file of JSON lines, one at a time; or only those of a mask."""
        lines = self[name].open()
        decode = msgspec.json.Decoder(kind).decode
        return map(decode, lines if wanted is None else compress(lines, wanted))

    def array(self, name: str) -> np.ndarray:
        """Return a `.npy` file as a read-only array."""
        with self[name].open() as header:
            shape, dtype = read_header(header)
            return np.ndarray(shape, dtype, self[name].buffer(), header.tell())

    def save(self, folder: Path) -> "Files":
        """Write the files into a folder, and return them as they lie there."""
        for name, blob in self.items():
            if isinstance(blob, OnDisk) and link(blob.path, folder / name):
                continue
            with blob.open() as file, (folder / name).open("wb") as copy:
                shutil.copyfileobj(file, copy)
        return Files({name: OnDisk(folder / name) for name in self})

    def check_fit(self, sizes: Mapping[str, int]) -> None:
        """Raise unless each file is in the layout, and fits the words, documents and topics."""
        for name in self:
            if name not in layout.LAYOUT:
                raise RunError(f"{name} is no file of a store or model, so nothing was saved.")
            if layout.LAYOUT[name].axes and not layout.fits(name, self._shape(name), sizes):
                raise RunError(f"{name} does not fit the files beside it, so nothing was saved.")

    def _shape(self, name: str) -> tuple[int, ...]:
        with self[name].open() as file:
            if name.endswith(".npy"):
                return read_header(file)[0]
            return (sum(block.count(b"\n") for block in iter(lambda: file.read(2**20), b"")),)


class Draft:
    """Files that are being made: in `folder`, so that they can outgrow memory, or in memory."""

    def __init__(self, folder: Path | None = None, files: Files | None = None) -> None:
        """Start with `files`. Writing one of their names replaces that file."""
        self.folder = folder
        self.files = Files(files or {})
        if folder:
            folder.mkdir(exist_ok=True)

    @contextmanager
    def create(self, name: str) -> Iterator[IO[bytes]]:
        """Give an empty file, which joins `files` if the block succeeds."""
        if self.folder:
            with (self.folder / name).open("wb") as file:
                yield file
            self.files[name] = OnDisk(self.folder / name)
        else:
            with io.BytesIO() as memory:
                yield memory
                self.files[name] = InMemory(memory.getvalue())

    @contextmanager
    def text(self, name: str) -> Iterator[TextIO]:
        with self.create(name) as file:
            stream = io.TextIOWrapper(file, encoding="utf-8", newline="\n")
            yield stream
            stream.detach()

    def write_lines(self, name: str, lines: Iterable[str]) -> None:
        with self.text(name) as file:
            file.writelines(f"{line}\n" for line in lines)

    @contextmanager
    def records(self, name: str) -> Iterator[Callable[[Sequence[object]], object]]:
        """Give a function that appends values to a file of JSON lines."""
        encoder = msgspec.json.Encoder()
        with self.create(name) as file:
            yield lambda records: file.write(encoder.encode_lines(records))

    def write_records(self, name: str, records: Iterable[object]) -> None:
        remaining = iter(records)
        with self.records(name) as append:
            while block := list(islice(remaining, 2**12)):
                append(block)

    @contextmanager
    def rows(
        self, name: str, dtype: DTypeLike, row_shape: tuple[int, ...] = ()
    ) -> Iterator[Callable[[ArrayLike], None]]:
        """Give a function that appends rows to a `.npy` file."""
        rows = 0

        def append(values: ArrayLike) -> None:
            nonlocal rows
            block = np.ascontiguousarray(values, dtype)
            rows += len(block)
            file.write(block.reshape(-1).data)

        with self.create(name) as file:
            # NumPy pads the header so that its length does not depend on the number of rows.
            file.write(npy_header(dtype, (0, *row_shape)))
            yield append
            file.seek(0)
            file.write(npy_header(dtype, (rows, *row_shape)))

    def write_array(self, name: str, array: np.ndarray | Iterable[np.ndarray]) -> None:
        """Write a `.npy` file of an array, which may come as one or more blocks of rows."""
        blocks = blocks_of(array) if isinstance(array, np.ndarray) else iter(array)
        first = next(blocks)
        with self.rows(name, first.dtype, first.shape[1:]) as append:
            append(first)
            for block in blocks:
                append(block)


def npy_header(dtype: DTypeLike, shape: tuple[int, ...]) -> bytes:
    header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, header)
    return file.getvalue()


def read_header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    """Return the shape and type of the array that follows.

    NumPy's reader calls `ast.parse`, which in Python 3.11 can fail if two threads do so at once.
    """
    np.lib.format.read_magic(file)
    size = int.from_bytes(file.read(2), "little")
    header = _HEADER.match(file.read(size).decode("latin-1"))
    if not header:
        raise ValueError("the header is not that of an array of numbers")
    return tuple(map(int, re.findall(r"\d+", header["shape"]))), np.dtype(header["type"])


def npy_sha256(array: np.ndarray) -> str:
    """Return the hash of the file that the array would be saved as."""
    digest = hashlib.sha256(npy_header(array.dtype, array.shape))
    digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def blocks_of(array: np.ndarray, cells: int = 2**18) -> Iterator[np.ndarray]:
    """Yield an array's rows in one or more blocks, in bounded memory even if it is mapped."""
    step = max(1, cells * len(array) // max(1, array.size))
    for start in range(0, max(1, len(array)), step):
        yield array[start : start + step]
        release(array)


def release(array: np.ndarray) -> None:
    """Hand a mapped array's pages back to the system, so that streaming it takes no memory."""
    base: Any = array
    while isinstance(base, np.ndarray):
        base = base.base
    if isinstance(base, mmap.mmap) and hasattr(base, "madvise"):  # Windows does it unasked.
        base.madvise(mmap.MADV_DONTNEED)


class Value:
    """Base of a frozen dataclass that caches what it decodes. A pickle has its fields alone."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in vars(type(self))["__dataclass_fields__"]}
