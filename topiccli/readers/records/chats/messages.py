"""A chat in plain text: a stamp starts each message, and the lines up to the next belong to it."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from topiccli.readers.limits import check_document
from topiccli.readers.records.chats.times import iso_times
from topiccli.readers.stream import Stream
from topiccli.readers.tables.columns import LOOKAHEAD, TableEntry
from topiccli.text.entries import Skipped, Unreadable

DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")


class _Message(NamedTuple):
    line: int
    stamp: str
    lines: list[str]  # what follows the stamp


def chat_records(
    lines: Iterable[str],
    stamp: re.Pattern[str],
    sender_and_text: Callable[[list[str]], tuple[str, str]],
    stream: Stream,
) -> Iterator[TableEntry]:
    """Yield each message with its `date` and `sender`, and a skip for one that has no text."""
    messages = list(_messages(lines, stamp, stream))
    times = iso_times([DIRECTION_MARKS.sub("", message.stamp) for message in messages])
    for message, time in zip(messages, times, strict=True):
        sender, text = sender_and_text(message.lines)
        if text:
            yield {"date": time, "sender": sender, "text": text}
        else:
            reason = "a chat's notice, attachment or deleted message"
            yield Skipped(f"{stream.source.id}, line {message.line}", reason)


def _messages(lines: Iterable[str], stamp: re.Pattern[str], stream: Stream) -> Iterator[_Message]:
    message = None
    size = 0
    for number, line in enumerate(lines, 1):
        line = line.replace("\xa0", " ")
        if found := stamp.match(line):
            if message:
                yield message
            message = _Message(number, found[0], [line[found.end() :]])
            size = 0
        elif message:
            message.lines.append(line)
        elif number > LOOKAHEAD:
            break
        size += len(line)
        check_document(stream.size, size, number)
    if message is None:
        raise Unreadable("no line starts with a date and a time, as a message of a chat does")
    yield message
