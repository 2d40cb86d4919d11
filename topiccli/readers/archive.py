"""Zip and tar archives, which are unpacked into a temporary folder and read as one."""

import errno
import shutil
import stat
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from topiccli.config.settings import InputSettings
from topiccli.errors import RunError
from topiccli.readers.encodings import codec
from topiccli.readers.files import spelled
from topiccli.readers.limits import check_expansion
from topiccli.readers.reader import Reader
from topiccli.readers.sources import find_members
from topiccli.readers.stream import Stream
from topiccli.text.entries import Document, Entry, Skipped, parsing

Members = Iterator[tuple[str, IO[bytes] | None]]
"""Each file's name and content; a link or a device has none."""
_FILE_ROWS = 16
"""Making a file is the work of about so many rows."""


def read(stream: Stream, settings: InputSettings) -> Iterator[Entry]:
    source, expanded, rows = stream.source, 0, 0
    with tempfile.TemporaryDirectory(prefix="topiccli-") as folder:
        with parsing(f"a {source.kind} archive"):
            members = _zip_members(stream) if source.kind == "zip" else _tar_members(stream)
            left_out = list(_unpack(members, Path(folder), stream))
        yield from left_out
        for member in find_members(folder, source, stream.size, settings):
            if isinstance(member, Skipped):
                yield member
                continue
            for entry in Reader(member, settings).entries():
                expanded += len(entry.text) if isinstance(entry, Document) else 0
                check_expansion(stream.size, expanded, rows := rows + 1)
                yield entry


def _unpack(members: Members, folder: Path, stream: Stream) -> Iterator[Skipped]:
    """Only regular files are made, and only below `folder`. Yields what is left out."""
    source = stream.source
    for number, (name, content) in enumerate(members):
        check_expansion(stream.size, rows=_FILE_ROWS * number)
        steps = [step for step in name.replace("\\", "/").split("/") if step not in ("", ".")]
        shown = "/".join([source.id] * (not source.is_alone) + list(map(spelled, steps)))
        if content is None or not steps or ".." in steps:
            yield Skipped(
                shown, "a path that leaves the archive" if content else "not a regular file"
            )
            continue
        path = folder.joinpath(*steps)
        if path.is_file():
            yield Skipped(shown, "replaced by a later file of this name")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                shutil.copyfileobj(content, file)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            raise RunError(
                f"{folder.parent} has no room to unpack {source.shown}."
                " Set TMPDIR to another folder."
            ) from None


def _zip_members(stream: Stream) -> Members:
    with stream.seekable() as file, zipfile.ZipFile(file) as archive:
        check_expansion(stream.size, sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            name = member.filename
            if not member.flag_bits & 0x800:  # The name is in an encoding that is not recorded.
                name = _name(member.orig_filename.encode("cp437"), stream)
            if stat.S_ISLNK(member.external_attr >> 16):
                yield name, None
            elif not name.endswith(("/", "\\")):
                with archive.open(member) as content:
                    yield name, content


def _tar_members(stream: Stream) -> Members:
    expanded = 0
    with tarfile.open(fileobj=(file := stream.binary()), mode="r|", encoding="latin-1") as archive:
        for member in archive:
            check_expansion(stream.size, expanded := expanded + member.size)  # It may be sparse.
            is_decoded = "path" in member.pax_headers
            name = member.name if is_decoded else _name(member.name.encode("latin-1"), stream)
            if not member.isdir():
                yield name, archive.extractfile(member) if member.isfile() else None
    # The library takes a damaged header for the end, after which a sound archive has only zeros.
    while rest := file.read(2**16):
        if rest.strip(b"\0"):
            raise tarfile.ReadError("a file's header is damaged")


def _name(data: bytes, stream: Stream) -> str:
    """Names are in the encoding of the text. A byte that is not becomes `%e9`."""
    encoding = codec("ascii" if data.isascii() else stream.encoding)
    assert encoding is not None
    return str(encoding.codec_info.decode(data, "backslashreplace")[0]).replace("\\x", "%")
