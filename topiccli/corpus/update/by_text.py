"""Which rows of a file with no ids a model has read before, at another position.

Tonight's export may repeat last night's with rows added at the top, dropped or sorted. One equal
text proves nothing, as many people give the same answer. A run of them does, and so does a file
that is mostly made of texts that the model holds exactly once.
"""

from collections import Counter
from collections.abc import Iterator

from topiccli.corpus.update.identity import KnownDocuments, Pairs, WholeDocument

FEWEST_TEXTS = 4
"""So many different texts do not come again together by chance."""
_NAMELESS = ("stdin", "batch")
_MOST_STARTS = 50


def read_before(rows: list[WholeDocument], known: KnownDocuments, claimed: set[int]) -> Pairs:
    """Return those rows of one file that repeat the model's documents, but for the `claimed`.

    They count if they were in a file of the same name, or make up most of another.
    """
    pairs = _in_any_order(rows, known, claimed) or _in_runs(rows, known)
    name = rows[0].file
    found = Counter(earlier.file for earlier in pairs.values())
    same_files = {
        file
        for file, size in found.items()
        if file == name or name in _NAMELESS or 2 * size > known.file_sizes[file]
    }
    return {number: earlier for number, earlier in pairs.items() if earlier.file in same_files}


def _in_any_order(rows: list[WholeDocument], known: KnownDocuments, claimed: set[int]) -> Pairs:
    """Pair equal texts, if the unique ones show that a file of the model's has come again."""
    contents = {row.content for row in rows}
    unique = Counter(known.by_content[each][0].file for each in filter(known.is_unique, contents))
    files = {
        file
        for file, size in unique.items()
        if size >= FEWEST_TEXTS and 2 * size > min(len(contents), known.file_sizes[file])
    }
    unpaired = {
        content: [
            earlier
            for earlier in reversed(known.by_content.get(content, ()))
            if earlier.file in files and earlier.number not in claimed
        ]
        for content in (contents if files else ())
    }
    return {row.number: unpaired[row.content].pop() for row in rows if unpaired.get(row.content)}


def _in_runs(rows: list[WholeDocument], known: KnownDocuments) -> Pairs:
    """Grow runs of equal texts from those that are unique (Heckel 1978), and from the first."""
    pairs: Pairs = {}
    for place, row in enumerate(rows):
        if row.number in pairs or not (place == 0 or known.is_unique(row.content)):
            continue
        for start in known.by_content.get(row.content, [])[:_MOST_STARTS]:
            run = dict(_run(rows, place, start, known, -1)) | dict(
                _run(rows, place, start, known, 1)
            )
            if len({earlier.content for earlier in run.values()}) >= FEWEST_TEXTS:
                pairs |= run
                break
    return pairs


def _run(
    rows: list[WholeDocument], place: int, start: WholeDocument, known: KnownDocuments, step: int
) -> Iterator[tuple[int, WholeDocument]]:
    """Yield the pairs from `rows[place]` and `start` on, in one direction, while they are equal."""
    earlier: WholeDocument | None = start
    while 0 <= place < len(rows) and earlier and earlier.content == rows[place].content:
        yield rows[place].number, earlier
        place += step
        earlier = known.by_number.get(earlier.number + step)
