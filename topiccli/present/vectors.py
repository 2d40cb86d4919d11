"""Rows of θ or φ as decimals. They are formatted in bulk, as a table may hold billions."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from topiccli.present.table import Vector, round7

Cells = Sequence[np.ndarray | None]
"""The cells of a `Vector` column."""

_UNITS = 10**8  # in a share of 1


def vector_values(column: Vector, cells: Cells) -> list[Sequence[float | None]]:
    """Return each cell's numbers, rounded as its text would be."""
    present = [cell for cell in cells if cell is not None]
    if not present:
        values = []
    elif column.sums_to_one:
        values = (_share_units(np.array(present)) / _UNITS).tolist()
    else:
        values = [[round7(value) for value in cell.tolist()] for cell in present]
    remaining = iter(values)
    blank = [None] * len(column.names)
    return [blank if cell is None else next(remaining) for cell in cells]


def vector_texts(column: Vector, cells: Cells, prefixes: Sequence[str], blank: str) -> list[str]:
    """Return each cell as one text, in which each number follows its ASCII prefix."""
    present = [cell for cell in cells if cell is not None]
    if not present:
        texts = []
    elif column.sums_to_one:
        texts = _share_texts(_share_units(np.array(present)), prefixes)
    else:
        template = "".join(prefix.replace("%", "%%") + "%.7g" for prefix in prefixes)
        texts = [template % tuple(cell.tolist()) for cell in present]
    remaining = iter(texts)
    blanks = "".join(prefix + blank for prefix in prefixes)
    return [blanks if cell is None else next(remaining) for cell in cells]


def _share_units(shares: np.ndarray) -> np.ndarray:
    """Return shares in units of 10^-8. The running total is rounded, so a row sums to exactly 1."""
    totals = np.cumsum(shares, axis=1, dtype=np.float64)
    totals *= _UNITS / totals[:, -1:]
    return np.diff(np.rint(totals).astype(np.int32), axis=1, prepend=np.int32(0))


def _share_texts(units: np.ndarray, prefixes: Sequence[str]) -> list[str]:
    runs = []
    start = 0
    for _, equally_long in groupby(prefixes, len):
        run = list(equally_long)
        runs.append(_share_characters(units[:, start : start + len(run)], run))
        start += len(run)
    characters = np.hstack(runs)
    text = str(characters.data, "ascii")
    width = characters.shape[1]
    return [text[start : start + width] for start in range(0, len(text), width)]


def _share_characters(units: np.ndarray, prefixes: list[str]) -> np.ndarray:
    """Return a row of bytes for each row of `units`. The prefixes are all of one length."""
    digits = np.arange(10_000)[:, None] // [1000, 100, 10, 1] % 10 + ord("0")
    four_digits = digits.astype(np.uint8).view("u4").ravel()
    layout = [("prefix", f"S{len(prefixes[0])}"), ("whole", "S2"), ("high", "u4"), ("low", "u4")]
    cells = np.empty(units.shape, layout)
    high = units // 10_000
    cells["prefix"] = np.array(prefixes, "S")
    cells["whole"] = b"0."
    cells["whole"][units == _UNITS] = b"1."
    cells["high"] = four_digits.take(high, mode="wrap")
    cells["low"] = four_digits.take(units - high * 10_000)
    return cells.view(np.uint8)
