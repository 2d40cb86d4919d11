"""The same model on every system, and the habits of each system's users."""

import codecs
import hashlib
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import topiccli
from tests.corpora import TOPICCLI, files_of
from tests.systems import PROJECT, needs_limits
from topiccli.runtime import system

PINNED = Path(__file__).with_name("sample.sha256")
ALGORITHMS = ["lda", "plsa", "lda-vb", "lda-online"]
AS_ON_MACOS = """
import os, resource, sys
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
for name in "fork preadv sched_getaffinity sched_setaffinity getxattr setxattr listxattr".split():
    vars(os).pop(name, None)
from topiccli.corpus.build import parts
from topiccli.runtime import system
system.MAY_FORK, parts.PART_BYTES = False, 20_000
from topiccli.cli.app import main
main()
"""


def hashes(sample, folder, algorithm):
    """Return the lines that `sha256sum` would print for φ and θ of the sample."""
    topiccli.train(sample / "en", folder / algorithm, topics=6, algorithm=algorithm)
    names = [f"{algorithm}/phi.npy", f"{algorithm}/theta.npy"]
    return [f"{hashlib.sha256((folder / name).read_bytes()).hexdigest()}  {name}" for name in names]


@pytest.mark.slow
def test_the_sample_has_its_pinned_hashes(sample, tmp_path):
    """After a change that is meant to alter them, run this test once with RENEW_HASHES=1."""
    found = [line for algorithm in ALGORITHMS for line in hashes(sample, tmp_path, algorithm)]
    if os.environ.get("RENEW_HASHES"):
        PINNED.write_text("\n".join([*found, ""]), "ascii", newline="")
        pytest.skip("the hashes were renewed")
    assert found == PINNED.read_text("ascii").splitlines()


