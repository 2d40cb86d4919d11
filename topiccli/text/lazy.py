"""Patterns that are compiled at their first use: a run needs few, and each takes milliseconds."""

from typing import Any

import regex


class Lazy:
    """Stands in for the `regex` pattern of this source."""

    def __init__(self, source: str, flags: int = 0) -> None:
        self._source = source
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(regex.compile(self._source, self._flags), name)
        setattr(self, name, value)
        return value
