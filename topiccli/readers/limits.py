"""The limits on input. docs/input.md states them."""

from typing import TYPE_CHECKING

from topiccli.messages import option
from topiccli.text.entries import Unreadable

if TYPE_CHECKING:
    from zipfile import ZipFile

MAX_DOCUMENT = 256 * 2**20
"""The most bytes in a text file read whole, and the most characters in a line or a row."""
MAX_COUNT = 2**32 - 1
"""The most times that one word may be in one document."""
MAX_NESTING = 64
MAX_XML_NESTING = 256
MAX_HTML_NESTING = 4096
MAX_HEADER = 100_000
"""The most characters in one header field of a mail."""
MAX_EXPANSION = 100
"""How many times its own size a file may stand for."""
ROWS_PER_FILE = 16
"""An archived file or a mailbox's message is the work of about so many rows."""

# What a file may stand for however small it is: in all, in one document, and in rows.
FREE_BYTES = 256 * 2**20
FREE_DOCUMENT = 16 * 2**20
FREE_ROWS = 2_000_000


def check_expansion(size: int, expanded: int = 0, rows: int = 0) -> None:
    """Refuse a file of `size` bytes that stands for too many bytes (`expanded`) or `rows`."""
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
    """Refuse a document, line or row of this `length` in a file of `size` bytes."""
    if length > MAX_DOCUMENT:
        limit = f"{MAX_DOCUMENT >> 20} MB"
    elif length > FREE_DOCUMENT and length > MAX_EXPANSION * size:
        limit = f"{FREE_DOCUMENT >> 20} MB and {MAX_EXPANSION} times its file's size"
    else:
        return
    cause = f"a document is larger than the limit of {limit}"
    raise Unreadable(
        cause, f"Split it, or give {option('lines', True)} if each line is a document", line
    )


def check_package(package: "ZipFile", size: int) -> None:
    """Refuse an Office or OpenDocument file that unpacks to too many bytes or XML tags."""
    check_expansion(size, sum(part.file_size for part in package.infolist()))
    tags = 0
    for name in package.namelist():
        with package.open(name) as part:
            while name.endswith(".xml") and (block := part.read(2**20)):
                tags += block.count(b"<")
                check_expansion(size, rows=tags // 4)


def too_deep(what: str = "JSON") -> Unreadable:
    """Return the fault of a file that is nested past the limit."""
    return Unreadable(f"{what} is nested past the limit of {MAX_NESTING} levels")
