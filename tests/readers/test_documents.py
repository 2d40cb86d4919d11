"""Mail, subtitles, archives, and the finer points of pages."""

import io
import re
import tarfile
import zipfile
from email.message import EmailMessage

import pytest

from topiccli.errors import InputError
from topiccli.readers import limits
from topiccli.readers.archive import stand_in
from topiccli.readers.documents.replies import ATTACHMENTS, QUOTES
from topiccli.readers.documents.word import UNSHOWN
from topiccli.text.cleaning.hyphens import unbroken
from topiccli.text.entries import Document


def words(found):
    return [" ".join(each.text.split()) for each in found if isinstance(each, Document)]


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


def mail(body, subtype="plain"):
    message = EmailMessage()
    message["From"], message["Subject"] = "José <a@example.org>", "Budget"
    message["Date"] = "Tue, 5 Mar 2024 10:00:00 +0000"
    message.set_content(body, subtype, charset="iso-8859-1", cte="quoted-printable")
    return message


def test_mail(read):
    message = mail("café")
    message.add_alternative("<p>café", "html")
    message.add_attachment("secret", filename="a.txt")
    (found,) = read("a.eml", bytes(message))
    assert (found.text.split(), found.notes) == (["café"], (ATTACHMENTS,))
    assert found.metadata == {
        "date": "2024-03-05 10:00:00+00:00",
        "sender": "José <a@example.org>",
        "to": "",
        "subject": "Budget",
    }


@pytest.mark.parametrize(
    ("body", "subtype"),
    [
        (
            "yes\n\nOn Mon, 4 Mar 2024 at 10:00, B <\nb@example.org> wrote:\n\n> old\n>> older\nok",
            "plain",
        ),
        ("> old\nyes\n> older\nok", "plain"),
        ("yes ok\n-----Original Message-----\nFrom: B\n\nold", "plain"),
        ("yes ok\n____\nFrom: B\nSent: Monday\n\nold".replace("____\n", ""), "plain"),
        ("<p>yes<blockquote>old</blockquote>ok<p>On Monday B wrote:<blockquote>x", "html"),
    ],
)
def test_replies_lose_what_they_quote(read, body, subtype):
    (found,) = read("a.eml", bytes(mail(body, subtype)))
    assert (found.text.split(), found.notes) == (["yes", "ok"], (QUOTES,))


@pytest.mark.parametrize("envelope", [b"From a@b.org Tue Mar  5 10:00:00 2024\n", b"From \r\n"])
def test_a_mailbox(read, envelope):
    box = b"".join(envelope + bytes(mail(body)) + b"\n" for body in ("From 10:00\n>From me", "two"))
    found = read("a.mbox", box)
    assert (words(found), found[1].id) == (["From 10:00 From me", "two"], "a.mbox:2")
    with pytest.raises(InputError, match="not a mailbox"):
        read("a.mbox", "words")


@pytest.mark.parametrize("end", ["\n", " \t\r\n", "\r"])
@pytest.mark.parametrize(
    ("coding", "body"),
    [("Quoted-Printable", "caf=C3=\n=A9 ta=\nble"), ("base64", "Y2Fmw6kgdGFibGU=")],
)
def test_mail_is_decoded_however_its_lines_end(read, end, coding, body):
    parts = (f"To: a@example.org\nContent-Transfer-Encoding: {coding}\n", body)
    message = end.lstrip(" \t").join(part.replace("\n", end) for part in parts)
    assert words(read("a.eml", message)) == ["café table"]


def test_a_mailbox_named_as_one_message(read):
    one = b"From a@example.org Mon Jan  1 10:00:00 2020\n" + bytes(mail("tea")) + b"\n"
    assert [each.id for each in read("a.eml", one)] == ["a.eml"]
    assert words(read("a.eml", one * 2)) == ["tea", "tea"]


