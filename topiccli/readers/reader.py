"""From a source to its documents, under the reading settings."""

import re
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import cache
from importlib import import_module
from types import ModuleType

from topiccli.config.settings import InputSettings
from topiccli.messages import option
from topiccli.readers.encodings import BAD_BYTES, badly_encoded, mended, zero_bytes
from topiccli.readers.files import Source
from topiccli.readers.limits import FREE_DOCUMENT, check_document, check_expansion
from topiccli.readers.recognition import settle_kind
from topiccli.readers.records.news import with_articles_apart
from topiccli.readers.registry import KINDS
from topiccli.readers.stream import Span, Stream, changed, digest_of
from topiccli.readers.tables.columns import WantedColumns
from topiccli.readers.tables.rows import EveryCell, row_documents
from topiccli.text.entries import Document, Entry, Note, Skipped, Unreadable

_REPLACED = Note("bad bytes were replaced")
_GARBLE = re.compile("Ã(?<=[a-z]Ã)[\x80-\xbf]|â[€\x80][™œ\x99\x9c]|[ÐÑ][\xb0-\xbf][ÐÑ][\xb0-\xbf]")
"""What UTF-8 looks like when it was read as Latin-1 or Windows-1252."""


@cache
def module_of(kind: str) -> ModuleType:
    """Return the module that reads a kind of file."""
    return import_module(f"topiccli.readers.{KINDS[kind].module}")


class Reader:
    """Iterate it once for the source's documents; `digest` is then that of the bytes read."""

    def __init__(self, source: Source, settings: InputSettings, span: Span | None = None) -> None:
        self._source = source
        self._settings = settings
        self.stream = Stream(source, settings.encoding, span)
        self.digest = b""

    def __iter__(self) -> Iterator[Document | Skipped]:
        source = self._source
        # Libraries read these files in their own order, so they are hashed before and after.
        is_hashed_apart = source.size and (KINDS[source.kind].is_binary or source.companion)
        before = digest_of(source) if is_hashed_apart else None
        with self.stream:
            yield from self._checked_entries()
            if self.stream.span is None:
                self.digest = digest_of(source) if is_hashed_apart else self.stream.digest()
        if before not in (None, self.digest):
            raise changed(source)

    def entries(self) -> Iterator[Document | Skipped]:
        """Yield what iterating does, and make no digest."""
        with self.stream:
            yield from self._checked_entries()

    def _checked_entries(self) -> Iterator[Document | Skipped]:
        notes = self.stream.notes
        has_started = False
        try:
            for entry in self._raw_entries():
                has_started = True
                if notes and isinstance(entry, Document):
                    entry = entry.noted(*notes)
                    notes.clear()
                yield self._checked(entry)
        except Unreadable as fault:
            skipped = self._skip_or_stop(fault, self._source.id)
            if has_started:
                skipped = skipped._replace(reason=f"read only in part: {skipped.reason}")
            yield skipped

    def _raw_entries(self) -> Iterator[Entry]:
        stream, settings = self.stream, self._settings
        settle_kind(stream, settings)
        module = module_of(stream.source.kind)
        holds = KINDS[stream.source.kind].holds
        if holds == "rows":
            records = module.records(stream, WantedColumns.of(settings))
            return row_documents(records, stream, settings)
        if holds == "files":
            return self._entries_of_members(module.members(stream, settings))
        entries: Iterator[Entry] = module.read(stream, settings)
        if holds == "documents" or (holds == "lines" and not settings.lines):
            entries = with_articles_apart(entries)
        return map(_with_own_row, entries) if isinstance(settings, EveryCell) else entries

    def _entries_of_members(
        self, members: Generator[Source | Skipped, None, None]
    ) -> Iterator[Entry]:
        """Read an archive's files. Together they are held to the limits of one file."""
        characters = rows = 0
        with closing(members):  # A fault must not leave the unpacked files behind.
            for member in members:
                if isinstance(member, Skipped):
                    yield member
                    continue
                for entry in Reader(member, self._settings).entries():
                    rows += 1
                    if isinstance(entry, Document):
                        characters += len(entry.text)
                    check_expansion(self.stream.size, characters, rows)
                    yield entry

    def _checked(self, entry: Entry) -> Document | Skipped:
        """Return a sound document as it is, a doubtful one with a note, and a fault as a skip."""
        if isinstance(entry, Skipped):
            return entry
        if isinstance(entry, Unreadable):
            return self._skip_or_stop(entry, self._source.id)
        if len(entry.text) > FREE_DOCUMENT:
            try:
                check_document(self.stream.size, len(entry.text))
            except Unreadable as fault:
                return self._skip_or_stop(fault, entry.id)
        labels = entry.id
        if entry.metadata:
            labels += "".join([*entry.metadata, *entry.metadata.values()])
        if BAD_BYTES in entry.text or BAD_BYTES in labels:
            if self._settings.on_error == "replace":
                return _with_bad_bytes_replaced(entry)
            return self._skip_or_stop(badly_encoded(self._settings.encoding), mended(entry.id))
        if not entry.text.isascii() and _GARBLE.search(entry.text, 0, 10_000):
            advice = f"check {option('encoding')}, or mend the file with the program ftfy"
            return entry.noted(Note("it has garbled letters, such as Ã© for é", advice))
        return entry.noted(zero_bytes()) if "\0" in entry.text else entry

    def _skip_or_stop(self, fault: Unreadable, name: str) -> Skipped:
        """Return the record of a fault, or raise its error if the run is to stop at one."""
        if self._settings.on_error == "stop":
            within = "" if name == self._source.id else f", document {name}"
            raise fault.error(self._source.shown + within) from None
        line = "" if fault.line is None else f"line {fault.line}: "
        return Skipped(name, mended(line + fault.cause), is_fault=True)


def _with_own_row(entry: Entry) -> Entry:
    """Return a document with its id and text among its metadata, as if it came from a table."""
    if not isinstance(entry, Document):
        return entry
    text = {"text": entry.text} if entry.counts is None else {}
    return entry._replace(metadata={"id": entry.id} | entry.metadata | text)


def _with_bad_bytes_replaced(document: Document) -> Document:
    metadata = {mended(name): mended(value) for name, value in document.metadata.items()}
    whole = document._replace(id=mended(document.id), text=mended(document.text), metadata=metadata)
    return whole.noted(_REPLACED)
