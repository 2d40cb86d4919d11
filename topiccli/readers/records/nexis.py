"""The articles of a Nexis download.

Nexis Uni writes a headline, the publication, a date, labelled fields, `Body`, the article, more
fields, and `End of Document`. The older LexisNexis starts with `1 of 20 DOCUMENTS`, has the
headline after the date, and spells its labels in capitals.
"""

import re

from topiccli.readers.records.dates import date_columns, iso_date

_END = re.compile(r"^[^\S\n]*+End of Document[^\S\n]*+$", re.MULTILINE)
_BODY = re.compile(r"^[^\S\n]*+Body[^\S\n]*+$", re.MULTILINE)
_COUNTER = re.compile(
    r"^[^\S\n]*+(?:FOCUS - )?"
    r"(?:[\d,]++ of [\d,]++ DOCUMENTS?|Do[ck]ument \d+ (?:von|de|van) \d+)[^\S\n]*+$",
    re.MULTILINE,
)
_LENGTH = re.compile(
    r"^[^\S\n]*+(?:length|länge|longueur|load-date):\s", re.MULTILINE | re.IGNORECASE
)
_COVER, _LAST_PAGE = 4000, 500  # characters
_PAGE = re.compile(r"Page \d+ of \d+")
_FIELD = re.compile(r"([A-ZÄ][A-Za-zÄä -]{1,24}):\s+(.*)", re.DOTALL)
_OLDER_FIELD = re.compile(
    r"""(?:BYLINE|SECTION|LENGTH|DATELINE|HIGHLIGHT|SOURCE|HEADLINE|AUTOR|RUBRIK|LÄNGE|AUTEUR
    |RUBRIQUE|LONGUEUR|ORIGINE-DEPECHE|ENCART|GRAPHIC|GRAFIK|GRAPHIQUE|URL):\s
    | UPDATE:\s.{0,20}\d{4}$""",
    re.VERBOSE,
)
_CLOSING_FIELD = re.compile(
    r"(?:LOAD-DATE|LANGUAGE|PUBLICATION-TYPE?|SPRACHE|DATE-CHARGEMENT|LANGUE):\s"
)
_CLOSING_LINE = re.compile(r"(?:Graphic|Classification)$|Load-Date:")
_COPYRIGHT = re.compile(r"(?:Copyright|©)\W{0,9}(?:\(c\) )?\d{4}")
_LONGEST_DATE = 100


def articles(text: str) -> list[tuple[str, dict[str, str]]] | None:
    """Return the text and the fields of each article, or None if this is no download."""
    cover = text[:_COVER]
    if _END.search(text[-_LAST_PAGE:]) and _BODY.search(text) and _LENGTH.search(text):
        return [_uni_article(each) for each in _END.split(text)[:-1] if each.strip()]
    _, *counted = _COUNTER.split(text)
    if len(counted) > 1 or (counted and _LENGTH.search(text)):
        return list(map(_older_article, counted))
    is_cover_alone = "Job Number:" in cover and "Client/Matter:" in cover and not _BODY.search(text)
    return [] if is_cover_alone else None


def _uni_article(text: str) -> tuple[str, dict[str, str]]:
    """Return the text and the fields of an article. The first may follow a cover page."""
    lines = [line.strip() for line in text.split("\n")]
    start = lines.index("Body") if "Body" in lines else len(lines)
    last_places = {found[0]: n for n, found in enumerate(map(_CLOSING_LINE.match, lines)) if found}
    end = min((n for n in last_places.values() if n > start), default=len(lines))
    head = [line for line in lines[:start] if line and not _PAGE.fullmatch(line)]
    # A highlight, below the copyright line, may wrap into a line that looks like a date.
    rights = max((n for n, line in enumerate(head) if _COPYRIGHT.match(line)), default=len(head))
    dated = max((n for n in range(1, rights) if _is_date(head[n])), default=min(2, len(head)))
    titles = head[: max(dated - 1, 0)]
    if any(line.startswith(("Job Number:", "Client/Matter:")) for line in titles):
        titles = titles[-1:]
    titles = list(dict.fromkeys(titles))  # A PDF repeats the headline at the top of each page.
    body = [line for line in lines[start + 1 : end] if not _PAGE.fullmatch(line)]
    body = [line for line in body if line not in titles[:1]]
    fields = {"publication": "".join(head[dated - 1 : dated])}
    fields |= _fields(head[dated + 1 :]) | _fields(lines[end:])
    fields |= date_columns("".join(head[dated : dated + 1]) or fields.get("load-date", ""))
    return _joined([" ".join(titles), "\n".join(body).strip()]), fields


def _older_article(text: str) -> tuple[str, dict[str, str]]:
    paragraphs = [each.strip() for each in re.split(r"\n\s*\n", text) if each.strip()]
    dated = next((n for n, each in enumerate(paragraphs[:4]) if _is_date(each.split("\n")[0])), -1)
    fields = {"publication": " ".join(paragraphs[0].split()) if dated > 0 else ""}
    rest = paragraphs[dated + 1 :]
    end = next((n for n, each in enumerate(rest) if _CLOSING_FIELD.match(each)), len(rest))
    texts = []
    for paragraph in rest[:end]:
        if _OLDER_FIELD.match(paragraph) and not paragraph.startswith("HEADLINE:"):
            fields |= _fields([paragraph])
        elif not _COPYRIGHT.match(paragraph):
            texts.append(paragraph.removeprefix("HEADLINE:").removeprefix("BODY:").strip())
    fields |= _fields(rest[end:])
    when = paragraphs[dated].split("\n")[0] if dated >= 0 else fields.get("load-date", "")
    return _joined(texts), fields | date_columns(when)


def _is_date(line: str) -> bool:
    is_other = len(line) > _LONGEST_DATE or _FIELD.match(line) or _COPYRIGHT.match(line)
    date = "" if is_other else iso_date(line)
    return "-" in date or (bool(date) and len(line.split()) <= 2)  # as in `Spring 2020`


def _fields(lines: list[str]) -> dict[str, str]:
    """Return the labelled fields among these lines, by their labels in lower case."""
    found = filter(None, map(_FIELD.match, lines))
    return {field[1].lower(): " ".join(field[2].split()) for field in found}


def _joined(paragraphs: list[str]) -> str:
    return "\n\n".join(filter(None, paragraphs))
