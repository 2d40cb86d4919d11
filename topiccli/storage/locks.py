"""One run at a time for each output. The system frees a lock when its holder ends."""

import fcntl
import os
import platform
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from topiccli.errors import BusyError, InputError
from topiccli.storage.files import naming, writable


@contextmanager
def hold(work: Path, name: Path) -> Iterator[None]:
    """Lock and create a work folder. Success removes it; failure keeps what was put in it."""
    holder = work / "holder"
    with naming(name), _locked(Path(f"{work}.lock"), holder, name):
        try:
            with writable(work if work.exists() else name):
                work.mkdir(exist_ok=True)
                holder.unlink(missing_ok=True)
                note = f"process {os.getpid()} on {platform.node()}, since {now()}"
                holder.write_text(note, "utf-8")
            yield
            shutil.rmtree(work, ignore_errors=True)
        finally:
            with suppress(OSError):
                holder.unlink(missing_ok=True)
                work.rmdir()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@contextmanager
def _locked(lock: Path, holder: Path, name: Path) -> Iterator[None]:
    handle = _open(lock, holder, name)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BusyError(f"{name} is held by {_who(holder)}. Try again when it ends.") from None
        except OSError as error:
            raise InputError(f"{lock} cannot be locked: {error.strerror}.") from None
        try:
            yield
        finally:
            fcntl.flock(handle, fcntl.LOCK_UN)  # A forked child may still have the handle.
    finally:
        os.close(handle)


def _open(lock: Path, holder: Path, name: Path) -> int:
    """Another user's lock file is locked read-only, or replaced if no run shows behind it."""
    if os.path.lexists(lock):
        for access in (os.O_RDWR, os.O_RDONLY):
            with suppress(OSError):
                return os.open(lock, access | os.O_NOFOLLOW | os.O_NONBLOCK)
        with suppress(OSError):
            if not holder.exists():
                lock.unlink()
        if os.path.lexists(lock):
            raise InputError(
                f"{name}: its lock file {lock} cannot be opened. If no run is at work, remove it."
            )
    with writable(name):
        lock.parent.mkdir(parents=True, exist_ok=True)
        handle = os.open(lock, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    with suppress(OSError):
        os.fchmod(handle, os.fstat(handle).st_mode | 0o444)
    return handle


def _who(note: Path) -> str:
    for _ in range(10):  # The holder writes its note just after it takes the lock.
        with suppress(OSError):
            if text := note.read_text("utf-8"):
                return text
        time.sleep(0.02)
    return "another run"
