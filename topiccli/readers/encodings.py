"""Encodings by the names that people know. One is never guessed."""

import codecs
from contextlib import suppress
from functools import cache

import webencodings

from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.text.entries import Note, Unreadable

BAD_BYTES = "\udcff"
"""Stands in decoded text for bytes that are not of the encoding. No decoder gives it otherwise."""
_REFUSED = ("utf-7", "utf-32", "idna", "punycode", "unicode", "raw", "undefined", "charmap")
_WIDER = {"gbk": "gb18030", "iso-2022-jp": "iso2022_jp_ext"}
"""What the Encoding Standard, and so a browser or a mail program, means by these names."""


def _undecodable(error: UnicodeError) -> tuple[str, int]:
    """Return the character that Windows added to an encoding at these bytes, or else BAD_BYTES."""
    assert isinstance(error, UnicodeDecodeError)
    pair = error.object[error.start : error.start + 2]
    if error.encoding == "gb18030" and pair[:1] == b"\x80":
        return "€", error.start + 1
    with suppress(ValueError):
        if error.encoding == "big5hkscs":
            return pair.decode("cp950"), error.start + 2
        if error.encoding == "iso2022_jp_ext" or (error.encoding == "euc_jp" and min(pair) > 0xA0):
            return _as_shift_jis(pair).decode("cp932"), error.start + 2
    return BAD_BYTES, error.end


def _as_shift_jis(pair: bytes) -> bytes:
    """Return the bytes in Shift JIS of a row and cell of JIS X 0208, which are 94 by 94."""
    row, cell = ((byte & 0x7F) - 0x21 for byte in pair)
    if not (0 <= row < 94 and 0 <= cell < 94):
        raise ValueError("not a row and cell")
    lead, trail = divmod(row * 94 + cell, 188)
    return bytes([lead + (0x81 if lead < 0x1F else 0xC1), trail + (0x40 if trail < 0x3F else 0x41)])


codecs.register_error("topiccli", _undecodable)


@cache
def codec(label: str) -> webencodings.Encoding | None:
    """Return the encoding with this web label or Python name, or None if there is none."""
    found = webencodings.lookup(label) or webencodings.lookup(label.replace("_", "-"))
    if found and found.name in _WIDER:
        return webencodings.Encoding(found.name, codecs.lookup(_WIDER[found.name]))
    if found and found.name != "replacement":
        return found
    try:
        known = codecs.lookup(label)
    except (LookupError, ValueError):
        return None
    if known.name.startswith(_REFUSED) or not known._is_text_encoding:
        return None
    on_web = webencodings.lookup(known.name)
    if on_web and on_web.name != "replacement":
        return codec(on_web.name)
    return webencodings.Encoding(known.name, known)


def encoding_name(label: str) -> str:
    """Return the one name that stands for all the labels of an encoding."""
    found = codec(label)
    if found is None:
        raise InputError(
            f"{option('encoding', label)} is not known. Use a name such as utf-8, utf-16, latin-1,"
            " cp1252, gbk, big5 or shift_jis."
        )
    return str(found.name)


def decoded(data: bytes | bytearray, encoding: str) -> str:
    """Return the text, with BAD_BYTES for each fault. A byte-order mark beats `encoding`."""
    if encoding == "utf-8" and data.isascii():
        return data.decode()
    text, _ = webencodings.decode(data, codec(encoding), "topiccli")
    return str(text)


def badly_encoded(encoding: str, line: int | None = None) -> Unreadable:
    """Return the fault of text with bytes that are not of its encoding."""
    fix = (
        f"Name its encoding with {option('encoding')} (such as gbk or windows-1252),"
        f" or replace the bad bytes with {option('on_error', 'replace')}"
    )
    return Unreadable(f"not valid {encoding.upper()}", fix, line)


def zero_bytes() -> Note:
    """Return the note on text with zero bytes, which is mostly UTF-16 without a byte-order mark."""
    advice = f"if it is UTF-16, give {option('encoding', 'utf-16le')}"
    return Note("it holds zero bytes, which text does not", advice)


def mended(text: str) -> str:
    """Return the text with the replacement character in place of bad bytes."""
    return text.replace(BAD_BYTES, "\ufffd")
