"""The text of a web page, parsed by the HTML Standard's rules (the Lexbor engine)."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from topiccli.config.settings import InputSettings
from topiccli.messages import option
from topiccli.readers.encodings import BAD_BYTES, decoded
from topiccli.readers.limits import MAX_HTML_NESTING, check_expansion
from topiccli.readers.stream import Stream
from topiccli.runtime.extras import from_extra
from topiccli.text.entries import Entry, Note, Unreadable, parsing

_UNSEEN = """script, style, template, noscript, noembed, iframe, title, nav, rt, rp, datalist,
    annotation, audio, video, canvas, desc, [hidden]:not([hidden=until-found]),
    [style*="display:none" i], [style*="display: none" i]"""
_BLOCKS = """address, article, aside, blockquote, button, caption, center, dd, details, dialog, div,
    dl, dt, fieldset, figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hgroup, hr,
    legend, li, main, menu, ol, option, p, pre, search, section, summary,
    table, td, text, textarea, th, ul, xmp"""
_FOOTNOTE_MARKS = "sup > a, a > sup, [role=doc-noteref]"
_APART = f"img, input, label, math, select, svg, {_FOOTNOTE_MARKS}"
_MARKS = {_BLOCKS: "\ufdd0", "br": "\ufdd1", _APART: " "}
_LINE_ENDS = {0xFDD0: "\n\n", 0xFDD1: "\n"}  # Noncharacters, which outlast collapsing white space
_EMPTY_ELEMENT = re.compile(r"<(?!(?:br|hr|img|input)\b)([A-Za-z][\w:-]*+)([^<>]*+(?<=/))>")
_CDATA = re.compile(r"<!\[CDATA\[((?:[^\]<]++|<(?!!\[)|\](?!\]>))*+)\]\]>")
_TAG = re.compile(r"<(/?)([a-z][a-z0-9-]*+)[^<>]*+>", re.IGNORECASE)
_UNNESTED = re.compile(
    "a|p|li|t[dhr]|d[dt]|r[pt]|option|[bhw]b?r|img|input|meta|link|area|col|source|param|embed"
    "|path|use|rect|line|circle|polygon|stop"
)
_REOPENED = re.compile("[bisu]|big|code|em|font|nobr|small|strike|strong|tt")


def read(stream: Stream, settings: InputSettings) -> Iterator[Entry]:
    """Yield the page."""
    yield stream.document(page_text(page_markup(stream), stream))


def page_markup(stream: Stream) -> str:
    """Return a file's HTML. A byte-order mark beats `encoding`, which beats its declaration."""
    library = from_extra("w3lib.encoding", "documents", f"Reading {stream.source.shown}")
    data = bytes(stream.data())
    encoding = stream.encoding
    if encoding == "utf-8":
        encoding = library.html_body_declared_encoding(data) or encoding
    markup = decoded(data, encoding)
    if encoding != stream.encoding and not markup.isascii():
        advice = f"{option('encoding', 'utf-8-sig')} overrides it"
        stream.note(Note("read in the encoding that the page declares", advice, is_routine=True))
    is_xml = "/1999/xhtml" in markup[:4096] or stream.source.id.lower().endswith(".xhtml")
    return as_html(markup) if is_xml else markup


def as_html(xhtml: str) -> str:
    """Return XHTML as HTML, where `<nav/>` would hold the rest of the page and CDATA be lost."""
    xhtml = _CDATA.sub(lambda section: html.escape(section[1], quote=False), xhtml)
    return _EMPTY_ELEMENT.sub(r"<\1\2></\1>", xhtml)


def parsed_page(markup: str, stream: Stream) -> Any:
    """Return the library's tree of a page that is within the limits. Bad bytes are U+FFFD in it."""
    lexbor = from_extra("selectolax.lexbor", "documents", f"Reading {stream.source.shown}")
    _check_size(markup, stream.size)
    return lexbor.LexborHTMLParser(markup.replace(BAD_BYTES, "\ufffd"))


def page_text(markup: str, stream: Stream, unwanted: str = "") -> str:
    """Return the visible text, without the elements that the selector `unwanted` finds."""
    with parsing("HTML"):
        body = parsed_page(markup, stream).body
        if body is None:
            return ""
        for node in reversed(body.css(f"{_UNSEEN}, {unwanted}" if unwanted else _UNSEEN)):
            if node != body:  # A script shows a hidden body.
                node.decompose()
        for selector, mark in _MARKS.items():
            for node in body.css(selector):
                node.insert_before(mark)
                if selector != "br":
                    node.insert_after(mark)
        text = " ".join(body.text().split())
    text = re.sub(" (?=\n)|(?<=\n) ", "", text.translate(_LINE_ENDS))
    text = re.sub("\n{3,}", "\n\n", text).strip()
    return text.replace("\ufffd", BAD_BYTES) if BAD_BYTES in markup else text


def _check_size(markup: str, size: int) -> None:
    """Refuse a page that is past a limit.

    A parser's time grows with the square of the depth, and it copies unclosed formatting.
    """
    tags = markup.count("<")
    if tags <= MAX_HTML_NESTING:
        return
    check_expansion(size, rows=tags)
    unclosed: Counter[str] = Counter()
    copied: dict[str, set[str]] = {}
    depth = 0
    for tag in _TAG.finditer(markup):
        is_closing = bool(tag[1])
        name = tag[2].lower()
        if _UNNESTED.fullmatch(name) or (is_closing and not unclosed[name]):
            continue
        step = -1 if is_closing else 1
        unclosed[name] += step
        depth += step
        if depth > MAX_HTML_NESTING:
            limit = f"the limit of {MAX_HTML_NESTING:,} levels"
            raise Unreadable(f"cannot be read as HTML: it is nested past {limit}")
        if _REOPENED.fullmatch(name) and not is_closing:
            copied.setdefault(name, set()).add(tag[0])
    copies = sum(min(unclosed[name], len(spellings)) for name, spellings in copied.items())
    check_expansion(size, rows=copies * tags // 2)
