"""The limits on input. docs/input.md states them."""

import zipfile

from topiccli.text.entries import Unreadable

MAX_DOCUMENT = 256 * 2**20
"""The most bytes in a text file read whole, and the most characters in a line or a row."""
MAX_COUNT = 2**32 - 1
"""The most times that one word may be in one document."""
MAX_EXPANSION = 100
"""A compressed file may expand to so many times its size, or to MAX_DOCUMENT if that is more."""
MAX_NESTING = 64


def too_large(line: int | None = None) -> Unreadable:
    cause = f"a document is larger than the limit of {MAX_DOCUMENT >> 20} MB"
    return Unreadable(cause, "Split it, or use --lines if each line is a document", line)


def too_deep() -> Unreadable:
    return Unreadable(f"JSON is nested past the limit of {MAX_NESTING} levels")


def check_expansion(expanded: int, size: int) -> None:
    if expanded > max(MAX_DOCUMENT, MAX_EXPANSION * size):
        raise Unreadable(
            f"it expands past the limit of {MAX_DOCUMENT >> 20} MB and {MAX_EXPANSION} times its"
            " own size",
            "If it is sound, unpack it first",
        )


def check_archive(path: str, size: int) -> None:
    """Office files are zip archives, which state their expanded size."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_expansion(sum(entry.file_size for entry in archive.infolist()), size)
