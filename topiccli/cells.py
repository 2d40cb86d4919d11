"""Keeping text from running as a formula when a spreadsheet opens our CSV or TSV."""

import re

_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def _needs_guard(text: str) -> bool:
    # Text that already looks guarded gets another quote, so that `unguard` is an exact inverse.
    bare = text.lstrip("'")
    return bare.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(bare)


def guard(text: str) -> str:
    return "'" + text if _needs_guard(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_guard(cell) else cell
