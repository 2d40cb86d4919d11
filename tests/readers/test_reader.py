import bz2
import gzip
import lzma
import os
from unicodedata import normalize

import pytest

from tests.systems import needs_fifos, needs_links
from topiccli.config.settings import InputSettings
from topiccli.errors import InputError
from topiccli.readers import stream
from topiccli.readers.limits import MAX_DOCUMENT
from topiccli.readers.sources import find_sources
from topiccli.text.entries import Document, Skipped
from topiccli.text.passages import passages


@pytest.mark.parametrize(("ending", "codec"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_text(read, ending, codec):
    data = codec.compress(b"one\ntwo\n")
    assert [d.text for d in read(f"a.txt.{ending}", data, lines=True)] == ["one", "two"]
    with pytest.raises(InputError, match="cannot be read"):
        read(f"a.txt.{ending}", data[:-9])


def test_every_line_is_a_document(read):
    found = read("a.txt", "one\r\n\r\ntwo\u2028\x0cmore\rthree", lines=True)
    assert [d.text for d in found] == ["one", "", "two\u2028\x0cmore", "three"]
    assert found[3].id == "a.txt:4"


def test_bad_bytes(read):
    data = b"fine\ncaf\xe9\n"
    with pytest.raises(InputError, match=r"a\.txt:2.*--encoding"):
        read("a.txt", data, lines=True)
    assert read("a.txt", lines=True, on_error="skip")[1] == Skipped(
        "a.txt:2", "not valid UTF-8", True
    )
    replaced = read("a.txt", on_error="replace")[0]
    assert (replaced.text, replaced.notes[0].text) == (
        "fine\ncaf\ufffd\n",
        "bad bytes were replaced",
    )
    assert read("a.txt", encoding="latin1")[0].text == "fine\ncafé\n"


def test_utf16_without_a_mark_is_not_misread(read):
    assert "--encoding utf-16le" in str(
        read("a.txt", "harbour cranes".encode("utf-16-le"))[0].notes
    )
    assert read("a.txt", encoding="utf-16le")[0].text == "harbour cranes"


def test_a_file_past_the_limit_is_refused_unread(read, tmp_path):
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate(MAX_DOCUMENT + 1)
    with pytest.raises(InputError, match="limit of 256 MB"):
        read("a.txt")


def write(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("words")


def test_kinds_of_files_in_a_folder(read, tmp_path):
    write(
        tmp_path / "in",
        "Mr. Smith",
        "a.TXT",
        "b.png",
        "c.exe.gz",
        "report.2024",
        ".git/x",
        "~$a.docx",
    )
    (tmp_path / "in/program").write_bytes(b"\x7fELF\0\0")
    found = read("in")
    assert [d.id for d in found if isinstance(d, Document)] == ["Mr. Smith", "a.TXT", "report.2024"]
    assert len(found) == 8


@needs_fifos
def test_a_pipe_in_a_folder_is_skipped(read, tmp_path):
    write(tmp_path / "in", "a.txt")
    os.mkfifo(tmp_path / "in/pipe")
    assert [type(each) for each in read("in")] == [Document, Skipped]


def test_include_and_exclude(read, tmp_path):
    write(tmp_path / "in", "a.txt", "a.md", "old/b.txt", "new/old/c.txt", "new/d.TXT", "bold/e.txt")
    found = read("in", include="**/*.txt", exclude="old")
    assert {d.id: d.metadata for d in found if isinstance(d, Document)} == {
        "a.txt": {"folder": ""},
        "bold/e.txt": {"folder": "bold"},
        "new/d.TXT": {"folder": "new"},
    }


@pytest.mark.parametrize(("on_disk", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_patterns_match_names_in_either_unicode_form(read, tmp_path, on_disk, typed):
    names = [normalize(on_disk, name) for name in ("Été/a.txt", "müller.txt", "보고서.txt")]
    write(tmp_path / "in", *names)

    def kept(**patterns):
        found = read("in", **{key: normalize(typed, glob) for key, glob in patterns.items()})
        return {each.id for each in found if isinstance(each, Document)}

    assert kept(include="été") == {names[0]}
    assert kept(include="m?ller*") == {names[1]}
    assert kept(exclude="보고서*") == set(names[:2])
    table = normalize(on_disk, "n,Réponse\n1,tea")
    assert read("a.csv", table, text_column=normalize(typed, "réponse"))[0].text == "tea"


@pytest.mark.parametrize(
    ("target", "cause"), [("gone", "to nothing"), ("..", "back"), ("link", "links")]
)
@needs_links
def test_bad_links(read, tmp_path, target, cause):
    write(tmp_path / "in", "sub/a.txt")
    (tmp_path / "in/sub/link").symlink_to(target)
    with pytest.raises(InputError, match=f"sub/link: .*{cause}.*--on-error skip"):
        read("in")
    found = read("in", on_error="skip")
    assert [(type(each), each.id) for each in found] == [
        (Document, "sub/a.txt"),
        (Skipped, "sub/link"),
    ]


def test_an_unreadable_file(read, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(stream.io, "FileIO", refuse)
    with pytest.raises(InputError, match=r"a\.txt: cannot be read: Permission denied"):
        read("a.txt", "words")
    assert read("a.txt", on_error="skip")[0].is_fault


def test_ids_of_several_inputs_stay_unique(tmp_path):
    write(tmp_path, "2023/news/a.txt", "2024/news/a.txt", "b.txt")
    inputs = [str(tmp_path / name) for name in ("b.txt", "2024/news/", "2023/news")]
    ids = [source.id for source in find_sources(inputs, InputSettings(), None)]
    assert ids == ["2023/news/a.txt", "2024/news/a.txt", "b.txt"]
    with pytest.raises(InputError, match="twice"):
        find_sources([inputs[0], inputs[0]], InputSettings(), None)


def test_passages_lose_nothing():
    def cut(text):
        return list(passages(Document("book", text, {"year": "1900"}), 3, False))

    assert [each.text for each in cut("a b c\nd e f g")] == ["a b c\n", "d e f ", "g"]
    assert [each.text for each in cut("中央银行降息，市场上涨。很好")] == [
        "中央银行降息，",
        "市场上涨。很好",
    ]
    assert cut("") == [Document("book#1", "", {"year": "1900", "source": "book", "passage": "1"})]
