"""The spoken words of SubRip and WebVTT subtitles."""

import re
from collections.abc import Iterator

from topiccli.config.settings import Input
from topiccli.text.entries import REPEATED_CAPTIONS, SOUNDS, Entry, Unreadable
from topiccli.text.stream import Stream

_TIMING = re.compile(r"^[ \t]*\d+:\d[\d:,. ]*-+> *\d+:\d.*\n?", re.MULTILINE)
_NO_CUE = re.compile(r"\s*(?:WEBVTT|NOTE|STYLE|REGION)\b")
_MARKUP = re.compile(r"<rt>[^<]*|<[/\w][^<>\n]{0,200}>|\{\\[^{}\n]{0,200}\}")
_SOUND = re.compile(r"\[[^][\n]{0,80}\]")


def read(stream: Stream, settings: Input) -> Iterator[Entry]:
    text, is_web = stream.text(), stream.source.kind == "vtt"
    if text.strip() and not _TIMING.search(text) and not _NO_CUE.match(text):
        cause = "not subtitles: it has no line such as 00:00:01,000 --> 00:00:03,000"
        raise Unreadable(cause, "Give --input-format text")
    spoken: list[str] = []
    for block in text.split("\n\n"):
        before, *cues = _TIMING.split(block)  # Before the timing stands the cue's name.
        for cue in cues or ([] if is_web or _NO_CUE.match(before) else [before]):
            plain, sounds = _SOUND.subn(" ", _MARKUP.sub("", cue))
            if sounds:
                stream.note(SOUNDS)
            lines = [line for line in map(str.strip, plain.split("\n")) if line.strip("0123456789")]
            if lines and lines[:1] == spoken[-1:]:  # Rolling captions show each line again.
                stream.note(REPEATED_CAPTIONS)
                del lines[0]
            spoken += lines
    yield stream.document("\n\n".join(spoken))
