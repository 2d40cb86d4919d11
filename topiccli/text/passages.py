"""Cutting long documents into passages."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.text.cleaning.boilerplate import without_boilerplate
from topiccli.text.cleaning.hyphens import HYPHENS_JOINED
from topiccli.text.cleaning.markup import without_markup
from topiccli.text.cleaning.masking import contact_details
from topiccli.text.cleaning.speakers import SPEAKERS, without_speakers
from topiccli.text.entries import Document
from topiccli.text.tokenizer import Tokenizer

_HAN = "\u3400-\u9fff"
_TOKEN = re.compile(r"\S+")
# Chinese has no spaces, so it is cut after a clause, and two characters count as a word.
_WORD_OR_CLAUSE = re.compile(rf"([{_HAN}]{{1,64}})[^\s\w]*|[^\s{_HAN}]+")


def as_read(document: Document, tokenizer: Tokenizer, chunk: int | None) -> Iterable[Document]:
    """Return the document, or its passages of `chunk` words.

    Broken words are joined and speakers left out first, as only the whole document can show which
    words are compounds and which labels are names.
    """
    text = tokenizer.unbroken(document.text)
    if text != document.text:
        document = document._replace(text=text).noted(HYPHENS_JOINED)
    if "\n" in text and tokenizer.drops_markup:
        text = without_speakers(text)
        if text != document.text:
            document = document._replace(text=text).noted(SPEAKERS)
    if chunk and tokenizer.boilerplate:  # A passage may end in the middle of a line.
        document = document._replace(text=without_boilerplate(text, tokenizer.boilerplate))
    if chunk and tokenizer.drops_markup:  # Or in the middle of an element or a formula.
        document = document._replace(text=without_markup(document.text))
    return passages(document, chunk, tokenizer.pretokenized) if chunk else (document,)


def passages(document: Document, words: int, pretokenized: bool) -> Iterator[Document]:
    """Yield `book.txt` as `book.txt#1`, `book.txt#2` and so on; always at least one."""
    if document.counts is not None:
        raise InputError(f"{option('chunk')} needs text, and counts have none. Drop it.")
    texts = list(_cut(document.text, words, _TOKEN if pretokenized else _WORD_OR_CLAUSE))
    shown = _without_cut_details(document.text, texts) if len(texts) > 1 else {}
    own = {
        f"{name}_2" if name in ("source", "passage") else name: value
        for name, value in document.metadata.items()
    }
    for number, text in enumerate(texts, 1):
        metadata = own | {"source": document.id, "passage": str(number)}
        notes = document.notes if number == 1 else ()
        yield Document(
            f"{document.id}#{number}", text, metadata, notes=notes, shown=shown.get(number - 1, "")
        )


def _without_cut_details(whole: str, texts: list[str]) -> dict[int, str]:
    """Return, by their places, the passages that share a contact detail, with each part masked.

    Half of a phone number would not be known for one in its own passage.
    """
    starts = [0, *accumulate(map(len, texts))]
    heads: dict[int, tuple[int, str]] = {}  # where a passage's own text starts, after which mask
    tails: dict[int, tuple[int, str]] = {}  # and where it stops
    for found, mask in contact_details(whole):
        first = bisect_right(starts, found.start()) - 1
        last = bisect_right(starts, found.end() - 1) - 1
        for place in range(first, last):
            tails[place] = max(found.start(), starts[place]), mask
            heads[place + 1] = found.end(), mask

    shown = {}
    for place in heads.keys() | tails.keys():
        start, before = heads.get(place, (starts[place], ""))
        stop, after = tails.get(place, (starts[place + 1], ""))
        shown[place] = f"{before}{whole[start:stop]}{after}".strip()
    return shown


def _cut(text: str, words: int, unit: re.Pattern[str]) -> Iterator[str]:
    start = length = 0
    for found in unit.finditer(text):
        if length >= words:
            yield text[start : found.start()]
            start = found.start()
            length = 0
        length += (len(found[1]) + 1) // 2 if found.lastindex else 1
    yield text[start:]
