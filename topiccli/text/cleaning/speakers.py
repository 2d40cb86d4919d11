"""Transcripts of meetings and interviews, whose speakers are no words.

A text is a transcript if it is made of turns, which a few names start again and again.
"""

import re
from collections import Counter
from itertools import groupby, pairwise

import regex

from topiccli.text.entries import Note
from topiccli.text.lazy import Lazy

SPEAKERS = Note("speakers' names were left out", is_routine=True)

_TIME = r"\d{1,3}:\d{1,2}(?::\d{1,2})?(?:[.,]\d{1,3})?+(?:[ ]?[AP]M)?"
_STAMP = rf"[\[(（#]?(?P<time>{_TIME})(?:[ ]?(?:-->|[-–])[ ]?{_TIME})?[\])）#]?"
_NAME = r"(?P<name>[\w+][^\n:：\[\]!?。，*]{0,69}?)"
_TIMED = [
    Lazy(rf"(?mx)^[ \t]*+{layout}")
    for layout in (
        # Teams, Otter, Rev and Zoom's captions: `Ann Lee   0:10`, and the words below
        rf"[\[*]{{0,2}} {_NAME} [\]*:]{{0,3}} (?:[ \t]++|(?=[\[(（])) {_STAMP}"
        r"(?: [ \t*:：]*+$ | (?<=[\])）])[:：]? | (?=\p{Lu}\p{Ll}|I\b) )",
        # `[00:10] Ann Lee: words`, and Zoom's chat
        rf"{_STAMP} [ \t*-]++ (?:From[ ]++)? {_NAME} (?:[ ]to[ ][^\n:]{{1,70}}?)? [ ]*+[:：]",
        # Word's and Teams' earlier layout: the time, the name, and the words below
        rf"{_STAMP} [ \t]*+ \n{{0,2}}+ {_NAME} [ \t]*+$",
    )
]
_UNTIMED = Lazy(rf"(?m)^[ \t]*+\**+{_NAME}\**+ ?(?::(?=[\s*]|\p{{Han}})|：)")
_NOTICE = Lazy(
    r"""(?mx)^.{0,99}(?:
      [ ](?:started|stopped)[ ]transcription | [ ](?:joined|left)[ ]the[ ]meeting
    | Transkription[ ](?:gestartet|beendet)| (?:开始|停止)(?:听录|转录)
    | (?:commencé|démarré|arrêté|iniciado|inició|detenido|detuvo)[ ]la[ ]transcrip(?:tion|ción)
    | Transcribed[ ]by[ ]\S{1,40} | This[ ]editable[ ]transcript[ ]was[ ]computer.{0,200}
    | Meeting[ ]ended[ ]after[ ].{1,20} )\.?[ ]*+$"""
)
_HEADING = (
    Lazy(  # Teams gives the recording's name, date and length, and Google Meet who was there.
        r"""(?x)\A\s*+(?:.{0,300}+\n++){0,2}?
    (?: .{0,40}\d:\d\d[ ]?(?i:[ap]m)?\n++ (?:\d++(?:[hms]|min)\b[ ]?){1,3}\n
      | Attendees\n++.{1,2000}+\n++Transcript\n )"""
    )
)
_ASIDE = Lazy(r"(?i)[\[(](?:inaudible|crosstalk|unintelligible|laugh(?:s|ter)|pause)[ \d:]*+[\])]")
_BRACKETS = Lazy(r"[(（][^()（）]*[)）]")
_PARTICLES = {"de", "van", "von", "der", "den", "da", "di", "la", "le", "al", "bin", "y"}
_ROLES = {"agent", "customer", "caller", "user", "assistant", "interviewer", "interviewee"}
_FIELD = Lazy(  # labels that recur in mail, logs, manuals and reviews
    r"(?i)from|to|cc|sent|date|subject|re|info|debug|warn(?:ing)?|error|notes?|examples?|pros|cons"
    r"|title|author|name|type|description|default|returns?|source|[优缺]点|[标主]题|时间|日期|注意?"
)
_SPEECH = Lazy(  # a question, or a word for who speaks or listens
    r"\s*+.*?(?:[?？؟我你您]|\b(?:I|(?i:we|you|my|yes|thanks|ich|wir|je|nous|vous|yo|eu|я|мы))\b)"
)
_ANY_TIME = Lazy(r":(?<=\d:)\d")
_ANY_LABEL = Lazy(r"\n([^\n:：]{1,72}+)[:：]")
_HEAD = 15_000  # A transcript shows what it is within so many characters.
_LONG_TURN = 12  # the most lines to a turn, on average, where there are no times


