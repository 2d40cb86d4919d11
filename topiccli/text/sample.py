"""A bounded sample of a corpus, by which its language and its kind of text are found.

It holds the distinct texts with the lowest checksums. So it is the same in whatever order, parts
or processes the texts are read.
"""

import heapq
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from topiccli.text.entries import Document
from topiccli.text.languages.detection import excerpt

SIZE = 1000
_PASSAGE, _LONGEST_POST = 2000, 1000  # characters
_POST_MARK = re.compile(r"(?<![A-Za-z0-9_.])(?:@[^\W\d]\w|RT @)|<@!?\w+>")


class Glimpse(NamedTuple):
    """What is kept of one text. They sort by their checksums."""

    checksum: int
    excerpt: str
    is_post: bool  # It is short, and has a mention.


def glimpses_of(documents: Iterable[Document], is_chunked: bool) -> list[Glimpse]:
    """Return the sample of some documents. Those that will be cut count once for each stretch."""
    texts: dict[int, str] = {}
    for text in _texts(documents, is_chunked):
        texts[zlib.crc32(text.encode(errors="surrogatepass"))] = text
        if len(texts) > 16 * SIZE:
            texts = dict(heapq.nsmallest(SIZE, texts.items()))
    chosen = sorted(texts)[:SIZE]
    return [Glimpse(each, excerpt(texts[each]), _is_post(texts[each])) for each in chosen]


def merged(first: list[Glimpse], second: list[Glimpse]) -> list[Glimpse]:
    """Return the sample of the documents of two samples."""
    return sorted({*first, *second})[:SIZE]


def _texts(documents: Iterable[Document], is_chunked: bool) -> Iterator[str]:
    for document in documents:
        text = document.text.strip() if document.counts is None else " ".join(document.counts)
        if is_chunked:
            yield from (text[start : start + _PASSAGE] for start in range(0, len(text), _PASSAGE))
        elif text:
            yield text


def _is_post(text: str) -> bool:
    return len(text) < _LONGEST_POST and "@" in text and _POST_MARK.search(text) is not None
