import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numba
import pytest
import yaml

import topiccli
from tests import kill_trial
from tests.corpora import TOPICCLI, files_of, run
from tests.systems import PROJECT, WINDOWS, needs_limits
from topiccli.corpus.documents import held_by_id
from topiccli.kernels.compiling import kernel
from topiccli.runtime.system import STOP_SIGNALS

pytestmark = pytest.mark.slow

QUICK = ["-k6", "--runs=1", "--iterations=10"]
SIGNAL_IN_TRAINING = """
import signal, sys
from topiccli.cli import app, display

def say_and_signal(message, say=display.say, number=int(sys.argv.pop())):
    say(message)
    if message.startswith("Training") and "objective" in message:
        signal.raise_signal(number)

display.say, display._FIRST_LINE_SECONDS = say_and_signal, 0.01
app.main()
"""


@pytest.fixture
def trained(cli, sample, sample_model, tmp_path):
    """`text` and its model `m` in the current folder. Gives the model's files."""
    shutil.copytree(sample / "en", "text")
    return files_of(shutil.copytree(sample_model, tmp_path / "m"))


@pytest.mark.parametrize("flags", [[], ["--from", "m"]])
def test_up_to_date_means_no_work(flags, trained, cli, tmp_path):
    command = ["train", "text", "-k6", "-o", "m", *flags]
    assert cli(*command).err == "m is up to date.\n"
    assert "Trained" in cli(*command, "--force").err
    file = tmp_path / "text" / "music" / "01.txt"
    before = file.stat()
    file.write_bytes(file.read_bytes().replace(b"e", b"a"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    for change in ([], ["--seed=1"]):
        assert "Trained" in cli(*command, *change).err
        assert "up to date" in cli(*command, *change).err


def test_a_new_parent_or_a_damaged_model_is_not_up_to_date(trained, cli, tmp_path):
    command = ["train", "text", "--from", "m", "-o", "next", "--iterations=10"]
    assert "Trained" in cli(*command).err
    assert "up to date" in cli(*command).err
    cli("train", "text", *QUICK, "--seed=1", "-o", "m")
    assert "Trained" in cli(*command).err
    (tmp_path / "next" / "theta.npy").write_text("")
    assert "Trained" in cli(*command).err


def test_the_first_night_is_a_fresh_run(trained, cli, tmp_path):
    assert "fresh run" in cli("train", "text", "-k6", "--from", "new", "-o", "new").err
    assert files_of(tmp_path / "new") == trained


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("min_documents=85", "84 documents have words, under min_documents 85"),
        ("min_coherence=0.9", r"mean NPMI 0\.\d+ is under min_coherence 0.9"),
        ("max_perplexity=20", r"perplexity \d+\.\d is over max_perplexity 20"),
        ("max_drift=0.1", r"topic \d drifted by 1, over max_drift 0.1"),
    ],
)
def test_a_model_that_fails_the_gate_is_not_published(setting, message, trained, cli, tmp_path):
    code, _, err = cli("train", "text", "-k5", "--runs=1", "-o", "m", "--set", f"gate.{setting}")
    assert code == 3
    assert re.search(message, err)
    assert files_of(tmp_path / "m") == trained
    assert not (tmp_path / ".m.topiccli").exists()


@pytest.mark.parametrize("algorithm", ["lda", "plsa", "lda-online"])
def test_held_out_documents_are_inferred_and_not_trained_on(algorithm, sample, tmp_path):
    model = topiccli.train(
        sample / "en", tmp_path / "m", topics=6, algorithm=algorithm, max_perplexity=1e9
    )
    rows = list(model.documents())
    held = held_by_id(row[0] for row in rows)
    kept = sum(int(row[1]) for row, out in zip(rows, held, strict=True) if not out)
    assert 3 < held.sum() < 20
    assert model.topics.mass.sum() == pytest.approx(kept, rel=1e-4)
    assert model.theta[held].max(1).min() > 0.4


