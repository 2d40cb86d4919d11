"""What a table's text cell may hold in place of text: a mark for none, or a list of words."""

import json
import re
from ast import literal_eval
from collections.abc import Iterable

from topiccli.text.entries import MISSING, TOKEN_LISTS, Document

_NO_TEXT = re.compile(
    r"""\#?n/?a | n\.a\.? | <na> | -?nan | nat | \(?null\)? | none | nil | undefined | \\n
    | \(blank\) | \#(?:value!|ref!|name\?|div/0!|null!|num!|error!)
    | \[\ ?(?:deleted|removed)(?:\ by\ \w+)?\ ?\]
    | <media\ omitted> | this\ message\ was\ deleted\.?
    | \[? (?:no\ abstract(?:\ (?:is\ )?(?:available|provided))? | abstract\ not\ available) [].]*
    | \[not\ available\]\.? | no\ (?:negative|positive)""",
    re.VERBOSE | re.IGNORECASE,
)
_STRING = re.compile(r"""u?(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")""")
_LIST = re.compile(rf"(?:\[|c?\(|\{{)(?:[][\s,]|{_STRING.pattern})*+(?:(?<=\])|[)}}])")
_SURROGATE = re.compile("[\ud800-\udfff]")


def cells_document(
    name: str, cells: Iterable[str], metadata: dict[str, str], revision: int
) -> Document:
    """The document whose text is in these cells."""
    texts, notes = [], {}
    for cell in cells:
        if revision < 2:
            pass
        elif len(cell) < 40 and _NO_TEXT.fullmatch(cell.strip()):
            cell, notes[MISSING] = "", True
        elif cell.endswith(("]", ")", "}")) and _LIST.fullmatch(cell):  # Python, NumPy, JSON or R
            cell, notes[TOKEN_LISTS] = "\n".join(map(_unquoted, _STRING.findall(cell))), True
        texts.append(cell)
    return Document(name, "\n\n".join(texts), metadata, None, "; ".join(notes))


def _unquoted(literal: str) -> str:
    literal = literal.removeprefix("u")
    if not re.search(r"""\\[\\'"nrtuUx]""", literal):
        return literal[1:-1]
    try:
        text = json.loads(literal) if literal[0] == '"' else literal_eval(literal)
    except (ValueError, SyntaxError):
        return literal[1:-1]
    return whole(text)


def whole(text: str) -> str:
    """Half of an emoji, cut off by whatever wrote the file, can be escaped but is not text."""
    return _SURROGATE.sub("\ufffd", text)
