"""Windows renames and deletes nothing that is open. Other systems are made to refuse as it does."""

import os
import shutil
import stat
from pathlib import Path

import pytest

import topiccli
from tests.corpora import files_of
from tests.systems import WINDOWS
from tests.wine.strict_renaming import any_open, strict
from topiccli.runtime import system
from topiccli.storage import blobs, moving

QUICK = {"topics": 3, "runs": 1, "iterations": 4}
FLAGS = ["-k3", "--runs=1", "--iterations=4"]


@pytest.fixture(autouse=True)
def _as_on_windows(cli, sample, sample_model, monkeypatch):
    """The model `m` and some `text` are in the current folder, and every file counts as large."""
    shutil.copytree(sample_model, "m")
    shutil.copytree(sample / "en" / "music", "text")
    monkeypatch.setattr(blobs, "SMALL_BYTES", 0)
    monkeypatch.setattr(moving, "PATIENCE_SECONDS", 0.1)
    if not WINDOWS:
        monkeypatch.setattr(system, "HOLDS_OPEN_FILES", True)
        monkeypatch.setattr(os, "replace", strict(os.replace))
        monkeypatch.delattr(os, "pread")


def test_the_refusal_is_in_force():
    with Path("m/phi.npy").open("rb"), pytest.raises(PermissionError):
        Path("m").replace("other")


@pytest.mark.parametrize("way", ["start_from", "update"])
def test_a_loaded_model_is_retrained_in_place_and_stays_whole(way, sample, sample_model):
    loaded, expected = topiccli.load("m"), topiccli.load(sample_model)
    theta = loaded.theta
    new = topiccli.train(sample / "new", "m", iterations=4, min_docs=1, **{way: "m"})
    assert new.theta.shape != theta.shape
    assert (theta == expected.theta).all()
    assert loaded.top_documents() == expected.top_documents()
    assert not Path(".m.topiccli").exists()
    new.edit(name={0: "Mine"}).save("m")
    assert Path("m/manifest.json").exists() and not any_open(Path().rglob("*"))


def test_training_holds_no_file_of_its_store_or_scratch():
    held = []

    def look(progress):
        if progress.stage == "Training":
            held.append(any_open([*Path(".m.topiccli").rglob("*"), *Path("store").iterdir()]))

    store = topiccli.prepare("text", "store")
    for source in ("text", store.path):
        topiccli.train(source, "m", progress=look, force=True, **QUICK)
    assert held and not any(held)


@pytest.mark.parametrize("name", ["topics.csv", "notes/我的.xlsx"])
def test_a_file_that_is_held_is_named_and_the_old_model_stands(name, cli):
    Path("m/notes").mkdir()
    Path("m/notes/我的.xlsx").write_text("mine")
    with Path("m", name).open("rb"):
        code, _, err = cli("train", "text", "-o", "m", *FLAGS)
    assert code == 75
    assert f"m/{name} is open in another program" in err
    assert cli("verify", "m").code == 0
    assert topiccli.load("m").phi.shape[0] == 6
    assert not Path(".m.topiccli").exists()


def test_a_file_that_is_let_go_is_waited_for(cli, monkeypatch):
    monkeypatch.setattr(moving, "PATIENCE_SECONDS", 60)
    with Path("m/topics.csv").open("rb") as file:
        monkeypatch.setattr(moving.time, "sleep", lambda _: file.close())
        assert cli("train", "text", "-o", "m", *FLAGS).code == 0
        assert file.closed
    assert topiccli.load("m").phi.shape[0] == 3


def test_a_new_model_that_cannot_be_moved_in_brings_back_the_old(cli, sample_model, monkeypatch):
    replace = os.replace

    def refuse_the_new(source, target):
        if Path(source).name == "new":
            raise PermissionError
        return replace(source, target)

    monkeypatch.setattr(os, "replace", refuse_the_new)
    code, _, err = cli("train", "text", "-o", "m", *FLAGS)
    assert (code, "nothing was replaced" in err) == (75, True)
    assert files_of(Path("m")) == files_of(sample_model)


@pytest.mark.parametrize("name", ["theta.csv", "topics.csv"])
def test_one_held_file_keeps_all_of_an_export_as_it_was(name, cli):
    cli("export", "m", "-o", "out")
    before = files_of(Path("out"))
    topiccli.train("text", "m", **QUICK)
    with Path("out", name).open("rb"):
        code, _, err = cli("export", "m", "-o", "out")
    assert (code, f"out/{name} is open" in err) == (75, True)
    assert files_of(Path("out")) == before


def test_read_only_files_stop_nothing(cli):
    Path("m/mine.txt").write_text("mine")
    cli("topics", "m", "-o", "table")
    for name in ("m/mine.txt", "m/phi.npy", "table"):
        Path(name).chmod(stat.S_IREAD)
    for seed in (1, 2):
        assert cli("train", "text", "-o", "m", "--seed", seed, *FLAGS).code == 0
        assert cli("topics", "m", "-o", "table").code == 0
    assert not Path("m/mine.txt").stat().st_mode & stat.S_IWRITE
    assert not Path(".m.topiccli").exists()
