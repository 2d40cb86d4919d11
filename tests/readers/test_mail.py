"""Messages and mailboxes."""

from email.message import EmailMessage

import pytest

from tests.readers.found import words
from topiccli.errors import InputError
from topiccli.readers.documents.replies import ATTACHMENTS, QUOTES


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
