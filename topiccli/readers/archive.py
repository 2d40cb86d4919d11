"""Zip and tar archives, which are unpacked into a temporary folder and read as one.

A member's name is trusted with nothing. Only a plain one is written as it is; any other is written
under a stand-in, and comes back in the ids.
"""

import errno
import hashlib
import re
import shutil
import stat
import struct
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from topiccli.config.settings import InputSettings
from topiccli.errors import RunError
from topiccli.readers.encodings import BAD_BYTES, codec, decoded, encoding_name
from topiccli.readers.files import Source
from topiccli.readers.limits import MAX_NESTING, ROWS_PER_FILE, check_expansion
from topiccli.readers.sources import find_members
from topiccli.readers.stream import Stream
from topiccli.text.entries import Skipped, parsing

Contents = Iterator[tuple[str, IO[bytes] | None]]
"""Each file's name and content; a link or a device has none."""
_HAS_UTF8_NAME = 0x800
_UNICODE_PATH = 0x7075
_DOS_PAGES = {"windows-1250": "cp852", "windows-1251": "cp866", "windows-1252": "cp850"}
"""Windows writes a zip's names in the DOS code page that goes with its own."""
_PLAIN = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)\Z)[a-z0-9_-]{1,30}")
_MOST_DOTS = 6
_REPLACED = "replaced by a later file of this name"


def members(stream: Stream, settings: InputSettings) -> Iterator[Source | Skipped]:
    """Yield the archive's files, which exist until the iterator ends."""
    source = stream.source
    names: dict[str, str] = {}
    with tempfile.TemporaryDirectory(prefix="topiccli-") as folder:
        with parsing(f"a {source.kind} archive"):
            contents = _zip_contents(stream) if source.kind == "zip" else _tar_contents(stream)
            left_out = list(_unpack(contents, Path(folder), names, stream))
        yield from left_out
        yield from find_members(folder, names, source, stream.size, settings)


def stand_in(name: str) -> str:
    """Return a file name that every system takes, and tells from that of any other name.

    The parts between dots are replaced one by one, so `X.mm.vocab` still lies beside `X.mm`.
    """
    parts = name.split(".", _MOST_DOTS)
    return ".".join(part if _PLAIN.fullmatch(part) else _hashed(part) for part in parts)


def _hashed(text: str) -> str:
    return "=" + hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def _unpack(
    contents: Contents, folder: Path, names: dict[str, str], stream: Stream
) -> Iterator[Skipped]:
    """Write the regular files below `folder`, and yield what is left out.

    `names` gets the true name of each file and folder that is written.
    """
    source = stream.source
    prefix = [] if source.is_alone else [source.id]
    for number, (name, content) in enumerate(contents):
        check_expansion(stream.size, rows=ROWS_PER_FILE * number)
        steps = [step for step in name.replace("\\", "/").split("/") if step not in ("", ".")]
        shown = "/".join(prefix + steps)
        if content is None:
            yield Skipped(shown, "not a regular file")
        elif not steps or ".." in steps:
            yield Skipped(shown, "a path that leaves the archive")
        elif len(steps) > MAX_NESTING:
            yield Skipped(shown, f"nested past the limit of {MAX_NESTING} levels", is_fault=True)
        else:
            # In an archive, a file and a folder may have the same name.
            written = [f"{stand_in(step)}+" for step in steps[:-1]] + [stand_in(steps[-1])]
            names.update(zip(written, steps, strict=True))
            if reason := _write(content, folder.joinpath(*written), source):
                yield Skipped(shown, reason, is_fault=reason != _REPLACED)


def _write(content: IO[bytes], path: Path, archive: Source) -> str:
    """Write one file. Return why it, or an earlier one, is left out; mostly nothing."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        is_second = path.exists()
        with path.open("wb") as file:
            shutil.copyfileobj(content, file)
    except OSError as error:
        if error.errno in (errno.ENAMETOOLONG, errno.ENOENT):  # The second is Windows's word.
            return "a path that is too long for this system"
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise RunError(
            f"{tempfile.gettempdir()} has no room to unpack {archive.shown}."
            " Set TMPDIR to another folder."
        ) from None
    return _REPLACED if is_second else ""


def _zip_contents(stream: Stream) -> Contents:
    with stream.seekable() as file, zipfile.ZipFile(file) as archive:
        check_expansion(stream.size, sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            name = _zip_name(member, encoding_name(stream.encoding))
            if stat.S_ISLNK(member.external_attr >> 16):
                yield name, None
            elif not name.endswith(("/", "\\")):
                with archive.open(member) as content:
                    yield name, content


def _zip_name(member: zipfile.ZipInfo, encoding: str) -> str:
    """Return a member's name: in Unicode if that is recorded, in the text's encoding, or CP437."""
    if member.flag_bits & _HAS_UTF8_NAME:
        return member.orig_filename
    data = member.orig_filename.encode("cp437")
    start = 0
    while start + 4 <= len(member.extra):
        tag, size = struct.unpack_from("<HH", member.extra, start)
        field = member.extra[start + 4 : start + 4 + size]
        if tag == _UNICODE_PATH and field[1:5] == struct.pack("<I", zlib.crc32(data)):
            return field[5:].decode(errors="replace")
        start += 4 + size
    for each in ("utf-8", _DOS_PAGES.get(encoding, encoding)):
        if BAD_BYTES not in (name := decoded(data, each)):
            return name
    return member.orig_filename


def _tar_contents(stream: Stream) -> Contents:
    file = stream.binary()
    expanded = 0
    with tarfile.open(fileobj=file, mode="r|", encoding="latin-1") as archive:
        for member in archive:
            expanded += member.size  # A sparse file is larger than its bytes in the archive.
            check_expansion(stream.size, expanded)
            name = member.name
            if "path" not in member.pax_headers:
                name = _tar_name(name.encode("latin-1"), stream)
            if not member.isdir():
                yield name, archive.extractfile(member) if member.isfile() else None
    # The library takes a damaged header for the end, after which a sound archive has only zeros.
    while rest := file.read(2**16):
        if rest.strip(b"\0"):
            raise tarfile.ReadError("a file's header is damaged")


def _tar_name(data: bytes, stream: Stream) -> str:
    """Return a name of unrecorded encoding in that of the text. A bad byte becomes `%e9`."""
    encoding = codec("ascii" if data.isascii() else stream.encoding)
    assert encoding is not None
    name, _ = encoding.codec_info.decode(data, "backslashreplace")
    return str(name).replace("\\x", "%")
