"""What readers give: documents, and word of whatever they could not read."""

from typing import NamedTuple

from topiccli.errors import InputError

REVISION = 2
"""Of the rules that turn a text into words. A store or model is read by the one that made it."""
MAX_DOCUMENT = 256 * 2**20
"""The most bytes in a text file read whole, and the most characters in a line or a row."""
MAX_COUNT = 2**32 - 1
"""The most times that one word may be in one document."""


class Document(NamedTuple):
    id: str
    text: str
    metadata: dict[str, str]
    counts: dict[str, int] | None = None  # in place of the text, from a count file
    note: str = ""  # something about it that the user should hear


class Skipped(NamedTuple):
    id: str
    reason: str
    is_fault: bool = False  # it was meant to be read, unlike a hidden or excluded file


class Unreadable(Exception):
    """A fault in a file, or in one line of it, that `--on-error skip` can pass.

    Readers raise it when they cannot go on, and yield it when they can.
    """

    def __init__(self, cause: str, fix: str = "", line: int | None = None) -> None:
        self.cause, self.fix, self.line = cause, fix, line

    def error(self, path: str, *, skippable: bool = True) -> InputError:
        where = path if self.line is None else f"{path}, line {self.line}"
        fixes = [self.fix, "--on-error skip goes on without it" if skippable else ""]
        return InputError(f"{where}: " + ". ".join(filter(None, [self.cause, *fixes])) + ".")


def too_large(line: int | None = None) -> Unreadable:
    cause = f"a document is larger than the limit of {MAX_DOCUMENT >> 20} MB"
    return Unreadable(cause, "Split it, or use --lines if each line is a document", line)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: list[str], most: int = 5) -> str:
    """A short list for a message."""
    shown = ", ".join(f"'{name[:60]}'" for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")
