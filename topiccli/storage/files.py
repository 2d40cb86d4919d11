"""What all writing shares: the point of no return, and errors that name the user's path."""

import errno
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from topiccli.errors import InputError

WORK_SUFFIX = ".topiccli"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

committed = threading.Event()
"""Set once a result starts to replace the old one. From then on a command must not fail."""


def commit(target: Path) -> None:
    """Set `committed`, unless the target is unfinished work such as a checkpoint."""
    if not any(folder.name.endswith(WORK_SUFFIX) for folder in target.parents):
        committed.set()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft that replaces a scratch file if the block succeeds."""
    draft = path.with_name(f".{os.urandom(8).hex()}{WORK_SUFFIX}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writable(path: Path) -> Iterator[None]:
    """Report a place that can take no file as bad usage. A full disk stays a failure."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise
        raise InputError(f"{path}: cannot write there: {error.strerror}.") from None


@contextmanager
def naming(output: Path) -> Iterator[None]:
    """Name the output in a full disk's error, which has no file name or has a draft's."""
    try:
        yield
    except OSError as error:
        is_ours = error.filename is None or WORK_SUFFIX in str(error.filename)
        if error.errno in _NO_ROOM and is_ours:
            error.filename = str(output)
        raise


def vocabularies_of(counts: Path) -> list[Path]:
    """Return where a file of counts may have its words. The first that exists holds them."""
    plain = counts.with_suffix("") if counts.suffix.lower() in (".gz", ".bz2", ".xz") else counts
    names = [f"{counts.name}.vocab", f"{plain.name}.vocab", f"{plain.stem}.vocab"]
    names += [f"vocab.{plain.name.removeprefix('docword.')}", "vocab.txt"]
    return [counts.with_name(name) for name in names]
