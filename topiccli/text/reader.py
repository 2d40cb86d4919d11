"""From a source to its documents, under the reading settings."""

from collections.abc import Iterator
from itertools import chain

from topiccli.config.settings import Input
from topiccli.text.documents import MAX_DOCUMENT, Document, Skipped, Unreadable, too_large
from topiccli.text.feeds import BAD_BYTES, Feed, Span, badly_encoded, changed, digest_of, mended
from topiccli.text.sources import BINARY_KINDS, COUNT_KINDS, TABLE_KINDS, TEXT_KINDS, Source

_REPLACED = "bad bytes were replaced"


def _is_table(source: Source, settings: Input) -> bool:
    """A pipe has no name to tell its kind by, so it is a table if a text column is asked for."""
    is_pipe = source.size is None and source.kind == "bare"
    return source.kind in TABLE_KINDS or (is_pipe and bool(settings.text_column))


class Reader:
    """Iterate it once for the source's documents; `digest` is then that of the bytes read."""

    def __init__(self, source: Source, settings: Input, span: Span | None = None) -> None:
        self._source, self._settings, self._span = source, settings, span
        self.feed = Feed(source, settings.encoding, span)
        self.digest = b""

    def __iter__(self) -> Iterator[Document | Skipped]:
        source = self._source
        # Libraries read these files in their own order, so they are hashed before and after.
        is_hashed_apart = source.kind in BINARY_KINDS or source.vocabulary is not None
        before = digest_of(source) if is_hashed_apart else None
        with self.feed:
            found = 0
            try:
                for entry in self._entries():
                    found += 1
                    yield self._checked(entry)
            except Unreadable as fault:
                skipped = self._passed(fault, source.id)
                rest = f"read only in part: {skipped.reason}"
                yield skipped._replace(reason=rest) if found else skipped
            if self._span is None:
                self.digest = digest_of(source) if is_hashed_apart else self.feed.digest()
        if before not in (None, self.digest):
            raise changed(source)

    def _entries(self) -> Iterator[Document | Skipped | Unreadable]:
        source, feed = self._source, self.feed
        metadata = {} if source.folder is None else {"folder": source.folder}
        if _is_table(source, self._settings):
            from topiccli.text.tables import table_documents

            yield from table_documents(feed, self._settings, metadata)
        elif source.kind in COUNT_KINDS:
            from topiccli.text.matrices import count_documents

            yield from count_documents(feed, metadata)
        elif source.kind in TEXT_KINDS and self._settings.lines:
            yield from self._lines(metadata)
        elif source.kind in ("text", "bare"):
            text = feed.text()
            yield self._binary(text) or Document(source.id, text, metadata)
        else:
            from topiccli.text.pages import page_document

            yield page_document(feed, metadata)

    def _lines(self, metadata: dict[str, str]) -> Iterator[Document | Skipped]:
        lines, name = self.feed.lines(), self._source.id
        if (first := next(lines, None)) is None:
            return
        if self._span is None and (binary := self._binary(first)):
            yield binary
            return
        start = self._span.first_line if self._span else 1
        for number, line in enumerate(chain([first], lines), start):
            yield Document(f"{name}:{number}", line, metadata)

    def _binary(self, start: str) -> Skipped | None:
        source = self._source
        if source.kind == "bare" and source.folder is not None and "\0" in start[:1024]:
            return Skipped(source.id, "a binary file")
        return None

    def _checked(self, entry: Document | Skipped | Unreadable) -> Document | Skipped:
        if isinstance(entry, Skipped):
            return entry
        if isinstance(entry, Unreadable):
            return self._passed(entry, self._source.id)
        if len(entry.text) > MAX_DOCUMENT:
            return self._passed(too_large(), entry.id)
        others = entry.id
        if entry.metadata:
            others += "".join([*entry.metadata, *entry.metadata.values()])
        if BAD_BYTES in entry.text or BAD_BYTES in others:
            if self._settings.on_error != "replace":
                return self._passed(badly_encoded(self._settings.encoding), mended(entry.id))
            metadata = {mended(name): mended(value) for name, value in entry.metadata.items()}
            return Document(mended(entry.id), mended(entry.text), metadata, note=_REPLACED)
        return entry

    def _passed(self, fault: Unreadable, name: str) -> Skipped:
        """Stop at a fault, or record it and go on."""
        if self._settings.on_error == "stop":
            within = "" if name == self._source.id else f", document {name}"
            raise fault.error(self._source.shown + within) from None
        line = "" if fault.line is None else f"line {fault.line}: "
        return Skipped(name, mended(line + fault.cause), is_fault=True)
