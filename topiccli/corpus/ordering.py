"""The order in which the values of a metadata column are shown."""

import re
from collections.abc import Collection

_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?", re.IGNORECASE)


def in_order(values: Collection[str]) -> list[str]:
    """Numbers by size, then text with `ch2` before `ch10`, and the blank last."""

    def key(value: str) -> tuple[object, ...]:
        if _NUMBER.fullmatch(value):
            return 0, float(value), value
        parts = re.split(r"(\d{1,18})", value.casefold())
        return (
            1 + (not value),
            [int(part) if odd % 2 else part for odd, part in enumerate(parts)],
            value,
        )

    return sorted(values, key=key)
