"""Locks between runs. The system frees a lock when its holder ends, however it ends."""

import os
import platform
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from topiccli.errors import BusyError, InputError
from topiccli.runtime import system
from topiccli.storage import privacy
from topiccli.storage.files import WORK_SUFFIX, naming, writable
from topiccli.storage.moving import BRIEF_SECONDS, patiently, remove_folder

FOLDER_LOCK = f"{WORK_SUFFIX}.lock"


@contextmanager
def hold(work: Path, output: Path) -> Iterator[None]:
    """Lock and create the work folder of an output, as private as the inputs that get opened.

    Success removes the folder. Failure keeps what was put in it.
    """
    holder = work / "holder"
    with naming(output), _claimed(work, holder, output), privacy.tracking() as tracker:
        try:
            with writable(work if work.exists() else output):
                work.mkdir(exist_ok=True)
                holder.unlink(missing_ok=True)
                note = f"process {os.getpid()} on {platform.node()}, since {now()}"
                holder.write_text(note, "utf-8")
            tracker.watch(work)
            yield
            remove_folder(work)
        finally:
            with suppress(OSError):
                holder.unlink(missing_ok=True)
                work.rmdir()


@contextmanager
def folder_locked(folder: Path) -> Iterator[None]:
    """Wait for the turn to replace files in a folder. The lock file goes when the turn ends.

    A file system that has no locks can still be written to, without this protection.
    """
    lock = folder / FOLDER_LOCK
    with ExitStack() as stack:
        with suppress(OSError):
            # The last holder may have removed the file that this run waited on.
            while not _is_at(stack.enter_context(locked(lock, wait=True)), lock):
                stack.close()
        try:
            yield
        finally:
            if system.HOLDS_OPEN_FILES:  # It can go only once it is closed, and nobody waits on it.
                stack.close()
            with suppress(OSError):
                lock.unlink()


@contextmanager
def locked(lock: Path, *, wait: bool = False) -> Iterator[int]:
    """Hold a lock file, and give its descriptor. Raise `BlockingIOError` if another run has it.

    `filelock.FileLock` would refuse a free lock file that belongs to another user.
    """
    from filelock import lock_descriptor, unlock_descriptor

    descriptor = patiently(lambda: _open(lock), BRIEF_SECONDS)
    try:
        if not lock_descriptor(descriptor, blocking=wait):
            raise BlockingIOError
        try:
            yield descriptor
        finally:
            unlock_descriptor(descriptor)  # A forked child may still have the descriptor.
    finally:
        os.close(descriptor)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@contextmanager
def _claimed(work: Path, holder: Path, output: Path) -> Iterator[None]:
    """Hold the lock of a work folder, or say who does."""
    lock = Path(f"{work}.lock")
    with writable(output):
        lock.parent.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):
        if os.path.lexists(lock) and not _can_open(lock) and not holder.exists():
            lock.unlink()  # Another user left it, and no run shows behind it.
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(lock))
        except BlockingIOError:
            who = _who(holder)
            raise BusyError(f"{output} is held by {who}. Try again when it ends.") from None
        except OSError as error:
            if not os.path.lexists(lock):
                with writable(output):
                    raise
            raise InputError(
                f"{output}: its lock file {lock} cannot be used: {error.strerror}."
                " If no run is at work, remove it."
            ) from None
        yield


def _open(lock: Path) -> int:
    """Return a descriptor of the lock file. Reading is enough to lock another user's."""
    if lock.is_symlink() or lock.is_fifo():
        raise FileExistsError(0, "it is not an ordinary file")
    if not lock.exists():
        with suppress(FileExistsError):
            descriptor = os.open(lock, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o666)
            with suppress(OSError):
                lock.chmod(lock.stat().st_mode | 0o444)
            return descriptor
    try:
        return os.open(lock, os.O_RDWR)
    except PermissionError:
        return os.open(lock, os.O_RDONLY)
    except FileNotFoundError:  # Its holder has just removed it.
        return _open(lock)


def _can_open(lock: Path) -> bool:
    try:
        os.close(_open(lock))
    except OSError:
        return False
    return True


def _is_at(descriptor: int, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), path.stat())
    except FileNotFoundError:
        return False


def _who(note: Path) -> str:
    for _ in range(10):  # The holder writes its note just after it takes the lock.
        with suppress(OSError):
            if text := note.read_text("utf-8"):
                return text
        time.sleep(0.02)
    return "another run"
