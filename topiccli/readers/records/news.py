"""The articles of a Nexis download, from its text, whether it came as Word, RTF, PDF or text.

Nexis Uni writes a headline, the publication, a date, labelled fields, `Body`, the article, more
fields, and `End of Document`. The older LexisNexis starts with `1 of 20 DOCUMENTS`, has the
headline after the date, and spells its labels in capitals.
"""

import re
from collections.abc import Iterator

from topiccli.readers.records.dates import date_columns, iso_date
from topiccli.text.entries import Document, Note, Skipped

_SPLIT = Note("read as a download of Nexis, an article a document", is_routine=True)
_END = re.compile(r"^[^\S\n]*+End of Document[^\S\n]*+$", re.MULTILINE)
_BODY = re.compile(r"^[^\S\n]*+Body[^\S\n]*+$", re.MULTILINE)
_COUNTER = re.compile(
    r"^[^\S\n]*+(?:\d+ of \d+ DOCUMENTS?|Do[ck]ument \d+ (?:von|de|van) \d+)[^\S\n]*+$",
    re.MULTILINE,
)
_LENGTH = re.compile(
    r"^[^\S\n]*+(?:length|länge|longueur|load-date):\s", re.MULTILINE | re.IGNORECASE
)
_COVER_HEAD, _COVER, _LAST_PAGE = 400, 4000, 500  # characters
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


def is_export(text: str) -> bool:
    """Return whether a text is a download of Nexis. Most texts are ruled out at a glance."""
    if _is_uni(text) or _is_older(text):
        return bool(_LENGTH.search(text))
    return _is_cover(text)


def _is_cover(text: str) -> bool:
    return "Job Number:" in text[:_COVER_HEAD] and "Client/Matter:" in text[:_COVER]


def _is_uni(text: str) -> bool:
    if "End of Document" not in text[-_LAST_PAGE:]:
        return False
    return bool(_END.search(text) and _BODY.search(text))


def _is_older(text: str) -> bool:
    cover = text[:_COVER]
    return ("DOCUMENT" in cover or "ument " in cover) and bool(_COUNTER.search(cover))


def articles(whole: Document) -> Iterator[Document | Skipped]:
    """Yield each article of a download. Its headline and body are the text."""
    if _is_uni(whole.text):
        found = map(_uni_article, filter(str.strip, _END.split(whole.text)[:-1]))
    elif _is_older(whole.text):
        found = map(_older_article, _COUNTER.split(whole.text)[1:])
    else:
        yield Skipped(whole.id, "the cover page of a download of Nexis")
        return
    notes = (*whole.notes, _SPLIT)
    for number, (text, fields) in enumerate(found, 1):
        yield Document(f"{whole.id}:{number}", text, whole.metadata | fields, notes=notes)
        notes = ()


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
