"""One file's bytes as text: hashed as they are read, decompressed within a limit, and decoded."""

import hashlib
import io
import sys
import zlib
from collections.abc import Iterator
from importlib import import_module
from lzma import LZMAError
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import webencodings

from topiccli.errors import InputError, RunError
from topiccli.messages import option
from topiccli.readers.encodings import codec, decoded
from topiccli.readers.files import STDIN, Source
from topiccli.readers.limits import MAX_EXPANSION, check_document, check_expansion
from topiccli.readers.registry import KINDS, SIGNATURE
from topiccli.runtime.system import has_input_ready
from topiccli.text.entries import Document, Note, Unreadable, cannot_read

_BLOCK = 2**18
START_BYTES = 2**13
"""How much of a file is looked at to tell its kind."""
_CODECS = {"gz": "gzip", "bz2": "bz2", "xz": "lzma"}


class Span(NamedTuple):
    """Whole lines of a large file, with what it takes to read them apart from the rest."""

    start: int
    size: int
    first_line: int
    encoding: str
    checksum: int


def changed(source: Source) -> RunError:
    """Return the error for a file whose bytes differ between two passes."""
    return RunError(f"{source.shown} changed while it was being read. Run again.")


def digest_of(source: Source) -> bytes:
    """Return the digest that a Stream of this file gives, and then that of its companion."""
    with Stream(source, "utf-8") as stream:
        digest = stream.digest()
    if source.companion:
        digest += digest_of(source._replace(path=source.companion, companion=None))
    return digest


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


