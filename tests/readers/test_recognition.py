"""A file's content tells its kind where its name does not, and no setting hides that."""

import gzip

import pytest

from topiccli.errors import InputError

PAGE = "<!DOCTYPE html>\r\n<html><body><p>green tea</p></body></html>"


@pytest.mark.parametrize("name", ["a.txt", "a", "a.txt.gz"])
def test_the_content_tells_the_kind(read, name):
    (page,) = read(name, gzip.compress(PAGE.encode()) if name.endswith(".gz") else PAGE)
    assert page.text == "green tea"
    assert [note.is_routine for note in page.notes] == [True]


@pytest.mark.parametrize("settings", [{"input_format": "txt"}, {"lines": True}])
def test_a_setting_that_overrules_the_content_gets_a_warning(read, settings):
    first, *_ = read("a.txt", PAGE, **settings)
    assert first.text.startswith("<!DOCTYPE")
    (note,) = first.notes
    assert "starts like html" in note.text and not note.is_routine


@pytest.mark.parametrize(("start", "kind"), [("$FL2@(#) ", "sav"), ("SQLite format 3", "sqlite")])
def test_a_binary_table_named_csv_is_refused_by_its_own_name(read, start, kind):
    with pytest.raises(InputError, match=f"starts like {kind}"):
        read("a.csv", start + "\0" * 9)


ROWS = {
    "csv": 'id,Text,Rating (1-5)\na,"green tea, hot",4\nb,black tea,5\n',
    "tsv": '\t"id"\t"text"\n0\ta\tgreen tea, hot\n1\tb\tblack tea\n',
    "jsonl": '{"id": "a", "text": "green tea, hot"}\n{"id": "b", "text": "black tea"}\n',
    "array": '[\n {"id": "a", "text": "green tea, hot"},\n {"id": "b", "text": "black tea"}]',
    "wrapped": '{"data":[{"id":"a","text":"green tea, hot"},\n{"id":"b","text":"black tea"}]}',
}


@pytest.mark.parametrize("lines", [False, True])
@pytest.mark.parametrize("form", ROWS)
def test_rows_in_a_text_file_are_read_as_rows(read, form, lines):
    found = read("a.txt", ROWS[form], lines=lines)
    assert [(each.id, each.text) for each in found] == [("a", "green tea, hot"), ("b", "black tea")]


def test_json_lines_without_a_text_column_name_their_columns(read):
    with pytest.raises(InputError, match=r"The columns are .*said"):
        read("a.txt", '{"n": 1, "said": "tea"}\n{"n": 2, "said": "milk"}\n')


@pytest.mark.parametrize(
    "record",
    ["<review><n>1</n><text>{}</text></review>\n", '{{"before": "{0}", "text": "{0}"}}\n'],
)
@pytest.mark.parametrize("name", ["a.txt", "a.xml"])
def test_a_long_first_record_does_not_hide_the_others(read, record, name):
    found = read(name, record.format("green tea " * 5000) + record.format("black tea"))
    assert [each.text.count("tea") for each in found] == [5000, 1]


@pytest.mark.parametrize(
    "text",
    [
        "Pictures, text, and more\nare here, too\n",
        "Text\nfirst, second\n",
        "text\t120\nword\t80\n",
        "{Laughter} Thank you.\n",
        '{"version": 2}\n',
        "Chat history is a young field.\n",
        "<poem>" + "green tea " * 5000,
    ],
    ids=range(7),
)
def test_what_only_resembles_rows_stays_text(read, text):
    assert [each.text for each in read("a.txt", text)] == [text]
