"""Counts and lists in messages."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: list[str], most: int = 5) -> str:
    """A short list for a message."""
    shown = ", ".join(f"'{name[:60]}'" for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def quoted(text: str, most: int = 80) -> str:
    """The start of a user's text, on one line and with no control characters."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[: 4 * most]).split())
    return f"“{line if len(line) <= most else line[: most - 1] + '…'}”"
