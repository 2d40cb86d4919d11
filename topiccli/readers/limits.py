"""The limits on input. docs/input.md states them."""

from topiccli.text.entries import Unreadable

MAX_DOCUMENT = 256 * 2**20
"""The most bytes in a text file read whole, and the most characters in a line or a row."""
MAX_COUNT = 2**32 - 1
"""The most times that one word may be in one document."""
MAX_NESTING, MAX_HTML_NESTING = 64, 4096
MAX_HEADER = 100_000
"""The most characters in one header field of a mail."""
MAX_EXPANSION = 100
FREE_BYTES, FREE_DOCUMENT, FREE_ROWS = 256 * 2**20, 16 * 2**20, 2_000_000
"""What a file may stand for however small it is: in all, in one document, and in rows."""


def check_expansion(size: int, expanded: int = 0, rows: int = 0) -> None:
    """What a file of `size` bytes may stand for, whether by compression, reference or a header."""
    if expanded > FREE_BYTES and expanded > MAX_EXPANSION * size:
        limit = f"{FREE_BYTES >> 20} MB and {MAX_EXPANSION} times its own size"
    elif rows > FREE_ROWS and rows > size:
        limit = f"{FREE_ROWS:,} rows or elements, and one for each of its own bytes"
    else:
        return
    raise Unreadable(
        f"it expands past the limit of {limit}", "If it is sound, save it as plain text or CSV"
    )


def check_document(size: int, length: int, line: int | None = None) -> None:
    """How long one document, line or row of a file of `size` bytes may be."""
    if length > MAX_DOCUMENT:
        limit = f"{MAX_DOCUMENT >> 20} MB"
    elif length > FREE_DOCUMENT and length > MAX_EXPANSION * size:
        limit = f"{FREE_DOCUMENT >> 20} MB and {MAX_EXPANSION} times its file's size"
    else:
        return
    cause = f"a document is larger than the limit of {limit}"
    raise Unreadable(cause, "Split it, or use --lines if each line is a document", line)


def too_deep(what: str = "JSON") -> Unreadable:
    return Unreadable(f"{what} is nested past the limit of {MAX_NESTING} levels")