@pytest.mark.slow
@needs_limits
def test_without_what_macos_lacks(sample, sample_model, tmp_path):
    arguments = ["train", sample / "en", "-k6", "--threads=2", "-q", "-o", tmp_path / "m"]
    done = subprocess.run([sys.executable, "-c", AS_ON_MACOS, *arguments], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert files_of(tmp_path / "m") == files_of(sample_model)


@pytest.mark.parametrize(
    ("platform", "machine", "is_capped"),
    [("darwin", "x86_64", True), ("darwin", "arm64", False), ("linux", "x86_64", False)],
)
def test_only_intel_macs_are_held_to_the_last_numba_with_their_wheels(platform, machine, is_capped):
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    environment = {"sys_platform": platform, "platform_machine": machine}
    too_new = {"numba": "0.63", "llvmlite": "0.46"}
    refused = {
        each.name
        for each in map(Requirement, project["dependencies"])
        if each.name in too_new and too_new[each.name] not in each.specifier
        if each.marker is None or each.marker.evaluate(environment)
    }
    assert refused == (set(too_new) if is_capped else set())


@pytest.fixture
def texts(cli, sample):
    """The folder `Texts [1]`, with `new` inside it."""
    return shutil.copytree(sample / "new", Path("Texts [1]", "new"))


def test_a_wildcard_gives_what_a_shell_would(cli, texts, sample_model):
    by_shell = cli("infer", sample_model, *sorted(map(str, texts.glob("c*.txt"))))
    assert by_shell.out.count("\n") == 3
    assert cli("infer", sample_model, texts / "c*.tx?") == by_shell
    assert len([*topiccli.infer(sample_model, texts / "c*.txt")]) == 2
    assert "no such file" in cli("infer", sample_model, texts / "*.pdf").err
    assert "is an input" in cli("infer", sample_model, texts / "*", "-o", texts / "comet.txt").err


def test_ids_have_slashes_and_patterns_may_have_backslashes(cli, texts, sample_model):
    folder = texts.parent.absolute()
    _, *rows = cli("infer", sample_model, folder, "--include", r"new\co*").out.splitlines()
    assert [row.split(",")[0] for row in rows] == ["new/comet.txt"]


def test_names_that_differ_only_in_case_are_one_file_where_the_disk_says_so(
    cli, texts, sample_model
):
    if not Path(str(texts).upper()).exists():
        pytest.skip("this disk tells letter cases apart")
    model = shutil.copytree(sample_model, "m")
    assert "part of a model" in cli("topics", model, "-o", "M/NAMES.TXT").err
    assert "given twice" in cli("infer", model, texts / "comet.txt", texts / "COMET.txt").err
    first = cli("infer", model, texts, "-o", texts / "out.csv")
    again = cli("infer", model, texts, "-o", str(texts / "out.csv").upper())
    assert (again.code, again.err.lower()) == (0, first.err.lower())


@pytest.mark.parametrize("mark", [codecs.BOM_UTF16_LE, codecs.BOM_UTF8], ids=["UTF-16", "UTF-8"])
def test_what_powershell_saves_gives_the_same_model(mark, cli):
    rows = [f'"{n}","{"café moon star" if n % 2 else "房间 soup salt"} the"' for n in range(12)]
    files = {
        "rows.csv": ['"id","text"', *rows],
        "stop.txt": ["star", "the"],
        "more.csv": ['"id","kind"', *(f'"{n}","é{n % 2}"' for n in range(12))],
        "c.yaml": ["model:", "  topics: 2", "training:", "  iterations: 2", "  runs: 1"],
    }
    encoding = "utf-8" if mark == codecs.BOM_UTF8 else "utf-16-le"
    outcomes = []
    for as_saved in (str.encode, lambda text: mark + text.replace("\n", "\r\n").encode(encoding)):
        for name, lines in files.items():
            Path(name).write_bytes(as_saved("\n".join([*lines, ""])))
        model = f"m{len(outcomes)}"
        flags = ["-c", "c.yaml", "--stopwords", "stop.txt", "--metadata", "more.csv"]
        assert cli("train", "rows.csv", *flags, "-o", model).code == 0
        Path(model, "names.txt").write_bytes(as_saved("0: 我的\n"))
        piped = cli("infer", model, "-", stdin=as_saved("café moon\n房间\n"))
        outcomes.append((cli("topics", model, "--by", "kind").out, piped.out))
    assert outcomes[0] == outcomes[1]
    assert "我的" in outcomes[0][0]


@pytest.mark.slow
def test_chinese_comes_through_pipes_as_utf8_under_any_code_page(sample_model, tmp_path):
    command = [*TOPICCLI, "infer", sample_model, "-", "--input-format=csv", "--keep-columns"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    table = "text\n月亮\x1a moon\nsoup\n".encode()
    out = subprocess.run(command, input=table, env=environment, capture_output=True).stdout
    assert out.splitlines(keepends=True)[1].startswith("月亮\x1a moon,".encode())
    assert (out.count(b"\n"), out.count(b"\r")) == (3, 0)


def test_a_path_on_another_drive_is_recorded_in_full(monkeypatch, tmp_path):
    def across_drives(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    assert system.relative_path(tmp_path / "a" / "b", tmp_path / "m") == "../a/b"
    monkeypatch.setattr(os.path, "relpath", across_drives)
    assert Path(system.relative_path(tmp_path / "a", tmp_path / "m")) == tmp_path / "a"


def test_arguments_on_windows(monkeypatch):
    monkeypatch.setattr(system, "WINDOWS", True)
    words = [r"C:\texts\a.csv", "my texts", "0,1"]
    assert [*map(system.quoted, words)] == [r"C:\texts\a.csv", '"my texts"', '"0,1"']
    assert system.as_typed("~/texts") == str(Path.home() / "texts")
    assert system.as_typed("~ party") == "~ party"


def test_the_null_device_takes_an_output(cli, sample_model):
    assert cli("topics", sample_model, "-o", os.devnull) == (0, "", "")
    assert not [*Path().iterdir()]
