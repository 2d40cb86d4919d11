"""No output destroys a user's file, and a job may write over its own last result."""

import os
import shutil
import sys

import pytest

from topiccli.cli.app import run
from topiccli.cli.printing import FORMATS
from topiccli.storage.guard import is_result

QUICK = ["-k", "2,3", "--seeds", "1", "--iterations", "2", "--threads", "1"]


@pytest.fixture
def home(cli, sample, sample_model, tmp_path):
    shutil.copytree(sample_model, tmp_path / "m")
    shutil.copytree(sample / "new", tmp_path / "in")
    (tmp_path / "mine").mkdir()
    for name in ("a.csv", "in/b.csv", "far.csv", "mine/topics.csv", "stop.txt", "c.mm.vocab"):
        (tmp_path / name).write_text("text\nthe comet and the planet\n")
    (tmp_path / "m/names.txt").write_text("0: Mine\n")
    (tmp_path / "c.mm").write_text("counts")
    (tmp_path / "c.yaml").write_text("tokens: {user_words: stop.txt}\n")
    (tmp_path / "soft.csv").symlink_to("a.csv")
    (tmp_path / "in/far.csv").symlink_to("../far.csv")
    (tmp_path / "hard.csv").hardlink_to(tmp_path / "in/b.csv")
    (tmp_path / "twin.csv").hardlink_to(tmp_path / "m/documents.csv")
    return tmp_path


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "evaluate m a.csv -o a.csv",
        "evaluate m soft.csv -o in/../a.csv",
        "sweep a.csv -o soft.csv",
        "sweep in -c c.yaml --format csv -o c.yaml",
        "sweep in -c c.yaml -o stop.txt",
        "sweep in --stopwords stop.txt -o stop.txt",
        "sweep in --set input.metadata=a.csv -o a.csv",
        "infer m in -o in/b.csv",
        "infer m in -o hard.csv",
        "infer m in -o far.csv",
        "infer m c.mm --format csv -o c.mm.vocab",
        "export m -o mine",
        "topics m -o m/names.txt",
        "topics m -o twin.csv",
        "compare m m -o m/topics.md",
        "topics m -o in",
        "topics m -o m/phi.npy/x",
    ],
)
def test_a_users_file_is_refused_by_name(line, cli, home):
    before = contents(home)
    code, _, err = cli(*line.split())
    assert (code, contents(home)) == (2, before)
    assert line.split()[-1] in err


def test_the_file_on_standard_input_is_refused(home, monkeypatch):
    with (home / "a.csv").open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert run(["infer", "m", "-", "-o", "soft.csv"]) == 2
    assert "comet" in (home / "a.csv").read_text()


def without_stamp(path):
    data = path.read_bytes()
    path.unlink()
    path.write_bytes(data)
    return data


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("command", ["infer", "evaluate"])
def test_a_job_writes_over_its_own_result_in_its_input(command, format, cli, home):
    line = command, "m", "in", "--format", format, "-o", "in/out.txt"
    assert cli(*line).code == cli(*line).code == 0
    first = without_stamp(home / "in/out.txt")
    assert cli(*line).code == 0
    assert (home / "in/out.txt").read_bytes() == first


def test_a_workbook_that_was_saved_again_is_the_user_s(cli, home):
    import openpyxl

    line = "infer", "m", "in", "-o", "in/out.xlsx"
    assert cli(*line).code == 0
    openpyxl.load_workbook("in/out.xlsx").save("in/out.xlsx")
    without_stamp(home / "in/out.xlsx")
    assert cli(*line).code == 2


@pytest.mark.parametrize("name", ["k.csv", "k.json", "k.md"])
def test_a_sweep_does_not_read_its_last_result(name, cli, sample, tmp_path):
    shutil.copytree(sample / "en", tmp_path / "in")
    first = cli("sweep", "in", *QUICK, "-o", f"in/{name}")
    without_stamp(tmp_path / "in" / name)
    assert (first.code, first) == (0, cli("sweep", "in", *QUICK, "-o", f"in/{name}"))


@pytest.mark.parametrize(
    "format", ["csv", "long", "excel", "mallet", "pyldavis", "uci", "ldac", "mm"]
)
def test_an_export_replaces_an_earlier_one(format, cli, home):
    source = "s" if format in ("uci", "ldac", "mm") else "m"
    assert cli("prepare", "in", "-o", "s", "--min-docs", "1").code == 0
    line = "export", source, "--format", format, "-o", "out"
    assert cli(*line).code == cli(*line).code == 0
    first = {file: without_stamp(file) for file in list((home / "out").iterdir())}
    assert (cli(*line).code, contents(home / "out")) == (0, first)


def test_an_edited_export_is_the_users(cli, home):
    assert cli("export", "m", "-o", "out").code == 0
    file = home / "out/topics.csv"
    if not hasattr(os, "listxattr") or not os.listxattr(file):
        pytest.skip("this file system has no extended attributes")
    file.write_text(file.read_text().replace("Mine", "Renamed"))
    assert not is_result(file)
    assert cli("export", "m", "-o", "out").code == 2


def test_notes_do_not_stop_a_model_or_its_gate_and_are_set_aside(cli, home, sample):
    rows = (home / "m/documents.csv").read_text().splitlines()
    edited = "\ufeff" + "".join(f"{row.replace(',', ';')};note\r\n" for row in rows)
    before = cli("topics", "m", "--by", "folder").out
    (home / "m/documents.csv").write_bytes(edited.encode())
    (home / "m/topics.md").write_text("my note")
    (home / "m/topics.csv").unlink()
    code, out, err = cli("topics", "m", "--by", "folder")
    assert (code, out) == (0, before)
    assert "documents.csv was edited" in err
    assert cli("verify", "m").code == 3
    train = "train", sample / "en", "-o", "m", "-k", "3", "--iterations", "5"
    assert cli(*train, "--set", "gate.max_drift=0.001").code == 3
    assert cli(*train).code == cli("verify", "m").code == 0
    assert (home / "m/documents.edited.csv").read_bytes() == edited.encode()
    assert (home / "m/topics.edited.md").read_text() == "my note"


def test_sorted_documents_stop_only_what_needs_their_order(cli, home):
    header, *rows = (home / "m/documents.csv").read_text().splitlines(keepends=True)
    (home / "m/documents.csv").write_text("".join([header, *rows[::-1]]))
    assert cli("topics", "m").code == cli("infer", "m", "a.csv").code == 0
    code, _, err = cli("topics", "m", "--by", "folder")
    assert code == 2
    assert "documents.csv has changed" in err
