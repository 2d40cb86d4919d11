"""What a table's text cell may hold in place of text: a mark for none, or a program's value."""

import datetime
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from topiccli.text.entries import Document, Note

MISSING = Note("a missing-value mark or a placeholder was read as no text", is_routine=True)
TOKEN_LISTS = Note("a list of tokens was read as its words", is_routine=True)
ESCAPES = Note(
    "escapes such as \\n were read as the characters that they stand for", is_routine=True
)

_LONGEST_MARK = 40
_NO_TEXT = re.compile(
    r"""\#?n/?a | n\.a\.? | <na> | -?nan | nat | \(?null\)? | none | nil | undefined | \\n
    | character\(0\) | \(blank\) | \#(?:value!|ref!|name\?|div/0!|null!|num!|error!)
    | \[\ ?(?:deleted|removed)(?:\ by\ \w+)?\ ?\]
    | <media\ omitted> | this\ message\ was\ deleted\.?
    | \[? (?:no\ abstract(?:\ (?:is\ )?(?:available|provided))? | abstract\ not\ available) [].]*
    | \[not\ available\]\.? | no\ (?:negative|positive)""",
    re.VERBOSE | re.IGNORECASE,
)
_STRING = re.compile(r"""u?(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")""")
_LIST = re.compile(rf"(?:\[|c?\(|\{{)(?:[][\s,]|{_STRING.pattern})*+(?:(?<=\])|[)}}])")
_BARE_LIST = re.compile(r"[\[{][^][{}\s,]++(?:, ?[^][{}\s,]++)++[]}]")  # Spark or PostgreSQL
_OBJECT = re.compile(
    rf"""\[?\s*\{{\s*(?={_STRING.pattern}\s*:)
    (?:[][{{}}\s,:\d.eE+-] | [Tt]rue | [Ff]alse | null | None | {_STRING.pattern})*+""",
    re.VERBOSE,
)
_KEY_OR_VALUE = re.compile(rf"({_STRING.pattern})(\s*:)?")
_PLACES = re.compile(rf"({_STRING.pattern})\s*:\s*\[([\d,\s]++)\]")
_INVERTED = re.compile(rf"\{{(?:[\s,]*+{_PLACES.pattern})++\s*\}}")
_LONGEST_WORD = 200
_BYTES = re.compile(rf"b{_STRING.pattern}")
# A path or a formula has other backslashes too, or else is `C:\new` or `\nu`.
_ESCAPED = re.compile(r"""(?:[^\\\n]|(?<!\b[A-Z]:)\\(?!n(?:u|abla|eq?)\b)[nrt\\"'])*+""")
_ESCAPE = re.compile(r"\\(.)")
_CODE_POINT = re.compile(  # as Excel, R and JSON write one
    r"_x(00[01][0-9A-F])_|<U\+((?:000[01])?[0-9A-F]{4})>|\\u([0-9a-fA-F]{4})"
)
_CONTROLS = {"n": "\n", "r": "", "t": "\t"}
_SURROGATE = re.compile("[\ud800-\udfff]")
_VALUES = Note("its text is a JSON object, of which the values were read")


def cells_document(name: str, cells: Iterable[str], metadata: dict[str, str]) -> Document:
    """Return the document whose text is in these cells."""
    texts = []
    notes: dict[Note, None] = {}
    for cell in cells:
        # Both tests are quick, and spare most cells the patterns.
        if len(cell) < _LONGEST_MARK or cell[-1] in "])}'\"" or "\\n" in cell:
            cell, note = _as_text(cell)
            if note:
                notes[note] = None
        if "_x00" in cell or "<U+" in cell or "\\u" in cell:
            cell, found = _CODE_POINT.subn(_character, cell)
            if found:
                notes[ESCAPES] = None
        texts.append(cell)
    return Document(name, "\n\n".join(texts), metadata, None, tuple(notes))


def _as_text(cell: str) -> tuple[str, Note | None]:
    """Return the text that a cell stands for, and a note of the rule that says so."""
    if len(cell) < _LONGEST_MARK and _NO_TEXT.fullmatch(cell.strip()):
        return "", MISSING
    if cell.endswith(("]", ")", "}")):
        if _LIST.fullmatch(cell):  # Python, NumPy, JSON or R
            return "\n".join(map(_unquoted, _STRING.findall(cell))), TOKEN_LISTS
        if _INVERTED.fullmatch(cell):
            places = _PLACES.findall(cell)
            return uninverted({_unquoted(w): re.findall(r"\d+", n) for w, n in places}), TOKEN_LISTS
        if _OBJECT.fullmatch(cell):
            values = (text for text, is_key in _KEY_OR_VALUE.findall(cell) if not is_key)
            return "\n".join(map(_unquoted, values)), _VALUES
        if _BARE_LIST.fullmatch(cell):
            return "\n".join(each.strip(' "') for each in cell[1:-1].split(",")), TOKEN_LISTS
    if _BYTES.fullmatch(cell) and cell.isascii():  # Python's `str` of UTF-8 bytes
        with suppress(ValueError):
            return _unescaped(cell[2:-1]).encode("latin-1").decode(errors="replace"), ESCAPES
    if "\\n" in cell and _ESCAPED.fullmatch(cell):  # as databases write a line break
        return _ESCAPE.sub(lambda found: _CONTROLS.get(found[1], found[1]), cell), ESCAPES
    return cell, None


def uninverted(index: dict[str, Any]) -> str:
    """Return the text of `{word: [place, ...]}`, which is how OpenAlex gives an abstract."""
    if isinstance(index.get("InvertedIndex"), dict):  # as its older snapshots wrap it
        index = index["InvertedIndex"]
    words = [
        (len(str(place)), str(place), word[:_LONGEST_WORD])
        for word, places in index.items()
        for place in (places if isinstance(places, list) else ())
        if isinstance(place, str | int)
    ]
    return " ".join(word for *_, word in sorted(words))


def as_typed(value: Any) -> str:
    """Return the value of a cell as a person would have typed it."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    return str(value).strip()


def _character(found: re.Match[str]) -> str:
    return without_surrogates(chr(int(found[1] or found[2] or found[3], 16)))


def _unescaped(text: str) -> str:
    """Return the text with Python's escapes read. Unlike `ast`, a codec is safe on any thread."""
    return text.encode("latin-1", "backslashreplace").decode("unicode_escape")


def _unquoted(literal: str) -> str:
    """Return the text of a string literal in Python, JSON or R."""
    literal = literal.removeprefix("u")
    if not re.search(r"""\\[\\'"nrtuUx]""", literal):
        return literal[1:-1]
    try:
        text = json.loads(literal) if literal[0] == '"' else _unescaped(literal[1:-1])
    except ValueError:
        return literal[1:-1]
    return without_surrogates(text)


def without_surrogates(text: str) -> str:
    """Return the text with a replacement for any half of an emoji, which an escape can spell."""
    return _SURROGATE.sub("\ufffd", text)
