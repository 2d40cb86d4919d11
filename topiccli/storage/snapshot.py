"""Reading a store or model whole, even while another run replaces it."""

import hashlib
import io
import logging
import mmap
import os
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from topiccli.errors import InputError, RunError
from topiccli.storage.blobs import Files
from topiccli.storage.csv_text import restored
from topiccli.storage.files import WORK_SUFFIX as WORK_SUFFIX
from topiccli.storage.manifest import (
    FOR_PEOPLE,
    MANIFEST,
    DamagedError,
    Kind,
    Manifest,
    is_ours,
    parse_manifest,
)

log = logging.getLogger(__name__)
_ATTEMPTS = 50


def work_folder(output: Path) -> Path:
    """Where a run keeps what is not published: beside the output, never in it."""
    real = Path(os.path.realpath(output))
    return real.parent / f".{real.name}{WORK_SUFFIX}"


def locate(path: Path) -> Path | None:
    """The folder that holds the result published at `path`, if there is one.

    Between the two renames of publishing, and after a kill there, it is in the work folder.
    """
    for _ in range(3):  # A writer may close the gap between two of these looks.
        if is_ours(path):
            return path
        if not path.exists() and is_ours(aside := work_folder(path) / "old"):
            return aside
    return None


class Snapshot:
    """Every file of one published folder, held open. Each is checked before its first use."""

    def __init__(self, path: str | os.PathLike[str], kind: Kind | None = None) -> None:
        self.path = Path(path)
        self._handles: dict[str, int] = {}
        self._checked: set[str] = set()
        self._restored: dict[str, int] = {}
        weakref.finalize(self, _close, self._restored)
        weakref.finalize(self, _close, self._handles)
        self.manifest = self._hold(kind or "store or model")
        if kind not in (None, self.manifest.kind):
            raise InputError(f"{self.path} is a {self.manifest.kind}, but a {kind} is needed here.")

    def __contains__(self, name: str) -> bool:
        return name in self.manifest.files

    def _hold(self, wanted: str) -> Manifest:
        for _ in range(_ATTEMPTS):
            _close(self._handles)
            folder = locate(self.path)
            if folder is None:
                cause = f"it has no {MANIFEST} of topiccli's"
                cause = cause if self.path.exists() else "it does not exist"
                raise InputError(f"{self.path} is not a {wanted}: {cause}.")
            try:
                with (folder / MANIFEST).open("rb") as file:
                    manifest = parse_manifest(file.read(), self.path)
                    for name in manifest.files:
                        with suppress(FileNotFoundError):
                            self._handles[name] = os.open(folder / name, os.O_RDONLY)
                    # The same manifest is still there, so every file came from one folder.
                    if os.path.samestat(os.fstat(file.fileno()), (folder / MANIFEST).stat()):
                        return manifest
            except FileNotFoundError:
                continue
            except PermissionError as error:
                raise InputError(f"{error.filename}: {error.strerror}.") from None
        raise RunError(f"{self.path} keeps being replaced while it is read. Try again.")

    def problem(self, name: str, *, content: bool = True) -> str | None:
        """How a file differs from the manifest, by its size and, if asked, its content."""
        if name not in self._handles:
            return f"{name} is missing"
        entry, size = self.manifest.files[name], os.fstat(self._handles[name]).st_size
        if size != entry.bytes:
            cause = "truncated" if size < entry.bytes else "too long"
            return f"{name} is {cause} ({size:,} bytes, not {entry.bytes:,})"
        if content and name not in self._checked:
            if (
                hashlib.file_digest(_reader(self._handles[name]), "sha256").hexdigest()
                != entry.sha256
            ):
                return f"{name} has changed since it was written"
            self._checked.add(name)
        return None

    def is_intact(self) -> bool:
        return not any(map(self.problem, self.manifest.files))

    def require(self, name: str, *, content: bool = True) -> None:
        """Files for people are let off: `open` deals with those that a command needs."""
        if name not in FOR_PEOPLE and (problem := self.problem(name, content=content)):
            raise DamagedError(self.path, problem)

    def open(self, name: str) -> io.BufferedReader:
        self.require(name)
        if name not in self._restored and (problem := self.problem(name)):
            self._restore(name, problem)
        return _reader(self._restored.get(name) or self._handles[name])

    def _restore(self, name: str, problem: str) -> None:
        handle, wanted = self._handles.get(name), self.manifest.files[name].sha256
        if handle is None or (file := restored(lambda: _reader(handle), wanted)) is None:
            raise DamagedError(
                self.path, f"{problem}, and this command needs its rows as they were"
            )
        with file:
            self._restored[name] = os.dup(file.fileno())
        hint = " To group by a column of your own, train with --metadata FILE."
        log.warning(
            "%s was edited, and is read as it was written.%s",
            self.path / name,
            hint if name == "documents.csv" else "",
        )

    def buffer(self, name: str) -> mmap.mmap:
        self.require(name)
        return mmap.mmap(self._handles[name], 0, access=mmap.ACCESS_READ)

    def files(self) -> Files:
        """Their sizes are checked now, and each one's content before its first use."""
        for name in self.manifest.files:
            self.require(name, content=False)
        return Files({name: _Published(self, name) for name in self.manifest.files})


class _Published(NamedTuple):
    snapshot: Snapshot
    name: str

    def open(self) -> io.BufferedReader:
        return self.snapshot.open(self.name)

    def buffer(self) -> mmap.mmap:
        return self.snapshot.buffer(self.name)


def _reader(handle: int) -> io.BufferedReader:
    return io.BufferedReader(_Cursor(handle), 2**18)


class _Cursor(io.RawIOBase):
    """A read position of its own in a file that other readers share."""

    def __init__(self, handle: int) -> None:
        self._handle, self._position = os.dup(handle), 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        size = os.preadv(self._handle, [buffer], self._position)
        self._position += size
        return size

    def close(self) -> None:
        if not self.closed:
            os.close(self._handle)
        super().close()


def _close(handles: dict[str, int]) -> None:
    while handles:
        os.close(handles.popitem()[1])
