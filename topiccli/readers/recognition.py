"""Telling a file's kind by how it begins, where its extension leaves that open."""

import re
from functools import cache
from itertools import islice

from topiccli.config.settings import InputSettings
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.readers.files import kind_of
from topiccli.readers.records.chats.stamps import LINE, QQ, WHATSAPP
from topiccli.readers.registry import BY_EXTENSION, KINDS
from topiccli.readers.stream import START_BYTES, Stream
from topiccli.text.entries import Note

_PROLOG = r"(?: \s | <\?[^>]*+> | <!--.*?--> | <!(?i:doctype)[^>\[]*+(?:\[.*?\])?\s*+> )*+"
_TITLE = r"\s*+ (?: [^\n]{1,120}+\n\s*+ ){0,6}?"
"""A few short lines, as JSTOR, Ovid and people put above the first record."""
_MAY_HAVE_TITLE = ("ris", "medline", "wos", "whatsapp")
_MAIL = r"""(?: [\w-]{1,99}+:[^\n]*+\n (?:[ \t][^\n]*+\n)*+ )*?
    (?i:Message-ID:\ ?<|Received:\ (?:from|by)\ |Return-Path:\ <|MIME-Version:\ 1)"""
"""Header fields, one of which only a mail program writes."""
_HTML_BLOCKS = r"(?i:p|div|li|a|span|h\d|tr|td|[biu]|[uod]l|table|section|script|style|pre|option)"
_COLLECTION = r"""<doc\ id="[^"]*+"\ (?:url|revid|title)= | <REUTERS\ TOPICS=
    | <DOC>\s*+<DOC(?:NO|ID)> | <DOC\ id= | <doc>\s*+<(?:docno|url)>"""
"""How WikiExtractor, Reuters, TREC, Gigaword and Sogou open a record, however long it is."""
_COLUMN = r"(?![\d\ ]) [^\t,;|\n]{0,60}+"
_HEADER_WITH_TEXT = rf"""(?={_COLUMN}[\t,;|]) (?:{_COLUMN}[\t,;|]){{0,99}}? "?(?i:text)"?
    (?:[\t,;|]{_COLUMN}){{0,99}}+ \n"""
"""Two or more names of columns, of which one is `text`. Prose has a space after a comma."""
_JSON_OBJECT = r"""\{\s*+ "[^"\n]{1,99}+" \s*+:"""
_LONG_START = 16  # blocks, or 4 MB
_OTHER_NAMES = {"mail": "eml", "word": "docx", "excel": "sheets"}


def _xml_root(names: str) -> str:
    """Return the pattern of XML whose root element has one of these names."""
    return rf"{_PROLOG} <(?:\w+:)?(?:{names})[\s>]"


def _repeated(group: str) -> str:
    """Return the pattern of a whole element, and the start of another of its name."""
    name = rf"(?P={group})"
    return rf"""<(?!{_HTML_BLOCKS}[\s>]) (?P<{group}>[A-Za-z][\w.:-]{{0,40}}+) (?=[\s>])
        (?:[^<]++ | <(?!/?{name}[\s>]))*+ </{name}> {_PROLOG} <{name}[\s>]"""


