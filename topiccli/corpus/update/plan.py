"""The plan of an update: which rows of a batch are taken, under which ids, and where they go.

An update only adds. A row of the model gives way only to a plain edit of its text.
"""

from collections import defaultdict
from collections.abc import Collection
from itertools import count
from typing import NamedTuple

import numpy as np

from topiccli.corpus.documents import DocumentTable
from topiccli.corpus.update import by_id
from topiccli.corpus.update.by_text import read_before
from topiccli.corpus.update.identity import KnownDocuments, Pairs, WholeDocument, whole_documents


class UpdatePlan(NamedTuple):
    is_taken: np.ndarray
    """For each row of the batch, whether the model lacks it or has held it out."""
    sources: list[str]
    """For each row that is taken, the id of its whole document in the updated model."""
    replaced: np.ndarray
    """For each row that is taken, the model's row whose place it takes, or -1."""
    is_reread: np.ndarray
    """For each row that is taken, whether the model has it already, but has held it out."""
    order: np.ndarray
    """Each row of the updated model, as a place among the model's rows followed by those taken."""
    edited: int
    """How many documents are edits of the model's."""
    known_rows: np.ndarray
    """For each row of the batch, the model's row that it is, or -1 if it is taken."""

    def is_idle(self, is_gated: bool) -> bool:
        """Return whether the update would change nothing.

        What a gate held out is learned only once there is no gate to hold it out again.
        """
        is_new = ~self.is_reread if is_gated else np.ones(len(self.sources), bool)
        return not (self.edited or is_new.any())


def plan_update(
    table: DocumentTable,
    ids: list[str],
    fingerprints: np.ndarray,
    texts: by_id.Texts,
    is_chunked: bool,
) -> UpdatePlan:
    """Return how a batch with these ids, fingerprints and texts joins a model's documents."""
    batch = list(whole_documents(ids, fingerprints, is_chunked))
    known = KnownDocuments(table, batch, is_chunked)

    def old_texts(rows: Collection[int]) -> dict[int, str]:
        return {row: text for row, text in enumerate(table.texts()) if row in rows}

    pairs = _pair_up(batch, known, texts, old_texts)
    return _lay_out(batch, pairs, known, table)


def _pair_up(
    batch: list[WholeDocument],
    known: KnownDocuments,
    new_texts: by_id.Texts,
    old_texts: by_id.Texts,
) -> Pairs:
    """Return the model's document for each of the batch that has one. None is given twice."""
    pairs: Pairs = {}
    claimed: set[int] = set()

    def accept(found: Pairs) -> None:
        for number, earlier in found.items():
            if number not in pairs and earlier.number not in claimed:
                pairs[number] = earlier
                claimed.add(earlier.number)

    def unpaired(documents: list[WholeDocument]) -> list[WholeDocument]:
        return [document for document in documents if document.number not in pairs]

    by_file = defaultdict[str | None, list[WholeDocument]](list)
    for document in batch:
        by_file[document.file].append(document)
    for file, documents in by_file.items():
        is_trusted = by_id.ids_are_trusted(documents, known)
        accept(by_id.unchanged(documents, known, is_trusted))
        if file is None:
            changed = [document for document in unpaired(documents) if document.id in known.by_id]
            accept(by_id.edited(changed, known, is_trusted, new_texts, old_texts))
    accept(by_id.moved(unpaired(batch), known))
    for file, documents in by_file.items():
        if file is not None and (rows := unpaired(documents)):
            accept(read_before(rows, known, claimed))
    return pairs


def _lay_out(
    batch: list[WholeDocument], pairs: Pairs, known: KnownDocuments, table: DocumentTable
) -> UpdatePlan:
    is_waiting = table.held_out & (table.tokens > 0)
    is_kept = np.ones(len(table), bool)
    is_taken = np.zeros(sum(len(document.rows) for document in batch), bool)
    known_rows = np.full(len(is_taken), -1)
    used_ids = {document.id for document in batch}
    sources, replaced, is_reread = list[str](), list[int](), list[bool]()
    after = list[int]()  # The model's row that each taken one comes after, or in place of.
    edited = 0

    for document in batch:
        earlier = pairs.get(document.number)
        source = earlier.id if earlier else _free_id(document.id, known, used_ids)
        old_rows = earlier.rows if earlier else []
        edited += bool(earlier and earlier.content != document.content)
        is_kept[old_rows[len(document.rows) :]] = False
        for passage, row in enumerate(document.rows):
            old_row = old_rows[passage] if passage < len(old_rows) else -1
            is_same = old_row >= 0 and table.fingerprints[old_row] == document.content[passage]
            if is_same and not is_waiting[old_row]:
                known_rows[row] = old_row
                continue
            is_taken[row] = True
            sources.append(source)
            replaced.append(old_row)
            is_reread.append(is_same)
            after.append(old_row if old_row >= 0 else max(old_rows, default=len(table)))

    replaced_rows = np.array(replaced, np.int64)
    is_kept[replaced_rows[replaced_rows >= 0]] = False
    kept = np.flatnonzero(is_kept)
    places = np.concatenate([kept, len(table) + np.arange(len(sources))])
    order = places[np.argsort(np.concatenate([kept, np.array(after, np.int64)]), kind="stable")]
    return UpdatePlan(
        is_taken=is_taken,
        sources=sources,
        replaced=replaced_rows,
        is_reread=np.array(is_reread, bool),
        order=order,
        edited=edited,
        known_rows=known_rows,
    )


def _free_id(name: str, known: KnownDocuments, used_ids: set[str]) -> str:
    """Return the id itself if the model lacks it, and else the first free one of `id~2`, `id~3`."""
    taken = {earlier.id for earlier in known.by_id.get(name, ())}
    if name not in taken:
        return name
    numbered = (f"{name}~{number}" for number in count(2))
    return next(each for each in numbered if each not in taken and each not in used_ids)
