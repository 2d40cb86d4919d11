"""The record of what was left out of a vocabulary or a corpus, and why."""

from collections import Counter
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


class RemovedWord(NamedTuple):
    word: str  # or a name, or a line
    reason: str
    documents: int


def unlisted_counts(files: Files) -> Counter[str]:
    """Return, by reason, how many removals a private folder counts but does not list."""
    if UNLISTED not in files:
        return Counter()
    return Counter(dict(files.records(UNLISTED, tuple[str, int])))
