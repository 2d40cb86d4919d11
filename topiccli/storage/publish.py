"""Writing a store or model: one writer at a time, written aside, published whole."""

import os
import platform
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from topiccli.errors import InputError
from topiccli.runtime.extras import shaping_libraries
from topiccli.runtime.system import is_same_path, sync
from topiccli.storage import privacy
from topiccli.storage.files import commit
from topiccli.storage.layout import Owner, owned_by
from topiccli.storage.locks import hold, now
from topiccli.storage.manifest import (
    FORMAT_VERSION,
    MANIFEST,
    RUN,
    DamagedError,
    Kind,
    Manifest,
    describe_file,
    is_ours,
    parse_manifest,
    to_json,
)
from topiccli.storage.moving import move, naming_open_files, patiently, remove_folder
from topiccli.storage.snapshot import Snapshot, work_folder
from topiccli.storage.user_files import carry_over, is_empty
from topiccli.version import __version__

_LIBRARIES = ("numpy", "numba", "llvmlite", "scipy")


class Output:
    """An output path that this process holds. Get one from `claim`.

    Files go to `staged`, `seal` adds their manifest, and `publish` puts them at `path`. `scratch`
    is emptied when the run ends; anything else in `work`, such as a checkpoint, outlives a run
    that fails and goes when one succeeds.
    """

    def __init__(self, path: Path, kind: Kind) -> None:
        self.path = path
        self.kind = kind
        self.work = work_folder(path)
        self.staged = self.work / "new"
        # On Windows, the traceback of an earlier run in this process may still hold its scratch.
        self.scratch = self.work / f"scratch-{os.urandom(4).hex()}"
        self._target = Path(os.path.realpath(path))
        self._aside = self.work / "old"  # where the old result lies during the swap
        self._started = time.monotonic()

    def current(self) -> Snapshot | None:
        """Return what is published, if it is whole. A model's files for people may be edited."""
        if not is_ours(self._target):
            return None
        try:
            snapshot = Snapshot(self.path)
        except DamagedError:
            return None
        may_differ = owned_by(Owner.PEOPLE) if self.kind == "model" else []
        needed = snapshot.manifest.files.keys() - may_differ
        return None if any(map(snapshot.problem, needed)) else snapshot

    def publish(self, run: dict[str, Any], retire: dict[str, str] | None = None) -> None:
        """Replace the output with `staged`. `retire` renames files that the user put in it."""
        seconds = run.get("seconds", {}) | {"total": time.monotonic() - self._started}
        facts = {"finished": now(), **run, "seconds": seconds, "versions": versions()}
        (self.staged / RUN).write_bytes(to_json(facts))
        for file in self.staged.iterdir():
            patiently(partial(sync, file))
        self._check_replaceable()
        if self._target.exists():
            shutil.copymode(self._target, self.staged)
        self._restrict(self.staged, os.listdir(self.staged))  # noqa: PTH208
        if self._target.exists():
            with naming_open_files(self._target):
                carry_over(self.path, self.old_manifest(), self.staged, retire or {})
        sync(self.staged)
        commit(self._target)
        if self._target.exists():
            move(self._target, self._aside)
        move(self.staged, self._target)
        with suppress(OSError):  # The result is there; a folder may be writable and not readable.
            sync(self._target.parent)

    def set_aside(self) -> Path:
        """Copy what is published, whole, to a free name beside it. Return that name."""
        names = (f"{self._target.name}.old-{number}" for number in count(1))
        kept = next(path for path in map(self._target.with_name, names) if not path.exists())
        draft = self.scratch / "aside"
        shutil.copytree(self._target, draft, symlinks=True)
        for file in draft.iterdir():
            if file.is_file():
                sync(file)
        with privacy.tracking() as tracker:
            tracker.restrict([draft, *draft.iterdir()], kept)
        move(draft, kept)
        return kept

    def _restrict(self, folder: Path, names: list[str]) -> None:
        """Make a folder and these files in it no more readable than the run's inputs."""
        with privacy.tracking() as tracker:
            if tracker.restrict([folder, *(folder / name for name in names)], self._target):
                privacy.report_restricted(self.path)

    def _restrict_published(self) -> None:
        """Restrict a result that is up to date, as its input may have become less readable."""
        if manifest := self.old_manifest():
            self._restrict(self._target, [MANIFEST, RUN, *manifest.files])

    def _check_replaceable(self) -> None:
        target = self._target
        if os.path.ismount(target) or is_same_path(target, Path.cwd()):
            raise InputError(
                f"{self.path} is a mount point or the current folder, which cannot be replaced"
                " whole. Name a folder inside it."
            )
        if not target.exists():
            return
        if not target.is_dir() or (not is_ours(target) and not is_empty(target)):
            raise InputError(
                f"{self.path} exists and topiccli did not write it, so it is left alone."
                " Name a new or empty folder."
            )
        manifest = self.old_manifest()
        if manifest and manifest.kind != self.kind:
            raise InputError(f"{self.path} holds a {manifest.kind}. Name another output.")

    def old_manifest(self) -> Manifest | None:
        """Return the manifest of what is published, if there is one that can be read."""
        with suppress(FileNotFoundError, DamagedError):
            return parse_manifest((self._target / MANIFEST).read_bytes(), self.path)
        return None

    def _tidy(self) -> None:
        """Undo a half-done swap and clear what any run, even a killed one, has left."""
        if self._aside.exists() and not self._target.exists():
            move(self._aside, self._target)
        with suppress(OSError):
            # Without its manifest a half-deleted folder can never be taken for a result.
            patiently((self._aside / MANIFEST).unlink)
        for folder in (self._aside, self.staged, *self.work.glob("scratch*")):
            remove_folder(folder)


@contextmanager
def claim(path: str | os.PathLike[str], kind: Kind) -> Iterator[Output]:
    """Hold `path` against other runs. Leaving without `publish` leaves it as it was."""
    output = Output(Path(path), kind)
    output._check_replaceable()
    with hold(output.work, output.path):
        output._tidy()
        output.staged.mkdir()
        output.scratch.mkdir()
        try:
            yield output
            if output.staged.exists():
                output._restrict_published()
        finally:
            output._tidy()


def seal(
    folder: Path,
    kind: Kind,
    sizes: dict[str, int],
    fingerprints: dict[str, str],
    details: dict[str, Any],
) -> None:
    """Write the manifest of the files now in `folder`."""
    files = {file.name: describe_file(file) for file in sorted(folder.iterdir(), key=str)}
    manifest = Manifest(
        tool="topiccli",
        kind=kind,
        format_version=FORMAT_VERSION,
        release=__version__,
        sizes=sizes,
        fingerprints=fingerprints,
        details=details,
        files=files,
    )
    (folder / MANIFEST).write_bytes(to_json(manifest))


def versions() -> dict[str, str]:
    """Return the versions of Python, topiccli and the libraries that can shape a result."""
    found = {name: getattr(sys.modules.get(name), "__version__", None) for name in _LIBRARIES}
    known = {name: str(version) for name, version in found.items() if version}
    return {
        "topiccli": __version__,
        "python": platform.python_version(),
        **known,
        **shaping_libraries(),
    }
