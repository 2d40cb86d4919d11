"""Mail, as one message or a mailbox: what each sender wrote, with the headers as metadata."""

import io
import re
from binascii import a2b_qp
from collections.abc import Iterator
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime
from typing import Any, BinaryIO

from topiccli.config.settings import InputSettings
from topiccli.messages import option
from topiccli.readers.documents.html import page_text
from topiccli.readers.encodings import codec, decoded, mended
from topiccli.readers.limits import (
    MAX_HEADER,
    MAX_NESTING,
    ROWS_PER_FILE,
    check_document,
    check_expansion,
    too_deep,
)
from topiccli.readers.stream import Stream
from topiccli.text.entries import Document, Entry, Note, Unreadable, parsing

QUOTES = Note("quoted replies were left out", is_routine=True)
ATTACHMENTS = Note("attachments were left out", is_routine=True)

_COLUMNS = {"date": "Date", "sender": "From", "to": "To", "subject": "Subject"}
_ENVELOPE = re.compile(  # Thunderbird may write neither a sender nor a date.
    rb"(?:\xef\xbb\xbf)?From (?:-?\s*$|.{0,300}\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b.{4,20}\d:\d\d)"
)
_NEXT_ENVELOPE = re.compile(rb"\nFrom .{0,400}\n[\w-]{1,99}: ")
_ARMOUR = re.compile(  # signatures, keys and uuencoded files within the text
    r"""^-----BEGIN\ PGP\ SIGNED\ MESSAGE-----\n(?:Hash:.*\n)?
    | ^-----BEGIN\ PGP\ .*\n(?:[^-\n].*+\n|\n)*+-----END\ PGP\ .*
    | ^begin\ [0-7]{3}\ .*\n(?:[ -`]*+\n)*+end$""",
    re.MULTILINE | re.VERBOSE,
)
_SOFT_BREAK = re.compile(rb"=[ \t]*+(?:\r\n?|\n)")
_HTML_QUOTES = "blockquote, .gmail_quote, .gmail_attr, .moz-cite-prefix, .yahoo_quoted"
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


def read(stream: Stream, settings: InputSettings) -> Iterator[Entry]:
    """Yield a document for each message."""
    name = stream.source.id
    if stream.source.kind == "eml":
        data = bytes(stream.data())
        file: BinaryIO = io.BytesIO(data)
        is_mailbox = _ENVELOPE.match(data) and _NEXT_ENVELOPE.search(data)
        if not is_mailbox:
            yield _document(data, name, stream)
            return
    else:
        file = stream.binary(by_line=True)
    for number, (line, data) in enumerate(_messages(file, stream), 1):
        check_expansion(stream.size, rows=ROWS_PER_FILE * number)
        try:
            yield _document(data, f"{name}:{number}", stream)
        except Unreadable as fault:
            yield Unreadable(fault.cause, fault.fix, line)


def _messages(file: BinaryIO, stream: Stream) -> Iterator[tuple[int, bytes]]:
    """Yield the number of the first line, and the bytes, of each message of a mailbox."""
    start, message = 0, bytearray()
    for number, line in enumerate(iter(lambda: file.readline(2**20), b""), 1):
        if _ENVELOPE.match(line):
            if start:
                yield start, bytes(message)
            start, message = number, bytearray()
        elif start:
            message += line[1:] if line.startswith(b">From ") else line
            check_document(stream.size, len(message), start)
        elif line.strip():
            cause = "not a mailbox: it does not start with a line `From SENDER DATE`"
            raise Unreadable(cause, f"For one message, give {option('input_format', 'eml')}")
    if start:
        yield start, bytes(message)


class _LimitedMessage(Message):
    """A message that stops the parser at a limit.

    The parser's time grows with lines times depth, and with the square of a header's length.
    """

    depth = 0

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        if payload.depth > MAX_NESTING:
            raise too_deep("mail")
        super().attach(payload)

    def set_raw(self, name: str, value: Any) -> None:
        if len(value) > MAX_HEADER:
            raise Unreadable(f"a header is longer than the limit of {MAX_HEADER:,} characters")
        super().set_raw(name, value.rstrip())  # or `base64 ` names no encoding


def _document(data: bytes, name: str, stream: Stream) -> Document:
    check_expansion(stream.size, rows=data.count(b"\n") + ROWS_PER_FILE * data.count(b"\n--"))
    with parsing("mail"):
        message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), _LimitedMessage)
        if not message.keys():
            fix = f"Give {option('input_format', 'text')}"
            raise Unreadable("not mail: it starts with no header", fix)
        cells = {column: _header(message, field, stream) for column, field in _COLUMNS.items()}
        text = "\n\n".join(_own_words(each, stream) for each in _bodies(message, stream))
    return Document(name, text, stream.source.metadata | cells)


def _header(message: Message, field: str, stream: Stream) -> str:
    """Return a header field on one line, decoded. A date is in ISO form if it can be read."""
    value = message.get(field, "")
    try:
        if field == "Date":
            return parsedate_to_datetime(str(value)).isoformat(" ")
        pieces = decode_header(value)
    except (ValueError, OverflowError, HeaderParseError):
        pieces = [(str(value), None)]
    texts = (each if isinstance(each, str) else _text(each, how, stream) for each, how in pieces)
    return " ".join(mended("".join(texts)).split())


def _text(data: bytes, charset: str | None, stream: Stream) -> str:
    """Return the bytes as text, in their declared charset or else the input's encoding."""
    is_declared = charset and charset != "us-ascii" and codec(charset)
    return decoded(data, str(charset) if is_declared else stream.encoding)


def _bodies(part: Message, stream: Stream) -> Iterator[str]:
    """Yield the text of each inline part; of alternatives, only the plainest that has any."""
    kind = part.get_content_type()
    parts = part.get_payload() if part.is_multipart() else []
    children = [each for each in parts if isinstance(each, Message)]
    if kind == "multipart/alternative":
        for child in sorted(children, key=lambda each: each.get_content_type() != "text/plain"):
            if (text := "\n\n".join(_bodies(child, stream))).strip():
                yield text
                return
    elif kind.startswith("multipart/") and children:
        for child in children:
            yield from _bodies(child, stream)
    elif kind not in ("text/plain", "text/html") or part.get_content_disposition() == "attachment":
        stream.note(ATTACHMENTS)
    else:
        data = _payload(part)
        text = _text(data, part.get_content_charset(), stream)
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        if kind == "text/html":
            if "<blockquote" in text.lower() or "_quote" in text:
                stream.note(QUOTES)
            text = page_text(text, stream, _HTML_QUOTES)
        elif str(part.get_param("delsp")).lower() == "yes":  # RFC 3676: wrapped inside words
            text = re.sub(r" \n>*", "", text)
        yield text


def _payload(part: Message) -> bytes:
    """Return a part's bytes.

    Python misses a soft line break that is padded, as RFC 2045 allows, or ends in a lone CR.
    """
    is_quoted = str(part.get("Content-Transfer-Encoding")).lower() == "quoted-printable"
    if is_quoted:
        del part["Content-Transfer-Encoding"]
    data = part.get_payload(decode=True)
    assert isinstance(data, bytes)
    return a2b_qp(_SOFT_BREAK.sub(b"", data)) if is_quoted else data


def _own_words(text: str, stream: Stream) -> str:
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
