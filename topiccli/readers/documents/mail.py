"""Mail, as one message or a mailbox: what each sender wrote, with the headers as metadata."""

import io
import re
from binascii import a2b_qp
from collections.abc import Iterator
from email import message_from_bytes, message_from_string
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime
from itertools import chain, pairwise
from typing import Any, BinaryIO

from topiccli.config.settings import InputSettings
from topiccli.messages import option
from topiccli.readers.documents.html import page_text
from topiccli.readers.documents.replies import ATTACHMENTS, QUOTES, own_words
from topiccli.readers.encodings import BAD_BYTES, codec, decoded, mended
from topiccli.readers.limits import (
    MAX_HEADER,
    MAX_NESTING,
    ROWS_PER_FILE,
    check_document,
    check_expansion,
    too_deep,
)
from topiccli.readers.stream import Stream
from topiccli.text.entries import Document, Entry, Skipped, Unreadable, parsing

_COLUMNS = {"date": "Date", "sender": "From", "to": "To", "subject": "Subject"}
_ENVELOPE = re.compile(rb"(?:\xef\xbb\xbf)?From (?![ \t]*:)")
_DATED = re.compile(  # Thunderbird may write neither a sender nor a date.
    rb"From (?:-?\s*$|.{0,300}\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b.{4,20}\d:\d\d)"
)
_ANY_FIELD = re.compile(rb"[!-9;-~]{1,99}:|\s*$")
_MAIL_FIELD = re.compile(
    rb"(?:[A-Z][\w-]{0,40}-[A-Z][\w-]{0,40}|(?i:From|To|Cc|Date|Subject|Received|Sender|Status"
    rb"|References|Path|Newsgroups|Xref|Message-ID|Return-Path|MIME-Version|X-[\w-]{1,80})):"
)
_NEXT_ENVELOPE = re.compile(rb"\nFrom .{0,400}\n[\w-]{1,99}: ")
_APPLE_LENGTH = re.compile(rb"(\d{1,10}) *\r?\n")
_DELETED = {"X-Mozilla-Status": 0x0008, "X-Mozilla-Status2": 0x200000}
_SOFT_BREAK = re.compile(rb"=[ \t]*+(?:\r\n?|\n)")
_DIGEST_RULE = re.compile(r"\n(?:-{30}|-{70})\n\n++(?=[A-Z][\w-]{1,40}: )")
_DIGEST_END = re.compile(r"\n-{30}\n\n++End of .*Digest", re.IGNORECASE)
_HTML_QUOTES = "blockquote, .gmail_quote, .gmail_attr, .moz-cite-prefix, .yahoo_quoted"
_UTF7 = ("utf-7", "unicode-1-1-utf-7")
_SURROGATE = re.compile("[\ud800-\udfff]")


def read(stream: Stream, settings: InputSettings) -> Iterator[Entry]:
    """Yield a document for each message."""
    name = stream.source.id
    if stream.source.kind == "eml":
        data = bytes(stream.data())
        if length := _APPLE_LENGTH.match(data):  # An .emlx file has Apple's own notes after it.
            data = data[length.end() : length.end() + int(length[1])]
        file: BinaryIO = io.BytesIO(data)
        is_mailbox = _ENVELOPE.match(data) and _NEXT_ENVELOPE.search(data)
        if not is_mailbox:
            yield from _entries(data, name, stream, settings)
            return
    else:
        file = stream.binary(by_line=True)
    for number, (line, data) in enumerate(_messages(file, stream), 1):
        check_expansion(stream.size, rows=ROWS_PER_FILE * number)
        try:
            yield from _entries(data, f"{name}:{number}", stream, settings)
        except Unreadable as fault:
            yield Unreadable(fault.cause, fault.fix, line)


def _messages(file: BinaryIO, stream: Stream) -> Iterator[tuple[int, bytes]]:
    """Yield the number of the first line, and the bytes, of each message of a mailbox."""
    start, message = 0, bytearray()
    lines = chain(iter(lambda: file.readline(2**20), b""), [b""])
    for number, (line, following) in enumerate(pairwise(lines), 1):
        if _ENVELOPE.match(line) and _starts_message(line, following, message):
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


def _starts_message(line: bytes, following: bytes, before: bytearray) -> bool:
    """Return whether a line `From ...` is an envelope, and not a line that a sender wrote.

    Its date may be in any language or form, so the header that follows it decides.
    """
    if not before or _DATED.match(line):
        return bool(_ANY_FIELD.match(following))
    is_apart = before.endswith((b"\n\n", b"\n\r\n")) or re.search(rb"\d:\d\d", line)
    return bool(is_apart and _MAIL_FIELD.match(following))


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


