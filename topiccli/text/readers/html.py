"""The text of a web page."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from topiccli.config.settings import Input
from topiccli.runtime.extras import from_extra
from topiccli.text.entries import Entry, Unreadable, parsing
from topiccli.text.limits import check_expansion
from topiccli.text.stream import BAD_BYTES, Stream


def read(stream: Stream, settings: Input) -> Iterator[Entry]:
    markup = stream.text()
    check_expansion(stream.size, rows=markup.count("<"))
    yield stream.document(_text(markup, stream.source.shown))


def _text(markup: str, shown: str) -> str:
    inscriptis = from_extra("inscriptis", "documents", f"Reading {shown}")
    from lxml import etree, html

    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    with parsing("HTML"):
        tree = etree.fromstring(markup.replace(BAD_BYTES, " ").encode(), parser)
        if any(entry.level_name == "FATAL" for entry in parser.error_log):
            raise Unreadable(f"cannot be read as HTML: {parser.error_log[-1].message.strip()}")
        if tree is None:
            return ""
        for element in tree.iter("table", "tr", "td", "th", "ul", "ol", "li"):
            element.tag = "div"  # Laying cells out side by side would interleave their lines.
        text: str = inscriptis.Inscriptis(tree, _html_layout()).get_text()
    return text + BAD_BYTES * (BAD_BYTES in markup)


@cache
def _html_layout() -> Any:
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.html_properties import Display
    from inscriptis.model.config import ParserConfig
    from inscriptis.model.html_element import HtmlElement

    blocks = ("dt", "dd", "section", "summary", "option", "button")
    css = CSS_PROFILES["strict"] | {tag: HtmlElement(display=Display.block) for tag in blocks}
    css |= {tag: HtmlElement(display=Display.none) for tag in ("nav", "noscript", "template")}
    return ParserConfig(css=css)
