"""What a model's own documents say of an ordinary night."""

from functools import cached_property

import numpy as np

from topiccli.analysis.nights.night import NO_TOPIC, is_counted
from topiccli.corpus.documents import DocumentTable
from topiccli.metadata.column import ColumnType, MetadataColumn
from topiccli.metadata.dates import DateOrderError
from topiccli.metadata.groups import Grouping
from topiccli.model.fit.scale import LEAST_FIT
from topiccli.model.model import Model
from topiccli.model.naming.sample import spread
from topiccli.storage.blobs import blocks_of

_SAMPLE = 2**12
_FEWEST_A_TOPIC = 50
_DATED_SAMPLE = 2**14
_FEWEST_NIGHTS, _MOST_NIGHTS = 3, 60
_NIGHTS_SOUGHT = 8
"""A short history is cut into so many nights, though they are smaller than the one to judge."""


class History:
    """Only the documents' largest topics are read in full. All else comes from samples."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._rows = np.flatnonzero(is_counted(model.documents))

    @cached_property
    def largest_topics(self) -> np.ndarray:
        """Of each of the model's documents."""
        return np.concatenate([block.argmax(axis=1) for block in blocks_of(self._model.theta)])

    @cached_property
    def top_topics(self) -> np.ndarray:
        """The same, with NO_TOPIC for a document that fits none."""
        return np.where(self._model.fit < LEAST_FIT, NO_TOPIC, self.largest_topics)

    @cached_property
    def largest_shares(self) -> np.ndarray:
        """The share of the documents that have each topic as their largest."""
        sizes = np.bincount(self.largest_topics[self._rows], minlength=len(self._model.topics))
        return sizes / np.maximum(self.documents_seen, sizes)

    @cached_property
    def documents_seen(self) -> np.ndarray:
        """For each topic, how many documents have come since it was first there."""
        seen = np.full(len(self._model.topics), len(self._rows))
        for topic, growth in self._model.provenance.added_topics.items():
            seen[topic] = max(len(self._model.documents) - growth.documents, growth.new_documents)
        return np.clip(seen, 1, max(len(self._rows), 1))

    @cached_property
    def top_counts(self) -> np.ndarray:
        """How many documents count for each topic."""
        topics = self.top_topics[self._rows]
        return np.bincount(topics[topics != NO_TOPIC], minlength=len(self._model.topics))

    @cached_property
    def sample(self) -> np.ndarray:
        """The rows of some documents of each topic. A small topic gets more than its share."""
        topics = self.largest_topics[self._rows]
        parts = []
        for topic in range(len(self._model.topics)):
            own = self._rows[topics == topic]
            parts.append(spread(own, max(_SAMPLE * len(own) // len(topics), _FEWEST_A_TOPIC)))
        return np.sort(np.concatenate(parts))

    def nights(self, size: int) -> np.ndarray | None:
        """Return the counts of top topics on the latest nights, or None if no dates tell them.

        It has a row a night, and a last column for the documents that fit no topic. A night here
        is a run of days with about as many documents as `size`, or one day that has more.
        """
        rows = spread(self._rows, _DATED_SAMPLE)
        if not (days := days_of(self._model.documents, rows)):
            return None
        is_dated = days.codes >= 0
        table = np.zeros((len(days.values), len(self._model.topics) + 1), np.int64)
        np.add.at(table, (days.codes[is_dated], self.top_topics[rows[is_dated]]), 1)

        least = min(size / 2 * len(rows) / len(self._rows), is_dated.sum() / _NIGHTS_SOUGHT)
        nights: list[np.ndarray] = []
        gathered = 0 * table[0]
        for day in table[::-1]:
            gathered = gathered + day
            if gathered.sum() >= least:
                nights.append(gathered)
                gathered = 0 * day
        return np.array(nights[:_MOST_NIGHTS]) if len(nights) >= _FEWEST_NIGHTS else None


def days_of(table: DocumentTable, rows: np.ndarray) -> Grouping | None:
    """Return these rising rows by the day in the first column of dates, or None if there is none.

    Dates that give no day go by the shortest period that they do give.
    """
    cells = table.metadata_at(rows.tolist()).values() if table.metadata_columns else []
    for name in table.metadata_columns:
        code_of: dict[str, int] = {}
        codes = [code_of.setdefault(each[name].strip(), len(code_of)) for each in cells]
        column = MetadataColumn(name, list(code_of), np.array(codes, np.int64))
        if column.type is not ColumnType.DATES:
            continue
        try:
            period = next((each for each in column.period_counts(None) if each != "hour"), "year")
            return column.by_period(period, None, warns=False).without_blank()
        except DateOrderError:  # Without their order, the dates cannot tell which night is last.
            continue
    return None
