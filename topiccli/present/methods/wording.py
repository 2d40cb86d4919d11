"""Settings as the paragraph reads them, and lists as it words them."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from topiccli.config.settings import SECTION_OF, Config, full_name, keys_where
from topiccli.locales.translation import say

UNTOLD = keys_where(lambda about: not about.is_method)
"""Settings that only say how to open a file, or what to keep beside the model."""


class Settings:
    """A config that notes which keys were read, so that none that is set can go untold."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._read = set(UNTOLD)

    def __getattr__(self, key: str) -> Any:
        self._read.add(key)
        return self._config.get(key)

    def others(self) -> Iterator[str]:
        """Yield a sentence on the settings that differ from their defaults and were not read."""
        told = [
            f"{full_name(key)} = {json.dumps(self._config.get(key), ensure_ascii=False)}"
            for key in SECTION_OF
            if key not in self._read and self._config.differs(key)
        ]
        if told:
            yield say("Further settings were {settings}.", settings=listed(told))


def listed(items: Iterable[str]) -> str:
    """Return `a, b and c`, with a comma before `and` if an item has one of its own."""
    *most, last = items
    if not most:
        return last
    has_commas = any(", " in each for each in most)
    conjunction = say(", and ") if has_commas else say(" and ")
    return say(", ").join(most) + conjunction + last


def quoted(names: Iterable[str]) -> str:
    return listed(f"“{name}”" for name in names)
