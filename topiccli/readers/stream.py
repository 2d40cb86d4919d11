"""One file's bytes as text: hashed as they are read, decompressed within a limit, and decoded."""

import hashlib
import io
import os
import select
import sys
import zlib
from collections.abc import Iterator
from importlib import import_module
from lzma import LZMAError
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import webencodings

from topiccli.errors import InputError, RunError
from topiccli.readers.encodings import codec, decoded
from topiccli.readers.files import STDIN, Source
from topiccli.readers.limits import MAX_EXPANSION, check_document, check_expansion
from topiccli.readers.registry import KINDS, SIGNATURE
from topiccli.text.entries import Document, Note, Unreadable, cannot_read

_BLOCK = 2**18
_CODECS = {"gz": "gzip", "bz2": "bz2", "xz": "lzma"}


class Span(NamedTuple):
    """Whole lines of a large file, with what it takes to read them apart from the rest."""

    start: int
    size: int
    first_line: int
    encoding: str
    checksum: int


def changed(source: Source) -> RunError:
    return RunError(f"{source.shown} changed while it was being read. Run again.")


def digest_of(source: Source) -> bytes:
    """What a Stream of this file will give as its digest; a count file's covers its words too."""
    with Stream(source, "utf-8") as stream:
        digest = stream.digest()
    if source.vocabulary:
        digest += digest_of(source._replace(path=source.vocabulary, vocabulary=None))
    return digest


class _Blocks(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._rest = blocks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size


class Stream:
    """A single pass through a source, or through one span of it."""

    def __init__(self, source: Source, encoding: str, span: Span | None = None) -> None:
        self.source, self.encoding, self.span = source, encoding, span
        self.notes: dict[Note, None] = {}
        self._file: Any = None
        self._hash, self._taken = hashlib.sha256(), 0
        self._drained = self._is_by_line = self._has_ended = False

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, *_: object) -> None:
        if self._file is not None and self.source.path != STDIN:
            self._file.close()

    @property
    def size(self) -> int:
        """The stored bytes, which limits go by; of a pipe, those that it has given so far."""
        size = self.source.size or self._taken
        return min(size, self.source.archive[1]) if self.source.archive else size

    def note(self, note: Note) -> None:
        """Tell the user something about the next document."""
        self.notes[note] = None

    def binary(self, by_line: bool = False) -> BinaryIO:
        """The content, decompressed, to be read from start to end."""
        self._is_by_line = by_line
        return io.BufferedReader(_Blocks(self._blocks()))

    def seekable(self) -> BinaryIO:
        """The content for a library that reads in its own order."""
        if self.source.compression or self.source.size is None:
            return io.BytesIO(self.data())
        return Path(self.source.path).open("rb")

    def read(self, size: int = _BLOCK) -> bytes:
        """The next stored bytes. A pipe gives what it has ready."""
        if self._has_ended:
            return b""
        if self.source.path == STDIN:
            if sys.stdin is None:
                raise InputError("Standard input is closed. Name a file or a folder.")
            self._file = sys.stdin.buffer
            data: bytes = self._file.read1(size)
        else:
            self._file = self._file or io.FileIO(self.source.path)
            # Asking a small file for a whole block costs more than reading it.
            size = min(size, 4096 + (self.source.size or size))
            data = self._file.read(size)
        self._has_ended = not data or size > len(data) == self.source.size
        self._hash.update(data)
        self._taken += len(data)
        return data

    def digest(self) -> bytes:
        """The SHA-256 of the bytes that were read, and of any that a fault left unread."""
        while not self._has_ended:
            try:
                self.read()
            except OSError:
                break
        return self._hash.digest()

    def is_waiting(self) -> bool:
        """Whether every line so far has been given, and a pipe has nothing more ready."""
        if not self._drained or self.source.size is not None:
            return False
        try:
            return not select.select([self._file], [], [], 0)[0]
        except (OSError, ValueError):
            return False

    def data(self) -> bytearray:
        """The whole content, decompressed."""
        check_document(self.size, self.source.size or 0)
        data = bytearray()
        for block in self._blocks():
            data += block
            check_document(self.size, len(data))
        return data

    def text(self) -> str:
        """The whole text, with line feeds for line ends."""
        text = decoded(self.data(), self.encoding)
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def pieces(self) -> Iterator[str]:
        """The same text in pieces of any length."""
        encoding = self.span.encoding if self.span else self.encoding
        decoder = webencodings.IncrementalDecoder(codec(encoding), "topiccli")
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        for block in self._blocks():
            yield newlines.decode(decoder.decode(block))
        yield newlines.decode(decoder.decode(b"", final=True), final=True)

    def lines(self) -> Iterator[str]:
        """Each line, without its end. Only a line feed or a carriage return ends one."""
        begun: list[str] = []
        size, self._is_by_line = 0, True
        for piece in self.pieces():
            *ended, rest = piece.split("\n")
            size += len(ended[0] if ended else rest)
            check_document(self.size, size)
            if ended:
                ended[0] = "".join([*begun, ended[0]])
                begun, size, self._drained = [], len(rest), False
                yield from ended[:-1]
                self._drained = True
                yield ended[-1]
            begun.append(rest)
        if size:
            yield "".join(begun)

    def document(self, text: str) -> Document:
        """The whole source as one document."""
        return Document(self.source.id, text, self.source.metadata)

    def _blocks(self) -> Iterator[bytes]:
        try:
            if self.span:
                yield self._read_span(self.span)
                return
            blocks = iter(self.read, b"")
            if self.source.compression:
                blocks = self._decompressed(look_ahead=self.source.size is not None)
            if first := next(blocks, b""):
                if other := SIGNATURE.match(first):
                    self._refuse(str(other.lastgroup))
                yield first
                yield from blocks
        except (OSError, EOFError, LZMAError, zlib.error) as error:
            raise cannot_read(error) from None

    def _refuse(self, found: str) -> None:
        """A binary file where text is due. A folder's files with no extension may be anything."""
        kind = KINDS.get(self.source.kind)
        is_stray = self.source.kind == "bare" and self.source.folder is not None
        if kind and not (kind.is_binary or kind.holds == "files" or is_stray):
            name = {"zip": "xlsx, docx or zip", "xls": "xls or doc"}.get(found, found)
            if found in _CODECS:
                name = f"{kind.extensions.partition(' ')[0] or 'txt'}.{found}"
            fix = "Give it the right extension, or name its kind with --input-format"
            raise Unreadable(f"not text: it starts like {name}", fix)

    def _read_span(self, span: Span) -> bytes:
        self._file = io.FileIO(self.source.path)
        data = os.pread(self._file.fileno(), span.size, span.start)
        if zlib.crc32(data) != span.checksum:
            raise changed(self.source)
        return data

    def _decompressed(self, look_ahead: bool) -> Iterator[bytes]:
        expanded = rows = 0
        with import_module(_CODECS[self.source.compression or ""]).open(self) as file:
            while block := file.read(_BLOCK):
                expanded += len(block)
                rows += self._is_by_line and max(block.count(b"\n"), block.count(b"\r"))
                check_expansion(self.size, expanded, rows)
                if look_ahead and max(expanded // MAX_EXPANSION, rows) > self._taken:
                    # Decompressing is far quicker than tokenizing, so learn the outcome first.
                    look_ahead = False
                    with Stream(self.source, self.encoding) as scout:
                        scout._is_by_line = self._is_by_line
                        for _ in scout._decompressed(look_ahead=False):
                            pass
                yield block
