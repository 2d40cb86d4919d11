"""Exit 0 means that the result is there, and any other code that the old one stands."""

import errno
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import lock_descriptor

from tests.corpora import TOPICCLI, run
from tests.systems import needs_limits, needs_sh
from topiccli.errors import BusyError
from topiccli.storage.publish import claim

SIGNAL_AT_RENAME = """
import signal, sys
from topiccli.cli.app import main
sys.addaudithook(lambda event, _: event == "os.rename" and signal.raise_signal(15))
main()
"""


def shell(line, folder):
    if "/dev/full" in line and not Path("/dev/full").exists():
        pytest.skip("only Linux has /dev/full")
    command = ["bash", "-o", "pipefail", "-c", f"{shlex.join(TOPICCLI)} {line}"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.slow
@pytest.mark.parametrize("streams", ["2>&1 | true", ">/dev/full 2>/dev/full", "<&- >&- 2>&-"])
@needs_sh
def test_train_publishes_whatever_becomes_of_its_streams(streams, sample, tmp_path):
    line = f"train {sample}/en/music -k 2 --iterations 2 --runs 1 --threads 1 -o m {streams}"
    assert shell(line, tmp_path).returncode == 0
    assert (tmp_path / "m/phi.npy").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rest", "code", "message"),
    [
        (">/dev/full", 1, "Error: standard output: No space left on device.\n"),
        (">&-", 1, "Error: standard output: Bad file descriptor.\n"),
        ("-o /dev/full", 1, "Error: /dev/full: No space left on device.\n"),
        ("--no-such-flag 2>/dev/full", 2, ""),
    ],
)
@needs_sh
def test_data_that_is_lost_is_a_failure(rest, code, message, sample_model, tmp_path):
    done = shell(f"topics {sample_model} {rest}", tmp_path)
    assert (done.returncode, done.stderr) == (code, message)


@pytest.mark.slow
def test_a_reader_that_has_had_enough_is_no_failure(sample_model):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*TOPICCLI, "topics", sample_model], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.slow
def test_a_signal_during_publishing_is_too_late(sample_model, tmp_path):
    command = [sys.executable, "-c", SIGNAL_AT_RENAME, "topics", sample_model, "-o", tmp_path / "t"]
    assert subprocess.run(command).returncode == 0
    assert "share" in (tmp_path / "t").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("command", ["prepare", "export", "plot"])
@needs_limits
def test_a_full_disk_names_the_output(command, sample, sample_model, tmp_path):
    import resource

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    source = sample / "en" if command == "prepare" else sample_model
    output = tmp_path / ("out.pdf" if command == "plot" else "out")
    done = run(command, source, "-o", output, "-q", preexec_fn=limit)
    assert done.returncode == 1 and done.stderr.endswith(f"Error: {output}: File too large.\n")
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("readable", [True, False])
def test_another_users_lock_file_blocks_only_while_it_is_held(readable, tmp_path, monkeypatch):
    lock, real_open = tmp_path / ".m.topiccli.lock", os.open

    def as_another_user(path, flags, *rest, **more):
        if path == lock and lock.exists() and (flags & os.O_RDWR or not readable):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real_open(path, flags, *rest, **more)

    monkeypatch.setattr(os, "open", as_another_user)
    with lock.open("w") as theirs:
        if readable:
            assert lock_descriptor(theirs.fileno())
            with pytest.raises(BusyError), claim(tmp_path / "m", "model"):
                pass
    with claim(tmp_path / "m", "model") as output:
        assert output.staged.is_dir()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("topics M --by folder --topic 1 --top 2", "--top does not go"),
        ("topics M --relevance nan", "--relevance"),
        ("compare M M --min-similarity nan", "--min-similarity"),
        ("report M --date-order dmy", "no column of dates"),
        ("sweep text --set gate.min_coherence=0.9", "gate.min_coherence"),
        ("sweep text --set model.topics=5", "model.topics"),
    ],
)
def test_a_flag_that_would_be_ignored_is_refused(line, message, cli, sample_model):
    code, _, err = cli(*(sample_model if part == "M" else part for part in line.split()))
    assert code == 2
    assert message in err


@pytest.mark.parametrize(("flag", "first", "last"), [("--top", 2, 3), ("--word", "moon", "sun")])
def test_a_repeated_flag_overrides_with_a_warning(flag, first, last, cli, sample_model):
    once = cli("topics", sample_model, flag, last)
    twice = cli("topics", sample_model, flag, first, f"{flag}={last}")
    assert (twice.code, twice.out) == (0, once.out)
    assert twice.err == f"Warning: {flag} is given '{first}' and '{last}'. The last one stands.\n"


def test_a_flag_may_be_repeated_with_one_value(cli, sample_model):
    once = cli("topics", sample_model, "--top", "2")
    assert cli("topics", sample_model, "--top", "2", "--top=2", "-q", "-q") == once


@pytest.mark.parametrize("command", [[], ["train"]])
def test_help_shows_no_value_for_a_switch(command, cli):
    code, out, _ = cli(*command, "--help")
    assert (code, "--help" in out, "bool" in out) == (0, True, False)
