"""The documents that the page holds, compressed: all of them, or a fair sample if they do not fit.

`scripts/documents.js` reads the blocks, and names their fields.
"""

import base64
import json
import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from topiccli.analysis.own_text import BLOCK_CHARACTERS
from topiccli.model.model import Model
from topiccli.present.report.privacy import Privacy
from topiccli.present.tables.summary import main_topics_of
from topiccli.text.cleaning.masking import contact_details

LEAST_SHARE = 0.1
"""The page knows a document's share of each topic from this size on, and of its largest."""
_MOST_DOCUMENTS, _MOST_CHARACTERS = 250_000, 60_000_000  # for a phone to hold, once unpacked
_BLOCK_DOCUMENTS = 10_000
_LEAST_PILOT, _PILOT_PART = 200, 0.01  # documents, and the part of the room, that are tried first
_PILOT_ERROR = 1.25  # A few texts from all over compress worse than many neighbours do.
_MARGIN = 0.98
_DETAIL_CHARACTERS = 60  # at most, of an address or a phone number
_BLANK_LINES = re.compile("\n{3,}")


class PackedDocuments(NamedTuple):
    rows: np.ndarray  # of the model's documents, rising
    blocks: list[str]  # each is JSON, deflated, in base64
    characters: int  # of the text, unpacked

    def excess(self, room: int) -> float:
        """Return how many times too large it is for so many bytes, or for a browser's memory."""
        return max(sum(map(len, self.blocks)) / room, self.characters / _MOST_CHARACTERS)


class _Held(NamedTuple):
    row: int
    id: str
    text: str
    source: str  # what it is a passage of, or ""
    passage: int  # its number there, from 1; 0 if it is a whole document


def packed_documents(
    model: Model, groups: Sequence[np.ndarray], privacy: Privacy, room: int
) -> PackedDocuments:
    """Return as many documents as fit in `room` bytes, each with its codes in `groups`."""
    packer = _Packer(model, groups, privacy)
    most = min(len(model.documents), _MOST_DOCUMENTS)
    size = min(most, _LEAST_PILOT)
    packed = packer.pack(packer.sample(size))
    while size < most and packed.excess(room) < _PILOT_PART:
        size = min(most, 4 * size)
        packed = packer.pack(packer.sample(size))

    fitting = size / packed.excess(room)
    wanted = most if most <= _PILOT_ERROR * fitting else int(_MARGIN * fitting)
    if size != wanted:
        size = wanted
        packed = packer.pack(packer.sample(size))
    while packed.excess(room) > 1 and size > 1:
        size = int(_MARGIN * size / packed.excess(room))
        packed = packer.pack(packer.sample(size))
    return packed


