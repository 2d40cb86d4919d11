"""The text of a Word file."""

from collections.abc import Iterator

from topiccli.config.settings import Input
from topiccli.runtime.extras import from_extra
from topiccli.text.entries import Entry, parsing
from topiccli.text.limits import check_archive
from topiccli.text.stream import Stream

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_SECOND_COPY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_WORD_MARKS = {"p": "\n\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}


def read(stream: Stream, settings: Input) -> Iterator[Entry]:
    source = stream.source
    docx = from_extra("docx", "documents", f"Reading {source.shown}")
    with parsing("a Word file"), open(source.path, "rb") as file:  # noqa: PTH123
        check_archive(source.path, source.size or 0)
        body = docx.Document(file).element.body
    for copy in list(body.iter(_SECOND_COPY)):
        copy.getparent().remove(copy)
    # Walking the elements reaches tables and text boxes, which `.paragraphs` leaves out.
    marks = {_WORD + name: mark for name, mark in _WORD_MARKS.items()}
    nodes = body.iter(f"{_WORD}t", *marks)
    yield stream.document("".join(marks.get(node.tag) or node.text or "" for node in nodes))
