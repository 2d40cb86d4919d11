"""The rules for words that not every store and model has.

A folder lists those that it was made with, and reads new text by those alone. So a change to the
words that a text gives is a new `Rule`, and what an existing one does stays as it is.
"""

from enum import StrEnum


class Rule(StrEnum):
    MARKUP = "markup"
    """The tags of abstracts, LaTeX and the codes of emoji are no words."""
    DATE_UNITS = "date-units"
    """What `2023年5月1日` leaves once its numbers are gone is no word."""
    JAMO = "jamo"
    """Korean letters that make no syllable, such as the laughter `ㅋㅋㅋ`, are no word."""
    ONE_SCRIPT = "one-script"
    """A word in Traditional Chinese is counted under its Simplified form."""
    NON_ANSWERS = "non-answers"
    """A document that is only `no comment` or the like is empty."""


ALL_RULES = frozenset(Rule)
