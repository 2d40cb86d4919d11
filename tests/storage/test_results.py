"""The record of results, under kills and overlapping runs."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.storage.every_step import states_left_by
from tests.systems import needs_fifos
from topiccli.errors import InputError
from topiccli.storage.results import writing_results

WRITING = """
from tests.storage.every_step import watch
from topiccli.storage.results import writing_results

with writing_results(watch() / "out") as (draft,):
    draft.write_text("new")
"""


def write(path, text):
    with writing_results(path) as (draft,):
        draft.write_text(text)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("name", ["out.csv", "長" * 80])
@pytest.mark.parametrize("before", [None, "", "first"])
def test_nothing_is_lost_by_replacing_an_empty_or_equal_file(before, name, tmp_path):
    if before is not None:
        (tmp_path / name).write_text(before)
    write(tmp_path / name, "first")
    write(tmp_path / name, "second")
    assert (tmp_path / name).read_text() == "second"


def test_a_copy_of_a_result_is_the_users_and_a_copy_of_its_folder_is_not(tmp_path):
    write(tmp_path / "a/out", "first")
    shutil.copy(tmp_path / "a/out", tmp_path / "a/kept")
    with pytest.raises(InputError, match="kept is not on record"):
        write(tmp_path / "a/kept", "second")
    write(shutil.copytree(tmp_path / "a", tmp_path / "b") / "out", "second")
    assert (tmp_path / "b/out").read_text() == "second"


@needs_fifos
def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="not an ordinary file"):
        write(tmp_path / "pipe", "text")
    assert (tmp_path / "pipe").is_fifo()


def test_an_edit_during_the_run_stops_all_of_its_files(tmp_path):
    paths = tmp_path / "a", tmp_path / "b"
    for path in paths:
        write(path, "old")
    with pytest.raises(InputError, match="b has changed"), writing_results(*paths) as drafts:
        for draft in drafts:
            draft.write_text("new")
        paths[1].write_text("corrected")
    assert [path.read_text() for path in paths] == ["old", "corrected"]


def test_the_record_goes_with_its_result(tmp_path):
    for day in range(3):
        write(tmp_path / f"day-{day}", "text")
        (tmp_path / f"day-{day}").unlink()
    write(tmp_path / "last", "text")
    assert names(tmp_path) == [".last.sha256.topiccli", "last"]


def test_overlapping_runs_all_succeed(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: write(tmp_path / "out", f"run {number}"), range(24)))
    write(tmp_path / "out", "last")
    assert names(tmp_path) == [".out.sha256.topiccli", "out"]


@pytest.mark.slow
def test_after_a_kill_at_each_step_the_next_run_succeeds_and_tidies_up(tmp_path):
    write(tmp_path / "home/out", "old")
    seen = []
    for state in states_left_by(WRITING, tmp_path / "home", tmp_path / "steps"):
        seen.append((state / "out").read_text())
        write(state / "out", "old")
        assert names(state) == [".out.sha256.topiccli", "out"]
    assert seen == sorted(seen, reverse=True)
    assert (seen[0], seen[-2]) == ("old", "new")