def _entries(data: bytes, name: str, stream: Stream, settings: InputSettings) -> Iterator[Entry]:
    """Yield the document of one message, or those of a digest."""
    check_expansion(stream.size, rows=data.count(b"\n") + ROWS_PER_FILE * data.count(b"\n--"))
    with parsing("mail"):
        message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), _LimitedMessage)
        if not message.keys():
            fix = f"Give {option('input_format', 'text')}"
            raise Unreadable("not mail: it starts with no header", fix)
        if _is_deleted(message):
            letters = []
        else:
            letters = [(_cells(each, stream), text) for each, text in _letters(message, stream)]
    if not letters:
        yield Skipped(name, "a deleted message")
    for number, (cells, text) in enumerate(letters, 1):
        if BAD_BYTES in text and settings.on_error != "replace":
            _refuse_false_charset(message)
        own = f"{name}:{number}" if len(letters) > 1 else name
        yield Document(own, text, stream.source.metadata | cells)


def _is_deleted(message: Message) -> bool:
    """Return whether a mail program marked it as deleted, and has not yet compacted the mailbox."""
    for field, bit in _DELETED.items():
        flags = str(message.get(field, ""))
        if re.fullmatch("[0-9a-fA-F]{4,8}", flags) and int(flags, 16) & bit:
            return True
    return bool(re.fullmatch("[AFT ]*D[AFT ]*", str(message.get("X-Status", ""))))


def _refuse_false_charset(message: Message) -> None:
    """Refuse a message with bad bytes if it names its charset, as `encoding` cannot help then."""
    if named := next(filter(_is_declared, message.get_charsets()), None):
        fix = f"Replace the bad bytes with {option('on_error', 'replace')}"
        raise Unreadable(f"not valid {named.upper()}, the encoding that the mail names", fix)


def _letters(message: Message, stream: Stream) -> Iterator[tuple[Message, str]]:
    """Yield the message with its sender's words. A digest gives each message that it gathers."""
    gathered: list[Message] = []
    bodies = list(_bodies(message, stream, gathered))
    if len(bodies) == 1 and "digest" in str(message.get("Subject")).lower():
        _, *posts = _DIGEST_RULE.split(_DIGEST_END.split(bodies[0])[0])  # RFC 1153
        for post in posts:
            head, _, body = post.partition("\n\n")
            yield message_from_string(head, _LimitedMessage), own_words(body, stream)
        if posts:
            return
    text = "\n\n".join(own_words(body, stream) for body in bodies)
    # Around its digest, a mailing list puts only a masthead and a table of contents.
    if not gathered or (text.strip() and "List-Id" not in message):
        yield message, text
    for each in gathered:
        yield from _letters(each, stream)


def _cells(message: Message, stream: Stream) -> dict[str, str]:
    return {column: _header(message, field, stream) for column, field in _COLUMNS.items()}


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
    if charset in _UTF7:
        return _SURROGATE.sub(BAD_BYTES, data.decode("utf-7", "topiccli"))
    return decoded(data, str(charset) if _is_declared(charset) else stream.encoding)


def _is_declared(charset: str | None) -> bool:
    return bool(charset and charset != "us-ascii" and (charset in _UTF7 or codec(charset)))


def _bodies(part: Message, stream: Stream, gathered: list[Message]) -> Iterator[str]:
    """Yield the text of each inline part; of alternatives, only the plainest that has any.

    The messages of a digest are added to `gathered`.
    """
    kind = part.get_content_type()
    parts = part.get_payload() if part.is_multipart() else []
    children = [each for each in parts if isinstance(each, Message)]
    if kind == "multipart/alternative":
        for child in sorted(children, key=lambda each: each.get_content_type() != "text/plain"):
            if (text := "\n\n".join(_bodies(child, stream, gathered))).strip():
                yield text
                return
    elif kind.startswith("multipart/") and children:
        for child in children:
            if kind == "multipart/digest" and child.get_content_type() == "message/rfc822":
                gathered += [each for each in child.get_payload() if isinstance(each, Message)]
            else:
                yield from _bodies(child, stream, gathered)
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
        elif str(part.get_param("delsp")).lower() == "yes":
            text = _unflowed(text)
        yield text


def _unflowed(text: str) -> str:
    """Return text that was wrapped even inside words (RFC 3676) with those lines joined.

    A line that ends in a space goes on in the next, unless that is quoted to another depth.
    """
    pieces: list[str] = []
    open_depth = None
    for line in text.split("\n"):
        content = line.lstrip(">")
        depth = len(line) - len(content)
        if depth == open_depth:
            pieces[-1] = pieces[-1].removesuffix(" ")
            pieces.append(content.removeprefix(" "))
        else:
            pieces += ["\n", line]
        open_depth = depth if content.endswith(" ") and content.strip() not in ("", "--") else None
    return "".join(pieces[1:])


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
