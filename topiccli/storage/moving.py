"""Renaming, sharing and deleting files, also where an open file refuses all three, as on Windows.

topiccli itself never stands in the way there: what it keeps open is a private copy. Another
program, such as a virus scanner or Excel, is given a moment to let go, and then its file is named.
"""

import os
import shutil
import stat
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeVar

from topiccli.errors import BusyError
from topiccli.runtime import system

Result = TypeVar("Result")

PATIENCE_SECONDS = 5.0
BRIEF_SECONDS = 0.5
"""Enough for another run to finish renaming or deleting a file."""
_SHARING_VIOLATION = 32


def patiently(action: Callable[[], Result], seconds: float | None = None) -> Result:
    """Return the result of an action, trying again for a while if an open file may be refusing."""
    deadline = time.monotonic() + (PATIENCE_SECONDS if seconds is None else seconds)
    while system.HOLDS_OPEN_FILES and time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(0.02)
    return action()


@contextmanager
def to_keep(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """Give an unread file, or a copy, that can stay open or mapped while its folder is replaced."""
    if not system.HOLDS_OPEN_FILES:
        yield file
        return
    with tempfile.TemporaryFile(prefix="topiccli-") as copy:
        shutil.copyfileobj(file, copy, 2**20)
        copy.flush()
        yield copy


def link(source: str | Path, target: str | Path) -> bool:
    """Give a file a second name, and return True; or return False if it has to be copied."""
    if system.HOLDS_OPEN_FILES:  # Whoever holds one name would hold both.
        return False
    try:
        os.link(source, target, follow_symlinks=False)
    except (OSError, NotImplementedError):
        return False
    return True


def move(source: Path, target: Path) -> None:
    """Rename a folder, or a file in place of any that is there."""
    if system.HOLDS_OPEN_FILES and target.is_file():
        _allow_writing(target)
    try:
        with naming_open_files(source, target):
            patiently(lambda: source.replace(target))
    except PermissionError:
        if not system.HOLDS_OPEN_FILES or not source.is_dir():
            raise
        raise BusyError(
            f"{system.relative_path(source)} cannot be renamed, so nothing was replaced. Close any"
            " program or terminal that is using it, check that you may change it, and run again."
        ) from None


def wait_until_free(file: Path) -> None:
    """Return once no program holds a file, so that it can be replaced."""
    if system.HOLDS_OPEN_FILES:
        with naming_open_files(file):
            patiently(lambda: _refuse_if_open(file))


def remove_folder(folder: Path) -> None:
    """Delete as much of a folder as can be deleted."""
    shutil.rmtree(folder, ignore_errors=True)
    if system.HOLDS_OPEN_FILES and folder.exists():
        for path in (folder, *folder.rglob("*")):
            _allow_writing(path)
        with suppress(OSError):
            patiently(lambda: shutil.rmtree(folder), BRIEF_SECONDS)
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def naming_open_files(*paths: Path) -> Iterator[None]:
    """Blame a refusal on a file among or inside the paths, if one is open. Windows names none."""
    try:
        yield
    except PermissionError:
        inside = (file for path in paths for file in (path, *path.rglob("*")))
        for file in inside if system.HOLDS_OPEN_FILES else ():
            try:
                _refuse_if_open(file)
            except PermissionError:
                raise BusyError(
                    f"{system.relative_path(file)} is open in another program, so nothing was"
                    " changed. Close it and run again."
                ) from None
        raise


def _refuse_if_open(file: Path) -> None:
    """Raise `PermissionError` if this is a file that some program has open."""
    try:
        if file.is_file():
            file.replace(file)  # This changes nothing, but is refused like any other rename.
    except OSError as error:
        if getattr(error, "winerror", None) == _SHARING_VIOLATION:
            raise


def _allow_writing(path: Path) -> None:
    """Clear the read-only mark, which on Windows also forbids replacing and deleting."""
    with suppress(OSError):
        if not path.is_symlink() and not os.access(path, os.W_OK):
            path.chmod(path.stat().st_mode | stat.S_IWRITE)
