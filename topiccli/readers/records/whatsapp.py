"""A chat as WhatsApp exports it, in the date spelling and the language of the phone.

Android starts a message with `13/01/2023, 09:10 - Name: `, and an iPhone with
`[13/01/2023, 09:10:05] Name: `. The lines up to the next such start belong to it.
"""

import re
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from topiccli.readers.limits import check_document
from topiccli.readers.records.chat_lines import STAMP
from topiccli.readers.stream import Stream
from topiccli.readers.tables.columns import LOOKAHEAD, TableEntry, WantedColumns
from topiccli.text.entries import Skipped, Unreadable

_FIRST_YEAR = 2009  # of WhatsApp
_STAMP = re.compile(STAMP, re.VERBOSE)
_SENDER = re.compile(r'((?:[^:"“„«]|["“„«][^:"”“»]{1,40}["”“»]){1,80}+):(?: |$)')
"""A colon inside quotes is that of a notice, as when a group is given a new name."""
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_DATE = re.compile(r"(\d{1,4})([-/.年]) ?(\d\d?)[-/.月] ?(\d{1,4})")
_TIME = re.compile(r"(\d\d?)(?:[:.]| ?h ?)(\d\d)")
_AFTERNOON = re.compile(
    r"(?i)\bp\.?\s?m\b|\dpm|下午|晚上|傍晚|中午|午後|오후|\bم\b|\bch\b|\bös\b|μ\.μ|nachm|abends|mittags"
    r"|afternoon|evening|tarde|noche|noite|शाम|दोपहर"
)
_MORNING = re.compile(
    r"(?i)\ba\.?\s?m\b|\dam|上午|凌晨|午前|오전|\bص\b|\bsa\b|öö|π\.μ|nachts|morning"
)
_PLACEHOLDER = re.compile(
    r"""\u200e.* | <[^<>]{1,60}> | null
    | \S+\.(?:jpe?g|png|webp|gif|mp[34]|opus|m4a|vcf|pdf|docx?|xlsx?|zip)\ \([^()\d]{1,30}\)
    | .+\.\w{2,4}\ \(file\ attached\)
    | (?:image|video|audio|sticker|GIF|document|Contact\ card)\ omitted
    | (?:This\ message\ was\ deleted|You\ deleted\ this\ message|Waiting\ for\ this\ message)\.?
    | Diese\ Nachricht\ wurde\ gelöscht\.? | Du\ hast\ diese\ Nachricht\ gelöscht\.?
    | Se\ eliminó\ este\ mensaje\.? | Eliminaste\ este\ mensaje\.? | Mensagem\ apagada
    | Ce\ message\ a\ été\ supprimé\.? | Vous\ avez\ supprimé\ ce\ message\.?
    | Questo\ messaggio\ è\ stato\ eliminato\.? | Dit\ bericht\ is\ verwijderd\.?
    | Missed\ (?:group\ )?(?:voice|video)\ call | (?:live\ )?location(?:\ shared|:\ http\S+)
    | Messages\ and\ calls\ are\ end-to-end\ encrypted\..* | POLL:""",
    re.VERBOSE,
)
"""A line that the app wrote. An iPhone starts each of them with a left-to-right mark."""
_INSERTED = re.compile(
    r"""\u200e<[^<>]{1,200}> | <This\ message\ was\ edited> | \u200e\w+\ omitted$
    | @\u2068[^\u2069]{1,80}\u2069 | @\d{7,15}\b | ^OPTION:\  | \ \(\d+\ votes?\)$""",
    re.VERBOSE | re.MULTILINE,
)
_ATTACHED = re.compile(r"[^\u200e]+\.\w{2,4}(?: • \u200e?[^\u200e]+)? \u200e.+")  # a file's name


class _Message(NamedTuple):
    line: int
    stamp: str
    lines: list[str]  # The first starts with the sender, unless it is a notice.