class _Packer:
    def __init__(self, model: Model, groups: Sequence[np.ndarray], privacy: Privacy) -> None:
        self._model = model
        self._groups = groups
        self._privacy = privacy
        self._main_topics, _ = main_topics_of(model)
        table = model.documents
        _, firsts, places = np.unique(table.fingerprints, return_index=True, return_inverse=True)
        self._originals = table.originals[firsts[places]]  # Equal texts are copies too.
        self._sources = None
        if {"source", "passage"} <= set(table.metadata_columns):
            self._sources = table.column("source", with_empty=True).as_written

    def sample(self, size: int) -> np.ndarray:
        """Return so many rows, each with the same chance, and each topic's in proportion.

        The rows are shuffled within their main topics, and drawn at even steps.
        """
        total = len(self._main_topics)
        generator = np.random.default_rng(0)
        order = np.lexsort((generator.permutation(total), self._main_topics))
        size = max(size, 1)
        return np.sort(order[(np.arange(size) * total + generator.integers(total)) // size])

    def pack(self, rows: np.ndarray) -> PackedDocuments:
        blocks, characters = [], 0
        for held in _in_blocks(_masked_across(self._read(rows))):
            content = json.dumps(self._fields(held), ensure_ascii=False, separators=(",", ":"))
            deflated = zlib.compress(content.encode(errors="replace"))
            blocks.append(base64.b64encode(deflated).decode())
            characters += sum(len(each.text) for each in held)
        return PackedDocuments(rows, blocks, characters)

    def _read(self, rows: np.ndarray) -> Iterator[_Held]:
        table, masked = self._model.documents, self._privacy.masked
        is_held = np.zeros(len(table), bool)
        is_held[rows] = True
        records = compress(table.rows(), is_held.tolist())
        for (row, text), record in zip(table.texts_at(rows.tolist()), records, strict=True):
            source, passage = "", ""
            if self._sources:
                cells = dict(zip(table.metadata_columns, record.metadata, strict=True))
                source, passage = cells["source"], cells["passage"]
            # A table may have columns of these names, and no passages.
            is_passage = passage.isdecimal() and record.id == f"{source}#{passage}"
            yield _Held(
                row=row,
                id=masked(record.id),
                text=masked(_tidied(text)),  # Closing up spaces may bring out a phone number.
                source=masked(source) if is_passage else "",
                passage=int(passage) if is_passage else 0,
            )

    def _fields(self, held: list[_Held]) -> dict[str, Any]:
        """Return a list for each field, which compresses better than a record for each document."""
        rows = np.array([each.row for each in held])
        fields = {
            "row": rows.tolist(),
            "id": [each.source or each.id for each in held],
            "text": [each.text for each in held],
            "main": self._main_topics[rows].tolist(),
            "shares": [self._shares(row) for row in rows.tolist()],
            "original": (rows - self._originals[rows]).tolist(),
            "groups": [codes[rows].tolist() for codes in self._groups],
        }
        if self._sources:
            codes = self._sources.codes[rows]
            fields["source"] = codes.tolist()
            fields["passage"] = [each.passage for each in held]
            fields["passages"] = self._sources.sizes()[codes].tolist()
        return fields

    def _shares(self, row: int) -> list[int]:
        """Return, by turns, a topic and the document's share of it in whole thousandths."""
        if not self._model.has_shares[row]:
            return []
        theta = np.asarray(self._model.theta[row])
        is_kept = theta >= LEAST_SHARE
        if self._main_topics[row] < len(theta):
            is_kept[self._main_topics[row]] = True
        shares = {topic: float(theta[topic]) for topic in np.flatnonzero(is_kept).tolist()}
        falling = sorted(shares, key=lambda topic: -shares[topic])
        return [number for topic in falling for number in (topic, int(1000 * shares[topic]))]


def _masked_across(documents: Iterator[_Held]) -> Iterator[_Held]:
    """Yield the documents without the contact details that two neighbouring passages share."""
    before = next(documents)
    for after in documents:
        if after.passage > 1 and after.row == before.row + 1:
            tail, head = before.text[-_DETAIL_CHARACTERS:], after.text[:_DETAIL_CHARACTERS]
            for found, mask in contact_details(f"{tail} {head}"):
                in_tail, in_head = len(tail) - found.start(), found.end() - len(tail) - 1
                if in_tail > 0 and in_head > 0:
                    before = before._replace(text=before.text[:-in_tail] + mask)
                    after = after._replace(text=mask + after.text[in_head:])
        yield before
        before = after
    yield before


def _in_blocks(documents: Iterator[_Held]) -> Iterator[list[_Held]]:
    block: list[_Held] = []
    characters = 0
    for each in documents:
        block.append(each)
        characters += len(each.text)
        if characters >= BLOCK_CHARACTERS or len(block) >= _BLOCK_DOCUMENTS:
            yield block
            block, characters = [], 0
    if block:
        yield block


def _tidied(text: str) -> str:
    lines = "\n".join(" ".join(line.split()) for line in text.splitlines())
    return _BLANK_LINES.sub("\n\n", lines).strip()
