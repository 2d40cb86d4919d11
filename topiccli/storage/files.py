"""Writing files: aside, then renamed into place, and with errors that name the user's path."""

import errno
import os
import shutil
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from topiccli.errors import InputError

WORK_SUFFIX = ".topiccli"
_STAMP = "user.topiccli"

committed = threading.Event()
"""Set once a result starts to replace the old one. From then on a command must not fail."""


def commit(target: Path) -> None:
    if not any(folder.name.endswith(WORK_SUFFIX) for folder in target.parents):
        committed.set()


@contextmanager
def replacing(*paths: Path, stamped: bool = False) -> Iterator[list[Path]]:
    """Give an empty draft for each path. They replace the paths only if the block succeeds.

    Links and permissions stay. A `stamped` file carries its checksum, for `is_unedited`.
    """
    targets = [Path(os.path.realpath(path)) for path in paths]
    drafts: list[Path] = []
    try:
        with naming(paths[0] if len(paths) == 1 else paths[0].parent):
            for path, target in zip(paths, targets, strict=True):
                name = f".{target.name[:40]}.{os.urandom(6).hex()}{WORK_SUFFIX}"
                with writable(path):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.with_name(name).touch()
                drafts.append(target.with_name(name))
            yield drafts
            for draft, target in zip(drafts, targets, strict=True):
                if stamped:
                    with suppress(OSError, AttributeError):  # Not every system has attributes.
                        os.setxattr(draft, _STAMP, _checksum(draft))
                with suppress(FileNotFoundError):
                    shutil.copymode(target, draft)
            commit(targets[0])
            for draft, target in zip(drafts, targets, strict=True):
                draft.replace(target)
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)


def is_unedited(path: Path) -> bool | None:
    """Whether a stamped file is still as it was written; None if it has no stamp."""
    try:
        return os.getxattr(path, _STAMP) == _checksum(path)
    except (OSError, AttributeError):
        return None


@contextmanager
def writable(path: Path) -> Iterator[None]:
    """A place that can take no file is bad usage, and no failure of the run."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise InputError(f"{path}: cannot write there: {error.strerror}.") from None


@contextmanager
def naming(output: Path) -> Iterator[None]:
    """The system reports a full disk with no file name, or with a draft's. Name the output."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) and (
            error.filename is None or WORK_SUFFIX in str(error.filename)
        ):
            error.filename = str(output)
        raise


def _checksum(path: Path) -> bytes:
    total = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            total = zlib.crc32(block, total)
        return f"{file.tell()} {total:08x}".encode()


def vocabularies_of(counts: Path) -> list[Path]:
    """Where a file of counts may have its words. The first that exists holds them."""
    plain = counts.with_suffix("") if counts.suffix.lower() in (".gz", ".bz2", ".xz") else counts
    names = [f"{counts.name}.vocab", f"{plain.name}.vocab", f"{plain.stem}.vocab"]
    names += [f"vocab.{plain.name.removeprefix('docword.')}", "vocab.txt"]
    return [counts.with_name(name) for name in names]
