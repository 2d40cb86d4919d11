"""Regular expressions for links, and for the words that are kept whole."""

from itertools import groupby

import regex

from topiccli.text.cleaning.social import CLOSED_HASHTAG, HASHTAG

LINK = r"""(?<![a-z0-9])(?:[a-z]{2,8}://|www\.|mailto:)[!#-;=?-~]++
    | (?<![a-z0-9._+-])[a-z0-9._+-]++@[a-z0-9-]++(?:\.[a-z0-9-]++)++"""


def whole_words(
    words: list[str], unspaced: str, hashtags: bool, any_case: bool
) -> regex.Pattern[str] | None:
    """Return a pattern for the sorted `words` and for hashtags, or None if neither is wanted.

    It matches outside links, and not inside a word unless that is in the letters `unspaced`.
    """
    letter = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{unspaced}]]"
    edge = rf"(?:(?<!{letter})|(?!{letter}))"
    choices = [f"{edge}{_any_of(words)}{edge}"] if words else []
    if hashtags:
        choices.append(f"(?x:{CLOSED_HASHTAG}|{HASHTAG})")
    if not choices:
        return None
    flags = regex.VERSION1 | (regex.IGNORECASE if any_case else 0)
    return regex.compile(rf"(?x:{LINK})(*SKIP)(*FAIL)|({'|'.join(choices)})", flags)


def _any_of(words: list[str]) -> str:
    """Return a pattern for the longest of some sorted words: a trie, as quick for many as few."""
    branches = [
        (r"\s+" if first == " " else regex.escape(first)) + _any_of([word[1:] for word in group])
        for first, group in groupby(filter(None, words), key=lambda word: word[0])
    ]
    if "" in words:
        return f"(?:{'|'.join(branches)})?" if branches else ""
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
