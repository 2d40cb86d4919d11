"""What a mail's sender wrote, without what the mail quotes or carries."""

import re

from topiccli.readers.stream import Stream
from topiccli.text.entries import Note

QUOTES = Note("quoted replies were left out", is_routine=True)
ATTACHMENTS = Note("attachments were left out", is_routine=True)

_ARMOUR = re.compile(  # signatures, keys and uuencoded files within the text
    r"""^-----BEGIN\ PGP\ SIGNED\ MESSAGE-----\n(?:Hash:.*\n)?
    | ^-----BEGIN\ PGP\ .*\n(?:[^-\n].*+\n|\n)*+-----END\ PGP\ .*
    | ^begin\ [0-7]{3}\ .*\n(?:[ -`]*+\n)*+end$""",
    re.MULTILINE | re.VERBOSE,
)
_FIELD = r"\*?(?:{})\*? ?[:：].*\n"
_FROM = _FIELD.format("From|Von|De|Da|Van|发件人|寄件者|差出人")
_NEXT = _FIELD.format("Sent|Date|To|Subject|Gesendet|Datum|Envoyé|Enviad[oa]|Inviato|发送时间|日期")
_FORWARDED = re.compile(
    r"^[ \t]*(?:-{2,99} ?Forwarded message.*|Begin forwarded message:)\n+"
    r"(?:[\w-]+: .*\n(?:[ \t]+\S.*\n)*)*",
    re.IGNORECASE | re.MULTILINE,
)
_EARLIER = re.compile(  # Some programs put the whole earlier message below, unmarked.
    r"^[ \t]{0,20}(?:-{2,99} ?(?:Original Message|Ursprüngliche Nachricht|Message d'origine"
    rf"|Mensaje original|原始邮件) ?--|{_FROM}\n?{_NEXT})",
    re.IGNORECASE | re.MULTILINE,
)
_QUOTED = re.compile(r"[ \t]*\|?>")
_ATTRIBUTION = re.compile(
    r"(?:@|\d\d:\d\d|wrote|writes|schrieb|écrit|escribió|写道).{0,99}[:：]\s*$"
)
_ATTRIBUTION_START = re.compile(r"(?:On|Am|Le|El|In article) .*[\d<]")


def own_words(text: str, stream: Stream) -> str:
    """Return the text without quoted lines, their attribution, and earlier messages below."""
    if "BEGIN PGP" in text or "\nend" in text:
        text, blocks = _ARMOUR.subn("", text)
        if blocks:
            stream.note(ATTACHMENTS)
    own = _EARLIER.split(_FORWARDED.sub("\n", text + "\n"), maxsplit=1)[0]
    kept: list[str] = []
    is_in_quote = has_quote = False
    for line in own.split("\n"):
        if not _QUOTED.match(line):
            kept.append(line)
            is_in_quote = is_in_quote and not line.strip()
        elif not is_in_quote:
            is_in_quote = has_quote = True
            _drop_attribution(kept)
    if not is_in_quote:
        _drop_attribution(kept)  # HTML has lost its quote, but not always the line above that.
    if has_quote or len(own) <= len(text):
        stream.note(QUOTES)
    return "\n".join(kept)


def _drop_attribution(lines: list[str]) -> None:
    """Remove a last line such as `On Monday, Ann wrote:`."""
    while lines and not lines[-1].strip():
        lines.pop()
    if lines and len(lines[-1]) < 300 and _ATTRIBUTION.search(lines[-1]):
        is_whole = _ATTRIBUTION_START.match(lines.pop())
        if lines and not is_whole and _ATTRIBUTION_START.match(lines[-1]):  # It was wrapped.
            lines.pop()
    lines.append("")