def test_an_emptied_folder_never_replaces_a_model(trained, cli, tmp_path):
    for file in tmp_path.glob("text/*/*"):
        file.unlink()
    assert cli("train", "text", "--from", "m", "-o", "m").code == 2
    assert files_of(tmp_path / "m") == trained


def test_verify_says_what_differs(trained, cli, sample_model, tmp_path):
    assert cli("verify", "m", "--against", sample_model).code == 0
    cli("train", "text", "-k6", "--seed=1", "-o", "other")
    code, _, err = cli("verify", "m", "--against", "other")
    assert code == 3
    for part in ("input: the same", "settings: model.seed 0 and 1", "release: the same", "phi.npy"):
        assert part in err
    (tmp_path / "m" / "theta.npy").unlink()
    (tmp_path / "m" / "topics.md").write_bytes(trained["topics.md"].swapcase())
    code, _, err = cli("verify", "m")
    assert code == 3
    assert "theta.npy is missing; topics.md has changed" in err
    assert cli("verify", "text").code == 2


def test_of_several_runs_at_once_one_trains(trained, tmp_path):
    command = [*TOPICCLI, "train", "text", "-k6", "-o", "new"]
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    ends = [
        (run.communicate()[1], run.returncode)
        for run in [subprocess.Popen(command, **options) for _ in range(4)]
    ]
    others = [(err, code) for err, code in ends if "Trained" not in err]
    assert len(others) == 3
    for err, code in others:
        assert {0: "up to date", 75: "held by"}[code] in err
    assert files_of(tmp_path / "new") == trained


@pytest.mark.parametrize("number", STOP_SIGNALS)
def test_a_signal_leaves_a_checkpoint_and_the_old_model(number, trained, tmp_path):
    endless = ["train", "text", "-o", "m", "--runs=1", "--iterations=100000000", "--tolerance=0"]
    command = [sys.executable, "-c", SIGNAL_IN_TRAINING, *endless, str(int(number))]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == (130 if number == signal.SIGINT else 143)
    assert re.search(r"objective -\d.* left\nInterrupted", done.stderr)
    assert len(list(tmp_path.glob(".m.topiccli/checkpoint-*"))) == 1
    assert files_of(tmp_path / "m") == trained


def test_kills_at_random_moments(sample, tmp_path):
    assert sum(kill_trial.trial(sample / "en", tmp_path, kills=4).values()) == 4


@needs_limits
def test_a_failed_write_exits_1_and_keeps_the_old_model(trained, tmp_path):
    import resource

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    topiccli.prepare("text", "store")
    done = run("train", "store", "-k30", *QUICK[1:], "-o", "m", "-q", preexec_fn=limit_files)
    assert (done.returncode, done.stderr) == (1, "Error: m: File too large.\n")
    assert files_of(tmp_path / "m") == trained
    assert not (tmp_path / ".m.topiccli").exists()


@pytest.fixture(scope="module")
def few_kernels(sample, tmp_path_factory):
    """The arguments of a run that needs few kernels, and the files that it gives."""
    model = tmp_path_factory.mktemp("plsa") / "model"
    topiccli.train(sample / "en", model, topics=6, algorithm="plsa", runs=1, iterations=3)
    return ["train", sample / "en", "-c", model / "config.yaml", "-q"], files_of(model)


