"""Tables of any format as documents, a row each."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from topiccli.config.settings import Input
from topiccli.text.columns import LOOKAHEAD, Record, Wanted, column_named
from topiccli.text.documents import Document, Skipped, Unreadable, some_of
from topiccli.text.feeds import BAD_BYTES, Feed, badly_encoded, encoding_name, mended
from topiccli.text.grids import delimited_records, sheet_records
from topiccli.text.records import json_line_records, json_records, parquet_records
from topiccli.text.sources import TABLE_KINDS, cannot_read, file_source

Entry = Record | Unreadable | Skipped
_SENTENCE = re.compile(r"[.!,，。！]|( \S+){2}|.{30}")


def table_documents(
    feed: Feed, settings: Input, common: dict[str, str]
) -> Iterator[Document | Unreadable | Skipped]:
    """`common` is metadata for every row."""
    wanted = Wanted(settings.text_column or ("text",), not settings.text_column)
    entries = _entries(feed, wanted)
    head, names = _peek(entries, wanted)
    texts, note = wanted.names, ""
    if names and not wanted.is_among(names):
        if len(names) > 1 or not wanted.is_default:
            raise wanted.missing(names)
        texts = (names[0],)
        if feed.source.kind in ("csv", "sheets") and _SENTENCE.search(names[0]):
            note = f"the row above, '{names[0][:40]}', was taken as the header"
    if names and settings.id_column and not column_named(settings.id_column, names):
        cause = f"no column is named '{settings.id_column}'. The columns are {some_of(names, 40)}"
        raise Unreadable(cause, "Name one of them with --id-column")
    id_name = "id" if settings.id_column is None else settings.id_column
    layout: tuple[str, ...] = ()
    text_columns: list[str | None] = []
    id_column, number = None, 0
    for record in chain(head, entries):
        if not isinstance(record, dict):
            number += isinstance(record, Unreadable)
            yield record
            continue
        if tuple(record) != layout:
            layout = tuple(record)
            text_columns = [column_named(name, layout) for name in texts]
            id_column = column_named(id_name, layout)
        number += 1
        name = record[id_column].strip() if id_column else ""
        text = "\n\n".join(record[column] for column in text_columns if column is not None)
        metadata = {k: v for k, v in record.items() if k != id_column and k not in text_columns}
        yield Document(name or f"{feed.source.id}:{number}", text, common | metadata, note=note)
        note = ""


def keyed_rows(path: str, settings: Input) -> Iterator[tuple[str, Record]]:
    """Each row of a `--metadata` table: its id, and its other cells."""
    try:
        source = file_source(str(Path(path).absolute()), path)
        if source.kind not in (*TABLE_KINDS, "text", "bare"):
            raise Unreadable("not a table", "Use CSV, TSV, JSON Lines, JSON, xlsx or Parquet")
        with Feed(source, encoding_name(settings.encoding)) as feed:
            yield from _keyed(feed, settings)
    except (OSError, Unreadable) as error:
        fault = error if isinstance(error, Unreadable) else cannot_read(error)
        raise fault.error(f"--metadata {path}", skippable=False) from None


def _keyed(feed: Feed, settings: Input) -> Iterator[tuple[str, Record]]:
    choices = tuple(filter(None, (settings.id_column, "id")))
    wanted = Wanted(choices, is_default=False, is_ids=True)
    for record in _entries(feed, wanted):
        if isinstance(record, Unreadable):
            raise record
        if isinstance(record, Skipped) or not record:
            continue
        if BAD_BYTES in "".join([*record, *record.values()]):
            if settings.on_error != "replace":
                raise badly_encoded(feed.encoding)
            record = {mended(name): mended(value) for name, value in record.items()}
        column = next(filter(None, (column_named(name, record) for name in choices)), None)
        if column is None:
            raise wanted.missing(list(record))
        name = record.pop(column).strip()
        yield name, {f"{k}_2" if k.lower() == "id" else k: v for k, v in record.items()}


def _entries(feed: Feed, wanted: Wanted) -> Iterator[Entry]:
    source = feed.source
    if source.kind == "sheets":
        return sheet_records(source, wanted)
    if source.kind == "parquet":
        return parquet_records(source)
    if source.kind == "json":
        return json_records(feed.pieces(), wanted)
    lines = feed.lines()
    first = next(lines, "")
    lines = chain([first], lines)
    if source.kind == "jsonl" and first.lstrip().startswith("["):
        return json_records((f"{line}\n" for line in lines), wanted)
    if source.kind == "jsonl" or (source.kind != "csv" and first.lstrip().startswith("{")):
        return json_line_records(lines, wanted)
    return delimited_records(lines, wanted)


def _peek(entries: Iterator[Entry], wanted: Wanted) -> tuple[list[Entry], list[str]]:
    """The first entries, up to one that has the wanted columns, and the columns among them."""
    head: list[Entry] = []
    names: dict[str, None] = {}
    for entry in islice(entries, LOOKAHEAD):
        head.append(entry)
        if isinstance(entry, dict):
            names |= dict.fromkeys(entry)
            if wanted.is_among(names):
                break
    return head, list(names)
