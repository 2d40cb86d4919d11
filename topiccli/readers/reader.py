"""From a source to its documents, under the reading settings."""

import re
from collections.abc import Iterator

from topiccli.config.settings import InputSettings
from topiccli.messages import option
from topiccli.readers.encodings import BAD_BYTES, badly_encoded, mended, zero_bytes
from topiccli.readers.files import Source
from topiccli.readers.limits import FREE_DOCUMENT, check_document
from topiccli.readers.registry import KINDS
from topiccli.readers.stream import Span, Stream, changed, digest_of
from topiccli.readers.tables import rows
from topiccli.text.entries import Document, Entry, Note, Skipped, Unreadable

_REPLACED = Note("bad bytes were replaced")
_GARBLE = re.compile("Ã(?<=[a-z]Ã)[\x80-\xbf]|â[€\x80][™œ\x99\x9c]|[ÐÑ][\xb0-\xbf][ÐÑ][\xb0-\xbf]")


def _garbled() -> Note:
    advice = f"check {option('encoding')}; if the file was saved so, the program ftfy mends it"
    return Note("it has garbled letters, such as Ã© for é", advice)


class Reader:
    """Iterate it once for the source's documents; `digest` is then that of the bytes read."""

    def __init__(self, source: Source, settings: InputSettings, span: Span | None = None) -> None:
        self._source, self._settings, self._span = source, settings, span
        self.stream = Stream(source, settings.encoding, span)
        self.digest = b""

    def __iter__(self) -> Iterator[Document | Skipped]:
        source = self._source
        # Libraries read these files in their own order, so they are hashed before and after.
        is_hashed_apart = source.size and (KINDS[source.kind].is_binary or source.vocabulary)
        before = digest_of(source) if is_hashed_apart else None
        with self.stream:
            yield from self._passable()
            if self._span is None:
                self.digest = digest_of(source) if is_hashed_apart else self.stream.digest()
        if before not in (None, self.digest):
            raise changed(source)

    def entries(self) -> Iterator[Document | Skipped]:
        """The same without a digest."""
        with self.stream:
            yield from self._passable()

    def _passable(self) -> Iterator[Document | Skipped]:
        kind, notes, found = KINDS[self._source.kind], self.stream.notes, 0
        reader = rows if kind.holds == "rows" else kind.reader()
        wants_row = isinstance(self._settings, rows.EveryCell)
        lacks_row = wants_row and kind.holds not in ("rows", "files")
        try:
            for entry in reader.read(self.stream, self._settings):
                found += 1
                if lacks_row and isinstance(entry, Document):
                    text = {"text": entry.text} if entry.counts is None else {}
                    entry = entry._replace(metadata={"id": entry.id} | entry.metadata | text)
                if notes and isinstance(entry, Document):
                    entry = entry.noted(*notes)
                    notes.clear()
                yield self._checked(entry)
        except Unreadable as fault:
            skipped = self._passed(fault, self._source.id)
            rest = f"read only in part: {skipped.reason}"
            yield skipped._replace(reason=rest) if found else skipped

    def _checked(self, entry: Entry) -> Document | Skipped:
        if isinstance(entry, Skipped):
            return entry
        if isinstance(entry, Unreadable):
            return self._passed(entry, self._source.id)
        if len(entry.text) > FREE_DOCUMENT:
            try:
                check_document(self.stream.size, len(entry.text))
            except Unreadable as fault:
                return self._passed(fault, entry.id)
        others = entry.id
        if entry.metadata:
            others += "".join([*entry.metadata, *entry.metadata.values()])
        if BAD_BYTES in entry.text or BAD_BYTES in others:
            if self._settings.on_error != "replace":
                return self._passed(badly_encoded(self._settings.encoding), mended(entry.id))
            metadata = {mended(name): mended(value) for name, value in entry.metadata.items()}
            whole = entry._replace(id=mended(entry.id), text=mended(entry.text), metadata=metadata)
            return whole.noted(_REPLACED)
        if not entry.text.isascii() and _GARBLE.search(entry.text, 0, 10_000):
            return entry.noted(_garbled())
        return entry.noted(zero_bytes()) if "\0" in entry.text else entry

    def _passed(self, fault: Unreadable, name: str) -> Skipped:
        """Stop at a fault, or record it and go on."""
        if self._settings.on_error == "stop":
            within = "" if name == self._source.id else f", document {name}"
            raise fault.error(self._source.shown + within) from None
        line = "" if fault.line is None else f"line {fault.line}: "
        return Skipped(name, mended(line + fault.cause), is_fault=True)
