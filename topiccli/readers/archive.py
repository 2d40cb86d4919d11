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
from topiccli.readers.files import Source, spelled
from topiccli.readers.limits import ROWS_PER_FILE, check_expansion
from topiccli.readers.sources import find_members
from topiccli.readers.stream import Stream
from topiccli.text.entries import Skipped, parsing

Contents = Iterator[tuple[str, IO[bytes] | None]]
"""Each file's name and content; a link or a device has none."""
_HAS_UTF8_NAME = 0x800


def members(stream: Stream, settings: InputSettings) -> Iterator[Source | Skipped]:
    """Yield the archive's files, which exist until the iterator ends."""
    source = stream.source
    with tempfile.TemporaryDirectory(prefix="topiccli-") as folder:
        with parsing(f"a {source.kind} archive"):
            contents = _zip_contents(stream) if source.kind == "zip" else _tar_contents(stream)
            left_out = list(_unpack(contents, Path(folder), stream))
        yield from left_out
        yield from find_members(folder, source, stream.size, settings)


def _unpack(contents: Contents, folder: Path, stream: Stream) -> Iterator[Skipped]:
    """Write the regular files that lie below `folder`, and yield what is left out."""
    source = stream.source
    prefix = [] if source.is_alone else [source.id]
    for number, (name, content) in enumerate(contents):
        check_expansion(stream.size, rows=ROWS_PER_FILE * number)
        steps = [step for step in name.replace("\\", "/").split("/") if step not in ("", ".")]
        shown = "/".join(prefix + [spelled(step) for step in steps])
        if content is None:
            yield Skipped(shown, "not a regular file")
            continue
        if not steps or ".." in steps:
            yield Skipped(shown, "a path that leaves the archive")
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


def _zip_contents(stream: Stream) -> Contents:
    with stream.seekable() as file, zipfile.ZipFile(file) as archive:
        check_expansion(stream.size, sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            name = member.filename
            if not member.flag_bits & _HAS_UTF8_NAME:
                name = _decoded_name(member.orig_filename.encode("cp437"), stream)
            if stat.S_ISLNK(member.external_attr >> 16):
                yield name, None
            elif not name.endswith(("/", "\\")):
                with archive.open(member) as content:
                    yield name, content


def _tar_contents(stream: Stream) -> Contents:
    file = stream.binary()
    expanded = 0
    with tarfile.open(fileobj=file, mode="r|", encoding="latin-1") as archive:
        for member in archive:
            expanded += member.size  # A sparse file is larger than its bytes in the archive.
            check_expansion(stream.size, expanded)
            name = member.name
            if "path" not in member.pax_headers:
                name = _decoded_name(name.encode("latin-1"), stream)
            if not member.isdir():
                yield name, archive.extractfile(member) if member.isfile() else None
    # The library takes a damaged header for the end, after which a sound archive has only zeros.
    while rest := file.read(2**16):
        if rest.strip(b"\0"):
            raise tarfile.ReadError("a file's header is damaged")


def _decoded_name(data: bytes, stream: Stream) -> str:
    """Return a name of unrecorded encoding in that of the text. A bad byte becomes `%e9`."""
    encoding = codec("ascii" if data.isascii() else stream.encoding)
    assert encoding is not None
    name, _ = encoding.codec_info.decode(data, "backslashreplace")
    return str(name).replace("\\x", "%")
