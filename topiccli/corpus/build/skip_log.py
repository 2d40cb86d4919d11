"""Telling the user what was skipped, or read with a flaw."""

import logging
from collections import Counter
from collections.abc import Iterable
from itertools import compress

from topiccli.text.entries import Note, Skipped

log = logging.getLogger(__name__)
_MOST_REASONS = 5


class SkipLog:
    """Counts by cause, each with its first example."""

    def __init__(self) -> None:
        self.skipped = 0
        self._reasons: Counter[str] = Counter()
        self._notes: Counter[Note] = Counter()
        self._first: dict[str | Note, str] = {}
        self._has_fault = False

    def add(
        self, skipped: Iterable[Skipped], ids: list[str], notes: list[tuple[Note, ...]]
    ) -> None:
        for entry in skipped:
            self.skipped += 1
            self._has_fault |= entry.is_fault
            reason = f"{entry.reason}: {entry.advice}" if entry.advice else entry.reason
            if reason in self._reasons or len(self._reasons) < _MOST_REASONS:
                self._reasons[reason] += 1
                self._first.setdefault(reason, entry.id)
        for name, some in zip(compress(ids, notes), filter(None, notes), strict=True):
            for note in some:
                self._notes[note] += 1
                self._first.setdefault(note, name)

    def describe_skipped(self) -> str:
        parts = [f"{self._example(why, times)} ({why})" for why, times in self._reasons.items()]
        if others := self.skipped - self._reasons.total():
            parts.append(f"{others:,} for other reasons")
        return f"Skipped {self.skipped:,}: {'; '.join(parts)}."

    def no_documents(self) -> str:
        cause = self.describe_skipped() if self.skipped else "It is empty."
        return f"The input holds no documents. {cause}"

    def report(self) -> None:
        if self.skipped:
            level = logging.WARNING if self._has_fault else logging.INFO
            log.log(level, "%s", self.describe_skipped())
        for note, times in self._notes.items():
            level = logging.INFO if note.is_routine else logging.WARNING
            log.log(level, "%s: %s.", self._example(note, times), str(note))

    def _example(self, cause: str | Note, times: int) -> str:
        return self._first[cause] + (f" and {times - 1:,} more" if times > 1 else "")
