"""Telling the user that an update leaves a known document's codes and metadata as they were."""

import logging
from collections.abc import Iterable, Iterator

from topiccli.corpus.build.recipe import Recipe
from topiccli.corpus.build.segments import Segment, with_rows
from topiccli.corpus.build.writing import distinct_from_own, with_joined_metadata
from topiccli.corpus.documents import DocumentTable
from topiccli.corpus.stored_text import stored_cells
from topiccli.corpus.update.plan import UpdatePlan
from topiccli.messages import counted, option, some_of

log = logging.getLogger(__name__)
_PLACE_COLUMNS = ("source", "passage")


def warn_of_changed_cells(
    segments: Iterable[Segment], table: DocumentTable, plan: UpdatePlan, recipe: Recipe
) -> None:
    """Warn if rows that the update skips came with other cells than the model has for them."""
    changed_rows: set[int] = set()
    changed_columns: dict[str, None] = {}
    for segment, rows in with_rows(segments):
        known_rows = plan.known_rows[rows]
        skipped = with_joined_metadata(segment.only(known_rows >= 0), recipe)
        old_rows = known_rows[known_rows >= 0].tolist()
        for row, column in _changed_cells(skipped, old_rows, table, recipe):
            changed_rows.add(row)
            changed_columns[column] = None
    if changed_rows:
        log.warning(
            "The model already has %s whose %s you have since changed or filled in. An update only"
            " adds text, so it does not take those cells. To use them, train on all of your text"
            " again, afresh or with %s.",
            counted(len(changed_rows), "passage" if recipe.config.input.chunk else "document"),
            some_of(list(changed_columns)),
            option("start_from"),
        )


def _changed_cells(
    segment: Segment, old_rows: list[int], table: DocumentTable, recipe: Recipe
) -> Iterator[tuple[int, str]]:
    """Yield the model's row and the column of each cell that the segment has otherwise."""
    given = list(dict.fromkeys(column for cells in segment.metadata for column in cells))
    if not given:
        return
    settings, names = recipe.config.input, recipe.tokenizer.names
    old_cells = table.metadata_at(old_rows)
    for column, stored_name in zip(given, distinct_from_own(given), strict=True):
        # A model that keeps no text may have left the column out, as prose.
        may_be_left_out = not settings.excerpts and stored_name not in table.metadata_columns
        if may_be_left_out or (settings.chunk and column in _PLACE_COLUMNS):
            continue
        new = stored_cells([cells.get(column, "") for cells in segment.metadata], names)
        old = stored_cells([old_cells[row].get(stored_name, "") for row in old_rows], names)
        for row, new_cell, old_cell in zip(old_rows, new, old, strict=True):
            if new_cell.strip() != old_cell.strip():
                yield row, stored_name