def records(stream: Stream, wanted: WantedColumns) -> Iterator[TableEntry]:
    """Yield each message with its `date` and `sender`. Notices and attachments are skipped."""
    messages = list(_messages(stream))
    dates = _dates([_DIRECTION_MARKS.sub("", message.stamp) for message in messages])
    for message, when in zip(messages, dates, strict=True):
        first, *others = message.lines
        sender = _SENDER.match(first)
        text = _own_words([first[sender.end() :], *others]) if sender else ""
        if sender and text:
            name = _DIRECTION_MARKS.sub("", sender[1]).strip("~ \u202f")
            yield {"date": when, "sender": name, "text": text}
        else:
            reason = "a chat's notice, attachment or deleted message"
            yield Skipped(f"{stream.source.id}, line {message.line}", reason)


def _messages(stream: Stream) -> Iterator[_Message]:
    message = None
    size = 0
    for number, line in enumerate(stream.lines(), 1):
        line = line.replace("\xa0", " ")
        if stamp := _STAMP.match(line):
            if message:
                yield message
            message = _Message(number, stamp[0], [line[stamp.end() :]])
            size = 0
        elif message:
            message.lines.append(line)
        elif number > LOOKAHEAD:
            break
        size += len(line)
        check_document(stream.size, size, number)
    if message is None:
        raise Unreadable("no line starts with a date and a time, as a message of WhatsApp does")
    yield message


def _own_words(lines: list[str]) -> str:
    """Return a message without what the app put into it."""
    first, *others = lines
    is_poll = first.lstrip("\u200e") == "POLL:"
    if _PLACEHOLDER.fullmatch(first.strip()) or _ATTACHED.fullmatch(first[:300]):
        first = ""
    if is_poll:
        others = [line.lstrip("\u200e") for line in others]
    text = _INSERTED.sub("", "\n".join([first, *others]))
    return _DIRECTION_MARKS.sub("", text).strip()


def _dates(stamps: list[str]) -> list[str]:
    """Return the stamps as `2023-01-13 09:10`.

    The order of day and month is the one under which all are dates, and time least often runs
    backwards. If that leaves it open, the days stay as they are written.
    """
    written = [_as_written(stamp) for stamp in stamps]
    days = [day for day, _ in written]
    readings = [_read_in(order, days) for order in ("dmy", "mdy", "ymd")]
    possible = list(dict.fromkeys(filter(None, readings)))
    fewest = min(map(_steps_back, possible), default=0)
    best = [dates for dates in possible if _steps_back(dates) == fewest]
    if len(best) == 1:
        days = [each.isoformat() for each in best[0]]
    return [f"{day} {time}" for day, (_, time) in zip(days, written, strict=True)]


def _as_written(stamp: str) -> tuple[str, str]:
    """Return the day as it is written, and the time of day in 24 hours."""
    day = _DATE.search(stamp)
    rest = stamp.replace(day[0], " ", 1) if day else stamp
    time = _TIME.search(rest)
    hour, minute = (int(time[1]), int(time[2])) if time else (0, 0)
    if hour < 12 and _AFTERNOON.search(rest) and not (hour == 11 and "中午" in rest):
        hour += 12
    elif hour == 12 and _MORNING.search(rest):
        hour = 0
    return day[0] if day else "", f"{hour % 24:02}:{minute:02}"


def _read_in(order: str, days: list[str]) -> tuple[date, ...]:
    """Return the days as read in an order such as `dmy`, or nothing if one is then no date."""
    try:
        date_of = {day: _date(day, order) for day in set(days)}
    except ValueError:
        return ()
    return tuple(map(date_of.__getitem__, days))


def _date(day: str, order: str) -> date:
    found = _DATE.fullmatch(day)
    if found is None:
        raise ValueError(day)
    first, mark, second, third = found.groups()
    # Where dots are the custom, so is the day first. A short year comes first only before a dash.
    is_usual = {"dmy": True, "mdy": mark != ".", "ymd": len(first) == 4 or mark in "-年"}
    numbers = dict(zip(order, map(int, (first, second, third)), strict=True))
    year = numbers["y"] + 2000 if numbers["y"] < 100 else numbers["y"]
    if not is_usual[order] or year < _FIRST_YEAR:
        raise ValueError(day)
    return date(year, numbers["m"], numbers["d"])


def _steps_back(dates: tuple[date, ...]) -> int:
    return sum(later < earlier for earlier, later in pairwise(dates))
