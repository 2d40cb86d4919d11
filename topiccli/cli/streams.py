"""Standard streams that may be closed or full, and the file that `-o` names."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from topiccli.runtime.system import is_closed_pipe, is_console


class _DataFile(io.FileIO):
    """A file whose failed write says where it was going."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            number = errno.EPIPE if is_closed_pipe(error) else error.errno
            name = "standard output" if self.name == 1 else self.name
            raise OSError(number, error.strerror, name) from None


class _MessageFile(io.FileIO):
    """A file whose writes never fail: a message that cannot be shown must not cost the result."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data) or len(data)
        except OSError:
            return len(data)


def open_standard_streams() -> None:
    """Set up the streams for UTF-8. Python's own already speak Unicode to Windows' console.

    A closed one gets a stand-in that fails as it would, so that no file takes its number.
    """
    for number, wrong_way in enumerate((os.O_WRONLY, os.O_RDONLY, os.O_WRONLY)):
        try:
            os.fstat(number)
        except OSError:
            os.set_inheritable(os.open(os.devnull, wrong_way), True)
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BufferedReader(io.FileIO(0, closefd=False)))
    if not is_console(1):
        sys.stdout = _text(_DataFile(1, "w", closefd=False), by_line=os.isatty(1))
    if not is_console(2):
        sys.stderr = _text(_MessageFile(2, "w", closefd=False), by_line=True)


def is_standard_output(output: Path | None) -> bool:
    return output is None or Path(output).as_posix() in ("-", "/dev/stdout")


@contextmanager
def destination(output: Path | None) -> Iterator[TextIO]:
    """Give standard output, or a file that replaces `output` only once it is whole."""
    from topiccli.storage.files import writable

    if output is None or is_standard_output(output):
        try:
            yield sys.stdout
        finally:
            sys.stdout.flush()
    elif output.exists() and not output.is_file():  # A pipe or a device cannot be replaced.
        with writable(output):
            device = _DataFile(str(output), "w")
        with _text(device) as stream:
            yield stream
    else:
        from topiccli.storage.results import writing_results

        with writing_results(output) as (draft,), _text(io.FileIO(draft, "w")) as stream:
            yield stream


def _text(file: io.FileIO, by_line: bool = False) -> TextIO:
    return io.TextIOWrapper(
        io.BufferedWriter(file, 2**16),
        encoding="utf-8",
        errors="backslashreplace",
        newline="",
        line_buffering=by_line,
    )
