"""Records in tags with no root, as text collections have them."""

import pytest

from topiccli.errors import InputError
from topiccli.text.entries import Document

BODY = "It grows where rain & fog linger, if a < b."
FORMS = {
    "wikiextractor": '<doc id="{0}" url="?a=1&b" title="Moss">\nMoss\n\n{1}\n</doc>\n',
    "trec": "<DOC>\n<DOCNO> {0} </DOCNO>\n<HEADLINE><P>Moss</P></HEADLINE>\n<BY>Staff</BY>\n"
    "<TEXT>\n<F P=100><!-- PJG 1 -->&blank;</F>\n<P>{1}</P>\n</TEXT>\n</DOC>\n",
    "gigaword": '<DOC id="{0}" type="story" >\n<HEADLINE>\nMoss\n</HEADLINE>\n<TEXT>\n<P>\n{1}\n'
    "</TEXT>\n</DOC>\n",
    "reuters": '<!DOCTYPE lewis SYSTEM "lewis.dtd">\n<REUTERS TOPICS="NO" NEWID="{0}">\n'
    "<TOPICS><D>walls</D></TOPICS>\n<TEXT>&#2;<TITLE>Moss</TITLE><BODY>{1}&#3;</BODY></TEXT>\n"
    "</REUTERS>\n",
    "any": "<review><id>{0}</id><title>Moss</title><said>{1}</said></review>",
}


def words(found):
    return [(each.id, " ".join(each.text.split())) for each in found]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["wiki_00", "a.txt", "a.xml", "a.sgm"])
def test_a_record_is_a_document_whatever_the_file_is_called(read, form, name):
    found = read(name, FORMS[form].format(71, BODY) + FORMS[form].format(72, BODY))
    assert words(found) == [("71", f"Moss {BODY}"), ("72", f"Moss {BODY}")]


def test_a_first_record_that_is_longer_than_the_start(read):
    form = FORMS["wikiextractor"]
    first, second = read("wiki_00", form.format(1, BODY * 2000) + form.format(2, BODY))
    assert (first.text.count("fog"), second.metadata["title"]) == (2000, "Moss")


def test_one_short_record(read):
    assert words(read("wiki_00", FORMS["wikiextractor"].format(1, ""))) == [("1", "Moss")]


def test_a_root_without_a_declaration(read):
    text = "<all>\n<a1><text>moss</text></a1>\n<a1><text>fog</text></a1>\n</all>"
    assert words(read("a.txt", text)) == [("a.txt:1", "moss"), ("a.txt:2", "fog")]


def test_text_between_the_records_is_reported(read):
    record = FORMS["any"].format(1, BODY)
    *_, last = read("a.txt", record * 2 + "stray words " * 100 + record)
    assert last.is_fault and "outside" in last.reason


@pytest.mark.parametrize(
    "text",
    [
        "<p>moss</p>\n<p>fog</p>",
        "<ul><li>a</li><li>b</li></ul>",
        "<ann> hi\n<ann> tea?",
        "<a1>x</a1>",
    ],
)
def test_other_tags_stay_one_document(read, text):
    assert read("a.txt", text) == [Document("a.txt", text, {})]


def test_deep_tags_are_refused(read):
    opened, closed = ("".join(f"<{end}t{n}>" for n in range(300)) for end in ("", "/"))
    with pytest.raises(InputError, match="nested past"):
        read("a.sgm", opened + closed)
