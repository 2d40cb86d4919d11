"""Never half a result: publishing, kills at each of its steps, readers and the lock."""

import json
import os
import threading
import time

import pytest

from tests.storage.every_step import states_left_by
from tests.systems import WINDOWS, needs_links
from topiccli.errors import BusyError, InputError
from topiccli.runtime import system
from topiccli.storage.publish import claim, seal
from topiccli.storage.snapshot import Snapshot

PUBLISHING = """
import sys
from tests.storage.every_step import watch
from topiccli.storage.publish import claim, seal

with claim(sys.argv[1] + "/model", "model") as output:
    for name in "abc":
        (output.staged / name).write_text("new")
    seal(output.staged, "model", {}, {}, {})
    watch()
    output.publish({})
"""


def publish(path, text, kind="model", names="abc"):
    with claim(path, kind) as output:
        for name in names:
            (output.staged / name).write_text(text)
        seal(output.staged, kind, {}, {}, {})
        output.publish({})


def read(path):
    snapshot = Snapshot(path)
    (text,) = {snapshot.files().text(name).read() for name in "abc"}
    return text


def listing(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


@pytest.mark.slow
def test_a_kill_at_each_step_of_publishing_leaves_the_old_or_the_new(tmp_path):
    home, seen, gaps = tmp_path / "home", [], 0
    publish(home / "model", "old")
    (home / "model" / "notes").mkdir()
    (home / "model" / "notes" / "mine.txt").write_text("mine")
    clean = listing(home)
    for state in states_left_by(PUBLISHING, home, tmp_path / "steps"):
        model, left = state / "model", listing(state)
        gaps += not model.exists()
        seen.append(read(model))
        assert listing(state) == left, "a reader must not write"
        publish(model, "old")
        assert listing(state) == clean
        assert (model / "notes" / "mine.txt").read_text() == "mine"
    assert seen == sorted(seen, reverse=True)
    assert (seen[0], seen[-1], gaps) == ("old", "new", 1)


def test_a_failed_run_after_a_kill_in_the_gap_restores_the_old(tmp_path):
    publish(tmp_path / "model", "old")
    (tmp_path / ".model.topiccli").mkdir()
    (tmp_path / "model").rename(tmp_path / ".model.topiccli" / "old")
    with pytest.raises(ZeroDivisionError), claim(tmp_path / "model", "model"):
        raise ZeroDivisionError
    assert (tmp_path / "model" / "a").read_text() == "old"


@pytest.mark.slow
def test_readers_never_see_a_mix(tmp_path):
    publish(tmp_path / "model", "0")
    writer = threading.Thread(
        target=lambda: [publish(tmp_path / "model", str(n)) for n in range(60)]
    )
    writer.start()
    seen = []
    while writer.is_alive():
        seen.append(int(read(tmp_path / "model")))
        time.sleep(0.01 if WINDOWS else 0)  # There a writer needs a moment with no reader.
    assert seen == sorted(seen)
    assert len(set(seen)) > 2


def test_every_file_and_both_folders_are_flushed(tmp_path, monkeypatch):
    flushed = []

    def flush(path):
        system.sync(path)
        flushed.append((path.name, (tmp_path / "model").exists()))

    monkeypatch.setattr("topiccli.storage.publish.sync", flush)
    publish(tmp_path / "model", "new")
    before = {(name, False) for name in ("a", "b", "c", "manifest.json", "run.json", "new")}
    assert set(flushed) == {*before, (tmp_path.name, True)}


def test_an_open_snapshot_outlives_its_folder(tmp_path):
    publish(tmp_path / "model", "old")
    snapshot = Snapshot(tmp_path / "model")
    publish(tmp_path / "model", "new")
    assert snapshot.files().text("a").read() == "old"


def test_only_our_own_kind_of_folder_or_an_empty_one_is_replaced(tmp_path):
    for name in ("empty", "theirs"):
        (tmp_path / name).mkdir()
    (tmp_path / "theirs" / "manifest.json").write_text('{"name": "an app"}')
    (tmp_path / "file").write_text("text")
    publish(tmp_path / "store", "old", "store")
    for name in ("theirs", "file", "store"):
        before = listing(tmp_path)
        with pytest.raises(InputError, match=name):
            publish(tmp_path / name, "new")
        assert listing(tmp_path) == before
    publish(tmp_path / "empty", "new")
    assert read(tmp_path / "empty") == "new"


@pytest.mark.parametrize("name", [".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep", "._a"])
def test_a_folder_with_only_a_file_managers_notes_is_empty(name, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / name).write_text("notes")
    publish(tmp_path / "model", "new")
    assert read(tmp_path / "model") == "new"
    assert (tmp_path / "model" / name).read_text() == "notes"


def test_a_users_file_survives_even_under_a_name_that_we_need(tmp_path):
    publish(tmp_path / "model", "old", names="abce")
    (tmp_path / "model" / "d").write_text("mine")
    publish(tmp_path / "model", "new", names="abcd")
    assert (tmp_path / "model" / "d.kept").read_text() == "mine"
    assert not (tmp_path / "model" / "e").exists()


@needs_links
def test_a_link_stays_a_link(tmp_path):
    publish(tmp_path / "real", "old")
    (tmp_path / "link").symlink_to("real")
    publish(tmp_path / "link", "new")
    assert (tmp_path / "link").is_symlink()
    assert read(tmp_path / "real") == "new"


def test_a_second_writer_learns_who_holds_the_output(tmp_path):
    with claim(tmp_path / "model", "model") as first:
        with pytest.raises(BusyError, match=f"process {os.getpid()} on"):
            publish(tmp_path / "model", "second")
        assert first.staged.exists()


def test_the_run_names_the_libraries_that_shape_words(tmp_path):
    publish(tmp_path / "model", "old")
    versions = json.loads((tmp_path / "model" / "run.json").read_text())["versions"]
    assert {"regex", "rjieba", "PyStemmer"} <= versions.keys()
