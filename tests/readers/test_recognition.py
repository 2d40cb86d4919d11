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
