"""The articles of a download of Factiva. Each ends with `Document` and its accession number.

An article is a headline, a count of words, a date, the publication, a copyright line and the body.
With "plus Indexing", each field follows a code such as `HD` or `TD`.
"""

import re

from topiccli.readers.records.dates import date_columns

_END = re.compile(r"^(?:AN\s++)?[^\S\n]*+Do[ck]ument (\w{25})[^\S\n]*+$", re.MULTILINE)
_LENGTH = re.compile(r"\d[\d,.]* (?:words|Wörter|mots|palabras|parole)")
_RIGHTS = re.compile(r"(?i)©|\(c\)|copyright|all rights")
_CODE = re.compile(
    r"^(SE|HD|BY|CR|WC|PD|ET|SN|SC|ED|PG|VOL|LA|CY|LP|TD|ART|CT|RF|CO|IN|NS|RE|IPC|IPD|PUB|AN)"
    r"(?:\t| *+$)",
    re.MULTILINE,
)
_NAMES = {"SE": "section", "BY": "byline", "WC": "length", "SN": "publication", "LA": "language"}
_MOST_HEADINGS, _MOST_FIELDS = 4, 12  # lines above and below the count of words


def articles(text: str) -> list[tuple[str, dict[str, str]]] | None:
    """Return the text and the fields of each article, or None if this is no download."""
    pieces = _END.split(text)
    if len(pieces) == 1 or not _LENGTH.search(text):
        return None
    found = []
    for article, number in zip(pieces[:-1:2], pieces[1::2], strict=True):
        _, *coded = _CODE.split(article)
        own, fields = _by_codes(coded) if "WC" in coded[::2] else _by_places(article)
        found.append((own, fields | {"accession": number}))
    return found


def _by_codes(pieces: list[str]) -> tuple[str, dict[str, str]]:
    values: dict[str, str] = {}
    for code, value in zip(pieces[::2], pieces[1::2], strict=True):
        values[code] = f"{values.get(code, '')}\n\n{value.strip()}".strip()
    text = "\n\n".join(values[code] for code in ("HD", "LP", "TD") if code in values)
    fields = {name: values[code] for code, name in _NAMES.items() if code in values}
    return text, fields | date_columns(values.get("PD", ""))


def _by_places(article: str) -> tuple[str, dict[str, str]]:
    lines = [line.strip() for line in article.split("\n") if line.strip()]
    count = next((n for n, line in enumerate(lines) if _LENGTH.fullmatch(line)), None)
    if count is None:
        return article.strip(), {}
    # A section may stand above the headline, and a byline below it.
    above = lines[max(count - _MOST_HEADINGS, 0) : count]
    headline = max((line for line in above if not line.startswith("By ")), key=len, default="")
    below = lines[count + 1 : count + _MOST_FIELDS]
    rights = next((n for n, line in enumerate(below) if _RIGHTS.search(line)), 1)
    names = (line for line in below[1:] if not re.match(r"\d\d?:\d\d", line))
    fields = {"publication": next(names, ""), "length": lines[count]}
    if above and above[-1] != headline:
        fields["byline"] = above[-1].removeprefix("By ")
    body = lines[count + 2 + rights :]
    return "\n\n".join([headline, *body]), fields | date_columns(*below[:1])
