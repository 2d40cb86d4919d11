"""The spoken words of SubRip and WebVTT subtitles."""

import re
from collections import Counter
from collections.abc import Iterator

from topiccli.config.settings import InputSettings
from topiccli.messages import option
from topiccli.readers.limits import check_expansion
from topiccli.readers.stream import Stream
from topiccli.text.cleaning.markup import unescaped
from topiccli.text.cleaning.speakers import SPEAKERS, is_name_like
from topiccli.text.entries import Entry, Note, Unreadable
from topiccli.text.languages.chinese import tagged
from topiccli.text.languages.segmenters import PERSON

SOUNDS = Note("descriptions in brackets were left out", is_routine=True)
REPEATED_CAPTIONS = Note("a caption shown twice was read once", is_routine=True)

_TIMING = re.compile(r"^[ \t]*\d+:\d[\d:,. ]*-+> *\d+:\d.*\n?", re.MULTILINE)
_NO_CUE = re.compile(r"\s*(?:WEBVTT|NOTE|STYLE|REGION)\b")
_MARKUP = re.compile(r"<rt>[^<]*|<[/\w][^<>\n]{0,200}>|\{\\[^{}\n]{0,200}\}")
_SOUND = re.compile(
    r"\[[^][\n]{0,80}\] | \([A-Z][A-Z ,'-]{1,80}\) | ^\([^()\n]{0,80}\)$", re.X | re.M
)
_GAP = re.compile(r"\n\n|\n[ \t]++\n(?=.++\n[\d:,. ]++-->)")
_BREAK = re.compile(r"(?i:<br ?/?>)|\\N")
_SPEAKER = re.compile(  # A device may name a speaker too: `Ann’s iPhone`, `+1 555 0100`.
    r"^(?P<turn>>>+ ?)?(?:[-–] ?)?(?P<name>[\w+(][^\n:：!?。，！？]{0,70}?)"
    r"(?: ?[:：](?:\s|$)|：|(?<=[\u3400-\u9fff]):)",
    re.MULTILINE,
)
_SURNAME_FIRST = re.compile(r"[^\W\d][\w'’-]+, [^\W\d][\w'’. -]+")
_NO_NAME = re.compile(r".*[说說是道问問想下如意]|(?:Well|So|Yes|No|Now|Look|Okay|Hey|Oh),.*")
_MOST_ROLLING = 3


def read(stream: Stream, settings: InputSettings) -> Iterator[Entry]:
    """Yield the file as one document."""
    text = stream.text()
    check_expansion(stream.size, rows=text.count("\n"))
    if text.strip() and not _TIMING.search(text) and not _NO_CUE.match(text):
        cause = "not subtitles: it has no line such as 00:00:01,000 --> 00:00:03,000"
        raise Unreadable(cause, f"Give {option('input_format', 'text')}")
    cues = _without_speakers(_cues(text, stream), stream)
    yield stream.document("\n\n".join(_spoken_lines(cues, stream)))


def _cues(text: str, stream: Stream) -> list[str]:
    """Return the text of each cue, without markup and descriptions of sounds."""
    cues: list[str] = []
    for block in _GAP.split(text):
        before, *timed = _TIMING.split(block)  # Before the timing stands the cue's name.
        if not timed and stream.source.kind != "vtt" and not _NO_CUE.match(before):
            timed = [before]  # In SubRip, a cue may go on after an empty line.
        for cue in timed:
            plain = unescaped(_MARKUP.sub("", _BREAK.sub("\n", cue)))
            plain, sounds = _SOUND.subn(" ", plain)
            if sounds:
                stream.note(SOUNDS)
            cues.append(plain.strip())
    return cues


def _spoken_lines(cues: list[str], stream: Stream) -> list[str]:
    """Return the lines of the cues, once each where rolling captions show them again."""
    spoken: list[str] = []
    for cue in cues:
        lines = [line for line in map(str.strip, cue.split("\n")) if line.strip("0123456789")]
        for again in range(min(len(lines), _MOST_ROLLING), 0, -1):
            if lines[:again] == spoken[-again:]:
                stream.note(REPEATED_CAPTIONS)
                del lines[:again]
                break
        spoken += lines
    return spoken


def _without_speakers(cues: list[str], stream: Stream) -> list[str]:
    """Return the cues without the names of their speakers.

    A label is a name if most cues have one, as a meeting's do. Elsewhere it must look like one.
    """
    are_named = 2 * sum(bool(_SPEAKER.match(cue)) for cue in cues) > max(2, len(cues))
    uses = Counter(label["name"] for cue in cues for label in _SPEAKER.finditer(cue))

    def unnamed(label: re.Match[str]) -> str:
        if not (are_named and label.start() == 0) and not _is_name(label, uses[label["name"]]):
            return label[0]
        stream.note(SPEAKERS)
        return ""

    return [_SPEAKER.sub(unnamed, cue) for cue in cues]


def _is_name(label: re.Match[str], uses: int) -> bool:
    """Return whether a label is in capitals, or is name-like and recurs or starts a turn."""
    name = label["name"]
    if name.isupper():
        return True
    if not is_name_like(name) or _NO_NAME.fullmatch(name):
        return False
    if uses > 1 or label["turn"] or _SURNAME_FIRST.fullmatch(name):
        return True
    return not name.isascii() and any(word.tag == PERSON for word in tagged(name, frozenset()))
