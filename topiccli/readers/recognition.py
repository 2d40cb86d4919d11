"""Telling a file's kind by how it begins, where its extension leaves that open."""

import re
from functools import cache

from topiccli.config.settings import InputSettings
from topiccli.messages import option
from topiccli.readers.registry import KINDS
from topiccli.readers.stream import Stream
from topiccli.text.entries import Note

_PROLOG = r"(?: \s | <\?[^>]*+> | <!--.*?--> | <!(?i:doctype)[^>\[]*+(?:\[.*?\])?\s*+> )*+"


def _xml_root(names: str) -> str:
    """Return the pattern of XML whose root element has one of these names."""
    return rf"{_PROLOG} <(?:\w+:)?(?:{names})[\s>]"


BEGINNINGS = {
    "mbox": r"From\ \S[^\n]{0,300}\d\d:\d\d[^\n]{0,30}\n[\w-]{1,99}:\ ",
    "vtt": r"WEBVTT\b",
    "srt": r"1\n\d\d:\d\d:\d\d,\d+\ -->",
    "html": _xml_root("(?i:html)") + r"| \s*+<(?i:!doctype\ html)",
}
"""How each kind begins, as a verbose pattern in which a dot matches any character. The first that
matches wins. A pattern must fit no ordinary text."""


def kind_by_content(start: str) -> str | None:
    """Return the kind of a file whose text starts so, if that tells it."""
    found = _any_beginning().match(start)
    return found.lastgroup if found else None


@cache
def _any_beginning() -> re.Pattern[str]:
    choices = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in BEGINNINGS.items())
    return re.compile(choices, re.VERBOSE | re.DOTALL)


def settle_kind(stream: Stream, settings: InputSettings) -> None:
    """Give the stream's source the kind that its content shows, unless a setting rules that out.

    The next document then has a note that says so, or a warning.
    """
    named = KINDS[stream.source.kind]
    if stream.span or not (named.is_vague or (settings.input_format and not named.is_binary)):
        return
    found = kind_by_content(stream.start())
    if found is None or KINDS[found].module == named.module:
        return
    if settings.input_format:
        _warn(stream, found, "input_format")
    elif settings.lines and named.holds == "lines" and KINDS[found].holds != "rows":
        _warn(stream, found, "lines")
    else:
        stream.source = stream.source._replace(kind=found)
        stream.note(Note(f"read as {found}, which its content shows it to be", is_routine=True))


def _warn(stream: Stream, found: str, key: str) -> None:
    advice = f"to read it so, drop {option(key)} or give {option('input_format', found)}"
    stream.note(Note(f"it starts like {found}, but was not read as that", advice))
