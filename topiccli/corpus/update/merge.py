"""Joining what runs along a model's documents with the same of an update's batch."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from topiccli.corpus.documents import DocumentRow, DocumentTable, SkipRecord
from topiccli.corpus.stored_text import excerpt_of, stored_text, text_writer
from topiccli.corpus.update.plan import UpdatePlan
from topiccli.storage import layout
from topiccli.storage.blobs import Draft, Files, blocks_of, release

Item = TypeVar("Item")
_TEXTS_AT_ONCE = 256


def merged_table(
    old: DocumentTable, new: DocumentTable, plan: UpdatePlan, names: frozenset[str], draft: Draft
) -> DocumentTable:
    """Return the documents of the updated model. `names` are masked in the old texts too."""
    columns = list(dict.fromkeys(old.metadata_columns + new.metadata_columns))
    draft.write_records(layout.COLUMNS, columns)
    rows = _merged_items(_under(columns, old), list(_under(columns, new)), len(old), plan)
    draft.write_records(layout.DOCUMENTS, rows)

    if new.has_text:
        old_texts = (stored_text(text, names) for text in old.texts()) if names else old.texts()
        texts = _merged_items(old_texts, list(new.texts()), len(old), plan)
        with text_writer(draft) as append:
            while some := list(islice(texts, _TEXTS_AT_ONCE)):
                append(some, list(map(excerpt_of, some)))

    if layout.HELD_OUT in new.files or old.held_out.any():
        draft.write_array(layout.HELD_OUT, _merged_blocks(old.held_out, new.held_out, plan))
    if layout.ORIGINALS in new.files:
        draft.write_array(layout.ORIGINALS, _merged_originals(old, new, plan))
    merge_arrays(old.files, new.files.without(draft.files), plan, draft)

    read_again = set(new.ids())
    earlier = (record for record in old.skipped() if record.id not in read_again)
    skipped: Iterable[SkipRecord] = dict.fromkeys(chain(earlier, new.skipped()))
    draft.write_records(layout.SKIPPED, skipped)
    return DocumentTable(draft.files.owned_by(layout.Owner.DOCUMENTS), len(plan.order))


def merge_arrays(old: Files, new: Files, plan: UpdatePlan, draft: Draft) -> None:
    """Write each array of `new` that has a row a document, joined with that of `old`.

    One that `old` lacks is not written.
    """
    for name in new.only(layout.running_along(layout.Axis.DOCUMENTS)):
        if name.endswith(".npy") and name in old:
            draft.write_array(name, _merged_blocks(old.array(name), new.array(name), plan))


def _merged_blocks(old: np.ndarray, new: np.ndarray, plan: UpdatePlan) -> Iterator[np.ndarray]:
    row_cells = max(1, old[:1].size)
    for places in blocks_of(plan.order, 1 + 2**18 // row_cells):
        is_old = places < len(old)
        block = np.empty((len(places), *old.shape[1:]), old.dtype)
        block[is_old] = old[places[is_old]]
        block[~is_old] = new[places[~is_old] - len(old)]
        release(old)
        yield block


def _merged_items(
    old: Iterable[Item], new: list[Item], old_size: int, plan: UpdatePlan
) -> Iterator[Item]:
    """Yield the items in the plan's order. The model's keep theirs, so they can be streamed."""
    numbered = enumerate(old)
    for place in map(int, plan.order):
        if place < old_size:
            yield next(item for row, item in numbered if row == place)
        else:
            yield new[place - old_size]


def _merged_originals(old: DocumentTable, new: DocumentTable, plan: UpdatePlan) -> np.ndarray:
    """Return the row of the original of each row of the updated model.

    A copy of an edited document stays its copy. A copy of a passage that is gone is its own.
    """
    own_rows = np.arange(len(plan.order))
    row_of = np.full(len(old) + len(new), -1)
    row_of[plan.order] = own_rows
    replacing = np.flatnonzero(plan.replaced >= 0)
    row_of[plan.replaced[replacing]] = row_of[len(old) + replacing]
    new_originals = np.where(new.originals < 0, -1 - new.originals, len(old) + new.originals)
    originals = row_of[np.concatenate([old.originals, new_originals])[plan.order]]
    return np.where(originals < 0, own_rows, originals)


def _under(columns: list[str], table: DocumentTable) -> Iterator[DocumentRow]:
    """Yield the table's rows with these columns, blank in those that it lacks."""
    if columns == table.metadata_columns:
        yield from table.rows()
        return
    for row in table.rows():
        cells = dict(zip(table.metadata_columns, row.metadata, strict=True))
        yield DocumentRow(row.id, [cells.get(column, "") for column in columns])
