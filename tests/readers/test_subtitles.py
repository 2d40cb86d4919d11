"""Subtitles and the transcripts of meetings."""

import pytest

from tests.readers.found import words


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.srt",
            "1\r\n00:00:01,000 --> 00:00:03,000\r\n{\\an8}<i>tea</i>\r\n"
            "2\r\n00:00:03,500 --> 00:00:05,000\r\n[Music] cake\r\n",
        ),
        (
            "a.vtt",
            "WEBVTT\nKind: captions\n\nNOTE no\n\nintro\n00:01.000 --> 00:03.000 align:start\n"
            "<v B>tea\n\n00:03.000 --> 00:04.000\ntea\nca<00:03.500><c>ke</c>\n",
        ),
        (
            "a.vtt",
            "WEBVTT\n\n00:01.000 --> 00:03.000\nHost: tea\n \nsecond\n"
            "00:03.000 --> 00:04.000\nGuest 2: (LAUGHS) cake\n",
        ),
        ("a.srt", "1\n00:00:01,000 --> 00:00:03,000\n(door opens)\n- HOST: tea\ncake\n"),
    ],
)
def test_subtitles(read, name, content):
    assert words(read(name, content)) == ["tea cake"]


@pytest.mark.parametrize(
    ("cue", "text"),
    [
        ("&gt;&gt; ANN LEE: well<br>today", "well today"),
        ("&gt;&gt; Ann: tea", "tea"),
        ("Lee, Ann: tea", "tea"),
        ("张三：喝茶", "喝茶"),
        ("他说：喝茶", None),
        ("Remember this: tea at 10:30", None),
    ],
)
def test_a_speaker_among_plain_cues(read, cue, text):
    cues = "".join(f"00:01.000 --> 00:02.000\n{each}\n\n" for each in ("one", "two", cue))
    assert words(read("a.vtt", f"WEBVTT\n\n{cues}")) == [f"one two {text or cue}"]


def test_a_meeting_names_speakers_in_any_way(read):
    turns = ("Ann’s iPhone: tea", "bo ray: cake", "+1 555 0100: jam")
    cues = "".join(f"00:01.000 --> 00:02.000\n{turn}\n\n" for turn in turns)
    assert words(read("a.vtt", f"WEBVTT\n\n{cues}")) == ["tea cake jam"]
