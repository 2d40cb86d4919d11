"""The marks that tables have in place of a missing value."""

import re
from collections.abc import Collection

MISSING_MARKS = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"})
"""As R, spreadsheets, pandas and databases write them. Case matters: Nan is a Thai province."""
_ANY_CASE = frozenset(mark.casefold() for mark in MISSING_MARKS) | {"none"}
_CODE = re.compile("(?!TRUE|FALSE|YES|NO$)[A-Z]{2,5}")


def missing_marks(values: Collection[str]) -> frozenset[str]:
    """Return the marks that mean "missing" in a column of these values.

    Beside other codes in capitals, such as `EU` or `ZA`, `NA` is North America or Namibia.
    """
    if "NA" in values and any(_CODE.fullmatch(v) for v in values if v not in MISSING_MARKS):
        return MISSING_MARKS - {"NA"}
    return MISSING_MARKS


def is_placeholder(value: str) -> bool:
    """Return whether a cell among numbers or dates stands for none, as `NA`, `none` and `-` do."""
    return value.casefold() in _ANY_CASE or not value.strip("-.? ")
