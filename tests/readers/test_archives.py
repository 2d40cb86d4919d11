"""Archives, which are read as folders."""

import io
import re
import tarfile
import zipfile

import pytest

from tests.readers.found import words
from topiccli.errors import InputError
from topiccli.readers import limits
from topiccli.readers.archive import stand_in
from topiccli.text.entries import Document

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
