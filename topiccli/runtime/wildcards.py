"""Wildcards that no shell has expanded: on Windows, inside quotes, or from Python."""

import glob
import os
from collections.abc import Iterable


def expanded(names: Iterable[str]) -> list[str]:
    """Return the names, each with `*` or `?` replaced by its matches in order.

    A name that exists or that matches nothing stands as it is. Brackets are no wildcard.
    """
    return [match for name in names for match in _matches(name) or [name]]


def _matches(name: str) -> list[str]:
    if os.path.lexists(name):
        return []
    return sorted(glob.glob(name.replace("[", "[[]")))  # noqa: PTH207
