"""Writing the files that have a row for each document."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from operator import or_
from typing import TextIO

import numpy as np

from topiccli.corpus.build.recipe import Recipe
from topiccli.corpus.build.segments import BLANK, Segment
from topiccli.corpus.corpus import COUNTS, OFFSETS, WORDS
from topiccli.corpus.documents import (
    DOCUMENTS,
    FINGERPRINTS,
    ORIGINALS,
    OWN_COLUMNS,
    DocumentTable,
    text_writer,
)
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.storage.blobs import Draft
from topiccli.storage.csv_text import csv_lines, csv_row


def write_documents(
    segments: Iterable[Segment], columns: list[str], recipe: Recipe, draft: Draft, skipped: TextIO
) -> dict[str, int]:
    """Add the counts and the documents to a `draft` that has its vocabulary. Gives the totals."""
    vectorizer, table = Vectorizer(draft.files), recipe.metadata
    columns = list(dict.fromkeys(columns + (table.columns if table else [])))
    totals = dict.fromkeys(("documents", "tokens", "nonzeros", "empty"), 0)
    with ExitStack() as stack:
        arrays = {OFFSETS: "<i8", WORDS: "<u4", COUNTS: "<u4", FINGERPRINTS: "<u8"}
        add_offsets, add_words, add_counts, add_fingerprints = (
            stack.enter_context(draft.rows(*entry)) for entry in arrays.items()
        )
        rows = stack.enter_context(draft.text(DOCUMENTS))
        wanted = recipe.config.input.excerpts
        add_texts = stack.enter_context(text_writer(draft)) if wanted else None
        add_offsets([0])
        rows.write(csv_row(_header(columns)) + "\n")
        for segment in segments:
            counts = vectorizer.counts(segment.tokens)
            lengths = counts.lengths()
            add_offsets(counts.offsets[1:] + totals["nonzeros"])
            add_words(counts.words)
            add_counts(counts.counts)
            add_fingerprints(segment.fingerprints)
            cells = segment.metadata
            if table:
                cells = [*map(or_, cells, map(table.row, owners(segment, recipe)))]
            values = ([row.get(column, "") for row in cells] for column in columns)
            rows.write("".join(csv_lines([segment.ids, [*map(str, lengths.tolist())], *values])))
            if add_texts:
                add_texts(segment.texts)
            skipped.writelines(f"{csv_row(row)}\n" for row in _emptied(segment, lengths))
            totals["documents"] += counts.documents
            totals["tokens"] += int(lengths.sum())
            totals["nonzeros"] += len(counts.words)
            totals["empty"] += int(np.count_nonzero(lengths == 0))
    return totals


def write_copies(originals: np.ndarray, draft: Draft, skipped: TextIO) -> None:
    """Add `originals` to a `draft` that has its documents, and list each copy."""
    draft.write_array(ORIGINALS, originals)
    table, names = DocumentTable(draft.files, len(originals)), {}
    copied = set(originals[table.is_copy].tolist())
    for row, (name, original) in enumerate(zip(table.ids(), originals.tolist(), strict=True)):
        if row in copied:
            names[row] = name
        elif original != row:
            skipped.write(csv_row([name, f"not learned: a copy of {names[original]}"]) + "\n")


def owners(segment: Segment, recipe: Recipe) -> list[str]:
    """The id by which each document finds its metadata: a passage's is that of its source."""
    if not recipe.config.input.chunk:
        return segment.ids
    pairs = zip(segment.ids, segment.metadata, strict=True)
    return [cells.get("source", name) for name, cells in pairs]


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
            reason = "; ".join(note.text for note in segment.notes[row]) or "no text"
        elif unfiltered[row]:
            reason = "the vocabulary filters removed all its words"
        else:
            reason = "only stop words, numbers or marks"
        yield segment.ids[row], f"empty: {reason}"
