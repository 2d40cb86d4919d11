"""The finer points of pages and Word files."""

import zipfile

import pytest

from tests.readers.found import words
from topiccli.readers.documents.word import UNSHOWN
from topiccli.text.cleaning.hyphens import unbroken


@pytest.mark.parametrize(
    ("text", "joined"),
    [
        ("govern-\nment x", "government\n x"),
        ("GOVERN- \n  MENT", "GOVERNMENT \n  "),
        ("infla-\n\ftion x", "inflation\n\f x"),
        ("Re\xad\nGierung", "ReGierung\n"),
        ("Long-term, long-\nterm", None),
        ("Anglo-\nSaxon, pre-\nand post, e-\nmail, out-of-\ndate, 19-\n20, so -\nthen", None),
        ("one-\n\ntwo, 银行-\n利率", None),
    ],
)
def test_hyphens_at_line_ends(text, joined):
    assert unbroken(text) == unbroken(unbroken(text)) == (joined or text)


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<!doctype html><meta charset=utf-8><title>Name</title><article><p>bank", "bank"),
        ("<body>one</body></html><p>two<br>three<p hidden>no", "one two three"),
        ("<ruby>银<rt>yin</rt></ruby>行<p>a<table><tr><td>b<td>c</table>", "银行 a b c"),
        ('<meta charset="gb2312"><p>银行'.encode("gbk"), "银行"),
        ("one<a href=#n><sup>1</sup></a>two<math><annotation>tex</annotation></math>", "one 1 two"),
        ('<html xmlns="http://www.w3.org/1999/xhtml"><script src="a"/><p>bank', "bank"),
        (b"<meta http-equiv=content-type content='text/html; charset=latin1'>\x93\xe9", "“é"),
        ("<p>é".encode("utf-16"), "é"),
        ('<html xmlns="http://www.w3.org/1999/xhtml"><nav/><p>a<br/><![CDATA[b<c]]>', "a b<c"),
    ],
)
def test_html_by_the_standard(read, page, text):
    assert words(read("a.html", page)) == [text]


def test_a_flag_beats_a_stale_declaration(read):
    assert "page declares" in read("a.html", '<meta charset="latin1">café')[0].notes[0].text
    assert words(read("a.html", encoding="utf-8-sig")) == ["café"]


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("mbox", "From a@example.org Tue Mar  5 10:00:00 2024\nSubject: x\n\ntea"),
        ("eml", "Message-ID: <a@example.org>\nFrom: a@example.org\nSubject: x\n\ntea"),
        ("html", "<!DOCTYPE html><script>x</script>tea"),
        ("vtt", "WEBVTT\n\n00:01.000 --> 00:03.000\ntea"),
        ("srt", "1\n00:00:01,000 --> 00:00:03,000\ntea"),
    ],
)
def test_another_kind_under_a_plain_name_is_read_as_that(read, kind, content):
    read("1.", content)
    assert words(read("")) == ["tea"]
    assert words(read("", input_format=kind)) == ["tea"]


def test_word_files_double_and_glue_nothing(read, tmp_path):
    box = "<txbxContent><p><t>boxed</t></p></txbxContent>"
    parts = {
        "document": f"<p><t>har</t><Choice>{box}</Choice><Fallback>{box}</Fallback><t>bour</t>"
        "<ptab/><t>right</t></p><p><moveFrom><t>moved</t></moveFrom><moveTo><t>moved</t></moveTo>"
        "</p><p><t>银</t><rt><t>yin</t></rt><t>行</t></p>",
        **{name: f"<p><t>{name}</t></p>" for name in ("endnotes", "footnotes", "header")},
    }
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as package:
        for name, xml in parts.items():
            package.writestr(f"word/{name}.xml", f'<part xmlns="word">{xml}</part>')
    assert words(read("a.docx")) == ["harbour right boxed moved 银行 footnotes endnotes"]


def field(kind):
    return f'<r><fldChar fldCharType="{kind}"/></r>'


@pytest.mark.parametrize(
    ("xml", "note"),
    [
        ("<t>tea</t><oMath><t>x</t></oMath><t>cake</t>", ""),
        ("<t>tea</t><drawing><inline/></drawing><t>cake</t>", ""),
        ("<t>tea</t><footnoteReference/><del><t>x</t></del><t>cake</t>", ""),
        ('<pPr><rPr><vanish/></rPr></pPr><r><rPr><vanish val="0"/></rPr><t>tea cake</t></r>', ""),
        ("<r><rPr><vanish/></rPr><t>x</t></r><r><t>tea cake</t></r>", UNSHOWN),
        ("<showingPlcHdr/><sdtContent><t>Click</t></sdtContent><t>tea cake</t>", UNSHOWN),
        (
            f"{field('begin')}<instrText> TOC </instrText>{field('begin')}{field('end')}<t>tea</t>"
            f"{field('end')}{field('begin')}<instrText>REF</instrText><t>tea cake</t>",
            UNSHOWN,
        ),
    ],
    ids=range(7),
)
def test_word_files_read_what_the_author_wrote(read, tmp_path, xml, note):
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as package:
        package.writestr("word/document.xml", f'<p xmlns="word">{xml}</p>')
    (found,) = read("a.docx")
    assert (found.text.split(), found.notes) == (["tea", "cake"], (note,) if note else ())
