"""An EPUB book: its chapters in reading order, without its table of contents."""

import posixpath
import zipfile
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from topiccli.config.settings import InputSettings
from topiccli.readers.documents.html import as_html, page_text
from topiccli.readers.documents.prose import line_at
from topiccli.readers.limits import check_expansion, check_package
from topiccli.readers.safe_xml import xml_text, xml_tree
from topiccli.readers.stream import Stream
from topiccli.text.entries import Document, Entry, Unreadable, parsing

_COLUMNS = {"title": "title", "author": "creator", "date": "date"}
_LOCKS = "META-INF/encryption.xml"
_UNWANTED = "[role=doc-toc], .pg-boilerplate"  # The second is Project Gutenberg's licence.


def read(stream: Stream, settings: InputSettings) -> Iterator[Entry]:
    """Yield the book as one document, with its title, author and date."""
    texts = []
    tags = 0
    with parsing("an EPUB book"), stream.seekable() as file, zipfile.ZipFile(file) as package:
        check_package(package, stream.size)
        listing = xml_tree(package.read("META-INF/container.xml"), stream.size).find(".//rootfile")
        if listing is None:
            raise ValueError("it names no list of its contents")
        path = listing.get("full-path", "")
        book = xml_tree(package.read(path), stream.size)
        locked = _locked(package, stream.size)
        for chapter in _chapters(book, posixpath.dirname(path)):
            if chapter in locked:
                raise Unreadable("its text is locked (DRM)", "Use a copy that is not")
            markup = "".join(xml_text([package.read(chapter)], "utf-8"))
            tags += markup.count("<")
            check_expansion(stream.size, rows=tags)
            texts.append(page_text(as_html(markup), stream, _UNWANTED))
    cells = {column: line_at(book, f"metadata//{tag}") for column, tag in _COLUMNS.items()}
    yield Document(stream.source.id, "\n\n".join(texts).strip(), stream.source.metadata | cells)


def _chapters(book: Element, folder: str) -> list[str]:
    """Return the path in the package of each page of the spine, once."""

    def path_of(item: Element) -> str:
        address = unquote(item.get("href", "").partition("#")[0])
        return posixpath.normpath(posixpath.join(folder, address))

    pages = {
        item.get("id"): path_of(item)
        for item in book.iterfind("manifest/item")
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    }
    order = (pages.get(each.get("idref")) for each in book.iterfind("spine/itemref"))
    # EPUB 2 names its table of contents in the guide. One with a `#` is only part of a page.
    guide = book.iterfind("guide/reference[@type='toc']")
    contents = {path_of(each) for each in guide if "#" not in each.get("href", "")}
    return [path for path in dict.fromkeys(order) if path and path not in contents]


def _locked(package: zipfile.ZipFile, size: int) -> set[str]:
    """Return the paths of the encrypted files. In a free book those are at most its fonts."""
    if _LOCKS not in package.namelist():
        return set()
    locks = xml_tree(package.read(_LOCKS), size)
    return {unquote(each.get("URI", "")) for each in locks.iter("CipherReference")}
