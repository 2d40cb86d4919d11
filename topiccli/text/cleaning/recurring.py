"""Learning which lines and sentences recur across documents or pages."""

from array import array
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from topiccli.text.cleaning.boilerplate import inner_lines, key_of, sentences

USES, USES_AMONG_FEW, FEW = 5, 3, 100
"""A unit recurs if so many documents or pages have it, among more than FEW or not."""
EVERYWHERE = 0.3
"""A unit in this share of the documents, or of a file's pages, is boilerplate however short."""
_OWN_SHARE = 0.2
_LONGEST = 2000


def recurring(read: Callable[[], Iterable[str]]) -> dict[str, int]:
    """Each unit of boilerplate as it is first written, with its documents or pages.

    What near copies share is their text, so a page that is little else counts only towards
    EVERYWHERE. Exact copies count once.
    """
    records, files, seen = array("q"), array("q"), set()
    for text in read():
        if (identity := hash(text)) not in seen:
            seen.add(identity)
            for page in text.split("\f"):
                units = {key: is_inner for key, _, is_inner in _units(page)}
                for key, is_inner in units.items() if len(units) > 1 else ():
                    size = 0 if is_inner else len(key)
                    records.extend((hash(key), len(files), size, not is_inner and _says_much(key)))
                files.append(len(seen) - 1)
    wanted, found = _chosen(np.array(records).reshape(-1, 4), np.array(files)), {}
    for text in read() if wanted else ():
        for key, unit, _ in (each for page in text.split("\f") for each in _units(page)):
            if uses := wanted.pop(hash(key), 0):
                found[" ".join(unit.split())] = uses
        if not wanted:
            break
    return found


def _units(page: str) -> Iterator[tuple[str, str, bool]]:
    for sentence in sentences(page):
        for start, stop in (sentence, *inner_lines(page, *sentence)):
            if key := key_of(unit := page[start:stop]):
                yield key, unit, (start, stop) != sentence


def _says_much(key: str) -> bool:
    """Whether it is too long to recur by chance, as `Great location.` does."""
    is_unspaced = len(key) >= 8 and key[0] >= "\u2e80"
    return len(key) <= _LONGEST and (key.count(" ") >= 2 or is_unspaced)


def _chosen(records: np.ndarray, files: np.ndarray) -> dict[int, int]:
    """`records` are the hash, page, size and `_says_much` of units; `files` that of each page."""
    hashes, units, uses = np.unique(records[:, 0], return_inverse=True, return_counts=True)
    least = USES if len(files) > FEW else USES_AMONG_FEW
    _, pages, sizes, says_much = records.T
    own, whole = (np.bincount(pages, s, len(files)) for s in (sizes * (uses[units] < least), sizes))
    is_amid_text = (own >= _OWN_SHARE * whole)[pages] & (says_much > 0)
    is_chosen = np.bincount(units[is_amid_text], minlength=len(uses)) >= least

    pairs, on_pages = np.unique(units * len(files) + files[pages], return_counts=True)
    unit, file = np.divmod(pairs, max(1, len(files)))
    lengths = np.bincount(files)
    is_chosen[unit[on_pages >= np.maximum(USES_AMONG_FEW, EVERYWHERE * lengths[file])]] = True
    is_chosen |= np.bincount(unit, minlength=len(uses)) >= max(least, EVERYWHERE * len(lengths))
    return dict(zip(hashes[is_chosen].tolist(), uses[is_chosen].tolist(), strict=True))
