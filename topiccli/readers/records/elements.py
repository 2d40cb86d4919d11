"""The elements of a large XML file as they end, and the text of one."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder

from topiccli.readers.safe_xml import XmlParser, xml_text
from topiccli.readers.stream import Stream

BLOCK = 2**16
_PARAGRAPHS = frozenset(
    {"p", "P", "para", "paragraph", "par", "sec", "div", "li", "br", "AbstractText", "body.content"}
)
_INLINE = frozenset({"style", "span", "b", "i", "em", "strong", "bold", "italic", "sub", "sup"})
_MARKUP = _PARAGRAPHS | _INLINE


class Ended(NamedTuple):
    element: Element
    ancestors: tuple[Element, ...]  # from the root down


def ended_elements(stream: Stream) -> Iterator[list[Ended]]:
    """Yield the elements that end in each block. Memory holds those that are not cleared."""
    collector = Collector()
    parser = XmlParser(collector)
    blocks = iter(partial(stream.binary().read, BLOCK), b"")
    for text in xml_text(blocks, stream.encoding):
        parser.feed(text, stream.size)
        yield collector.taken()
    parser.close()
    yield collector.taken()


class Collector:
    """Builds elements from a parser's events, and hands out those that have ended."""

    def __init__(self) -> None:
        self._builder = TreeBuilder()
        self._open: list[tuple[Element, ...]] = [()]  # each open element, after its ancestors
        self._ended: list[Ended] = []
        self.data = self._builder.data

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._open.append((*self._open[-1], self._builder.start(tag, attributes)))

    def end(self, tag: str) -> None:
        self._open.pop()
        self._ended.append(Ended(self._builder.end(tag), self._open[-1]))

    def taken(self) -> list[Ended]:
        ended, self._ended = self._ended, []
        return ended


def holds_text(element: Element) -> bool:
    """Return whether an element is one text, perhaps with markup, and not a group of fields."""
    if not len(element) or _has_own_text(element):
        return True
    return any(child.tag in _MARKUP and holds_text(child) for child in element)


def text_of(element: Element | None) -> str:
    """Return all the text in an element. Markup in a word does not split it."""
    return "" if element is None else "".join(_pieces(element)).strip()


def _pieces(element: Element) -> Iterator[str]:
    yield element.text or ""
    is_running_text = len(element) and _has_own_text(element)
    for child in element:
        if child.tag in _INLINE:
            gap = ""
        else:
            gap = " " if is_running_text and child.tag not in _PARAGRAPHS else "\n\n"
        yield gap
        yield from _pieces(child)
        yield gap + (child.tail or "")


def _has_own_text(element: Element) -> bool:
    return any(text and text.strip() for text in (element.text, *(each.tail for each in element)))
