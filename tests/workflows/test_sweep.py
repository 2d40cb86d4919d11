import csv
import json

import numpy as np
import pytest

from topiccli.storage.locks import hold
from topiccli.training import sweep as training

QUICK = ("-k", "2,3", "--seeds", 2, "--iterations", 20, "--format", "json")


def findings(result):
    assert result.code == 0, result.err
    found = json.loads(result.out)
    for row in found["results"]:
        assert row.pop("seconds") >= 0
    return found


def interrupt(cli, monkeypatch, *arguments):
    """Stop a sweep as it starts its last model."""

    def stopping(request, *others, fit=training.fit):
        if (request.config.model.topics, request.config.model.seed) == (3, 1):
            raise KeyboardInterrupt
        return fit(request, *others)

    with monkeypatch.context() as patch:
        patch.setattr(training, "fit", stopping)
        assert cli("sweep", *arguments, *QUICK).code == 130


@pytest.mark.slow
def test_twelve_planted_topics_are_found(cli, tmp_path):
    rng = np.random.default_rng(0)
    mixtures = rng.dirichlet(np.full(12, 0.1), 500) @ rng.dirichlet(np.full(600, 0.04), 12)
    lines = (" ".join(f"w{word}" for word in rng.choice(600, 50, p=row)) for row in mixtures)
    (tmp_path / "planted.txt").write_text("\n".join(lines))
    reading = ("planted.txt", "--lines", "--pretokenized")
    found = findings(
        cli("sweep", *reading, "-k", "4,8,12,16,24", "--iterations", 60, "--format", "json")
    )
    assert found["recommended"] == 12
    assert "disagree" not in found["reason"] and "end of the range" not in found["reason"]
    assert max(found["results"], key=lambda row: row["stability"])["topics"] == 12


@pytest.mark.slow
def test_an_interrupted_sweep_trains_only_what_is_left(cli, sample, tmp_path, monkeypatch):
    unbroken = findings(cli("sweep", sample / "en", *QUICK))
    interrupt(cli, monkeypatch, sample / "en")
    asked = []

    def watching(request, *others, fit=training.fit):
        asked.append(request.config.model.topics)
        return fit(request, *others)

    monkeypatch.setattr(training, "fit", watching)
    result = cli("sweep", sample / "en", *QUICK)
    assert findings(result) == unbroken and "resuming" in result.err
    assert asked == [3, 3]
    assert not list(tmp_path.glob(".*.topiccli"))


@pytest.mark.slow
@pytest.mark.parametrize("change", [("--exclude", "music/*"), ("--set", "model.beta=0.5")])
def test_results_of_other_input_or_settings_are_not_used(cli, sample, monkeypatch, change):
    fresh = findings(cli("sweep", sample / "en", *change, *QUICK))
    interrupt(cli, monkeypatch, sample / "en")
    result = cli("sweep", sample / "en", *change, *QUICK)
    assert findings(result) == fresh and "resuming" not in result.err


@pytest.mark.slow
def test_a_store_and_a_config_with_a_gate_give_the_same(cli, sample, tmp_path):
    (tmp_path / "night.yaml").write_text("model: {topics: 50}\ngate: {min_documents: 9999}\n")
    cli("prepare", sample / "en", "-o", "store")
    expected = findings(cli("sweep", sample / "en", *QUICK))
    assert findings(cli("sweep", "store", "-c", "night.yaml", *QUICK)) == expected
    assert cli("sweep", "store", "--min-docs", 7, *QUICK).code == 2


def test_a_quiet_sweep_with_one_seed_writes_only_its_file(cli, sample, tmp_path):
    arguments = ("-k", "6", "-k", "2", "--seeds", 1, "-a", "plsa", "-o", "k.csv", "-q")
    assert cli("sweep", sample / "en", *arguments) == (0, "", "")
    rows = list(csv.DictReader((tmp_path / "k.csv").read_text().splitlines()))
    assert [(row["topics"], row["stability"]) for row in rows] == [("2", ""), ("6", "")]


@pytest.mark.parametrize("counts", ["10", "5,5", "0,5", "ten,20", "40-10", "2.5,4", "-3,4"])
def test_bad_counts_are_refused(cli, sample, counts):
    code, _, err = cli("sweep", sample / "en", "-k", counts)
    assert code == 2 and "two or more numbers" in err


def test_too_little_text_is_refused_and_leaves_nothing(cli, tmp_path):
    code, _, err = cli("sweep", "-", "--lines", "--max-share", 1, stdin="oil\noil\ngas\ngas\n")
    assert code == 2 and "too little text" in err
    assert not list(tmp_path.glob(".*.topiccli"))


def test_a_second_sweep_in_the_same_place_is_turned_away(cli, sample, tmp_path):
    with hold(tmp_path / ".topiccli-sweep.topiccli", tmp_path):
        assert cli("sweep", sample / "en", *QUICK).code == 75


def test_the_recommended_model_is_kept_and_not_trained_twice(cli, sample, monkeypatch):
    asked = []

    def watching(request, *others, fit=training.fit):
        asked.append(request.config.model.topics)
        return fit(request, *others)

    monkeypatch.setattr(training, "fit", watching)
    found = findings(cli("sweep", sample / "en", *QUICK, "--keep", "m"))
    assert asked == [2, 2, 3, 3]
    assert len(np.load("m/phi.npy")) == found["recommended"]
    assert cli("verify", "m").code == cli("report", "m", "-o", "m.html").code == 0
