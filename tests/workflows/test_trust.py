"""`--runs`, stability, `--max-count` and `-k auto`, as users meet them."""

import json
import re

import numpy as np
import pytest

import topiccli
from tests.corpora import AS_IS, AS_IS_FLAGS, files_of, planted, write_lines


def test_stability_is_kept_and_shown(cli, sample, sample_model):
    assert np.load(sample_model / "stability.npy").min() >= 0.9
    scores = json.loads(cli("evaluate", sample_model, sample / "en", "--format", "json").out)
    assert min(topic["stability"] for topic in scores["topics"]) >= 0.9
    assert "tability" in cli("topics", sample_model, "--topic", 0).out


def test_one_chain_has_no_stability(cli, sample, tmp_path):
    assert cli("train", sample / "en", "-k6", "--runs", 1, "--iterations", 30, "-o", "m").code == 0
    assert (tmp_path / "m/history.csv").read_text().splitlines()[-1].startswith("30,")
    assert not (tmp_path / "m/stability.npy").exists()
    assert "stability" not in cli("evaluate", "m", sample / "en", "--format", "csv").out


def test_max_count_equals_text_with_fewer_repeats(cli, tmp_path):
    table = planted(100)
    for name, counts in {"full": table, "cut": np.minimum(table, 2)}.items():
        write_lines(tmp_path / f"{name}.txt", counts)
    model = topiccli.train("full.txt", "m", topics=6, max_count=2, **AS_IS)
    assert model.model_.sizes["tokens"] == np.minimum(table, 2).sum()
    later = topiccli.train("full.txt", "later", start_from="m", lines=True)
    edited = model.edit((tmp_path / "full.txt").read_text().splitlines(), merge=[0, 1])
    assert (
        later.model_.sizes["tokens"]
        == edited.model_.sizes["tokens"]
        == model.model_.sizes["tokens"]
    )

    def shares(*inputs):
        return [row.theta.tolist() for row in topiccli.infer("m", inputs[0], **dict(inputs[1:]))]

    topiccli.prepare("full.txt", "store", **AS_IS)
    expected = shares("cut.txt", ("lines", True))
    assert shares("full.txt", ("lines", True)) == shares("store") == expected
    assert (model.transform(["w1 " * 50 + "w2"]) == model.transform(["w1 w1 w2"])).all()


@pytest.mark.slow
@pytest.mark.parametrize("topics", [5, 12])
def test_auto_finds_planted_topics_and_trains_that_model(topics, cli, tmp_path):
    write_lines(tmp_path / "text.txt", planted(400, 400, topics))
    code, _, err = cli("train", "text.txt", *AS_IS_FLAGS, "-k", "auto", "-o", "auto")
    chosen = int(re.search(r"Chose -k (\d+).*perplexity", err)[1])
    assert code == 0 and abs(chosen - topics) <= 0.15 * topics
    assert "up to date" in cli("train", "text.txt", *AS_IS_FLAGS, "-k", "auto", "-o", "auto").err
    cli("train", "text.txt", *AS_IS_FLAGS, "-k", chosen, "-o", "given")
    assert files_of(tmp_path / "auto")["phi.npy"] == files_of(tmp_path / "given")["phi.npy"]
