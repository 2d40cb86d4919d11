"""The named arrays and texts behind a value, held in memory or mapped from a folder."""

import hashlib
import io
import mmap
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol, TextIO

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


class Blob(Protocol):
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

    def buffer(self) -> mmap.mmap:
        with self.open() as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


class Files(dict[str, Blob]):
    """By file name. Nothing is read before its first use, and a pickle holds the bytes."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Files, ({name: InMemory(blob.open().read()) for name, blob in self.items()},)

    def only(self, names: Iterable[str]) -> "Files":
        return Files({name: self[name] for name in names if name in self})

    def without(self, names: Iterable[str]) -> "Files":
        return self.only(sorted(self.keys() - set(names)))

    def text(self, name: str) -> TextIO:
        """A stream of lines that end only at a line feed."""
        return io.TextIOWrapper(self[name].open(), encoding="utf-8", newline="\n")

    def lines(self, name: str) -> list[str]:
        """None, if there is no such file."""
        return self[name].open().read().decode().split("\n")[:-1] if name in self else []

    def array(self, name: str) -> np.ndarray:
        """Read-only."""
        with self[name].open() as header:
            np.lib.format.read_magic(header)
            shape, _, dtype = np.lib.format.read_array_header_1_0(header)
            return np.ndarray(shape, dtype, self[name].buffer(), header.tell())

    def save(self, folder: Path) -> None:
        for name, blob in self.items():
            try:
                if isinstance(blob, OnDisk):
                    os.link(blob.path, folder / name)
                    continue
            except OSError:
                pass
            with blob.open() as file, (folder / name).open("wb") as copy:
                shutil.copyfileobj(file, copy)


class Draft:
    """Makes `files`: in `folder`, so that they can outgrow memory, or else in memory."""

    def __init__(self, folder: Path | None = None, files: Files | None = None) -> None:
        """It starts with `files`, and writing one of their names replaces it."""
        self.folder, self.files = folder, Files(files or {})
        if folder:
            folder.mkdir(exist_ok=True)

    @contextmanager
    def create(self, name: str) -> Iterator[IO[bytes]]:
        with (self.folder / name).open("wb") if self.folder else io.BytesIO() as file:
            yield file
            is_held = isinstance(file, io.BytesIO)
            self.files[name] = InMemory(file.getvalue()) if is_held else OnDisk(Path(file.name))  # type: ignore[union-attr]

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
            file.write(_header(dtype, (0, *row_shape)))
            yield append
            file.seek(0)
            file.write(_header(dtype, (rows, *row_shape)))

    def write_array(self, name: str, array: np.ndarray | Iterable[np.ndarray]) -> None:
        """Whole, or from one or more blocks of rows."""
        blocks = blocks_of(array) if isinstance(array, np.ndarray) else iter(array)
        first = next(blocks)
        with self.rows(name, first.dtype, first.shape[1:]) as append:
            append(first)
            for block in blocks:
                append(block)


def _header(dtype: DTypeLike, shape: tuple[int, ...]) -> bytes:
    header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
    return file.getvalue()


def npy_sha256(array: np.ndarray) -> str:
    """The hash of the file that the array would be saved as."""
    digest = hashlib.sha256(_header(array.dtype, array.shape))
    digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def blocks_of(array: np.ndarray, cells: int = 2**18) -> Iterator[np.ndarray]:
    """Its rows, some at a time, in bounded memory even if it is mapped. At least one block."""
    step = max(1, cells * len(array) // max(1, array.size))
    for start in range(0, max(1, len(array)), step):
        yield array[start : start + step]
        release(array)


def release(array: np.ndarray) -> None:
    """Hand a mapped array's pages back to the system, so that streaming it takes no memory."""
    base: Any = array
    while isinstance(base, np.ndarray):
        base = base.base
    if isinstance(base, mmap.mmap):
        base.madvise(mmap.MADV_DONTNEED)


class Value:
    """Base of a frozen dataclass that caches what it decodes. A pickle has its fields alone."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in vars(type(self))["__dataclass_fields__"]}