BEGINNINGS = {
    "mbox": r"From\ (?:-?\ ?| \S[^\n]{0,300}\d\d:\d\d[^\n]{0,30}) \n[\w-]{1,99}:\ "
    rf"| From\ [^\s:][^\n]{{0,300}}+\n (?:From:[^\n]*@ | {_MAIL})",
    "eml": _MAIL,
    "rtf": r"\{\\rtf1",
    "tex": r"(?:\s | %[^\n]*+)*+ \\document(?:class|style) \s?[\[{]",
    "tei": _xml_root(r"TEI|TEI\.2|teiCorpus"),
    "vtt": r"WEBVTT\b",
    "srt": r"1\n\d\d:\d\d:\d\d,\d+\ -->",
    "html": _xml_root("(?i:html)") + r"| \s*+<(?i:!doctype\ html)",
    "sav": r"\$FL[23]@\(\#\)",
    "dta": r"<stata_dta>",
    "sqlite": r"SQLite\ format\ 3\0",
    "ris": r"TY\ \ ?-\ [^\n]*+\n\s*+ [A-Z][A-Z0-9]\ \ ?-",
    "medline": r"(?:PMID-\ *\d+ | PMC\ -\ PMC\d+ | OWN\ -\ ERIC) \s*+ [A-Z ]{4}-\ ",
    "wos": r"PT\ [A-Z]\ *+\n\s*+ [A-Z][A-Z0-9]\ ",
    "csv": rf"PT\tAU\t | {_HEADER_WITH_TEXT}",  # The first is Web of Science's table.
    "endnote": r"\s*+ %0\ \w[^\n]*+\s*+ %[A-Z0-9]\ ",
    "refworks": r"\s*+ RT\ (?:Journal|Book|Conference|Dissertation|Thesis|Newspaper|Patent"
    r"|Report|Standard|Generic|Web|Magazine)[\w ,/]{0,20}\n\s*+ (?:SR|ID|A1|T1|AD|YR)\ ",
    "noteexpress": r"\s*+ \{Reference\ Type\}:",
    "cnki": r"\s*+ (?:SrcDatabase-来源库|Title-题名)[:：]",
    "wanfang": r"\s*+ 【篇名】 (?>.*?\n【摘要】) .*?\n【篇名】",
    "ovid": r"\s*+ (?:Database:\ .*?\n)? (?:<\d+>|Record\ \#\d+\ of\ \d+|RECORD\ \d+) \ *+\n\s*+"
    r"(?:(?:UI|VN|AN|DB|ID)(?::|\ +-)\ | (?:Accession\ Number|Unique\ Identifier|TITLE)\ *\n)",
    "bibtex": r"(?:\s | %[^\n]*+ | Scopus\nEXPORT\ DATE[^\n]*+ | @(?i:string|comment)\{[^\n]*+"
    r"| This\ file\ was\ created\ with\ JabRef[^@]*+)*+"
    r"@[A-Za-z]++\{ [^\s,{}]*+ ,?\s*+ [\w-]++ \s*+ =",
    "scopus": r"Scopus\ *+\n(?:EXPORT\ DATE|导出日期)[:：] [^\n]*+\s*+ (?!@|TY\ )",
    "pubmed": _xml_root("PubmedArticleSet|PubmedBookArticleSet|PubmedArticle|MedlineCitationSet")
    + r"| \s*+ 1[.:]\ [^\n.]++\.\ \d{4}\b .*? \n(?:PMID:\ \d|Author\ information:)",
    "sheets": rf"{_xml_root('Workbook')} (?=[^>]*office:spreadsheet)",
    "sgml": rf"{_PROLOG} (?:{_COLLECTION} | {_repeated('record')})",
    "xml": rf"\s*+ (?: <\?xml\  | <(?!{_HTML_BLOCKS}\b)\w[^<>]*+>\s*+ {_repeated('child')} )",
    "whatsapp": WHATSAPP,
    "linechat": LINE,
    "qq": QQ,
    "slack": r"""\s*+ \[\s*+\{ (?=.*?"type":\ ?"message") .*? "ts":\ ?"\d{10}\.\d{6}" """,
    "jsonl": rf"""\s*+ (?={_JSON_OBJECT}) [^\n]*+ (?<=\}}) \n\s*+ {_JSON_OBJECT}""",
    "json": rf"""\s*+ (?: \[\s*+ {_JSON_OBJECT} | (?={_JSON_OBJECT}) .*? "(?i:text)"\s*+: )""",
}
"""How each kind begins, as a verbose pattern in which a dot matches any character. The first that
matches wins, and those that may have a title come last. A pattern must fit no ordinary text."""