class _BlockFile(io.RawIOBase):
    """A file that reads from an iterator of blocks."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size] = rest[:size]
        self._rest = rest[size:]
        return size


class Stream:
    """A single pass through a source, or through one span of it."""

    def __init__(self, source: Source, encoding: str, span: Span | None = None) -> None:
        self.source = source
        self.encoding = encoding
        self.span = span
        self.notes: dict[Note, None] = {}  # for the next document, each once
        self._file: Any = None
        self._hash = hashlib.sha256()
        self._bytes_read = 0
        self._ahead = b""  # read to see how the file starts, and still to be given
        self._short_text = ""  # all of the text, if its start was that
        self._has_ended = False
        self._is_by_line = False  # Then its lines count towards the limit on rows.
        self._has_no_line_ready = False

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, *_: object) -> None:
        if self._file is not None and self.source.path != STDIN:
            self._file.close()

    @property
    def size(self) -> int:
        """The stored bytes, which limits go by; of a pipe, those that it has given so far."""
        size = self.source.size or self._bytes_read
        return min(size, self.source.archive.size) if self.source.archive else size

    def note(self, note: Note) -> None:
        """Tell the user something about the next document."""
        self.notes[note] = None

    def start(self) -> str:
        """Return the start of the text, which stays to be read. A compressed pipe shows none."""
        data = b""
        try:
            if not self.source.compression:
                data = self._ahead = self.read()
            elif self.source.size:
                with import_module(_CODECS[self.source.compression]).open(self.source.path) as file:
                    data = file.read(START_BYTES)
        except (OSError, EOFError, LZMAError, zlib.error):
            pass  # Reading will report it.
        text = _with_line_feeds(decoded(data[:START_BYTES], self.encoding))
        if self._has_ended and len(data) <= START_BYTES and not SIGNATURE.match(data):
            self._short_text = text
        return text

    def binary(self, by_line: bool = False) -> BinaryIO:
        """Return the content, decompressed, to be read from start to end."""
        self._is_by_line = by_line
        return io.BufferedReader(_BlockFile(self._blocks()))

    def seekable(self) -> BinaryIO:
        """Return the content for a library that reads in its own order."""
        if self.source.compression or self.source.size is None:
            return io.BytesIO(self.data())
        return Path(self.source.path).open("rb")

    def read(self, size: int = _BLOCK) -> bytes:
        """Return the next stored bytes. A pipe gives what it has ready."""
        if self._ahead:
            ahead, self._ahead = self._ahead, b""
            return ahead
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
        self._bytes_read += len(data)
        return data

    def digest(self) -> bytes:
        """Return the SHA-256 of the bytes that were read, and of any that a fault left unread."""
        while not self._has_ended:
            try:
                self.read()
            except OSError:
                break
        return self._hash.digest()

    def is_waiting(self) -> bool:
        """Return whether every line so far has been given, and a pipe has no more ready."""
        if not self._has_no_line_ready or self.source.size is not None:
            return False
        try:
            return not has_input_ready(self._file.fileno())
        except (OSError, ValueError):
            return False

    def data(self) -> bytearray:
        """Return the whole content, decompressed."""
        check_document(self.size, self.source.size or 0)
        data = bytearray()
        for block in self._blocks():
            data += block
            check_document(self.size, len(data))
        return data

    def text(self) -> str:
        """Return the whole text, with line feeds for line ends."""
        return self._short_text or _with_line_feeds(decoded(self.data(), self.encoding))

    def pieces(self) -> Iterator[str]:
        """Yield the text in pieces of any length, with line feeds for line ends."""
        encoding = self.span.encoding if self.span else self.encoding
        decoder = webencodings.IncrementalDecoder(codec(encoding), "topiccli")
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        for block in self._blocks():
            yield newlines.decode(decoder.decode(block))
        yield newlines.decode(decoder.decode(b"", final=True), final=True)

    def lines(self) -> Iterator[str]:
        """Yield each line, without its end. Only a line feed or a carriage return ends one."""
        self._is_by_line = True
        begun: list[str] = []  # the pieces of a line that has not ended yet
        size = 0
        for piece in self.pieces():
            *ended, rest = piece.split("\n")
            size += len(ended[0] if ended else rest)
            check_document(self.size, size)
            if ended:
                ended[0] = "".join([*begun, ended[0]])
                begun = []
                size = len(rest)
                self._has_no_line_ready = False
                yield from ended[:-1]
                self._has_no_line_ready = True
                yield ended[-1]
            begun.append(rest)
        if size:
            yield "".join(begun)

    def document(self, text: str) -> Document:
        """Return the one document of the source, with this text."""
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
                    self._refuse_binary(str(other.lastgroup))
                yield first
                yield from blocks
        except (OSError, EOFError, LZMAError, zlib.error) as error:
            raise cannot_read(error) from None

    def _refuse_binary(self, signature: str) -> None:
        """Refuse a binary file where text is due."""
        kind = KINDS.get(self.source.kind)
        if kind is None or kind.is_binary or kind.holds == "files":
            return
        if self.source.kind == "bare" and self.source.folder is not None:
            return  # A folder's files with no extension may be anything, and are skipped.
        name = {"zip": "xlsx, docx or zip", "xls": "xls or doc"}.get(signature, signature)
        if signature in _CODECS:
            extension, *_ = kind.extensions.split() or ["txt"]
            name = f"{extension}.{signature}"
        fix = f"Give it the right extension, or name its kind with {option('input_format')}"
        raise Unreadable(f"not text: it starts like {name}", fix)

    def _read_span(self, span: Span) -> bytes:
        with Path(self.source.path).open("rb") as file:
            file.seek(span.start)
            data = file.read(span.size)
        if zlib.crc32(data) != span.checksum:
            raise changed(self.source)
        return data

    def _decompressed(self, look_ahead: bool) -> Iterator[bytes]:
        """Yield the blocks. With `look_ahead`, a file that nears a limit is checked whole first."""
        expanded = rows = 0
        with import_module(_CODECS[self.source.compression or ""]).open(self) as file:
            while block := file.read(_BLOCK):
                expanded += len(block)
                if self._is_by_line:
                    rows += max(block.count(b"\n"), block.count(b"\r"))
                check_expansion(self.size, expanded, rows)
                if look_ahead and max(expanded // MAX_EXPANSION, rows) > self._bytes_read:
                    # Decompressing is far quicker than tokenizing, so learn the outcome first.
                    look_ahead = False
                    with Stream(self.source, self.encoding) as scout:
                        scout._is_by_line = self._is_by_line
                        for _ in scout._decompressed(look_ahead=False):
                            pass
                yield block
