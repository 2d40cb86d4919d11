"""The rules for words that not every store and model has.

A folder lists those that it was made with, and reads new text by those alone. So a change to the
words that a text gives is a new `Rule`, and what an existing one does stays as it is.
"""

from enum import StrEnum


class Rule(StrEnum):
    MARKUP = "markup"
    """The tags of abstracts, LaTeX and the codes of emoji are no words."""


ALL_RULES = frozenset(Rule)
