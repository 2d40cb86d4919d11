"""What a folder keeps of a user's text: a masked copy to show, or none at all."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from topiccli.corpus.documents import DocumentTable
from topiccli.corpus.removals import (
    DROPPED_WORD,
    STOP_WORD,
    TOO_COMMON,
    RemovedWord,
    unlisted_counts,
)
from topiccli.metadata.column import ColumnType
from topiccli.storage.blobs import Derived, Draft, Files
from topiccli.storage.layout import EXCERPTS, PERSON_NAMES, REMOVED, TEXTS, UNLISTED
from topiccli.text.cleaning.masking import masked

EXCERPT_CHARACTERS, TEXT_CHARACTERS = 200, 20_000
_MARGIN = 300
"""So much is masked past a cut, since half of an address would not be known for one."""
_SHORTEST_PROSE, _PROSE_SPACES = 16, 4
_ROWS_STUDIED, _FEWEST_PROSE_CELLS = 10_000, 5
_PATHS = ("folder", "source")
_COMMON_WORD_FILTERS = (STOP_WORD, TOO_COMMON, DROPPED_WORD)


def stored_text(text: str, names: frozenset[str]) -> str:
    """Return a document's text as a folder keeps it: masked, and cut to `TEXT_CHARACTERS`."""
    kept = masked(text[: TEXT_CHARACTERS + _MARGIN], names)
    if len(text) <= TEXT_CHARACTERS + _MARGIN and len(kept) <= TEXT_CHARACTERS:
        return kept
    return kept[: min(TEXT_CHARACTERS, len(kept) - _MARGIN // 3)] + "…"


def stored_cells(cells: list[str], names: frozenset[str]) -> list[str]:
    """Return cells of metadata as a folder keeps them.

    A cell of prose, such as a second answer, is masked like the text. A bare address stays, as
    the user may ask to group or join by it.
    """

    def stored(cell: str) -> str:
        kept = masked(cell, names) if _is_prose(cell) else cell
        return kept if kept is cell or _is_prose(kept) else cell

    return [cell if len(cell) < _SHORTEST_PROSE else stored(cell) for cell in cells]


def prose_columns(table: DocumentTable) -> list[str]:
    """Return the columns that are text themselves, such as a second answer or a subject line.

    Over a third of their filled cells are prose, and no two of those alike.
    """
    names = table.metadata_columns
    rows: Iterable[list[str]] = (row.metadata for row in table.rows())
    if "passage" in names:  # The passages of a document repeat its cells.
        rows = (cells for cells in rows if cells[names.index("passage")] == "1")
    columns = zip(*islice(rows, _ROWS_STUDIED), strict=True)
    found = []
    for name, column in zip(names, columns, strict=False):
        filled = [cell for cell in column if cell]
        prose = {cell for cell in filled if _is_prose(cell)}
        is_text = len(prose) >= _FEWEST_PROSE_CELLS and 3 * len(prose) > len(filled)
        if is_text and name not in _PATHS and table.column(name).type is not ColumnType.DATES:
            found.append(name)
    return found


def _is_prose(cell: str) -> bool:
    return cell.count(" ") >= _PROSE_SPACES or "，" in cell or "。" in cell


def stored_word(word: str) -> str:
    """Return a removed word or line as a folder lists it."""
    return word if word.isalpha() else masked(word)


@contextmanager
def text_writer(draft: Draft) -> Iterator[Callable[[Sequence[str], Sequence[str]], None]]:
    """Give a function that appends texts and their excerpts. A short text is stored only once."""

    def append(texts: Sequence[str], starts: Sequence[str]) -> None:
        excerpts.write("\n".join([*starts, ""]))
        pairs = zip(texts, starts, strict=True)
        append_whole(["" if text == start else text for text, start in pairs])

    with draft.text(EXCERPTS) as excerpts, draft.records(TEXTS) as append_whole:
        yield append


def excerpt_of(text: str) -> str:
    """Return the start of a text on one line, cut between words where it can be."""
    start = text[: EXCERPT_CHARACTERS + 1]
    if "\n" in start or "  " in start or not start.isprintable():
        start = " ".join(text[: 2 * EXCERPT_CHARACTERS].split())
    if len(start) <= EXCERPT_CHARACTERS and len(text) <= 2 * EXCERPT_CHARACTERS:
        return start
    space = start.rfind(" ", EXCERPT_CHARACTERS - 30, EXCERPT_CHARACTERS)
    return start[: space if space > 0 else EXCERPT_CHARACTERS - 1] + "…"


def without_text(files: Files) -> Files:
    """Return a folder's files less every passage and every rare word: `input.excerpts=false`.

    What the filters removed is still counted, but only common words are listed.
    """

    def is_listed(removal: RemovedWord) -> bool:
        return removal.reason in _COMMON_WORD_FILTERS

    def listed() -> Iterator[RemovedWord]:
        return filter(is_listed, files.records(REMOVED, RemovedWord))

    def unlisted() -> list[tuple[str, int]]:
        totals = unlisted_counts(files)
        totals.update(
            each.reason for each in files.records(REMOVED, RemovedWord) if not is_listed(each)
        )
        return sorted(totals.items())

    def recurring_names() -> list[str]:
        """Return the names of several documents. No other could have become a word."""
        removals = files.records(REMOVED, RemovedWord)
        one_off = {each.word for each in removals if each.documents < 2}
        return [name for name in files.lines(PERSON_NAMES) if name not in one_off]

    private = files.without([EXCERPTS, TEXTS])
    if REMOVED in files:
        private[REMOVED] = Derived.of_records(listed)
        private[UNLISTED] = Derived.of_records(unlisted)
    if PERSON_NAMES in files:
        private[PERSON_NAMES] = Derived.of_lines(recurring_names)
    return private
