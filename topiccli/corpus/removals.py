"""The record of what was left out of a vocabulary or a corpus, and why."""

from collections import Counter
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import NamedTuple

from topiccli.storage.blobs import Files
from topiccli.storage.layout import UNLISTED

# Each reason is the name of the option that removes.
STOP_WORD = "stopwords"
TOO_RARE = "min_docs"
TOO_COMMON = "max_share"
TOO_MANY = "max_words"
PERSON_NAME = "drop_names"
RECURRING_LINE = "drop_boilerplate"
DROPPED_WORD = "drop_words"


class Emptiness(Enum):
    """Why a document has no token."""

    BLANK = "no text"
    NON_ANSWER = "a non-answer"
    STOP_WORDS = "only stop words, numbers or marks"
    FILTERED = "the vocabulary filters removed all its words"

    @property
    def reason(self) -> str:
        """What `skipped.csv` says."""
        return f"empty: {self.value}"

    @property
    def tally(self) -> str:
        """The name of its count among a store's details."""
        return f"empty_{self.name.lower()}"


_DESCRIPTIONS = {
    Emptiness.BLANK: "blank or marked missing",
    Emptiness.NON_ANSWER: "with a non-answer",
    Emptiness.STOP_WORDS: "with only stop words, numbers or marks",
    Emptiness.FILTERED: "with only words that were filtered out",
}
WORDS_DROPPED = "empty: its words were dropped"


def empty_counts(reasons: Iterable[str]) -> Counter[Emptiness]:
    """Return how many documents each cause has emptied, from the reasons of `skipped.csv`."""
    causes = {cause.reason: cause for cause in Emptiness} | {WORDS_DROPPED: Emptiness.FILTERED}
    # Any other reason is a reader's note on why there is no text.
    return Counter(
        causes.get(each, Emptiness.BLANK) for each in reasons if each.startswith("empty: ")
    )


def in_words(counts: Mapping[Emptiness, int]) -> str:
    """Return the counts of empty documents as part of a sentence, or "" if there are none."""
    parts = (f"{counts[cause]:,} {how}" for cause, how in _DESCRIPTIONS.items() if counts[cause])
    return "; ".join(parts)


class RemovedWord(NamedTuple):
    word: str  # or a name, or a line
    reason: str
    documents: int


def unlisted_counts(files: Files) -> Counter[str]:
    """Return, by reason, how many removals a private folder counts but does not list."""
    if UNLISTED not in files:
        return Counter()
    return Counter(dict(files.records(UNLISTED, tuple[str, int])))
