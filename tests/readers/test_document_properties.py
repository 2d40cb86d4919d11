"""Whatever a file or a text holds, it is read or refused, and cleaning never costs plain words."""

from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from topiccli.errors import InputError
from topiccli.text.cleaning.emoji import without_codes
from topiccli.text.cleaning.gibberish import is_gibberish
from topiccli.text.cleaning.markup import without_markup
from topiccli.text.cleaning.speakers import without_speakers
from topiccli.text.entries import Document

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def made_of(pieces):
    return st.lists(st.sampled_from([*pieces.split(" "), " ", "\n", "\n\n", "é"])).map("".join)


MARKUP = r"""\ \\ { } [ ] $ \( \) \alpha \cite \" \begin{align} \end{align} % < > </ <a> </a>
<math> </math> &lt; : 0:01 Ann ： 茶 ? ℹ"""
FILES = {
    "a.tex": ("", MARKUP),
    "a.rtf": (
        r"{\rtf1",
        r"{ } \ \' \'83 \u \u-1 \u55357 \u9999999 \uc \bin2 \pict \f1 \fcharset128",
    ),
    "a.vtt": ("WEBVTT\n\n", "00:01.0 --> &gt; <br> < > [ ] ( ) : ： ANN 张三 , &#xd800;"),
    "a.mbox": (
        "From \nSubject: digest\n",
        "From To: > = --x --x-- +2AA- =?utf-7?q?+2AA-?= Content-Type:multipart/digest;boundary=x"
        " Content-Type:text/plain;delsp=yes;charset=utf-7 Content-Type:message/rfc822",
    ),
}


@pytest.mark.parametrize("name", FILES)
@seeded
@given(data=st.data())
def test_a_file_is_read_or_refused(read, name, data):
    start, pieces = FILES[name]
    with suppress(InputError):
        for entry in read(name, start + data.draw(made_of(pieces))):
            assert not isinstance(entry, Document) or entry.text.encode().decode() == entry.text


@seeded
@given(made_of(MARKUP))
def test_the_words_around_any_markup_stay(markup):
    text = f"Green tea is good.\n\n{markup} .\n\nSo is cake."
    for clean in (without_markup, without_codes, without_speakers):
        assert clean(text).startswith("Green tea is good.")
        assert clean(text).endswith("So is cake.")
    assert not is_gibberish("The tea and the cake are on the table in the shop. " * 9 + markup)
