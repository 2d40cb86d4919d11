"""The text of Markdown, HTML, PDF and Word files."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from typing import Any

from topiccli.errors import TopiccliError
from topiccli.runtime.extras import from_extra
from topiccli.text.documents import MAX_DOCUMENT, Document, Unreadable, too_large
from topiccli.text.feeds import BAD_BYTES, Feed, check_expansion
from topiccli.text.sources import Source, cannot_read

_FRONT_MATTER = re.compile(r"\A---\n(?=[\w-]+:)(?:.*\n){1,200}?---\n")
_MARKUP = re.compile(
    r"""\]\([^()\n]{0,2000}\)         # a link's target
    | ^[ ]*(?:```|~~~).*              # a code fence and its language
    | </?[A-Za-z][^<>\n]{0,2000}>     # an HTML tag""",
    re.VERBOSE | re.MULTILINE,
)
_LINE_END_HYPHEN = re.compile("[\x02\ufffe](?:\r?\n)?")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_SECOND_COPY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_WORD_MARKS = {"p": "\n\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}


def page_document(feed: Feed, metadata: dict[str, str]) -> Document:
    source = feed.source
    if source.kind == "markdown":
        text = _MARKUP.sub(" ", _FRONT_MATTER.sub("", feed.text()))
    elif source.kind == "html":
        text = _html(feed.text(), source)
    else:
        text = _pdf(feed) if source.kind == "pdf" else _docx(source)
    is_scan = source.kind == "pdf" and not text.strip()
    return Document(source.id, text, metadata, note="no text layer (OCR adds one)" * is_scan)


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Whatever a library raises over a file is that file's fault."""
    try:
        yield
    except (Unreadable, TopiccliError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise cannot_read(error) from None
        detail = " ".join(str(error).split())[:200].rstrip(".")
        raise Unreadable(f"cannot be read as {kind}: {detail}") from None


def check_archive(source: Source) -> None:
    """Office files are zip archives, which state their expanded size."""
    if zipfile.is_zipfile(source.path):
        with zipfile.ZipFile(source.path) as archive:
            check_expansion(sum(entry.file_size for entry in archive.infolist()), source.size or 0)


def _html(markup: str, source: Source) -> str:
    inscriptis = from_extra("inscriptis", "documents", f"Reading {source.shown}")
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


def _pdf(feed: Feed) -> str:
    source = feed.source
    pdfium = from_extra("pypdfium2", "documents", f"Reading {source.shown}")
    content = bytes(feed.data()) if source.compression else source.path
    pages, size = [], 0
    with parsing("PDF"), closing(pdfium.PdfDocument(content)) as pdf:
        for page in pdf:
            with closing(page):
                pages.append(page.get_textpage().get_text_range())
            if (size := size + len(pages[-1])) > MAX_DOCUMENT:
                raise too_large()
    return _LINE_END_HYPHEN.sub("", "\n".join(pages)).replace("\r\n", "\n")


def _docx(source: Source) -> str:
    docx = from_extra("docx", "documents", f"Reading {source.shown}")
    with parsing("a Word file"), open(source.path, "rb") as file:  # noqa: PTH123
        check_archive(source)
        body = docx.Document(file).element.body
    for copy in list(body.iter(_SECOND_COPY)):
        copy.getparent().remove(copy)
    # Walking the elements reaches tables and text boxes, which `.paragraphs` leaves out.
    marks = {_WORD + name: mark for name, mark in _WORD_MARKS.items()}
    return "".join(
        marks.get(node.tag) or node.text or "" for node in body.iter(f"{_WORD}t", *marks)
    )
