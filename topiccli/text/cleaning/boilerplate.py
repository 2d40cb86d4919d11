"""Lines and sentences: the units in which boilerplate is found and removed."""

import hashlib
import re
from collections.abc import Iterator

import regex

_LINE = re.compile(r"[^\n\f]+")
_END = regex.compile(
    r"""[.!?] (?<!\b(?:\p{L}|\p{Lu}\p{Ll}\p{Ll}?)\.) ["'”’)]{0,2} (?=\s++\P{Ll})  # not at Mr.
    | [。！？\f] | \n (?![ \t]{0,80}\p{Ll})
    | © (?<=[.!?]\s{1,3}©)""",
    regex.VERBOSE,
)
_ADDRESS = re.compile(r"https?://\S+|\B@\w+")
_LETTERS = re.compile(r"[^\W\d_]+")


def key_of(unit: str) -> str:
    """Return the letters by which a unit is known: page numbers, years and links may differ."""
    if "@" in unit or "://" in unit:
        unit = _ADDRESS.sub("", unit)
    return " ".join(_LETTERS.findall(unit.lower()))


def digest_of(key: str) -> str:
    """Return the hash that stands for a key in a folder, which so holds none of the line."""
    return hashlib.blake2b(key.encode(), digest_size=8).hexdigest()


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of sentences and of lines that stand alone. Together they are the text."""
    start = 0
    for end in _END.finditer(text):
        stop = end.start() if end[0] == "©" else end.end()
        yield start, stop
        start = stop
    if start < len(text):
        yield start, len(text)


def inner_lines(text: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Yield the spans of the whole lines in a wrapped sentence. A running header may be one."""
    if text.find("\n", start, stop - 1) >= 0:
        for line in _LINE.finditer(text, start, stop):
            is_whole = line.start() == 0 or text[line.start() - 1] in "\n\f"
            if is_whole and not line[0].rstrip().endswith((".", "!", "?")):
                yield line.span()


def without_boilerplate(text: str, digests: frozenset[str]) -> str:
    """Return the text with a line break in place of each unit that has one of these digests."""

    def is_listed(start: int, stop: int) -> bool:
        return digest_of(key_of(text[start:stop])) in digests

    kept = []
    done = 0
    for sentence in sentences(text):
        if is_listed(*sentence):
            listed = [sentence]
        else:
            listed = [line for line in inner_lines(text, *sentence) if is_listed(*line)]
        for start, stop in listed:
            kept.append(text[done:start])
            done = stop
    return "\n".join([*kept, text[done:]])
