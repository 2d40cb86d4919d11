"""The small files that a user types: a config, a list of words, the names of topics."""

import os
from pathlib import Path

from topiccli.errors import InputError

MAX_CONFIG_BYTES = 4 * 2**20
MAX_LIST_BYTES = 64 * 2**20


def small_text(path: str | os.PathLike[str], what: str, most: int = MAX_LIST_BYTES) -> str:
    """Return a file's text. `what` names the file at the start of an error."""
    return as_text(small_bytes(path, what, most), what)


def small_bytes(path: str | os.PathLike[str], what: str, most: int = MAX_LIST_BYTES) -> bytes:
    try:
        with Path(path).open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise InputError(f"{what}: cannot read it: {error.strerror}.") from None
    if len(data) > most:
        raise InputError(f"{what}: it may hold at most {most >> 20} MB.")
    return data


def as_text(data: bytes, what: str) -> str:
    """Return the bytes as UTF-8 text, unless a byte-order mark says otherwise."""
    import webencodings

    try:
        return str(webencodings.decode(data, "utf-8", "strict")[0])
    except UnicodeError:
        raise InputError(f"{what}: it is not UTF-8. Save it as UTF-8.") from None
