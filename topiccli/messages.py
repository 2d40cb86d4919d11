"""The parts of a message: the name of an option, counts, lists and quotations."""

from collections.abc import Iterator
from contextlib import contextmanager

_IRREGULAR_FLAGS = {"algorithm": "-a", "output": "-o", "start_from": "--from", "topics": "-k"}
_on_command_line = False


def on_command_line() -> bool:
    """Return whether messages are for someone who typed flags, and not Python keywords."""
    return _on_command_line


@contextmanager
def command_line(is_on: bool = True) -> Iterator[None]:
    """Have `option` spell flags within the block. A worker passes on what its parent has."""
    global _on_command_line
    before, _on_command_line = _on_command_line, is_on
    try:
        yield
    finally:
        _on_command_line = before


def option(keyword: str, value: object = None) -> str:
    """Return an option as the user writes it: `--min-docs 5` in a shell, `min_docs=5` in Python.

    Text that is stored must not depend on who asked for it, and so does not use this.
    """
    if not _on_command_line:
        return keyword if value is None else f"{keyword}={value!r}"
    flag = _IRREGULAR_FLAGS.get(keyword, "--" + keyword.replace("_", "-"))
    if value is False:
        return f"--no-{flag.removeprefix('--')}"
    if value == "":
        return f"{flag} ''"
    return flag if value is None or value is True else f"{flag} {value}"


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, as in `1 topic` or `1,200 topics`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: list[str], most: int = 5) -> str:
    """Return the first few names in quotes, and how many more there are."""
    shown = ", ".join(f"'{name[:60]}'" for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def quoted(text: str, most: int = 80) -> str:
    """Return the start of a user's text, on one line and with no control characters."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[: 4 * most]).split())
    return f"“{line if len(line) <= most else line[: most - 1] + '…'}”"
