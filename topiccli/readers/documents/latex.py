"""The prose of a LaTeX source file. No other file is opened for its `\\input`.

pylatexenc drops the text of `\\textsf` and `\\mbox`, prints today's date for a title, and fails on
an unclosed bracket, so this uses the cleaning that abstracts get.
"""

import re
from collections.abc import Iterator

from topiccli.config.settings import InputSettings
from topiccli.readers.documents import plain
from topiccli.readers.stream import Stream
from topiccli.text.cleaning.latex import GROUP, without_latex
from topiccli.text.entries import Entry
from topiccli.text.lazy import Lazy

_COMMENT = re.compile(r"(\\(?:url|href)\{[^{}\s]{0,2000}+\}|\\.)|%.*\n?[ \t]*+")
_SWITCHED_OFF = re.compile(r"\\iffalse\b(?:[^\\]++|\\(?!iffalse\b|fi\b|else\b))*+\\(?:fi|else)\b")
_BEGIN = re.compile(r"\\begin\s?\{document\}")
_END = re.compile(r"\\end\s?\{document\}")
_TITLE = Lazy(rf"\\(?:title|abstract)(?:\[[^\[\]]*+\])?({GROUP})")
_PARAGRAPH = re.compile(r"\n[ \t]*+\n")


def read(stream: Stream, settings: InputSettings) -> Iterator[Entry]:
    """Yield the file as one document, or each line as it stands."""
    if settings.lines:
        yield from plain.read(stream, settings)
        return
    source = _COMMENT.sub(lambda found: found[1] or "", stream.text())
    *preamble, body = _BEGIN.split(_SWITCHED_OFF.sub("", source), maxsplit=1)
    parts = [*_TITLE.findall("".join(preamble)), _END.split(body, maxsplit=1)[0]]
    paragraphs = _PARAGRAPH.split(without_latex("\n\n".join(parts)))
    lines = (" ".join(paragraph.split()) for paragraph in paragraphs)
    yield stream.document("\n\n".join(filter(None, lines)))
