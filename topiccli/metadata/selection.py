"""The rows that `where` keeps. A column is typed as a whole, so all rows are seen first."""

import logging
from array import array
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from topiccli.config.conditions import Condition, clauses_of
from topiccli.errors import InputError
from topiccli.messages import counted, on_command_line, option, quoted, some_of
from topiccli.metadata.column import ColumnType, MetadataColumn
from topiccli.metadata.comparing import meeting
from topiccli.metadata.missing import is_placeholder
from topiccli.readers.tables.columns import folded

log = logging.getLogger(__name__)

RowCells = tuple[str, Mapping[str, str]]
"""A document's id, and its metadata by column."""
_MOST_COLUMNS_NAMED = 40


class NoRowsError(InputError):
    """The conditions are sound, and no document meets them."""


def kept_rows(where: Sequence[str], rows: Iterable[RowCells]) -> np.ndarray:
    """Return for each row whether it meets the conditions, and log how many do."""
    clauses = clauses_of(where)
    conditions = [condition for clause in clauses for condition in clause]
    columns = _columns({condition.column for condition in conditions}, rows)
    if not columns:
        return np.zeros(0, bool)
    masks = {each: meeting(each, columns[each.column]) for each in conditions}
    clause_masks = [np.any([masks[each] for each in clause], axis=0) for clause in clauses]
    is_kept: np.ndarray = np.all(clause_masks, axis=0)

    kept = int(np.count_nonzero(is_kept))
    total = counted(len(is_kept), "document")
    if not kept:
        causes = (
            _why_unmet(clause[0], columns[clause[0].column])
            for clause, mask in zip(clauses, clause_masks, strict=True)
            if not mask.any()
        )
        cause = next(causes, "Each condition is met by some, but none meets them all.")
        raise NoRowsError(f"{option('where')} keeps none of {total}. {cause}")
    for each, mask in masks.items():
        if (each.operator == "=" and not mask.any()) or (each.operator == "!=" and mask.all()):
            log.warning("No document has %s as its '%s'.", quoted(each.value), each.column)
    left_out = f"{len(is_kept) - kept:,}"
    log.info("%s keeps %s of %s, and leaves out %s.", option("where"), f"{kept:,}", total, left_out)
    return is_kept


def _columns(names: set[str], rows: Iterable[RowCells]) -> dict[str, MetadataColumn]:
    """Return the named columns, or nothing if there is no row. `id` is one of them."""
    code_of: dict[str, dict[str, int]] = {name: {} for name in sorted(names)}
    codes = {name: array("q") for name in names}
    seen = {"id": None}
    layout: tuple[str, ...] | None = None
    spellings: dict[str, str | None] = {}
    for row_id, cells in rows:
        if tuple(cells) != layout:
            layout = tuple(cells)
            seen |= dict.fromkeys(layout)
            spellings = {name: _spelling(name, layout) for name in names}
        for name, spelling in spellings.items():
            cell = row_id if spelling is None else cells.get(spelling, "")
            codes[name].append(code_of[name].setdefault(cell.strip(), len(code_of[name])))
    if layout is None:
        return {}
    lifting = option("where", "''" if on_command_line() else ())
    for name in code_of:
        if folded(name) not in map(folded, seen):
            raise InputError(
                f"{option('where')} names the column '{name}', which the documents lack. They have"
                f" {some_of(list(seen), _MOST_COLUMNS_NAMED)}. {option('metadata')} joins more"
                f" columns, and {lifting} lifts a condition that a model handed on."
            )
    return {
        name: MetadataColumn(name, list(code_of[name]), np.frombuffer(codes[name], np.int64))
        for name in names
    }


def _spelling(name: str, layout: Sequence[str]) -> str | None:
    """Return a column's name as these cells have it, or None if it is the id."""
    if name in layout:
        return name
    same = (each for each in layout if folded(each) == folded(name))
    return next(same, None if folded(name) == "id" else name)


def _why_unmet(condition: Condition, column: MetadataColumn) -> str:
    groups = column.groups
    commonest = [groups.values[place] for place in np.argsort(-groups.sizes(), kind="stable")]
    filled = [value for value in groups.values if not is_placeholder(value)]
    if not filled:
        values = "is blank throughout"
    elif column.are_all_numbers:
        values = f"runs from {filled[0]} to {filled[-1]}"
    elif column.type is ColumnType.DATES:
        values = f"has dates such as {quoted(filled[0])}"
    else:
        values = f"has {some_of([value for value in commonest if value], 10)}"
    cause = f"None meets {quoted(str(condition))}: '{column.name}' {values}."
    if any(mark in condition.value for mark in "=<>"):
        cause += f" Give each condition its own {option('where')}."
    return cause
