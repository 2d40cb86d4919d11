"""A chat as LINE exports it from a phone.

Each day has a line of its own. A message is its time, its sender and its text, with tabs between.
"""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from topiccli.readers.records.chats.messages import chat_records
from topiccli.readers.records.chats.stamps import LINE_TIME
from topiccli.readers.records.chats.times import DATE
from topiccli.readers.records.dates import iso_date
from topiccli.readers.stream import Stream
from topiccli.readers.tables.columns import TableEntry, WantedColumns

_TIME = re.compile(LINE_TIME, re.VERBOSE)
_STAMP = re.compile(rf"[-/.年月\ \d]{{6,16}} \| {LINE_TIME}", re.VERBOSE)
_LONGEST_DAY = 40
_PLACEHOLDER = re.compile(r"\[[^][\n]{1,20}\] | ☎.*", re.VERBOSE)  # `[Photo]`, or a call


def records(stream: Stream, wanted: WantedColumns) -> Iterator[TableEntry]:
    """Return each message with its `date` and `sender`. Notices and attachments are skipped."""
    return chat_records(_dated(stream.lines()), _STAMP, _sender_and_text, stream)


def _dated(lines: Iterator[str]) -> Iterator[str]:
    """Yield the lines with the day before each time, and a day's own line blank."""
    day = ""
    previous = ""
    for line, following in pairwise(chain(lines, [""])):
        may_be_day = not previous.strip() and _TIME.match(following)
        if _TIME.match(line):
            yield f"{day}|{line}"
        elif may_be_day and (found := _day_in(line)):
            day = found
            yield ""
        else:
            yield line
        previous = line


def _day_in(line: str) -> str:
    """Return the day that a line such as `Mon, 01/15/2024` names, or else ""."""
    if len(line) > _LONGEST_DAY:
        return ""
    day = DATE.search(line) or DATE.search(iso_date(line))
    return day[0] if day else ""


def _sender_and_text(lines: list[str]) -> tuple[str, str]:
    sender, _, text = "\n".join(lines).strip("\n").partition("\t")
    if "\n" in text and text.startswith('"') and text.endswith('"'):
        text = text[1:-1].replace('""', '"')
    if not sender or _PLACEHOLDER.fullmatch(text):
        return sender, ""
    return sender, text.strip()
