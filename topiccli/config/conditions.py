"""The conditions of `where`, as people write them. A condition is data, and is never run."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_CONDITION = re.compile(
    r"""( "[^"]+" | '[^']+' | [^=<>＝＜＞≠≤≥]+? ) \s*
    ( [!！<>=＜＞＝]?[=＝] | [<>＜＞≠≤≥] ) (.*)""",
    re.VERBOSE | re.DOTALL,
)
_IN_ASCII = str.maketrans(
    {"！": "!", "＝": "=", "＜": "<", "＞": ">", "≠": "!=", "≤": "<=", "≥": ">="}
)
_LONGEST = 2000


class Condition(NamedTuple):
    column: str
    operator: str  # one of = != < <= > >=
    value: str

    def __str__(self) -> str:
        return f"{self.column}{self.operator}{self.value}"


def parse_condition(text: str) -> Condition:
    """Return a condition's parts. The first operator counts, and a side may be in quotes."""
    found = _CONDITION.fullmatch(text.strip()) if len(text) <= _LONGEST else None
    if not found or found[1] in ("!", "！"):
        raise ValueError(
            "Write a column, then =, !=, <, <=, > or >=, then a value, as in 'year>=2020'."
            " A shell needs the quotes"
        )
    operator = found[2].translate(_IN_ASCII).replace("==", "=")
    return Condition(_unquoted(found[1]), operator, _unquoted(found[3]))


def read_conditions(value: Any) -> list[str]:
    """Return the conditions of a setting, checked. An empty text is none."""
    texts = [str(each).strip() for each in (value if isinstance(value, list) else [value])]
    conditions = list(dict.fromkeys(filter(None, texts)))
    for text in conditions:
        parse_condition(text)
    return conditions


def clauses_of(where: Sequence[str]) -> list[list[Condition]]:
    """Return groups of conditions. A row must meet one condition of each group.

    No cell can equal two values, so the conditions with `=` on one column are choices.
    """
    clauses: dict[object, list[Condition]] = {}
    for condition in map(parse_condition, where):
        clauses.setdefault(_clause_key(condition), []).append(condition)
    return list(clauses.values())


def one_after_another(first: Sequence[str], second: Sequence[str]) -> tuple[str, ...]:
    """Return the conditions that the rows meet which `second` has chosen from those of `first`."""
    replaced = {_clause_key(parse_condition(text)) for text in second}
    standing = [text for text in first if _clause_key(parse_condition(text)) not in replaced]
    return (*standing, *second)


def _clause_key(condition: Condition) -> object:
    return condition.column.casefold() if condition.operator == "=" else condition


def _unquoted(side: str) -> str:
    side = side.strip()
    is_quoted = len(side) > 1 and side[0] + side[-1] in ('""', "''", "“”")
    return side[1:-1].strip() if is_quoted else side
