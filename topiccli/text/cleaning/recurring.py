"""Learning which lines and sentences recur across documents or pages.

A unit is a sentence, or a whole line inside a wrapped sentence. A document with no form feed is one
page.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from topiccli.text.cleaning.boilerplate import inner_lines, key_of, sentences

MIN_PAGES = 5
MIN_PAGES_AMONG_FEW = 3
FEW = 100
"""A unit recurs on MIN_PAGES pages, or on MIN_PAGES_AMONG_FEW if there are at most FEW."""
EVERYWHERE = 0.3
"""A unit in this share of the documents, or of a file's pages, is boilerplate however short."""
_OWN_SHARE = 0.2
_LONGEST = 2000


def recurring(read: Callable[[], Iterable[str]]) -> dict[str, int]:
    """Return each unit of boilerplate as it is first written, with its number of pages.

    What near copies share is their text, so a page that is little else counts only towards
    EVERYWHERE. Exact copies count once.
    """
    pages_by_hash = _boilerplate_hashes(*_uses(read()))
    found: dict[str, int] = {}
    if not pages_by_hash:
        return found
    for text in read():
        for page in text.split("\f"):
            for key, unit, _ in _units(page):
                if pages := pages_by_hash.pop(hash(key), 0):
                    found[" ".join(unit.split())] = pages
        if not pages_by_hash:
            break
    return found


def _uses(texts: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return a row for each unit of each page, and the document of each page.

    A row has the unit's hash, its page, its length, and whether it is too long to recur by chance.
    """
    uses = array("q")
    document_of_page = array("q")
    seen: set[int] = set()
    for text in texts:
        if hash(text) in seen:
            continue
        document = len(seen)
        seen.add(hash(text))
        for page in text.split("\f"):
            number = len(document_of_page)
            document_of_page.append(document)
            units = {key: is_inner for key, _, is_inner in _units(page)}
            if len(units) < 2:
                continue
            for key, is_inner in units.items():
                length = 0 if is_inner else len(key)  # An inner line's sentence has its length.
                uses.extend((hash(key), number, length, not is_inner and _is_long(key)))
    return np.array(uses).reshape(-1, 4), np.array(document_of_page)


def _units(page: str) -> Iterator[tuple[str, str, bool]]:
    """Yield each unit's key, its text, and whether it is a line inside a sentence."""
    for sentence in sentences(page):
        for start, stop in (sentence, *inner_lines(page, *sentence)):
            unit = page[start:stop]
            if key := key_of(unit):
                yield key, unit, (start, stop) != sentence


def _is_long(key: str) -> bool:
    """Return whether a unit is too long to recur by chance, as `Great location.` does."""
    is_unspaced = len(key) >= 8 and key[0] >= "\u2e80"
    return len(key) <= _LONGEST and (key.count(" ") >= 2 or is_unspaced)


def _boilerplate_hashes(uses: np.ndarray, document_of_page: np.ndarray) -> dict[int, int]:
    """Return the hash of each unit of boilerplate, with its pages, from the result of `_uses`."""
    use_hashes, pages, lengths, is_long = uses.T
    hashes, units, page_counts = np.unique(use_hashes, return_inverse=True, return_counts=True)
    all_pages = len(document_of_page)
    least = MIN_PAGES if all_pages > FEW else MIN_PAGES_AMONG_FEW

    # It stands on enough pages that have text of their own.
    own_length = np.bincount(pages, np.where(page_counts[units] < least, lengths, 0), all_pages)
    has_own_text = own_length >= _OWN_SHARE * np.bincount(pages, lengths, all_pages)
    is_amid_text = has_own_text[pages] & (is_long > 0)
    is_chosen = np.bincount(units[is_amid_text], minlength=len(hashes)) >= least

    # It stands on many of one document's pages.
    pairs, on_pages = np.unique(units * all_pages + document_of_page[pages], return_counts=True)
    pair_units, pair_documents = np.divmod(pairs, max(1, all_pages))
    document_pages = np.bincount(document_of_page)
    needed = np.maximum(MIN_PAGES_AMONG_FEW, EVERYWHERE * document_pages[pair_documents])
    is_chosen[pair_units[on_pages >= needed]] = True

    # It stands in many of the documents.
    document_counts = np.bincount(pair_units, minlength=len(hashes))
    is_chosen |= document_counts >= max(least, EVERYWHERE * len(document_pages))
    return dict(zip(hashes[is_chosen].tolist(), page_counts[is_chosen].tolist(), strict=True))
