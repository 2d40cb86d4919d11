"""What readers give: documents, and word of whatever they could not read."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from topiccli.errors import InputError, TopiccliError

ROUTINE = (
    MISSING := "a missing-value mark or a placeholder was read as no text",
    TOKEN_LISTS := "a list of tokens was read as its words",
    ESCAPES := "escapes such as \\n were read as the characters that they stand for",
    DECLARED := "read in the encoding that the page declares (--encoding utf-8-sig overrides it)",
    UNSHOWN := "hidden text, a form's prompts or a table of contents was left out",
    BINARY_CELLS := "binary cells were left blank",
    HYPHENS := "words broken at a line's end were joined",
    QUOTES := "quoted replies were left out",
    ATTACHMENTS := "attachments were left out",
    SOUNDS := "descriptions in brackets were left out",
    SPEAKERS := "speakers' names were left out",
    REPEATED_CAPTIONS := "a caption shown twice was read once",
)
"""Notes of a rule that changed what was read. Any other note is a warning."""
NOT_TEXT = "it holds zero bytes, which text does not (for UTF-16, give --encoding utf-16le)"


class Document(NamedTuple):
    id: str
    text: str
    metadata: dict[str, str]
    counts: dict[str, int] | None = None  # in place of the text, from a count file
    note: str = ""  # something about it that the user should hear; "; " parts several

    def noted(self, *notes: str) -> "Document":
        return self._replace(note="; ".join(filter(None, (self.note, *notes))))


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


Entry = Document | Skipped | Unreadable


def cannot_read(error: Exception) -> Unreadable:
    return Unreadable(f"cannot be read: {getattr(error, 'strerror', None) or error}".rstrip("."))


@contextmanager
def parsing(kind: str, fix: str = "") -> Iterator[None]:
    """Whatever a library raises over a file is that file's fault."""
    try:
        yield
    except (Unreadable, TopiccliError, MemoryError):
        raise
    except BaseException as error:
        # A library in Rust panics with an exception that is no Exception.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        if isinstance(error, OSError) and error.errno:
            raise cannot_read(error) from None
        detail = " ".join(str(error).split())[:200].rstrip(".")
        raise Unreadable(f"cannot be read as {kind}: {detail}", fix) from None
