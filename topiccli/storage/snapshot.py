"""Reading a store or model whole, even while another run replaces it."""

import hashlib
import mmap
import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from topiccli.errors import InputError, RunError
from topiccli.storage import privacy
from topiccli.storage.blobs import Blob, Files
from topiccli.storage.files import WORK_SUFFIX
from topiccli.storage.layout import Owner, owned_by
from topiccli.storage.manifest import (
    MANIFEST,
    DamagedError,
    Kind,
    Manifest,
    is_ours,
    parse_manifest,
)
from topiccli.storage.moving import naming_open_files, patiently
from topiccli.storage.pinned import pin

_ATTEMPTS = 50


def work_folder(output: Path) -> Path:
    """Return where a run keeps what is not published: beside the output, never in it."""
    real = Path(os.path.realpath(output))
    return real.parent / f".{real.name}{WORK_SUFFIX}"


def locate(path: Path) -> Path | None:
    """Return the folder that holds the result published at `path`, if there is one.

    Between the two renames of publishing, and after a kill there, it is in the work folder.
    """
    for _ in range(3):  # A writer may close the gap between two of these looks.
        if is_ours(path):
            return path
        if not path.exists() and is_ours(aside := work_folder(path) / "old"):
            return aside
    return None


class Snapshot:
    """Every file of one published folder, as it was at one moment.

    Each file is checked against the manifest before its first use.
    """

    def __init__(self, path: str | os.PathLike[str], kind: Kind | None = None) -> None:
        self.path = Path(path)
        self._contents: dict[str, Blob] = {}
        self._statuses: dict[str, os.stat_result] = {}
        self._checked: set[str] = set()
        self.manifest = self._open_all(kind or "store or model")
        if kind not in (None, self.manifest.kind):
            raise InputError(f"{self.path} is a {self.manifest.kind}, but a {kind} is needed here.")
        self.restrictions = privacy.restrictions_of(self._statuses.values(), [str(self.path)])
        privacy.note(self.restrictions)

    def __contains__(self, name: str) -> bool:
        return name in self.manifest.files

    def _open_all(self, wanted: str) -> Manifest:
        """Open the files, and return their manifest."""
        for _ in range(_ATTEMPTS):
            folder = locate(self.path)
            if folder is None:
                cause = f"it has no {MANIFEST} of topiccli's"
                cause = cause if self.path.exists() else "it does not exist"
                raise InputError(f"{self.path} is not a {wanted}: {cause}.")
            try:
                with naming_open_files(folder):
                    if manifest := patiently(partial(self._pin_all, folder)):
                        return manifest
            except FileNotFoundError:
                continue
            except PermissionError as error:
                raise InputError(f"{error.filename}: {error.strerror}.") from None
        raise RunError(f"{self.path} keeps being replaced while it is read. Try again.")

    def _pin_all(self, folder: Path) -> Manifest | None:
        """Open a folder's files. Return their manifest, or None if it was replaced meanwhile."""
        self._contents.clear()
        self._statuses.clear()
        with (folder / MANIFEST).open("rb") as file:
            manifest = parse_manifest(file.read(), self.path)
            for name in manifest.files:
                with suppress(FileNotFoundError):
                    self._contents[name], self._statuses[name] = pin(folder / name)
            is_there = os.path.samestat(os.fstat(file.fileno()), (folder / MANIFEST).stat())
            return manifest if is_there else None

    def problem(self, name: str, *, content: bool = True) -> str | None:
        """Return how a file differs from the manifest, by its size and, if asked, its content."""
        if name not in self._contents:
            return f"{name} is missing"
        entry = self.manifest.files[name]
        size = self._statuses[name].st_size
        if size != entry.bytes:
            cause = "truncated" if size < entry.bytes else "too long"
            return f"{name} is {cause} ({size:,} bytes, not {entry.bytes:,})"
        if content and name not in self._checked:
            file: Any = self._contents[name].open()
            if hashlib.file_digest(file, "sha256").hexdigest() != entry.sha256:
                return f"{name} has changed since it was written"
            self._checked.add(name)
        return None

    def is_intact(self) -> bool:
        return not any(map(self.problem, self.manifest.files))

    def blob(self, name: str) -> Blob:
        """Return a file, or raise if it is not what the manifest says."""
        if problem := self.problem(name):
            raise DamagedError(self.path, problem)
        return self._contents[name]

    def files(self) -> Files:
        """Return the files. Sizes are checked here, and each one's content before its first use.

        Whatever has become of the files for people, the folder still opens.
        """
        for_people = owned_by(Owner.PEOPLE)
        for name in self.manifest.files:
            if name not in for_people and (problem := self.problem(name, content=False)):
                raise DamagedError(self.path, problem)
        return Files({name: _Published(self, name) for name in self.manifest.files})


class _Published(NamedTuple):
    snapshot: Snapshot
    name: str

    def open(self) -> IO[bytes]:
        return self.snapshot.blob(self.name).open()

    def buffer(self) -> bytes | mmap.mmap:
        return self.snapshot.blob(self.name).buffer()
