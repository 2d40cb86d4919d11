import pytest

from topiccli.readers.encodings import BAD_BYTES
from topiccli.readers.safe_xml import xml_tree
from topiccli.text.entries import Unreadable


def tree(text, encoding="utf-8"):
    data = text.encode(encoding)
    return xml_tree(data, len(data))


def test_names_are_local_and_named_characters_are_read():
    root = tree('\n<?xml version="1.0"?><a:b xmlns:a="u" xml:id="1">caf&eacute;&own;&amp;</a:b>')
    assert (root.tag, root.attrib, root.text) == ("b", {"id": "1"}, "café &")


@pytest.mark.parametrize("encoding", ["gbk", "shift_jis", "utf-16"])
def test_the_declared_encoding(encoding):
    assert tree(f'<?xml version="1.0" encoding="{encoding}"?><a>茶</a>', encoding).text == "茶"


def test_bad_bytes_are_marked_as_in_any_text():
    assert tree("<a>café</a>", "latin-1").text == f"caf{BAD_BYTES}"


def test_nothing_outside_the_file_is_read(tmp_path):
    outside = tmp_path / "outside.dtd"
    outside.write_text('<!ENTITY own "secret">', "utf-8")
    assert tree(f'<!DOCTYPE a SYSTEM "{outside.as_uri()}"><a>&own;</a>').text == " "
    for declared in ('own "tea"', f'own SYSTEM "{outside.as_uri()}"', '% own "tea"'):
        with pytest.raises(Unreadable) as caught:
            tree(f"<!DOCTYPE a [<!ENTITY {declared}>]><a>&own;</a>")
        assert "declares XML entities" in caught.value.cause


@pytest.mark.parametrize(
    ("text", "cause"),
    [("<a>" * 257, "256 levels"), ("<a>\n</b>", "mismatched"), ("", "no element")],
)
def test_faults(text, cause):
    with pytest.raises(Unreadable) as caught:
        tree(text)
    assert cause in caught.value.cause
