"""Writing the files that have a row for each document."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from topiccli.corpus.contents import (
    DOCUMENTS,
    EXCERPTS,
    FINGERPRINTS,
)
from topiccli.corpus.recipe import Recipe
from topiccli.corpus.segments import BLANK, Segment
from topiccli.corpus.store import COUNTS, OFFSETS, WORDS
from topiccli.corpus.writing import create, csv_row
from topiccli.folders.arrays import array_writer

SKIPPED = "skipped.csv"
OWN_COLUMNS = ("id", "tokens")


def write_documents(
    segments: Iterable[Segment], keys: list[str], columns: list[str], recipe: Recipe, folder: Path
) -> dict[str, int]:
    """Write the counts, `documents.csv` and its companions. Gives the totals."""
    column_of = {key: column for column, key in enumerate(keys)}
    table = recipe.metadata
    columns = list(dict.fromkeys(columns + (table.columns if table else [])))
    totals = dict.fromkeys(("documents", "tokens", "nonzeros", "empty"), 0)
    with ExitStack() as stack:
        add_offsets, add_words, add_counts, add_fingerprints = (
            stack.enter_context(array_writer(folder / name, dtype))
            for name, dtype in {
                OFFSETS: "<i8",
                WORDS: "<u4",
                COUNTS: "<u4",
                FINGERPRINTS: "<u8",
            }.items()
        )
        rows = stack.enter_context(create(folder / DOCUMENTS))
        skipped = stack.enter_context((folder / SKIPPED).open("a", encoding="utf-8", newline="\n"))
        wanted = recipe.config.input.excerpts
        excerpts = stack.enter_context(create(folder / EXCERPTS)) if wanted else None
        add_offsets([0])
        rows.write(csv_row(_header(columns)) + "\n")
        for segment in segments:
            counts = segment.tokens.counts(segment.tokens.columns(column_of), len(keys))
            lengths = counts.lengths()
            add_offsets(counts.offsets[1:] + totals["nonzeros"])
            add_words(counts.words)
            add_counts(counts.counts)
            add_fingerprints(segment.fingerprints)
            for name, length, cells in zip(
                segment.ids, lengths.tolist(), segment.metadata, strict=True
            ):
                if table:
                    is_passage = recipe.config.input.chunk and "source" in cells
                    cells = cells | table.row(cells["source"] if is_passage else name)
                values = [cells.get(column, "") for column in columns]
                rows.write(csv_row([name, str(length), *values]) + "\n")
            if excerpts:
                excerpts.writelines(f"{excerpt}\n" for excerpt in segment.excerpts)
            skipped.writelines(f"{csv_row(row)}\n" for row in _emptied(segment, lengths))
            totals["documents"] += counts.documents
            totals["tokens"] += int(lengths.sum())
            totals["nonzeros"] += len(counts.words)
            totals["empty"] += int(np.count_nonzero(lengths == 0))
    return totals


def _header(columns: list[str]) -> list[str]:
    header = dict.fromkeys(OWN_COLUMNS)
    for name in columns:
        while name in header or (name.lower() in OWN_COLUMNS):
            name += "_2"
        header[name] = None
    return list(header)


def _emptied(segment: Segment, lengths: np.ndarray) -> Iterator[tuple[str, str]]:
    if lengths.all():
        return
    unfiltered = segment.tokens.lengths()
    for row in np.flatnonzero(lengths == 0).tolist():
        if segment.fingerprints[row] == BLANK:
            reason = segment.notes[row] or "no text"
        elif unfiltered[row]:
            reason = "the vocabulary filters removed all its words"
        else:
            reason = "only stop words, numbers or marks"
        yield segment.ids[row], f"empty: {reason}"
