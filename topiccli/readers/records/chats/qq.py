"""A chat as QQ exports it: a line with the time and the sender, and the message below."""

import re
from collections.abc import Iterator

from topiccli.readers.records.chats.messages import chat_records
from topiccli.readers.records.chats.stamps import QQ_STAMP
from topiccli.readers.stream import Stream
from topiccli.readers.tables.columns import TableEntry, WantedColumns

_STAMP = re.compile(QQ_STAMP, re.VERBOSE)
_HEADING = re.compile(r"={40,}|消息(?:分组|对象)[:：].*")  # above each conversation
_SYSTEM_ACCOUNT = re.compile(r"\(10000(?:00)?\)$|^系统消息")
_PLACEHOLDER = re.compile(
    r"\[(?:图片|表情|语音|视频|文件|闪照|QQ红包)\]|(?<![A-Za-z\d.])@\S{1,30} "
)


def records(stream: Stream, wanted: WantedColumns) -> Iterator[TableEntry]:
    """Return each message with its `date` and `sender`. Notices and attachments are skipped."""
    lines = ("" if _HEADING.fullmatch(line) else line for line in stream.lines())
    return chat_records(lines, _STAMP, _sender_and_text, stream)


def _sender_and_text(lines: list[str]) -> tuple[str, str]:
    sender = lines[0].strip()
    if _SYSTEM_ACCOUNT.search(sender):
        return sender, ""
    return sender, _PLACEHOLDER.sub(" ", "\n".join(lines[1:])).strip()
