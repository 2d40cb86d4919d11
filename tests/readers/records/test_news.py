"""The downloads of news archives."""

import docx
import pytest

COVER = """Date and Time: Monday, May 6, 2024 9:00:00 AM CET
Job Number: 1
Documents (2)
1. Moss on walls
Client/Matter: -None-
Content Type Narrowed by
News Timeline: Jan 01, 2019 to Dec 31, 2020
"""
UNI = """{0}
The Example Post
{1}
Late Edition
Copyright 2019 Example Papers All Rights Reserved
Section:\xa0HOME; Pg. 2
Length:\xa05 words
Byline:\xa0Staff
Body
{2}
Graphic
A picture
Classification
Language:\xa0ENGLISH
Load-Date:\xa0May 1, 2021
End of Document
"""
OLDER = """
                  {3} of 2 DOCUMENTS

                   The Example Post

                 {1}
                     Late Edition

{0}

BYLINE: Staff

LENGTH: 5 words

{2}

LOAD-DATE: May 1, 2021

LANGUAGE: ENGLISH

             Copyright 2019 Example Papers
                  All Rights Reserved
"""
ARTICLES = [
    ("Moss on walls", "March 4, 2019 Monday", "It grows.\nGraphic\n\nUPDATE: rain lingers.", 1),
    ("May 2020: tram bells", "Dienstag 2. Juni 2020", "Body\nof drivers.", 2),
]


def check(found):
    texts = [f"{title} {body}".split() for title, _, body, _ in ARTICLES]
    assert [each.text.split() for each in found] == texts
    assert [each.metadata["date"] for each in found] == ["2019-03-04", "2020-06-02"]
    for each in found:
        fields = [each.metadata[name] for name in ("publication", "byline", "language")]
        assert fields == ["The Example Post", "Staff", "ENGLISH"]


@pytest.mark.parametrize("cover", ["", COVER])
def test_nexis_uni_in_word(read, tmp_path, cover):
    document = docx.Document()
    for line in (cover + "".join(UNI.format(*each) for each in ARTICLES)).split("\n"):
        document.add_paragraph(line)
    document.save(tmp_path / "Files(2).DOCX")
    found = read("Files(2).DOCX")
    check(found)
    assert [each.id for each in found] == ["Files(2).DOCX:1", "Files(2).DOCX:2"]


def test_nexis_uni_with_the_page_headers_of_a_pdf(read):
    text = "".join("Page 1 of 2\n" + UNI.format(*each) for each in ARTICLES)
    check(read("a.txt", text.replace("It grows.\n", "It grows.\nPage 2 of 2\nMoss on walls\n")))


def test_nexis_uni_in_rtf(read):
    text = "".join(UNI.format(*each) for each in ARTICLES).replace("\xa0", "\\~")
    check(read("a.rtf", "{\\rtf1\\ansi " + text.replace("\n", "\\par\n") + "}"))


@pytest.mark.parametrize(
    "article",
    [
        "Home\n{0}\nBy Staff\n1,005 words\n{1}\n09:05\nThe Example Post\nEXP\nEnglish\n"
        "(c) 2019 Example Papers\n{2}\nDocument EXP00000201903040000000{3}0\n\n",
        "SE\tHome\nHD\t{0}\nBY\tStaff\nWC\t5 words\nPD\t{1}\nSN\tThe Example Post\nCY\t(c) 2019\n"
        "LP\n{2}\nNS\tgcat : News\nAN\tDocument EXP00000201903040000000{3}0\n\n",
        "_" * 60 + "\n\n{0}\n\nAuthor: Staff\n\nAbstract: None available.\n\nFull text: {2}\n\n"
        "Subject: Walls\n\nTitle: {0}\n\nPublication date: {1}\n\nProQuest document ID: {3}\n\n",
    ],
    ids=["factiva", "factiva with codes", "proquest"],
)
def test_other_archives(read, article):
    found = read("a.txt", "".join(article.format(*each) for each in ARTICLES) + "Search Summary")
    assert [each.text.split() for each in found] == [f"{a[0]} {a[2]}".split() for a in ARTICLES]
    assert [each.metadata["date"] for each in found] == ["2019-03-04", "2020-06-02"]
    assert "Staff" in found[0].metadata.values()


def test_a_cover_page_alone_is_no_document(read):
    (skipped,) = read("doclist.txt", COVER)
    assert "cover page" in skipped.reason


def test_the_older_lexisnexis(read):
    check(read("a.TXT", "Download Request: All\n" + "".join(OLDER.format(*a) for a in ARTICLES)))


@pytest.mark.parametrize("text", ["A memo\nBody\nTea\nEnd of Document", "Document 1 de 2\n\nThé"])
def test_other_text_stays_whole(read, text):
    assert [each.text for each in read("a.txt", text)] == [text]


@pytest.mark.parametrize("cover", ["", "Download Request: All\n" + "1. The Example Post\n" * 400])
@pytest.mark.parametrize("counter", ["{3} of 1,534", "FOCUS - {3} of 2"])
def test_the_older_nexis_with_a_long_cover_or_another_counter(read, cover, counter):
    form = OLDER.replace("{3} of 2", counter)
    check(read("a.TXT", cover + "".join(form.format(*article) for article in ARTICLES)))
