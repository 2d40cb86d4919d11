"""The process pool, with `fork` and without."""

import multiprocessing
import os
import subprocess
import sys

import psutil
import pytest

import topiccli
from topiccli.corpus.build import parts
from topiccli.errors import RunError
from topiccli.messages import command_line, option
from topiccli.runtime import processes, system

pytestmark = pytest.mark.slow

# It has no `if __name__ == "__main__"`, as most people's scripts have none.
SCRIPT = """
import sys, time
from topiccli.runtime import processes, system
system.MAY_FORK = sys.argv[1] == "True"
print("started", flush=True)
for _ in processes.process_map(time.sleep, [0, 600, 600], 2):
    print("working", flush=True)
"""


@pytest.fixture(params=[True, False], ids=["fork", "no fork"])
def may_fork(request, monkeypatch):
    if request.param and not system.MAY_FORK:
        pytest.skip("only Linux forks")
    monkeypatch.setattr(system, "MAY_FORK", request.param)
    return request.param


def test_results_come_in_order_and_name_options_as_the_caller_does(may_fork):
    with command_line():
        found = list(processes.process_map(option, ["min_docs", "seed", "chunk"], 2))
    assert found == ["--min-docs", "--seed", "--chunk"]


def test_a_dead_process_fails_the_run(may_fork):
    with pytest.raises(RunError, match="died"):
        list(processes.process_map(os._exit, [1, 1], 2))


def test_workers_neither_rerun_the_script_nor_outlive_a_kill(may_fork, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, tmp_path / "script.py", str(may_fork)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run:
        lines = [run.stdout.readline(), run.stdout.readline()]
        children = psutil.Process(run.pid).children()
        run.kill()
        rest, _ = run.communicate(timeout=60)  # The pipe ends only when every child has.
    assert (lines, rest, len(children) >= 2) == (["started\n", "working\n"], "", True)


def prepare_in_parts(text, output):
    parts.PART_BYTES = 20_000
    topiccli.prepare(text, output, threads=2)
    return (output / "manifest.json").read_bytes()


def test_prepare_gives_the_same_store_in_a_pool_and_without_fork(sample, tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "PART_BYTES", parts.PART_BYTES)
    with multiprocessing.get_context("fork" if system.MAY_FORK else "spawn").Pool(1) as pool:
        pooled = pool.apply(prepare_in_parts, (sample / "en", tmp_path / "pooled"))
    monkeypatch.setattr(system, "MAY_FORK", False)
    assert prepare_in_parts(sample / "en", tmp_path / "spawned") == pooled
