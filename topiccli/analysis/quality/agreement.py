"""How far a model's topics agree with a column of labels. Kappa is Cohen's (1960)."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from topiccli.analysis.topics.matching import best_pairs
from topiccli.corpus.batches import Batch
from topiccli.corpus.build.segments import among
from topiccli.errors import InputError
from topiccli.messages import option, some_of
from topiccli.metadata.missing import missing_marks
from topiccli.model.codes import code_key, topics_by_key
from topiccli.model.model import Model

MOST_LABELS = 10_000


class Agreement(NamedTuple):
    labels: list[str]
    counts: np.ndarray  # labels x (topics + 1); the last column has the rows with no known word
    is_right: np.ndarray  # of the same shape: whether a topic stands for a label
    is_by_name: bool  # Otherwise labels and topics are paired one to one, as well as they can be.
    coded_in_training: int  # rows that the model was given the code of
    has_those: bool  # They are counted only if there are no others.

    @property
    def documents(self) -> int:
        return int(self.counts.sum())

    @property
    def accuracy(self) -> float:
        return float(self.counts[self.is_right].sum() / self.documents)

    @property
    def kappa(self) -> float:
        by_chance = np.outer(self.counts.sum(axis=1), self.counts.sum(axis=0))[self.is_right]
        chance = float(by_chance.sum() / self.documents**2)
        return (self.accuracy - chance) / (1 - chance) if chance < 1 else 0.0

    @property
    def nmi(self) -> float:
        """The mutual information of labels and topics, over the mean of their entropies."""
        both = _entropy(self.counts.sum(axis=1)) + _entropy(self.counts.sum(axis=0))
        return max(2 * (both - _entropy(self.counts)) / both, 0.0) if both else 1.0


class LabelTally:
    """Counts each labelled document under its largest topic, as the batches go by."""

    def __init__(self, model: Model, column: str, threads: int) -> None:
        self._model = model
        self._column = column
        self._threads = threads
        self._coded = np.sort(model.documents.fingerprints[model.is_coded])
        self._cells: Counter[tuple[str, int, bool]] = Counter()
        self._columns: dict[str, None] = {}

    def watching(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            inferred = self._model.infer(batch, self._threads)
            none = len(self._model.topics)
            topics = np.where(inferred.has_shares, inferred.theta.argmax(axis=1), none)
            was_coded = among(batch.fingerprints, self._coded)
            labels = map(self._label, batch.metadata)
            self._cells.update(zip(labels, topics.tolist(), was_coded.tolist(), strict=True))
            yield batch

    def _label(self, cells: dict[str, str]) -> str:
        self._columns.update(dict.fromkeys(cells))
        wanted = self._column.strip().casefold()
        alike = (cell for name, cell in cells.items() if name.strip().casefold() == wanted)
        return (cells.get(self._column) or next(alike, "")).strip()

    def agreement(self) -> Agreement:
        blank = missing_marks({label for label, _, _ in self._cells})
        cells = {cell: count for cell, count in self._cells.items() if cell[0] not in blank}
        flag = option("labels", self._column)
        if not cells:
            columns = some_of(list(self._columns)) if self._columns else "none"
            raise InputError(f"{flag}: no document has a value there. The columns are: {columns}.")
        coded = sum(count for (_, _, was_coded), count in cells.items() if was_coded)
        has_those = coded == sum(cells.values())
        cells = {cell: count for cell, count in cells.items() if has_those or not cell[2]}

        spelling_of = {
            code_key(label): label for label, _, _ in sorted(cells, key=cells.__getitem__)
        }
        if len(spelling_of) > MOST_LABELS:
            raise InputError(
                f"{flag} has over {MOST_LABELS:,} values. Name a column of categories."
            )
        row_of = {key: row for row, key in enumerate(sorted(spelling_of))}
        counts = np.zeros((len(row_of), len(self._model.topics) + 1), np.int64)
        for (label, topic, _), count in cells.items():
            counts[row_of[code_key(label)], topic] += count

        named = topics_by_key(self._model.codes, self._model.given_names)
        is_by_name = 2 * len(row_of.keys() & named) > min(len(row_of), len(self._model.topics))
        if self._model.codes:
            is_by_name |= 2 * len(row_of.keys() & named) > len(self._model.codes.names)
        is_right = np.zeros(counts.shape, bool)
        if is_by_name:
            for key, row in row_of.items():
                is_right[row, named.get(key, [])] = True
        else:
            for match in best_pairs(counts[:, :-1].astype(np.float64)):
                is_right[match.a, match.b] = True
        labels = [spelling_of[key] for key in row_of]
        return Agreement(labels, counts, is_right, is_by_name, coded, has_those)


def _entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log(shares)).sum())
