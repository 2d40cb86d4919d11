"""No output is more readable than the inputs that it was made from.

Code that opens a user's data calls `note_files`. Code that writes runs inside `tracking`, and has
the tracker take from its output the permissions that any of those inputs lacks.
"""

import logging
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

log = logging.getLogger(__name__)


class Restriction(NamedTuple):
    """One reason why not everyone can read an input."""

    group: int | None  # the one group that still can, if there is one
    folder: str | None = None  # the folder that keeps others out; None if a file's own mode does


Restrictions = frozenset[Restriction]


def restrictions_of(files: Iterable[os.stat_result], folders: Iterable[str]) -> Restrictions:
    """Return who is kept from these files, and from these folders by them or their parents."""
    found = {_restriction(status) for status in files if stat.S_ISREG(status.st_mode)}
    for folder in {above for each in folders for above in _with_parents(each)}:
        with suppress(OSError):
            found.add(_restriction(Path(folder).stat(), folder))
    return frozenset(each for each in found if each is not None)


def restrictions_of_files(files: Iterable[str | int]) -> Restrictions:
    """Return who is kept from these paths or descriptors. A pipe says nothing of its source."""
    statuses: dict[tuple[int, int], os.stat_result] = {}  # one for each mode and group
    folders = set()
    for file in files:
        try:
            status, path = _followed(file)
        except OSError:  # Whoever reads the file reports what is wrong with it.
            continue
        if stat.S_ISREG(status.st_mode):
            statuses[status.st_mode, status.st_gid] = status
            folders.add(os.path.dirname(path))  # noqa: PTH120
    return restrictions_of(statuses.values(), folders)


class Tracker:
    """The restrictions of every input that a run has opened so far."""

    def __init__(self) -> None:
        self._restrictions: Restrictions = frozenset()
        self._work_folders: list[Path] = []

    def add(self, restrictions: Restrictions) -> None:
        if not restrictions <= self._restrictions:
            self._restrictions |= restrictions
            for folder in self._work_folders:
                self.restrict([folder], folder.parent)

    def watch(self, work_folder: Path) -> None:
        """Restrict a folder of unfinished work, and again whenever an input is added."""
        self._work_folders.append(work_folder)
        self.restrict([work_folder], work_folder.parent)

    def restrict(self, paths: Iterable[Path], destination: Path) -> bool:
        """Take permissions from what will lie in a folder. Return whether any had to go."""
        groups = self._groups_for(destination)
        if not groups:
            return False
        has_changed = False
        for path in paths:
            if path.is_symlink():  # What it leads to is not the output's to change.
                continue
            # Some file systems have no modes, and another user's file is theirs to protect.
            with suppress(OSError):
                status = path.stat()
                allowed = stat.S_IRWXU | stat.S_ISGID
                if groups == {status.st_gid}:
                    allowed |= stat.S_IRWXG
                if stat.S_IMODE(status.st_mode) & ~allowed:
                    path.chmod(status.st_mode & allowed)
                    has_changed = True
        return has_changed

    def _groups_for(self, destination: Path) -> set[int | None]:
        """Return the group of each restriction that the destination's own folders do not impose."""
        if not self._restrictions:
            return set()
        around_output = restrictions_of([], [str(destination)])
        # A folder around both input and output keeps the same people from each.
        only_input = self._restrictions - around_output
        only_output = {each.group for each in around_output - self._restrictions}
        groups = set()
        for each in only_input:
            is_matched = None in only_output or each.group in only_output
            if each.folder is None or not is_matched:
                groups.add(each.group)
        return groups


_tracker: ContextVar[Tracker | None] = ContextVar("tracker", default=None)


@contextmanager
def tracking() -> Iterator[Tracker]:
    """Collect the inputs that are opened in the block. A block inside another shares them."""
    tracker = _tracker.get() or Tracker()
    token = _tracker.set(tracker)
    try:
        yield tracker
    finally:
        _tracker.reset(token)


def note(restrictions: Restrictions) -> None:
    """Have the outputs of the run obey these restrictions."""
    if tracker := _tracker.get():
        tracker.add(restrictions)


def note_files(files: Iterable[str | int]) -> None:
    """Have the outputs of the run be no more readable than these paths or descriptors."""
    if tracker := _tracker.get():
        tracker.add(restrictions_of_files(files))


def report_restricted(output: Path) -> None:
    log.info("%s is closed to those who cannot read its input. Use chmod to share it.", output)


def _followed(file: str | int) -> tuple[os.stat_result, str]:
    """Return the status and path of a file, or of what a link or a descriptor leads to."""
    if isinstance(file, int):
        return os.fstat(file), os.path.realpath(f"/dev/fd/{file}")
    status = os.lstat(file)
    if stat.S_ISLNK(status.st_mode):
        return Path(file).stat(), os.path.realpath(file)
    return status, file


def _restriction(status: os.stat_result, folder: str | None = None) -> Restriction | None:
    """Return who may not read a file or enter a folder, or None if everyone may."""
    by_group = stat.S_IXGRP if folder else stat.S_IRGRP
    by_others = stat.S_IXOTH if folder else stat.S_IROTH
    if not status.st_mode & by_group:
        return Restriction(None, folder)
    if not status.st_mode & by_others:
        return Restriction(status.st_gid, folder)
    return None


def _with_parents(folder: str) -> list[str]:
    real = Path(os.path.realpath(folder))
    return [str(each) for each in (real, *real.parents)]
