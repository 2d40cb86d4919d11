"""References with a tag at the start of each field: RIS, MEDLINE, Web of Science and their kin.

They differ only in how a tag is spelled. rispy is not used, as it reads no MEDLINE, and loses a
second `AB` line and a last record without `ER`.
"""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile, groupby, islice

from topiccli.readers.limits import check_document
from topiccli.readers.records.dates import date_columns
from topiccli.readers.records.dialects import COUNTER, DIALECTS, NUMBERED, SCOPUS, Dialect
from topiccli.readers.stream import Stream
from topiccli.readers.tables.columns import Record, WantedColumns
from topiccli.text.entries import Unreadable

_HEAD, _SCOPUS_HEAD = 500, 8  # lines
_CITATION = re.compile(r"\(\d{4}\)")
_EID = re.compile(r"https?://\S*?(?:eid=2-s2\.0-|/publications/)(\d+)")
_ENDS = ("ER", "EF", "FN", "VR")  # of a record or a file, and the start of the next file


def records(stream: Stream, wanted: WantedColumns) -> Iterator[Record]:
    """Yield each reference, with a column for each tag, and with `year` and `date`."""
    # Joined files keep their byte-order marks, and text from a web page has no-break spaces.
    lines = (line.lstrip("\ufeff").replace("\xa0", " ") for line in stream.lines())
    head = list(islice(lines, _HEAD))
    if not "".join(head).strip():
        return
    dialect = _dialect_of(head)
    tagged: Iterator[str] = chain(head, lines)
    if dialect in NUMBERED:  # The search that found them may stand above the first.
        tagged = dropwhile(lambda line: not re.match(COUNTER, line), tagged)
    elif dialect is SCOPUS:
        tagged = _with_scopus_tags(tagged)
        dialect = dialect._replace(opening="TITLE: ")
    for fields in _references(tagged, dialect, stream):
        yield _record(fields, dialect)


def _dialect_of(head: list[str]) -> Dialect:
    for line in head:
        for dialect in DIALECTS:
            if re.match(dialect.opening, line):
                return dialect
    if any(re.match(COUNTER, line) for line in head):
        for dialect in NUMBERED:
            tags = (re.match(dialect.field, line) for line in head)
            if any(tag and tag[1] in dialect.titles for tag in tags):
                return dialect
    raise Unreadable("no reference starts in it, as one does with 'TY  -', 'PMID-' or 'PT'")


def _with_scopus_tags(lines: Iterator[str]) -> Iterator[str]:
    """Yield Scopus's plain text with a tag on each line of the paragraph that opens a reference.

    That has the authors, the title, a line such as `(2021) A journal, 12 (3)`, and a link.
    """
    label = re.compile(SCOPUS.field)
    for is_filled, paragraph in groupby(lines, lambda line: bool(line.strip())):
        head = list(islice(paragraph, _SCOPUS_HEAD))
        if not is_filled or re.match(SCOPUS.opening, head[0]):
            continue
        if not label.match(head[0]):
            head = list(_scopus_head(head, label))
        yield from chain(head, paragraph)  # noqa: B031


def _scopus_head(lines: list[str], label: re.Pattern[str]) -> Iterator[str]:
    cited = next((n for n, line in enumerate(lines) if n and _CITATION.match(line)), None)
    bare = (n for n, line in enumerate(lines) if not label.match(line) and not _EID.match(line))
    title = cited - 1 if cited else max(bare, default=0)
    yield f"TITLE: {lines[title]}"
    for place, line in enumerate(lines):
        if place == title:
            continue
        if link := _EID.match(line):
            yield f"EID: 2-s2.0-{link[1]}"
        elif place == cited:
            yield f"CITATION: {line}"
        elif place < title and not label.match(line):
            yield f"AUTHOR IDS: {line}" if place else f"AUTHORS: {line}"
        else:
            yield line


def _references(
    lines: Iterator[str], dialect: Dialect, stream: Stream
) -> Iterator[dict[str, list[list[str]]]]:
    """Yield each reference: by tag, the lines of each field. What lies between two is left out."""
    tagged = re.compile(dialect.field)
    fields: dict[str, list[list[str]]] = {}
    first_tag = ""
    value: list[str] = []
    size = 0
    is_numbered = dialect in NUMBERED
    for number, line in enumerate(lines, 1):
        if is_numbered and re.match(COUNTER, line):
            if fields:
                yield fields
            fields = {}
            size = 0
            continue
        found = tagged.match(line)
        tag = found[1] if found else ""
        if not first_tag and re.match(dialect.opening, line):
            first_tag = tag
        if fields and (tag in _ENDS or (tag == first_tag and tag in fields)):
            yield fields
            fields = {}
            size = 0
        if found and tag not in _ENDS:
            value = [line[found.end() :].strip()]
            fields.setdefault(tag, []).append(value)
        elif fields and line.strip():
            value.append(line.strip())
        size += len(line)
        check_document(stream.size, size, number)
    if fields:
        yield fields


def _record(fields: dict[str, list[list[str]]], dialect: Dialect) -> Record:
    record = {}
    for tag, values in fields.items():
        between_lines = "; " if tag in dialect.lists else " "
        between_fields = "\n\n" if tag in dialect.abstracts else "; "
        record[tag] = between_fields.join(between_lines.join(lines) for lines in values).strip()
    for usual, *others in (dialect.titles, dialect.abstracts):
        record.setdefault(usual, "")
        for other in others:
            if record.get(other) and record[usual] in ("", record[other]):
                record[usual] = record.pop(other)
    if "ID" in record:  # A number within one file, or Web of Science's keywords: it is no id.
        record["ID_tag"] = record.pop("ID")
    if record.get(dialect.id):
        record["id"] = record[dialect.id]
    dates = (" ".join(record.get(tag, "") for tag in tags.split("+")) for tags in dialect.dates)
    return record | date_columns(*dates)
