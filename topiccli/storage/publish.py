"""Writing a store or model: one writer at a time, written aside, published whole."""

import logging
import os
import platform
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from topiccli.errors import InputError
from topiccli.runtime.extras import shaping_libraries
from topiccli.storage import privacy
from topiccli.storage.files import WORK_SUFFIX, commit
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
from topiccli.storage.snapshot import Snapshot, work_folder
from topiccli.version import __version__

log = logging.getLogger(__name__)
_LIBRARIES = ("numpy", "numba", "llvmlite", "scipy")
_CLUTTER = {".ds_store", ".localized", "icon\r", "thumbs.db", "ehthumbs.db", "desktop.ini"}
_CLUTTER |= {".directory", ".gitkeep", ".keep", ".gitignore"}
"""What a file manager or Git keeps in a folder that its user thinks of as empty."""


class Output:
    """An output path that this process holds. Get one from `claim`.

    Files go to `staged`, `seal` adds their manifest, and `publish` puts them at `path`. `scratch`
    is emptied when the run ends; anything else in `work`, such as a checkpoint, outlives a run
    that fails and goes when one succeeds.
    """

    def __init__(self, path: Path, kind: Kind) -> None:
        self.path, self.kind = path, kind
        self.work = work_folder(path)
        self.staged, self.scratch = self.work / "new", self.work / "scratch"
        self._target, self._aside = Path(os.path.realpath(path)), self.work / "old"
        self._started = time.monotonic()

    def current(self) -> Snapshot | None:
        """What is published now, if it is whole. A model's files for people may be edited."""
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
            sync(file)
        self._check_replaceable()
        if self._target.exists():
            shutil.copymode(self._target, self.staged)
        self._restrict(self.staged, os.listdir(self.staged))  # noqa: PTH208
        if self._target.exists():
            self._carry_user_files(retire or {})
        sync(self.staged)
        commit(self._target)
        if self._target.exists():
            self._target.rename(self._aside)
        self.staged.rename(self._target)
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
        draft.rename(kept)
        return kept

    def _restrict(self, folder: Path, names: list[str]) -> None:
        """Make a folder and these files in it no more readable than the run's inputs."""
        with privacy.tracking() as tracker:
            if tracker.restrict([folder, *(folder / name for name in names)], self._target):
                privacy.report_restricted(self.path)

    def _restrict_published(self) -> None:
        """A result that is up to date may still be more readable than its input has become."""
        if manifest := self.old_manifest():
            self._restrict(self._target, [MANIFEST, RUN, *manifest.files])

    def _check_replaceable(self) -> None:
        target = self._target
        if os.path.ismount(target) or target == Path.cwd():
            raise InputError(
                f"{self.path} is a mount point or the current folder, which cannot be replaced"
                " whole. Name a folder inside it."
            )
        if not target.exists():
            return
        if not target.is_dir() or (not is_ours(target) and not _is_empty(target)):
            raise InputError(
                f"{self.path} exists and topiccli did not write it, so it is left alone."
                " Name a new or empty folder."
            )
        manifest = self.old_manifest()
        if manifest and manifest.kind != self.kind:
            raise InputError(f"{self.path} holds a {manifest.kind}. Name another output.")

    def old_manifest(self) -> Manifest | None:
        with suppress(FileNotFoundError, DamagedError):
            return parse_manifest((self._target / MANIFEST).read_bytes(), self.path)
        return None

    def _carry_user_files(self, retire: dict[str, str]) -> None:
        """Link or copy them into `staged`, so that the old folder stays whole until the swap."""
        manifest = self.old_manifest()
        ours = {MANIFEST, RUN, *(manifest.files if manifest else os.listdir(self.staged))}  # noqa: PTH208
        for name, written in manifest.files.items() if manifest else ():
            file = self._target / name
            if file.suffix != ".npy" and file.is_file() and describe_file(file) != written:
                ours.remove(name)
                retire = retire | {name: f"{file.stem}.edited{file.suffix}"}
        entries = sorted(
            self._target.iterdir(), key=lambda entry: (entry.name not in retire, entry)
        )
        for entry in entries:
            if entry.name in ours:
                continue
            kept = self.staged / retire.get(entry.name, entry.name)
            while os.path.lexists(kept):
                kept = kept.with_name(kept.name + ".kept")
            if kept.name != entry.name:
                log.warning("%s: your %s is now %s.", self.path, entry.name, kept.name)
            if entry.is_dir() and not entry.is_symlink():
                shutil.copytree(entry, kept, symlinks=True, copy_function=_link_or_copy)
            else:
                _link_or_copy(entry, kept)

    def _tidy(self) -> None:
        """Undo a half-done swap and clear what any run, even a killed one, has left."""
        if self._aside.exists() and not self._target.exists():
            self._aside.rename(self._target)
        with suppress(OSError):
            # Without its manifest a half-deleted folder can never be taken for a result.
            (self._aside / MANIFEST).unlink()
        for folder in (self._aside, self.staged, self.scratch):
            shutil.rmtree(folder, ignore_errors=True)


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
    files = {file.name: describe_file(file) for file in sorted(folder.iterdir())}
    manifest = Manifest(
        "topiccli", kind, FORMAT_VERSION, __version__, sizes, fingerprints, details, files
    )
    (folder / MANIFEST).write_bytes(to_json(manifest))


def sync(path: Path) -> None:
    handle = os.open(path, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def _is_empty(folder: Path) -> bool:
    def is_clutter(name: str) -> bool:
        is_hidden_work = name.startswith(".") and WORK_SUFFIX in name
        return name.lower() in _CLUTTER or name.startswith("._") or is_hidden_work

    return all(is_clutter(entry.name) for entry in folder.iterdir())


def _link_or_copy(source: str | Path, target: str | Path) -> None:
    try:
        os.link(source, target, follow_symlinks=False)
    except OSError:
        shutil.copy2(source, target, follow_symlinks=False)


def versions() -> dict[str, str]:
    found = {name: getattr(sys.modules.get(name), "__version__", None) for name in _LIBRARIES}
    known = {name: str(version) for name, version in found.items() if version}
    return {
        "topiccli": __version__,
        "python": platform.python_version(),
        **known,
        **shaping_libraries(),
    }
