"""A chat as WhatsApp exports it, in the date spelling and the language of the phone.

Android starts a message with `13/01/2023, 09:10 - Name: `, and an iPhone with
`[13/01/2023, 09:10:05] Name: `. The lines up to the next such start belong to it.
"""

import re
from collections.abc import Iterator

from topiccli.readers.records.chats.messages import DIRECTION_MARKS, chat_records
from topiccli.readers.records.chats.stamps import STAMP
from topiccli.readers.stream import Stream
from topiccli.readers.tables.columns import TableEntry, WantedColumns

_STAMP = re.compile(STAMP, re.VERBOSE)
_SENDER = re.compile(r'((?:[^:"“„«]|["“„«][^:"”“»]{1,40}["”“»]){1,80}+):(?: |$)')
"""A colon inside quotes is that of a notice, as when a group is given a new name."""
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


def records(stream: Stream, wanted: WantedColumns) -> Iterator[TableEntry]:
    """Return each message with its `date` and `sender`. Notices and attachments are skipped."""
    return chat_records(stream.lines(), _STAMP, _sender_and_text, stream)


def _sender_and_text(lines: list[str]) -> tuple[str, str]:
    first, *others = lines
    sender = _SENDER.match(first)
    if sender is None:
        return "", ""
    name = DIRECTION_MARKS.sub("", sender[1]).strip("~ \u202f")
    return name, _own_words([first[sender.end() :], *others])


def _own_words(lines: list[str]) -> str:
    """Return a message without what the app put into it."""
    first, *others = lines
    is_poll = first.lstrip("\u200e") == "POLL:"
    if _PLACEHOLDER.fullmatch(first.strip()) or _ATTACHED.fullmatch(first[:300]):
        first = ""
    if is_poll:
        others = [line.lstrip("\u200e") for line in others]
    text = _INSERTED.sub("", "\n".join([first, *others]))
    return DIRECTION_MARKS.sub("", text).strip()
