"""The articles of a download of ProQuest as text: labelled paragraphs between ruled lines."""

import re

from topiccli.readers.records.dates import date_columns

_RULE = re.compile(r"^_{40,}+[^\S\n]*+$", re.MULTILINE)
_LABEL = re.compile(r"(?<=\n\n)([A-Z][A-Za-z /]{2,30}): ")
_ID = "ProQuest document ID"
_AFTER_TEXT = re.compile(
    r"Subject|Business indexing term|Location|People|Company / organization|Title|Credit"
    r"|Publication (?:title|date|year)|Identifier / keyword|ProQuest document ID"
)
"""The labels that can follow the full text. Any other there starts one of its paragraphs."""


def articles(text: str) -> list[tuple[str, dict[str, str]]] | None:
    """Return the text and the fields of each article, or None if this is no download."""
    return [_article(each) for each in _RULE.split(text)[1:] if f"\n{_ID}: " in each] or None


def _article(article: str) -> tuple[str, dict[str, str]]:
    headline, *pieces = _LABEL.split(article)
    values: dict[str, list[str]] = {}
    name = ""
    for label, value in zip(pieces[::2], pieces[1::2], strict=True):
        if name == "full text" and not _AFTER_TEXT.fullmatch(label):
            values[name].append(f"{label}: {value}")
        else:
            name = label.lower()
            values.setdefault(name, []).append(value)
    fields = {name: "".join(parts).strip() for name, parts in values.items()}
    title = fields.pop("title", headline.strip())
    bodies = [fields.pop("full text", ""), fields.pop("abstract", "")]
    body = next(
        (each for each in bodies if each not in ("", "None available.", "Not available.")), ""
    )
    dates = (fields.get(f"publication {unit}", "") for unit in ("year", "date"))
    return f"{title}\n\n{body}", fields | date_columns(*dates)
