"""No output destroys a user's file, and a job may write over its own last result."""

import shutil
import sys
from pathlib import Path

import pytest

import topiccli
from tests.systems import WINDOWS
from topiccli.cli.app import run
from topiccli.errors import InputError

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
    for link, target in (("soft.csv", "a.csv"), ("in/far.csv", "far.csv")):
        make_link = Path.hardlink_to if WINDOWS else Path.symlink_to
        make_link(tmp_path / link, tmp_path / target)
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
        "topics m -o a.csv",
        "sweep in --keep kept -o a.csv",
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
    assert str(Path(line.split()[-1])) in err


def test_the_file_on_standard_input_is_refused(home, monkeypatch):
    with (home / "a.csv").open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert run(["infer", "m", "-", "-o", "soft.csv"]) == 2
    assert "comet" in (home / "a.csv").read_text()


def test_what_a_model_was_trained_on_is_refused_even_if_it_is_a_result(cli, home, sample):
    assert cli("infer", "m", sample / "en", "--keep-columns", "-o", "coded.csv").code == 0
    assert cli("train", "coded.csv", "-o", "m2", "-k", "2", "--iterations", "2").code == 0
    code, _, err = cli("topics", "m2", "-o", "coded.csv")
    assert (code, "m2 was trained on" in err) == (2, True)


@pytest.mark.parametrize("command", ["infer", "evaluate"])
def test_a_job_writes_over_its_own_result_in_its_input(command, cli, home):
    line = command, "m", "in", "--format", "csv", "-o", "in/out.txt"
    first, before = cli(*line), contents(home)
    assert (first.code, first, before) == (0, cli(*line), contents(home))
    (home / "in/more.txt").write_text("the comet and the planet")
    assert cli(*line).code == 0
    assert contents(home)[home / "in/out.txt"] != before[home / "in/out.txt"]


def test_a_sweep_does_not_read_its_last_result(cli, sample, tmp_path):
    shutil.copytree(sample / "en", tmp_path / "in")
    first = cli("sweep", "in", *QUICK, "-o", "in/k.csv")
    assert (first.code, first) == (0, cli("sweep", "in", *QUICK, "-o", "in/k.csv"))


def test_the_record_of_a_result_is_no_part_of_an_input(cli, home):
    line = "prepare", "in", "-o", "s", "--min-docs", "1", "--exclude", "out.csv"
    (home / "in/out.csv").touch()
    assert cli(*line).code == cli("topics", "m", "-o", "in/out.csv").code == 0
    assert "up to date" in cli(*line).err


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("infer m in -o coded.csv", "coded.csv"),
        ("topics m -o t.xlsx", "t.xlsx"),
        ("report m", "report.html"),
        ("export m -o out", "out/topics.csv"),
    ],
)
def test_a_result_that_an_editor_saved_is_the_users(line, name, cli, home):
    assert cli(*line.split()).code == 0
    (home / "saved").write_bytes((home / name).read_bytes() + b"corrected")
    (home / "saved").replace(home / name)
    before = contents(home)
    code, _, err = cli(*line.split())
    assert (code, contents(home)) == (2, before)
    assert f"{Path(name)} has changed since" in err


@pytest.mark.parametrize("name", ["r.html", "t.xlsx", "p.svg", "m.txt"])
def test_python_keeps_the_same_rule(name, home):
    model = topiccli.load("m")
    write = {
        "r.html": model.report,
        "t.xlsx": lambda path: model.to_excel(path, words=model.top_words()),
        "p.svg": lambda path: model.plot(path, topic=0),
        "m.txt": lambda path: model.export(path, "methods"),
    }[name]
    (home / name).write_text("mine")
    with pytest.raises(InputError, match="left alone"):
        write(name)
    assert (home / name).read_text() == "mine"


@pytest.mark.slow
def test_notes_do_not_stop_a_model_or_its_gate_and_are_set_aside(cli, home, sample):
    rows = (home / "m/documents.csv").read_text().splitlines()
    edited = "\ufeff" + "".join(f"{row.replace(',', ';')};note\r\n" for row in rows)
    before = cli("topics", "m", "--by", "folder").out
    (home / "m/documents.csv").write_bytes(edited.encode())
    (home / "m/topics.md").write_text("my note")
    (home / "m/topics.csv").unlink()
    (home / "m/config.yaml").write_text("not: [YAML")
    assert cli("topics", "m", "--by", "folder") == (0, before, "")
    assert cli("verify", "m").code == 3
    train = "train", sample / "en", "-o", "m", "-k", "3", "--iterations", "5"
    assert cli(*train, "--set", "gate.max_drift=0.001").code == 3
    assert cli(*train).code == cli("verify", "m").code == 0
    assert (home / "m/documents.edited.csv").read_bytes() == edited.encode()
    assert (home / "m/topics.edited.md").read_text() == "my note"


def test_sorting_the_table_for_people_changes_nothing(cli, home):
    before = cli("topics", "m", "--by", "folder")
    header, *rows = (home / "m/documents.csv").read_text().splitlines(keepends=True)
    (home / "m/documents.csv").write_text("".join([header, *rows[::-1]]))
    assert cli("topics", "m", "--by", "folder") == before
