"""All that differs between Linux, macOS and Windows."""

import errno
import mmap
import os
import re
import select
import shlex
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

WINDOWS = sys.platform == "win32"

HOLDS_OPEN_FILES = WINDOWS
"""Whether an open or mapped file, and any folder around it, can be neither renamed nor deleted."""

MAY_FORK = sys.platform == "linux"
"""A fork starts at once, where a new interpreter must import NumPy. Only Linux makes it safe."""

MOST_PROCESSES = 60 if WINDOWS else sys.maxsize
"""Windows can wait on only so many workers at once."""

STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGBREAK") if hasattr(signal, name)
]
"""The signals that ask a run to stop. Windows sends SIGBREAK for Ctrl+Break."""

PRIVATE_FOLDER_MODE = 0o777 if WINDOWS else 0o700
"""On Windows 0o700 sets an access list, which a file would keep when it leaves the folder."""

_seeking = threading.Lock()


def read_at(descriptor: int, size: int, position: int) -> bytes:
    """Return up to `size` bytes from a position in a file that other threads read too."""
    if hasattr(os, "pread"):
        return os.pread(descriptor, size, position)
    with _seeking:
        os.lseek(descriptor, position, os.SEEK_SET)
        return os.read(descriptor, size)


def map_file(descriptor: int) -> mmap.mmap:
    """Return a read-only map of a whole file. Its position stays, which Windows would rewind."""
    if not WINDOWS:
        return mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ)
    with _seeking:
        position = os.lseek(descriptor, 0, os.SEEK_CUR)
        mapped = mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ)
        os.lseek(descriptor, position, os.SEEK_SET)
        return mapped


def most_open_files() -> int:
    """Return how many files this process may have open. macOS allows 256."""
    limit = 8192 if sys.platform == "win32" else os.sysconf("SC_OPEN_MAX")
    return limit if limit > 0 else sys.maxsize


def sync(path: Path) -> None:
    """Flush a file or a folder to disk. Windows can flush only a file that it may write."""
    if WINDOWS and (path.is_dir() or not os.access(path, os.W_OK)):
        return
    descriptor = os.open(path, os.O_RDWR if WINDOWS else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def has_input_ready(descriptor: int) -> bool:
    """Return whether a pipe can be read without waiting. Raise `OSError` if that is not known."""
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        if os.isatty(descriptor):
            return msvcrt.kbhit()
        size, *_ = _winapi.PeekNamedPipe(msvcrt.get_osfhandle(descriptor))
        return bool(size)
    readable, _, _ = select.select([descriptor], [], [], 0)
    return bool(readable)


def is_closed_pipe(error: OSError) -> bool:
    """Return whether a write failed because its reader has gone. Windows calls that invalid."""
    return isinstance(error, BrokenPipeError) or (WINDOWS and error.errno == errno.EINVAL)


def is_console(descriptor: int) -> bool:
    """Return whether this is Windows' console, which takes characters and not UTF-8."""
    if not WINDOWS or not os.isatty(descriptor):
        return False
    try:
        os.get_terminal_size(descriptor)
    except (OSError, ValueError):  # NUL passes for a terminal too.
        return False
    return True


def relative_path(path: Path, start: Path = Path()) -> str:
    """Return the way from `start` to a path, with `/`. One on another drive is given in full."""
    with suppress(ValueError):
        return Path(os.path.relpath(path, start)).as_posix()
    return path.absolute().as_posix()


def is_same_path(first: str | Path, second: str | Path) -> bool:
    """Return whether two paths lead to one place, also on a disk that ignores letter case."""
    first, second = os.path.realpath(first), os.path.realpath(second)
    if first == second:
        return True
    with suppress(OSError):
        return first.casefold() == second.casefold() and Path(first).samefile(second)
    return False


def as_typed(argument: str) -> str:
    """Return an argument with `~` for the home folder expanded, which Windows' shells leave."""
    if WINDOWS and argument.startswith(("~/", "~\\")):
        return str(Path(argument).expanduser())
    return argument


def quoted(word: str) -> str:
    """Return a word as it must be typed in this system's shell."""
    if not WINDOWS:
        return shlex.quote(word)
    is_plain = re.fullmatch(r"[\w./\\:=+-]+", word)
    return word if is_plain else '"' + word.replace('"', '""') + '"'