@pytest.mark.parametrize(
    "envelope",
    ["From a@example.org mar. 5 mars 10:00:00 2024", "From - 2024-03-05", "From a@example.org"],
)
def test_an_envelope_may_have_any_date(read, envelope):
    bodies = ("tea\n\nFrom here on\nNote: jam", "cake")
    box = "".join(f"{envelope}\nFrom: a@example.org\nTo: b\n\n{body}\n\n" for body in bodies)
    for name in ("a.mbox", "Inbox"):
        assert words(read(name, box)) == ["tea From here on Note: jam", "cake"]


def test_deleted_messages_are_skipped(read):
    marks = ["X-Mozilla-Status: 0009", "X-Mozilla-Status2: 00200000", "X-Status: AD"]
    box = "".join(f"From \n{mark}\n\ntea\n\n" for mark in [*marks, "X-Mozilla-Status: 0001"])
    *skipped, kept = read("a.mbox", box)
    assert [each.reason for each in skipped] == ["a deleted message"] * 3
    assert (kept.id, kept.text.strip()) == ("a.mbox:4", "tea")


def test_flowed_mail_keeps_a_reply_just_under_a_quote(read):
    head = "Content-Type: text/plain; format=flowed; delsp=yes\n\n"
    assert words(read("a.eml", f"{head}> old \n> er \ngreen  \ntea ca \nke")) == ["green tea cake"]


@pytest.mark.parametrize(
    "digest",
    [
        "Content-Type: multipart/digest; boundary=x\n\n"
        "--x\n\nFrom: Ann\n\ntea\n--x\n\nFrom: Bo\n\ncake\n--x--",
        f"Subject: Bakers Digest, Vol 1\n\nToday's Topics\n\n{'-' * 70}\n\n"
        f"Message: 1\nFrom: Ann\nSubject: x\n\ntea\n\n{'-' * 30}\n\n"
        f"Message: 2\nFrom: Bo\nSubject: y\n\ncake\n\n{'-' * 30}\n\nEnd of Bakers Digest\n",
    ],
)
def test_a_digest_gives_its_messages(read, digest):
    found = [
        (each.id, each.metadata["sender"], each.text.strip()) for each in read("a.eml", digest)
    ]
    assert found == [("a.eml:1", "Ann", "tea"), ("a.eml:2", "Bo", "cake")]


@pytest.mark.parametrize(
    ("charset", "body", "text"),
    [
        ("utf-7", b"caf+AOk-", "café"),
        ("iso-2022-jp", b"\x1b$B-!Cc\x1b(I1\x1b(B", "①茶ｱ"),
        ("euc-jp", b"\xad\xa1\xc3\xe3\xfc\xe2", "①茶髙"),
        ("gb2312", b"\x80\xb2\xe8\x805", "€茶€5"),
        ("big5", b"\xa3\xe1\xaf\xf9", "€茶"),
    ],
)
def test_mail_is_decoded_as_mail_programs_do(read, charset, body, text):
    head = f"Content-Type: text/plain; charset={charset}\n\n".encode()
    assert words(read("a.eml", head + body)) == [text]
    with pytest.raises(
        InputError, match=f"not valid {charset.upper()}, the encoding that the mail"
    ):
        read("a.eml", head + b"\xff\xff")
    assert "\ufffd" in read("a.eml", on_error="replace")[0].text


def test_signatures_and_files_within_a_mail_are_no_words(read):
    body = (
        "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA1\n\ntea\nbegin 644 a.gif\nM1TE&AB\n`\nend\n"
        "-----BEGIN PGP SIGNATURE-----\nVersion: 1\n\niQEz\n-----END PGP SIGNATURE-----\ncake"
    )
    (found,) = read("a.eml", f"To: a@example.org\n\n{body}")
    assert (found.text.split(), found.notes) == (["tea", "cake"], (ATTACHMENTS,))


def test_the_limits_of_mail(read):
    nested = "".join(f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(70))
    with pytest.raises(InputError, match="limit of 64 levels"):
        read("a.eml", nested)
    with pytest.raises(InputError, match="header is longer than the limit"):
        read("a.eml", "To: " + "a" * 200_000)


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


