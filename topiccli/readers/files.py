"""One file of the input: its id, its kind as its name tells it, and where it was found."""

import os
import re
import stat
from pathlib import Path
from typing import NamedTuple

from topiccli.readers.registry import BY_EXTENSION

STDIN = "-"
# "Mr. Smith" and "report.2024" have no extension.
_ENDING = re.compile(r"(?:\.(\d?[a-z][a-z0-9_-]{0,9}~?))??(?:\.(gz|bz2|xz))?\Z")
_SHORT_FOR = {"tgz": "tar.gz", "tbz2": "tar.bz2", "txz": "tar.xz"}


class Packed(NamedTuple):
    """Where an unpacked file came from."""

    shown: str  # its path through the archive, for a message
    size: int  # of the whole archive


class Source(NamedTuple):
    id: str
    path: str  # absolute, or STDIN
    kind: str  # a key of KINDS, or "" if topiccli does not read it
    size: int | None  # None for a pipe, which can be read only once
    compression: str | None = None
    folder: str | None = None  # None unless it was found in a folder
    companion: str | None = None  # the path of a count file's words, or of a chat's users
    is_alone: bool = False  # It is the whole input.
    archive: Packed | None = None
    access: tuple[int, int] | None = None  # its mode and group, unless it is a link

    @property
    def metadata(self) -> dict[str, str]:
        """The columns that each of its documents gets."""
        return {} if self.folder is None else {"folder": self.folder}

    @property
    def shown(self) -> str:
        """The path for a message."""
        if self.archive:
            return self.archive.shown
        if self.path == STDIN:
            return "standard input"
        return spelled(self.path.removeprefix(f"{Path.cwd()}{os.sep}"))


def spelled(name: str) -> str:
    """Return a file name as text that is the same in every locale, even if it is not UTF-8."""
    return name if name.isascii() else os.fsencode(name).decode("utf-8", "backslashreplace")


def kind_of(name: str) -> tuple[str, str | None]:
    """Return the kind and the compression that a file name tells."""
    if "." not in name:
        return "bare", None
    stem, dot, last = name.lower().rpartition(".")
    extension: str | None = last
    compression = None
    if last not in BY_EXTENSION:
        ending = _ENDING.search(stem + dot + _SHORT_FOR.get(last, last))
        assert ending is not None
        extension, compression = ending.groups()
    kind = BY_EXTENSION.get(extension, "") if extension else "bare"
    if kind == "text" and stem.startswith("docword."):
        kind = "uci"
    return kind, compression


def file_source(path: str, name: str, folder: str | None = None) -> Source:
    """Return the source at an absolute path, with the id `name`."""
    status = os.lstat(path)
    access = None if stat.S_ISLNK(status.st_mode) else (status.st_mode, status.st_gid)
    if access is None:
        status = os.stat(path)  # noqa: PTH116
    kind, compression = kind_of(name.rpartition("/")[2])
    size = status.st_size if stat.S_ISREG(status.st_mode) else None
    return Source(name, path, kind, size, compression, folder, access=access)
