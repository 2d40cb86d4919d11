"""No output is more readable than its input."""

import os
import pickle
import shutil
import sys
from pathlib import Path

import pytest

import topiccli
from tests.systems import needs_modes
from topiccli.cli.app import run

pytestmark = needs_modes

QUICK = "-k 2 --iterations 2 --runs 1 --threads 1 --min-docs 1"
SETTINGS = {"topics": 2, "iterations": 2, "runs": 1, "threads": 1, "min_docs": 1}
ROWS = "".join(
    f"{n},comet planet moon {'bread oven' if n % 2 else 'goal match'}\n" for n in range(9)
)


@pytest.fixture(autouse=True)
def _files(cli, sample_model, tmp_path):
    """Every file is open to all, except those named `secret`."""
    before = os.umask(0o022)
    for name in ("open.csv", "secret.csv", "mixed/a.csv", "mixed/secret.csv", "secret/in/a.csv"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("id,text\n" + ROWS.replace(",", f"{len(name)},"))
    Path("secret-ages.csv").write_text("id,age\n08,40\n")
    Path("link.csv").symlink_to("secret/in/a.csv")
    shutil.copytree(sample_model, "model")
    shutil.copytree(sample_model, "secret-model")
    for path in tmp_path.rglob("secret*"):
        path.chmod(0o700 if path.is_dir() else 0o600)
    yield
    os.umask(before)


def shared_bits(path):
    """Return the permissions that the group and others have on a file, or anywhere in a folder."""
    bits = 0
    for each in (Path(path), *Path(path).rglob("*")):
        bits |= each.stat().st_mode & 0o077
    return bits


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "prepare secret.csv --min-docs 1",
        "prepare mixed --min-docs 1",
        "prepare secret/in --min-docs 1",
        "prepare link.csv --min-docs 1",
        "prepare open.csv --metadata secret-ages.csv --min-docs 1",
        f"train secret.csv {QUICK}",
        "train open.csv --from secret-model --iterations 2 --min-docs 1 --max-share 1",
        "train open.csv --update secret-model --iterations 2",
        "train secret.csv --update model --iterations 2",
        "edit secret-model --name 0=Mine",
        "infer model secret.csv",
        "infer secret-model open.csv",
        "topics secret-model",
        "compare model secret-model",
        "report secret-model",
        "export secret-model --format methods",
        "sweep secret.csv -k 2,3 --seeds 1 --iterations 2 --threads 1 --max-share 1",
    ],
)
def test_what_a_private_input_gives_is_private(line, cli):
    code, _, err = cli(*line.split(), "-o", "out")
    assert code == 0, err
    written = Path("out/methods.txt") if line.startswith("export") else Path("out")
    assert shared_bits(written) == 0


def test_an_open_input_gives_an_open_output_whatever_lies_around_both(cli, sample_model):
    Path("mixed/secret.csv").rename("mixed/.unread")
    assert cli("prepare", "mixed", "--min-docs", "1", "-o", "store").code == 0
    assert cli("topics", sample_model, "-o", "table").code == 0
    assert (shared_bits("store/texts.jsonl"), shared_bits("table")) == (0o044, 0o044)


def test_a_groups_input_gives_that_groups_output(cli):
    Path("secret.csv").chmod(0o640)
    assert cli("infer", "model", "secret.csv", "-o", "out").code == 0
    assert shared_bits("out") == 0o040


def test_privacy_lasts_along_a_chain_and_over_older_outputs(cli):
    def run_chain():
        lines = ("prepare open.csv --min-docs 1 -o s", f"train s {QUICK} -o m", "report m -o r")
        assert [cli(*line.split()).code for line in lines] == [0, 0, 0]
        return [shared_bits(path) for path in ("s", "m", "r", ".r.sha256.topiccli")]

    assert all(run_chain())
    Path("open.csv").chmod(0o600)
    assert not any(run_chain())


def test_a_model_that_is_set_aside_is_closed_but_not_what_it_links_to(cli):
    Path("model/names.txt").write_text("0: Mine\n")
    Path("model/link").symlink_to("../open.csv")
    assert cli("train", "secret.csv", *QUICK.split(), "-o", "model").code == 0
    assert (shared_bits("model.old-1/texts.jsonl"), shared_bits("open.csv")) == (0, 0o044)


def test_a_file_on_standard_input_counts(monkeypatch):
    with Path("secret.csv").open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert run(["infer", "model", "-", "-o", "out"]) == 0
    assert shared_bits("out") == 0


@pytest.mark.parametrize("private", ["text", "parent"])
def test_unfinished_work_is_private(private):
    modes = set()

    def look(_):
        modes.add(Path(".out.topiccli").stat().st_mode & 0o077)

    if private == "text":
        topiccli.train("secret.csv", "out", progress=look, **SETTINGS)
    else:
        parent = topiccli.load("secret-model")
        topiccli.train("open.csv", "out", progress=look, update=parent, iterations=2)
    assert modes == {0}


def test_an_up_to_date_result_passes_on_what_its_input_has_become():
    for mode in (0o644, 0o600):
        Path("open.csv").chmod(mode)
        topiccli.prepare("open.csv", "store", min_docs=1).export("counts.mm")
        topiccli.train("open.csv", "out", **SETTINGS).export("tables")
        assert shared_bits("counts.mm") == shared_bits("tables/theta.csv") == mode & 0o077


def test_a_loaded_model_stays_private_in_python():
    model = pickle.loads(pickle.dumps(topiccli.load("secret-model")))
    shutil.rmtree("secret-model")
    model.report("report.html")
    model.to_excel("words.xlsx", words=model.top_words())
    model.export("tables")
    model.edit(name={0: "Mine"}).save("edited")
    model.partial_fit(["the comet passed the planet"]).save("updated")
    written = ("report.html", "words.xlsx", "tables/theta.csv", "edited", "updated")
    assert not any(map(shared_bits, written))
