"""What readers give: documents, and word of whatever they could not read.

A note's `text`, a skip's `reason` and a fault's `cause` may be stored in `skipped.csv`, so they
name no option. An `advice` or a `fix` is only shown, and does.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from topiccli.errors import InputError, TopiccliError
from topiccli.messages import option


class Note(NamedTuple):
    """Something about a document that the user should hear."""

    text: str
    advice: str = ""
    is_routine: bool = False  # It tells of a rule that was applied. Any other note is a warning.

    def __str__(self) -> str:
        return f"{self.text} ({self.advice})" if self.advice else self.text


class Document(NamedTuple):
    id: str
    text: str
    metadata: dict[str, str]
    counts: dict[str, int] | None = None  # in place of the text, from a count file
    notes: tuple[Note, ...] = ()
    shown: str = ""  # to store in place of a passage that holds only part of a contact detail

    def noted(self, *notes: Note) -> "Document":
        """Return the document with these notes added."""
        return self._replace(notes=self.notes + notes)


class Skipped(NamedTuple):
    """A file, sheet or row that gave no document."""

    id: str
    reason: str
    is_fault: bool = False  # It was meant to be read, unlike a hidden or excluded file.
    advice: str = ""


class Unreadable(Exception):
    """A fault in a file, or in one line of it, that the setting `on_error` can pass over.

    Readers raise it when they cannot go on, and yield it when they can.
    """

    def __init__(self, cause: str, fix: str = "", line: int | None = None) -> None:
        self.cause = cause
        self.fix = fix
        self.line = line

    def error(self, path: str, *, skippable: bool = True) -> InputError:
        """Return the error that stops a run at this fault in the file `path`."""
        where = path if self.line is None else f"{path}, line {self.line}"
        sentences = [self.cause]
        if self.fix:
            sentences.append(self.fix)
        if skippable:
            sentences.append(f"{option('on_error', 'skip')} goes on without it")
        return InputError(f"{where}: {'. '.join(sentences)}.")


Entry = Document | Skipped | Unreadable


def cannot_read(error: Exception) -> Unreadable:
    """Return the fault for an error of the system or of a decompressor."""
    detail = getattr(error, "strerror", None) or error
    return Unreadable(f"cannot be read: {detail}".rstrip("."))


@contextmanager
def parsing(kind: str, fix: str = "") -> Iterator[None]:
    """Turn whatever a library raises within the block into a fault of the file that it reads."""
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
