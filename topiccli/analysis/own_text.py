"""A model's stored text, read again. It is all that a model keeps of each document's words."""

import logging
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from topiccli.corpus.documents import DocumentTable
from topiccli.corpus.stored_text import EXCERPT_CHARACTERS, TEXT_CHARACTERS
from topiccli.messages import counted, option
from topiccli.storage.layout import TEXTS
from topiccli.text.cleaning.masking import EMAIL_MASK, NAME_MASK, PHONE_MASK

log = logging.getLogger(__name__)

BLOCK_CHARACTERS, BLOCK_DOCUMENTS = 2**21, 2**15
_MASKS = re.compile("|".join(map(re.escape, (EMAIL_MASK, PHONE_MASK, NAME_MASK))))
_NEAR_THE_LIMIT = 0.95


class TextBlock(NamedTuple):
    rows: np.ndarray
    texts: list[str]  # `without_masks`


def has_words(table: DocumentTable) -> bool:
    """Return whether any text is stored. Documents that came as counts have none."""
    return table.has_text and any(table.excerpts())


def why_no_text(table: DocumentTable) -> str:
    """Return the end of a sentence whose subject is a model that fails `has_words`."""
    if table.has_text:
        return "was trained on counts, and so holds no text"
    return f"holds no text, as it was made with {option('excerpts', False)}"


def without_masks(text: str) -> str:
    """Return the text at the same length, but with no mask to be taken for the word `email`."""
    return _MASKS.sub(lambda mask: ";".center(len(mask[0])), text) if "[" in text else text


def text_blocks(table: DocumentTable, is_wanted: np.ndarray | None = None) -> Iterator[TextBlock]:
    """Yield the texts, a bounded number at a time, and then warn of those that are cut short."""
    longest = TEXT_CHARACTERS if TEXTS in table.files else EXCERPT_CHARACTERS
    shortest_cut = _NEAR_THE_LIMIT * longest if TEXTS in table.files else 0
    rows: list[int] = []
    texts: list[str] = []
    size = 0
    cut = 0
    for row, text in enumerate(table.texts()):
        if is_wanted is not None and not is_wanted[row]:
            continue
        rows.append(row)
        texts.append(without_masks(text))
        size += len(text)
        cut += len(text) > shortest_cut and text.endswith("…")
        if size >= BLOCK_CHARACTERS or len(rows) >= BLOCK_DOCUMENTS:
            yield TextBlock(np.array(rows), texts)
            rows, texts, size = [], [], 0
    if rows:
        yield TextBlock(np.array(rows), texts)
    if cut:
        log.warning(
            "Of %s the model holds only the first %s characters, so later words are missed. A"
            " model that is trained with %s holds all of its text.",
            counted(cut, "document"),
            f"{longest:,}",
            option("chunk", 200),
        )
