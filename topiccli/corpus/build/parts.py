"""Parts: shares of the input that any process can read on its own."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import webencodings

from topiccli.config.settings import InputSettings
from topiccli.corpus.build.segments import Segment, segments_of
from topiccli.readers.encodings import codec
from topiccli.readers.reader import Reader
from topiccli.readers.recognition import kind_by_content
from topiccli.readers.registry import KINDS
from topiccli.readers.sources import Source
from topiccli.readers.stream import START_BYTES, Span, digest_of
from topiccli.text.entries import Document, Skipped
from topiccli.text.passages import as_read
from topiccli.text.tokenizer import Tokenizer

PART_BYTES, PART_FILES = 6 * 2**20, 2**13
_STATEFUL_ENCODINGS = ("utf-16", "iso-2022", "iso2022", "hz")


class Part(NamedTuple):
    """Some whole files, or one span of one file."""

    entries: list[Source | Skipped]
    span: Span | None = None
    digest: bytes = b""  # of the whole file, in the part that has its last span

    @property
    def is_large(self) -> bool:
        """Whether it has a file that is much larger than a part, and could not be cut."""
        sizes = (entry.size or 0 for entry in self.entries if isinstance(entry, Source))
        return self.span is None and sum(sizes) > 3 * PART_BYTES


def has_pipe(entries: Iterable[Source | Skipped]) -> bool:
    return any(isinstance(entry, Source) and entry.size is None for entry in entries)


def plan_parts(entries: list[Source | Skipped], settings: InputSettings) -> list[Part]:
    total = sum(entry.size or 0 for entry in entries if isinstance(entry, Source))
    even_size = max(1, total) / (1 + total // PART_BYTES)
    parts = [Part([])]
    size = 0
    for entry in entries:
        if isinstance(entry, Source):
            if spans := _line_parts(entry, settings):
                parts += [*spans, Part([])]
                size = 0
                continue
            size += entry.size or 0
        parts[-1].entries.append(entry)
        if size > even_size or len(parts[-1].entries) >= PART_FILES:
            parts.append(Part([]))
            size = 0
    return [part for part in parts if part.entries]


def _line_parts(source: Source, settings: InputSettings) -> list[Part]:
    """Cut a large file of lines at line ends, if it can be. This pass also numbers and hashes."""
    is_plain = settings.lines and KINDS[source.kind].holds == "lines" and not source.compression
    if not is_plain or (source.size or 0) <= PART_BYTES:
        return []
    spans: list[Span] = []
    digest, start, line = hashlib.sha256(), 0, 1
    try:
        with Path(source.path).open("rb") as file:
            head = file.peek()[:START_BYTES]
            text, found = webencodings.decode(head, codec(settings.encoding))
            encoding = found.name
            if encoding.startswith(_STATEFUL_ENCODINGS) or b"\0" in head or kind_by_content(text):
                return []
            while data := file.read(PART_BYTES):
                rest = file.readline(PART_BYTES)
                if len(rest) == PART_BYTES:
                    return []
                data += rest
                if start and webencodings.decode(data[:3], "latin1")[1].name != "windows-1252":
                    return []  # Read apart, this span would seem to start with a byte-order mark.
                spans.append(Span(start, len(data), line, encoding, zlib.crc32(data)))
                digest.update(data)
                start += len(data)
                line += data.count(b"\n")
                line += data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else 0
    except OSError:
        return []  # The reader will meet the same fault, and deal with it as the settings say.
    return [Part([source], span, digest.digest() if span is spans[-1] else b"") for span in spans]


def _record(entry: Source | Skipped, digest: bytes = b"") -> bytes:
    """Return what one entry adds to the fingerprint of the input."""
    fact = entry.reason if isinstance(entry, Skipped) else f"{entry.kind} {entry.folder!a}"
    return hashlib.sha256(f"{entry.id}\0{fact}\0".encode() + digest).digest()


def input_fingerprint(entries: list[Source | Skipped]) -> str:
    """Return the hash of the `records` of every part, without reading any as text."""
    total = hashlib.sha256()
    for entry in entries:
        total.update(_record(entry, digest_of(entry) if isinstance(entry, Source) else b""))
    return total.hexdigest()


class PartReader:
    """Iterate it once for a part's segments; `records` then describes the bytes that were read."""

    def __init__(self, part: Part, settings: InputSettings, tokenizer: Tokenizer) -> None:
        self._part, self._settings, self._tokenizer = part, settings, tokenizer
        self.records = bytearray()

    def __iter__(self) -> Iterator[Segment]:
        return segments_of(self.entries(), self._tokenizer, self._settings)

    def entries(self) -> Iterator[Document | Skipped | None]:
        part, chunk = self._part, self._settings.chunk
        for source in part.entries:
            if isinstance(source, Skipped):
                self.records += _record(source)
                yield source
                continue
            reader = Reader(source, self._settings, part.span)
            for entry in reader:
                if isinstance(entry, Document) and (chunk or "\n" in entry.text):
                    yield from as_read(entry, self._tokenizer, chunk)
                else:
                    yield entry
                if source.size is None and reader.stream.is_waiting():
                    yield None
            if digest := reader.digest or part.digest:
                self.records += _record(source, digest)
