"""A day's messages of one channel, from the export of a Slack workspace."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from topiccli.readers.companions import slack_users_of
from topiccli.readers.files import Source, file_source, spelled
from topiccli.readers.stream import Stream
from topiccli.readers.tables import json
from topiccli.readers.tables.columns import Record, TableEntry, WantedColumns
from topiccli.text.entries import Skipped, Unreadable

_WRITTEN = ("", "thread_broadcast", "reply_broadcast", "file_share", "file_comment", "me_message")
"""The subtypes of a message that a person wrote. The others are joins, pins, bots and the like."""
_MARKUP = re.compile(
    r"""<[@\#!][^<>]{1,200}> | <(?:https?|mailto|tel):[^<>|]{1,2000}+(?:\|([^<>]{0,2000}))?>
    | (?<![^\W_]):(?=[\w+'-]*[a-z]|[+-]1:|100:)[\w+'-]{1,60}:(?![^\W_])""",
    re.VERBOSE,
)
"""Mentions, channels, links, of which the label stays, and emoji."""


def records(stream: Stream, wanted: WantedColumns) -> Iterator[TableEntry]:
    """Yield each message that a person wrote, with its `date` in UTC, `sender` and `channel`."""
    source = stream.source
    channel = _channel(source)
    names = _names_in(slack_users_of(source))
    for number, message in enumerate(json.records(stream, wanted), 1):
        if isinstance(message, Unreadable):
            yield message
        elif message.get("subtype", "") not in _WRITTEN or "ts" not in message:
            yield Skipped(f"{source.id}, message {number}", "a chat's notice, or a bot's message")
        else:
            yield _plain_cells(message, wanted) | _columns(message, names) | {"channel": channel}


def _plain_cells(message: Record, wanted: WantedColumns) -> Record:
    """Return a message without its nested parts, such as `blocks`, which repeats its text."""
    return {
        name: cell
        for name, cell in message.items()
        if name in wanted.names or ("." not in name and not cell.startswith(("[", "{")))
    }


def _columns(message: Record, names: dict[str, str]) -> Record:
    user = message.get("user", "")
    return {
        "text": _MARKUP.sub(lambda found: f" {found[1] or ''} ", message.get("text", "")).strip(),
        "date": _date(message["ts"]),
        "sender": names.get(user) or message.get("user_profile.real_name") or user,
    }


def _channel(source: Source) -> str:
    """Return the name of the file's folder."""
    if source.folder or source.archive or source.size is None:
        return (source.folder or "").rpartition("/")[2]
    return spelled(Path(source.path).parent.name)


def _date(seconds: str) -> str:
    try:
        return f"{datetime.fromtimestamp(float(seconds), UTC):%Y-%m-%d %H:%M:%S}"
    except (ValueError, OverflowError, OSError):
        return ""


def _names_in(users: Path) -> dict[str, str]:
    """Return each user's name by id, from the export's list of them if that can be read."""
    with suppress(OSError, Unreadable):
        if users.is_file():
            return _names(file_source(str(users), users.name), users.stat().st_mtime_ns)
    return {}


@lru_cache(maxsize=1)
def _names(users: Source, changed_at: int) -> dict[str, str]:
    with Stream(users, "utf-8") as stream:
        rows = json.records(stream, WantedColumns(("id",), is_default=False, is_ids=True))
        return {
            row["id"]: row.get("real_name") or row.get("profile.real_name") or row.get("name", "")
            for row in rows
            if isinstance(row, dict) and "id" in row
        }
