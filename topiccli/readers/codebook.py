"""A codebook: a table of codes, each with any descriptions and examples."""

import re
from typing import NamedTuple

from topiccli.config.settings import InputSettings
from topiccli.errors import InputError
from topiccli.messages import option, some_of
from topiccli.readers.keyed_table import keyed_rows
from topiccli.readers.tables.columns import WantedColumns
from topiccli.storage import privacy
from topiccli.storage.csv_text import csv_row, unguard
from topiccli.text.cleaning.masking import masked

MOST_CHARACTERS = 2**24
_CODE_COLUMN = WantedColumns(
    names=("code", "codes", "label", "category", "编码", "代码", "类别"),
    is_default=False,
    is_ids=True,
    fix="Give the column of codes the heading `code`",
)
_TEXT_COLUMN = re.compile(
    r"(?:(?:description|definition|example)s?|描述|说明|定义|示例|例子|例句)[\W_]*\d*", re.I
)


class Codebook(NamedTuple):
    texts: dict[str, list[str]]  # each code's descriptions and examples, in the order of the file
    unused_columns: list[str]

    def as_csv(self) -> bytes:
        """Return the copy that a model keeps. Its byte order mark outranks any `encoding`."""
        rows = [["code", "example"]]
        for code, texts in self.texts.items():
            rows += [[code, masked(text)] for text in texts or [""]]
        return "".join(csv_row(row) + "\n" for row in rows).encode("utf-8-sig")


def read_codebook(path: str, settings: InputSettings) -> Codebook:
    """Return the codebook in a table. A row with no code belongs to the code above it."""
    privacy.note_files([path])
    name = option("codebook", path)
    texts: dict[str, list[str]] = {}
    unused: dict[str, None] = {}
    code, characters = "", 0
    for key, cells in keyed_rows(path, settings, name, _CODE_COLUMN):
        code = " ".join(unguard(key).split()) or code
        filled = {column: unguard(cell).strip() for column, cell in cells.items() if cell.strip()}
        own = [filled[column] for column in filled if _TEXT_COLUMN.fullmatch(column.strip())]
        unused |= {column: None for column in filled if not _TEXT_COLUMN.fullmatch(column.strip())}
        characters += len(code) + sum(map(len, own))
        if characters > MOST_CHARACTERS:
            raise InputError(
                f"{name} has over {MOST_CHARACTERS:,} characters. Give so many examples as rows of"
                f" the text, with {option('labels')}."
            )
        if code:
            texts.setdefault(code, []).extend(own)
        elif own:
            raise InputError(f"{name}: the first row has no code. Fill it in.")
    if not texts:
        raise InputError(f"{name} has no codes. Give it a row for each, under the heading `code`.")
    if unused and not any(texts.values()):
        raise InputError(
            f"{name} has no column `description` or `example`. Rename one of"
            f" {some_of(list(unused))}."
        )
    return Codebook(texts, list(unused))
