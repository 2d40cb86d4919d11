"""Edits and names are people's work: no run into their folder destroys them."""

import shutil
from pathlib import Path

import pytest

import topiccli
from tests.corpora import files_of

QUICK = ["--iterations=3", "--runs=1"]
FRESH_RUNS = [
    ["train", "TEXT", "-k3", "-o", "m", *QUICK],
    ["sweep", "TEXT", "-k2,3", "--seeds=1", "--keep", "m", *QUICK],
]


@pytest.mark.slow
@pytest.mark.parametrize("command", FRESH_RUNS, ids=["train", "sweep"])
@pytest.mark.parametrize("work", ["names.txt", "--name=0=Mine", "--merge=0,1"])
def test_a_fresh_run_sets_the_old_model_aside_whole(command, work, sample, sample_model, cli):
    shutil.copytree(sample_model, "m")
    if work == "names.txt":
        Path("m/names.txt").write_text("0: Mine\n")
    else:
        assert cli("edit", "m", sample / "en", work, "-o", "m").code == 0
    before = files_of(Path("m"))
    command = [sample / "en" if part == "TEXT" else part for part in command]
    code, _, err = cli(*command)
    assert code == 0 and "m.old-1" in err
    assert files_of(Path("m.old-1")) == before
    assert not any(topiccli.load("m").model_.given_names)
    assert cli(*command).code == 0
    assert not Path("m.old-2").exists()


def test_a_model_that_carries_the_work_on_sets_nothing_aside(sample, sample_model, cli):
    assert cli("edit", sample_model, sample / "en", "--merge=0,1", "-o", "m").code == 0
    Path("m/names.txt").write_text("0: Mine\n")
    assert cli("train", sample / "en", "--from", "m", "-o", "m", "--iterations=3").code == 0
    topiccli.load("m").partial_fit(["moon star"]).partial_fit(["pan salt"]).save("m")
    assert not Path("m.old-1").exists()
    topiccli.load(sample_model).save("m")
    assert Path("m.old-1/names.txt").read_text() == "0: Mine\n"


def test_a_name_from_edit_beats_the_one_at_the_output(sample_model, cli):
    shutil.copytree(sample_model, "rep")
    Path("rep/names.txt").write_text("0: Old\n1: Other\n")
    code, out, _ = cli("edit", sample_model, "--name=0=New", "-o", "rep")
    assert code == 0 and "New" in out
    assert topiccli.load("rep").model_.named_topics.labels[:2] == ["New", "Other"]
    assert Path("rep/names.old.txt").read_text() == "0: Old\n1: Other\n"