def is_name_like(label: str) -> bool:
    """Return whether a label is a few capitalized words, or a few letters of a caseless script."""
    words = _BRACKETS.sub("", label).split()
    if not 0 < len(words) <= 5 or not any(map(str.isalpha, label)):
        return False
    if label.lower() == label.upper():
        return max(map(len, words)) <= 8
    small = [word for word in words if word.isalpha() and word.islower()]
    return label in _ROLES or (len(small) < len(words) and _PARTICLES.issuperset(small))


def without_speakers(text: str) -> str:
    """Return a transcript without its speakers, times and notices, and any other text as it is."""
    if "\n" not in text or _colons(text) < 2:
        return text
    layout = _layout(text[:_HEAD].replace("\r\n", "\n"))
    if layout is None:
        return text
    text = _HEADING.sub("", text.replace("\r\n", "\n"))
    uses = Counter(turn["name"] for turn in layout.finditer(text))
    speakers = {name for name in uses if _is_speaker(name, uses[name] > 1)}
    text = layout.sub(lambda turn: "" if turn["name"] in speakers else turn[0], text)
    return _ASIDE.sub(" ", _NOTICE.sub("", text)).strip()


def _colons(text: str) -> int:
    return text.count(":", 0, _HEAD) + text.count("：", 0, _HEAD)


def _layout(head: str) -> Lazy | None:
    """Return the pattern that starts each turn, or None if this starts no transcript."""
    if len(_ANY_TIME.findall(head)) >= 2:
        for layout in _TIMED:
            turns = list(layout.finditer(head))
            uses = Counter(turn["name"] for turn in turns)
            turns = [turn for turn in turns if _is_speaker(turn["name"], uses[turn["name"]] > 1)]
            if turns and (_NOTICE.search(head) or _are_in_order(turns)):
                return layout
    return _UNTIMED if _is_dialogue(head) else None


def _is_dialogue(head: str) -> bool:
    """Return whether labels start turns of speech, and not the fields of a form."""
    labels = _ANY_LABEL.findall("\n" + head) if _colons(head) >= 4 else []
    if len(labels) < 4 or len(set(labels)) > len(labels) - 2:
        return False
    turns = list(_UNTIMED.finditer(head))
    spoken = [turn for turn in turns if _is_speaker(turn["name"], recurs=False)]
    lines = sum(bool(line.strip()) for line in head.split("\n"))
    if len(spoken) < max(4, lines / _LONG_TURN, 0.6 * len(turns)):
        return False
    like_speech = sum(bool(_SPEECH.match(head, turn.end())) for turn in spoken)
    return 4 * like_speech >= len(spoken) and _take_turns([turn["name"] for turn in spoken])


def _is_speaker(label: str, recurs: bool) -> bool:
    """Return whether a label names a speaker. One that recurs may be in lower case."""
    if _FIELD.fullmatch(label) or label.endswith(","):  # The second is a date.
        return False
    return is_name_like(label) or (recurs and is_name_like(label.title()))


def _are_in_order(turns: list[regex.Match[str]]) -> bool:
    """Return whether speakers take these turns, at times that nearly always rise."""
    times = [_seconds(turn["time"]) for turn in turns]
    steps_back = sum(later < earlier for earlier, later in pairwise(times))
    names = [turn["name"] for turn in turns]
    is_lecture = len(names) >= 3 and len(set(names)) == 1 and times[0] < 60  # unlike `John 3:16`
    return 4 * steps_back < len(turns) and (is_lecture or _take_turns(names))


def _take_turns(names: list[str]) -> bool:
    """Return whether most turns are those of speakers who come back after someone else."""
    comebacks = Counter(name for name, _ in groupby(names))
    return 2 * sum(comebacks[name] > 1 for name in names) > len(names)


def _seconds(time: str) -> int:
    """Return the seconds of `h:mm:ss` or `m:ss`."""
    numbers = re.findall(r"(?<![.,\d])\d+", time)
    return sum(int(number) * 60**place for place, number in enumerate(reversed(numbers)))