def test_a_bare_environment_with_nowhere_to_cache(few_kernels, tmp_path):
    """A file in the place of each cache folder refuses even root."""
    arguments, expected = few_kernels
    copy = shutil.copytree(PROJECT / "topiccli", tmp_path / "installed" / "topiccli")
    shutil.rmtree(copy / "kernels" / "__pycache__", ignore_errors=True)
    (copy / "kernels" / "__pycache__").write_text("")
    environment = {"HOME": os.devnull, "PYTHONPATH": str(copy.parent)}
    if WINDOWS:  # Python does not start without it.
        environment["SYSTEMROOT"] = os.environ["SYSTEMROOT"]
    command = [*TOPICCLI, *arguments, "-o", "new"]
    options = {"capture_output": True, "stdin": subprocess.DEVNULL}
    done = subprocess.run(command, env=environment, cwd=tmp_path, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    assert files_of(tmp_path / "new") == expected


def test_a_damaged_compile_cache(tmp_path, monkeypatch):
    def double(number):
        return 2 * number

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert kernel(double)(3) == 6
    (file,) = tmp_path.glob("*/*.kernel")
    damaged = file.read_bytes()[:1000] + bytes(500) + file.read_bytes()[1500:]
    file.write_bytes(damaged)
    assert kernel(double)(3) == 6
    assert file.read_bytes() != damaged


def documented(language):
    return re.search(
        rf"```{language}\n(.*?)```", (PROJECT / "docs/unattended.md").read_text("utf-8"), re.S
    )[1]


def shell(script, folder):
    environment = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin", "HOME": str(folder)}
    return subprocess.run(
        ["sh", "-c", script], env=environment, cwd=folder, capture_output=True, text=True
    )


def run_nightly_job(home):
    """Run the command of the documented line for cron or the Task Scheduler."""
    if not WINDOWS:
        return shell(documented("crontab").splitlines()[-1].split(maxsplit=5)[5], home)
    command = re.search(r'/tr "(.*)"', documented("bat"))[1]
    command = command.replace(r"C:\topics", str(home / "topics"))
    command = command.replace("topiccli train", f"{subprocess.list2cmdline(TOPICCLI)} train")
    return subprocess.run(command, capture_output=True, text=True)


def test_the_documented_nightly_line(sample, tmp_path):
    shutil.copytree(sample / "en", tmp_path / "topics" / "text")
    shutil.copy(PROJECT / "configs/nightly.yaml", tmp_path / "topics")
    nights = []
    for night in range(3):
        done = run_nightly_job(tmp_path)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        nights.append(topiccli.load(tmp_path / "topics" / "model").model_.manifest)
        shutil.copy(sample / "new" / "comet.txt", tmp_path / "topics" / "text")
        assert nights[night].sizes["documents"] == 84 + bool(night)
    assert nights[1].fingerprints["parent"] == nights[0].fingerprint
    assert nights[2] == nights[1]


@pytest.mark.skipif(WINDOWS, reason="The line for Windows only retrains.")
def test_the_documented_nightly_line_mails_a_new_subject_and_learns_it(sample, tmp_path):
    job = tmp_path / "topics"
    shutil.copytree(sample / "en", job / "text", ignore=shutil.ignore_patterns("football"))
    shutil.copy(PROJECT / "configs/nightly.yaml", job)
    topiccli.train(job / "text", job / "model", config=job / "nightly.yaml")
    shutil.copytree(sample / "en/football", job / "text/football")
    done = run_nightly_job(tmp_path)
    assert (done.returncode, done.stderr) == (0, "") and done.stdout.startswith("New subject:")
    assert len(topiccli.load(job / "model").topics) == 7


def test_the_documented_ci_job(cli, sample, tmp_path):
    steps = yaml.safe_load(documented("yaml"))["jobs"]["topics"]["steps"]
    scripts = [step["run"] for step in steps if step.get("run", "").startswith("topiccli")]
    shutil.copytree(sample / "en", tmp_path / "text")
    shutil.copy(PROJECT / "configs/nightly.yaml", tmp_path)
    topiccli.train(tmp_path / "text", tmp_path / "model", config=tmp_path / "nightly.yaml")
    assert [cli(*script.split()[1:]).code for script in scripts] == [0, 0]
    (tmp_path / "text" / "music" / "01.txt").unlink()
    assert [cli(*script.split()[1:]).code for script in scripts] == [0, 3]