_SIGN = re.compile(
    _HEADER_WITH_TEXT
    + r"""| \s*+ (?: [<%@{\\$【] | \[\s*+\{ | [\w-]++[:：] | From\s | WEBVTT | SQLite | Scopus
    | RT\s | \[LINE | Chat\shistory | =*+\s*+消息记录
    | 1[\n.] | Record\s\# | RECORD\s\d | This\sfile\swas
    | (?:[^\n]{1,120}+\n\s*+){0,6}? (?=[TPO\[\d\u200e\u200f\ufeff])
      (?: TY\s | PMID- | PMC\s | OWN\s | PT\s | [\u200e\u200f\ufeff] | \[[^\d\n]{0,4}\d
        | \d++\W? (?:([-/.])\s?\d\d?\W?\1|年\s?\d\d?月) \s?\d++
          [^\d\n]{1,12} \d\d?(?:[:.]|\s?h\s?)\d\d ) )""",
    re.VERBOSE,
)
"""What all `BEGINNINGS` start with. Most text lacks it, and they need not even be compiled."""


def kind_by_content(start: str) -> str | None:
    """Return the kind of a file whose text starts so, if that tells it."""
    if not _SIGN.match(start):
        return None
    found = _any_beginning().match(start.replace("\xa0", " "))
    return found.lastgroup if found else None


@cache
def _any_beginning() -> re.Pattern[str]:
    groups = {kind: f"(?P<{kind}>{pattern})" for kind, pattern in BEGINNINGS.items()}
    titled = "|".join(map(groups.pop, _MAY_HAVE_TITLE))
    return re.compile(
        "|".join([*groups.values(), f"{_TITLE} (?:{titled})"]), re.VERBOSE | re.DOTALL
    )


def parse_format(name: str) -> tuple[str, str | None]:
    """Return the kind and the compression that an `input_format` such as `csv.gz` names."""
    spelling = name.strip().lstrip(".").lower()
    kind, compression = kind_of(f"a.{spelling}")
    word = spelling.removesuffix(f".{compression}")
    kind = word if word in BEGINNINGS else _OTHER_NAMES.get(word, kind)
    if kind in ("", "bare"):
        known = ", ".join(dict.fromkeys([*BY_EXTENSION, *BEGINNINGS]))
        raise InputError(
            f"{option('input_format', name)} is not known. Use one of {known},"
            " with .gz, .bz2 or .xz after it for a compressed pipe."
        )
    return kind, compression


def settle_kind(stream: Stream, settings: InputSettings) -> None:
    """Give the stream's source the kind that its content shows, unless a setting rules that out.

    The next document then has a note that says so, or a warning.
    """
    named = KINDS[stream.source.kind]
    given = settings.input_format and KINDS[parse_format(settings.input_format)[0]]
    is_given = bool(given and given.module == named.module)
    if stream.span or not (named.is_vague or (is_given and not named.is_binary)):
        return
    start = stream.start()
    found = kind_by_content(start)
    if found is None and stream.source.kind != "json" and not settings.lines:
        found = _kind_by_long_start(start, stream)
    if found is None or KINDS[found].module == named.module:
        return
    if found in ("json", "jsonl") and named.module == KINDS["table"].module:
        return  # That reader takes JSON too.
    if is_given:
        _warn(stream, found, "input_format")
    elif settings.lines and named.holds == "lines" and KINDS[found].holds != "rows":
        _warn(stream, found, "lines")
    else:
        stream.source = stream.source._replace(kind=found)
        stream.note(Note(f"read as {found}, which its content shows it to be", is_routine=True))


def _kind_by_long_start(start: str, stream: Stream) -> str | None:
    """Return the kind of a file of tags or JSON whose first record runs past the usual start."""
    if (stream.source.size or 0) <= START_BYTES or not start.lstrip().startswith(("<", "{")):
        return None
    with Stream(stream.source, stream.encoding) as scout:
        return kind_by_content("".join(islice(scout.pieces(), _LONG_START)))


def _warn(stream: Stream, found: str, key: str) -> None:
    advice = f"to read it so, drop {option(key)}"
    stream.note(Note(f"it starts like {found}, but was not read as that", advice))