FILES = {"b/é.txt": "cake", "a.csv": "id,text\nk,tea", ".hidden": "x", "c.png": "x", "d.zip": "x"}


def pack(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        return
    with tarfile.open(path, "w" if path.suffix == ".tar" else "w:gz") as archive:
        for name, text in files.items():
            (member := tarfile.TarInfo(name)).size = len(text)
            archive.addfile(member, io.BytesIO(text.encode("latin-1")))


@pytest.mark.parametrize("name", ["x.zip", "x.tar", "x.tar.gz", "x.tgz"])
def test_an_archive_is_read_as_a_folder(read, tmp_path, name):
    pack(tmp_path / name, FILES | {"../out.txt": "x"})
    found = read(name)
    assert [each[:3] for each in found if isinstance(each, Document)] == [
        ("k", "tea", {"folder": ""}),
        ("b/é.txt", "cake", {"folder": "b"}),
    ]
    assert len(found) == 6
    assert words(read(name, include="*.txt")) == ["cake"]
    assert f"{name}/b/é.txt" in [each.id for each in read("")]


@pytest.mark.parametrize("name", ["x.zip", "x.tgz"])
def test_faults_and_limits_in_an_archive(read, tmp_path, name, monkeypatch):
    pack(tmp_path / name, {"a.json": "{"})
    with pytest.raises(InputError, match=rf"{name}/a\.json, line 1"):
        read(name)
    monkeypatch.setattr(limits, "FREE_BYTES", 2**16)
    pack(tmp_path / name, {"a.txt": " " * 2**20})
    with pytest.raises(InputError, match="expands past"):
        read(name)
    with pytest.raises(InputError, match="cannot be read"):
        read(name, "words")


ODD_NAMES = ["C:/a.txt", "CON", "nul.txt", "a:b.txt", "end.", "A.txt", "a.txt", "a.txt/b.txt"]
ODD_NAMES += ["e\u0301.txt", "é.txt", "x" * 300 + ".txt", "." * 200 + "x.txt", "what?.txt"]


@pytest.mark.parametrize("name", ["x.zip", "x.tar"])
def test_no_name_in_an_archive_is_lost_or_leaves_it(read, tmp_path, name):
    pack(tmp_path / name, dict.fromkeys([*ODD_NAMES, "/root.txt", "b\\c.txt", "..\\up.txt"], "tea"))
    found = read(name)
    assert {each.id for each in found} == {*ODD_NAMES, "root.txt", "b/c.txt", "../up.txt"}
    left_out = {each.reason for each in found if not isinstance(each, Document)}
    assert left_out == {"hidden", "a path that leaves the archive"}


def test_every_system_takes_the_names_that_are_written():
    written = [stand_in(name) for name in ODD_NAMES]
    assert len({name.casefold() for name in written}) == len(ODD_NAMES)
    for name in written:
        assert re.fullmatch(r"(?!con\b|nul\b)[a-z0-9=][a-z0-9=.]{0,200}[a-z0-9]", name)
    assert stand_in("É.mm.vocab") == stand_in("É.mm") + ".vocab"


@pytest.mark.parametrize(
    ("name", "written_in", "encoding"),
    [
        ("Müller", "cp437", "utf-8"),
        ("Bäcker", "cp850", "cp1252"),
        ("Müller", "utf-8", "utf-8"),
        ("茶馆", "gbk", "gbk"),
    ],
)
def test_a_zip_that_does_not_say_how_its_names_are_encoded(
    read, tmp_path, name, written_in, encoding
):
    data = name.encode(written_in)
    pack(tmp_path / "x.zip", {"Q" * len(data) + ".txt": "tea"})
    packed = (tmp_path / "x.zip").read_bytes().replace(b"Q" * len(data), data)
    assert read("x.zip", packed, encoding=encoding)[0].id == f"{name}.txt"
