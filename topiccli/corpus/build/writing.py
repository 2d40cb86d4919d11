"""The last pass over the segments: writing the counts, and all else that has a row a document."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from topiccli.corpus.build.recipe import Recipe
from topiccli.corpus.build.segments import BLANK, Segment, with_rows
from topiccli.corpus.build.survey import Survey
from topiccli.corpus.documents import OWN_COLUMNS, DocumentRow, SkipRecord
from topiccli.corpus.removals import Emptiness
from topiccli.corpus.stored_text import stored_cells, text_writer
from topiccli.corpus.update.plan import UpdatePlan
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.storage import layout
from topiccli.storage.blobs import Draft
from topiccli.text.languages.non_answers import NON_ANSWER


class Copies(NamedTuple):
    """What `dedupe` found."""

    signatures: np.ndarray
    originals: np.ndarray  # as `DocumentTable.originals`
    earlier_ids: dict[int, str]  # of the originals that are in the model being updated

    @property
    def is_copy(self) -> np.ndarray:
        return self.originals != np.arange(len(self.originals))


def write_documents(
    segments: Iterable[Segment],
    survey: Survey,
    vectorizer: Vectorizer,
    recipe: Recipe,
    copies: Copies | None,
    plan: UpdatePlan | None,
    draft: Draft,
) -> Counter[Emptiness]:
    """Add the counts and the table of documents to `draft`, and return why some are empty."""
    empty: Counter[Emptiness] = Counter()
    joined_columns = recipe.metadata.columns if recipe.metadata else []
    columns = list(dict.fromkeys([*survey.columns, *joined_columns]))
    draft.write_records(layout.COLUMNS, distinct_from_own(columns))
    with ExitStack() as stack:
        add_offsets = stack.enter_context(draft.rows(layout.OFFSETS, "<i8"))
        add_words = stack.enter_context(draft.rows(layout.WORDS, "<u4"))
        add_counts = stack.enter_context(draft.rows(layout.COUNTS, "<u4"))
        add_lengths = stack.enter_context(draft.rows(layout.LENGTHS, "<i8"))
        add_unfiltered = stack.enter_context(draft.rows(layout.UNFILTERED_LENGTHS, "<i8"))
        add_fingerprints = stack.enter_context(draft.rows(layout.FINGERPRINTS, "<u8"))
        add_skipped = stack.enter_context(draft.records(layout.SKIPPED))
        add_texts = (
            stack.enter_context(text_writer(draft)) if recipe.config.input.excerpts else None
        )
        add_skipped(survey.skipped)
        add_offsets([0])
        cells = 0
        with draft.records(layout.DOCUMENTS) as add_rows:
            for segment, rows in with_rows(segments):
                segment = with_joined_metadata(segment, recipe)
                if plan:
                    segment = segment.renamed(plan.sources[rows], bool(recipe.config.input.chunk))
                counts = vectorizer.counts(segment.tokens)
                lengths = counts.lengths()
                add_offsets(counts.offsets[1:] + cells)
                add_words(counts.words)
                add_counts(counts.counts)
                add_lengths(lengths)
                add_unfiltered(segment.unfiltered_lengths())
                add_fingerprints(segment.fingerprints)
                add_rows(_rows(segment, columns, recipe.tokenizer.names))
                causes = _causes_of_emptiness(segment, lengths)
                empty.update(causes.values())
                add_skipped([_emptied(segment, row, cause) for row, cause in causes.items()])
                if add_texts:
                    add_texts(segment.texts, segment.excerpts)
                cells += len(counts.words)
        if copies:
            draft.write_array(layout.SIGNATURES, copies.signatures)
            draft.write_array(layout.ORIGINALS, copies.originals)
            ids = (row.id for row in draft.files.records(layout.DOCUMENTS, DocumentRow))
            add_skipped(list(_left_out_as_copies(ids, copies)))
    return empty


def with_joined_metadata(segment: Segment, recipe: Recipe) -> Segment:
    """Return the segment with the joined cells. A passage gets the row of its source."""
    if recipe.metadata is None:
        return segment
    joined = map(recipe.metadata.row, segment.source_ids(bool(recipe.config.input.chunk)))
    pairs = zip(segment.metadata, joined, strict=True)
    return segment._replace(metadata=[own | more for own, more in pairs])


def _rows(segment: Segment, columns: list[str], names: frozenset[str]) -> list[object]:
    """Return what `DocumentRow` decodes. Plain tuples are built several times as fast."""
    by_column = [
        stored_cells([cells.get(column, "") for cells in segment.metadata], names)
        for column in columns
    ]
    by_row = zip(*by_column, strict=True) if columns else [()] * len(segment.ids)
    return list(zip(segment.ids, by_row, strict=True))


def distinct_from_own(columns: list[str]) -> list[str]:
    """Return the user's columns, renamed where they would pass for `id` or `tokens`."""
    names: dict[str, None] = {}
    for name in columns:
        while name in names or name.lower() in OWN_COLUMNS:
            name += "_2"
        names[name] = None
    return list(names)


def _left_out_as_copies(ids: Iterable[str], copies: Copies) -> Iterator[SkipRecord]:
    copied = set(copies.originals[copies.is_copy].tolist())
    id_of = dict(copies.earlier_ids)
    for row, (name, original) in enumerate(zip(ids, copies.originals.tolist(), strict=True)):
        if row in copied:
            id_of[row] = name
        elif original != row:
            yield SkipRecord(name, f"not learned: a copy of {id_of[original]}")


def _causes_of_emptiness(segment: Segment, lengths: np.ndarray) -> dict[int, Emptiness]:
    """Return, by their rows, why the documents that have no token have none."""
    if lengths.all():
        return {}
    unfiltered = segment.unfiltered_lengths()

    def cause(row: int) -> Emptiness:
        if segment.fingerprints[row] == BLANK:
            return Emptiness.BLANK
        if NON_ANSWER in segment.notes[row]:
            return Emptiness.NON_ANSWER
        return Emptiness.FILTERED if unfiltered[row] else Emptiness.STOP_WORDS

    return {row: cause(row) for row in np.flatnonzero(lengths == 0).tolist()}


def _emptied(segment: Segment, row: int, cause: Emptiness) -> SkipRecord:
    """Return the record of an empty document. Its reader may have noted why it has no text."""
    notes = "; ".join(note.text for note in segment.notes[row])
    is_explained = cause is Emptiness.BLANK and notes
    return SkipRecord(segment.ids[row], f"empty: {notes}" if is_explained else cause.reason)
