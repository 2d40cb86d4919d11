"""Stability, "no structure" and the mark on unsound topics, on text whose truth is known."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

import topiccli
from benchmarks.stability import judged, shuffled
from tests.corpora import counts_of, planted
from tests.handmade import topics_of, write_model
from topiccli import TopicModel
from topiccli.analysis.quality.structure import has_structure
from topiccli.model.coarsening import coarsened

WHOLE = {"stopwords": "none", "max_share": 1.0, "threads": 1}


def texts_of(documents, length, topics=6, seed=0):
    """Planted topics under common words, which make half of every document."""
    table = planted(documents, topics=topics, length=length, seed=seed)
    zipf = 1 / np.arange(1, 31)
    table[:, :30] += np.random.default_rng(seed).multinomial(table.sum(axis=1), zipf / zipf.sum())
    names = np.array([f"w{chr(97 + w // 26)}{chr(97 + w % 26)}x" for w in range(300)], object)
    return [" ".join(np.repeat(names, row)) for row in table]


def written(name, texts):
    Path(name).write_text("\n".join(texts))
    return [name, "--lines", "--stopwords=none", "--max-share=1"]


@pytest.fixture(scope="module")
def real():
    return TopicModel(6, **WHOLE).fit(texts_of(300, 20))


@pytest.mark.slow
@pytest.mark.parametrize("documents, length, topics", [(600, 4, 8), (100, 4, 2), (40, 200, 12)])
def test_no_topic_of_shuffled_text_is_stable_or_matched(documents, length, topics):
    noise = shuffled(texts_of(documents, length), 0)
    a, b = (TopicModel(topics, seed=seed, **WHOLE).fit(noise) for seed in (0, 1))
    assert not a.topics.stability.any() and len(a.unsound_topics()) == topics
    assert "matched" not in {pair["status"] for pair in a.compare(b)}
    assert {pair["status"] for pair in a.compare(a)} == {"matched"}


@pytest.mark.slow
def test_real_topics_are_stable_and_matched(real):
    assert real.topics.stability.min() > 0.7 and not real.unsound_topics()
    other = TopicModel(6, seed=1, **WHOLE).fit(texts_of(300, 20))
    assert {pair["status"] for pair in real.compare(other)} == {"matched"}


@pytest.mark.slow
def test_stability_ranks_topics_as_other_seeds_do():
    found = judged(texts_of(200, 12), 12, seeds=4, stopwords="none", max_share=1.0)
    assert spearmanr(found.stability, found.returns).statistic >= 0.7
    assert found.is_marked[found.returns >= 0.6].mean() <= 0.1
    assert found.is_marked[found.returns < 0.4].mean() >= 1 / 3


def test_neither_lengths_nor_compounds_nor_huge_counts_pass_for_structure():
    rng = np.random.default_rng(0)
    zipf = 1 / np.arange(1, 201)
    table = rng.multinomial(rng.geometric(0.05, 1000), zipf / zipf.sum())
    assert not has_structure(counts_of(table))
    assert not has_structure(counts_of(np.hstack([table, table[:, 20:60]])))
    assert not has_structure(counts_of(rng.multinomial([10**9] * 5, zipf / zipf.sum())))
    assert not has_structure(counts_of(np.eye(9, dtype=int)))
    assert not has_structure(counts_of(planted(1)))
    assert has_structure(counts_of(planted(12) * 10**6))


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["-k4", "-k4 --runs=1", "-k4 -aplsa", "-kauto --iterations=9"])
def test_train_says_that_it_found_no_structure(flags, cli):
    texts = texts_of(120, 10, topics=3)
    for name, is_noise in (("real", False), ("noise", True)):
        text = written(f"{name}.txt", shuffled(texts, 0) if is_noise else texts)
        code, _, err = cli("train", *text, *flags.split(), "-o", name)
        assert (code, "Found no structure" in err) == (0, is_noise)
    assert len(topiccli.load("noise").unsound_topics()) == len(topiccli.load("noise").phi)


@pytest.mark.slow
def test_a_sweep_of_shuffled_text_recommends_nothing(cli):
    text = written("noise.txt", shuffled(texts_of(150, 6), 0))
    found = json.loads(cli("sweep", *text, "-k2,4", "--seeds=2", "--format=json").out)
    assert "no structure" in found["reason"]
    assert [row["stability"] for row in found["results"]] == [0, 0]
    assert "recommended" not in cli("sweep", *text, "-k2,4", "--seeds=1").out.lower()


def test_common_words_alone_make_no_match(cli, tmp_path):
    said = {"said": 100}
    write_model(tmp_path / "a", topics_of(said | {"oil": 20}, said | {"corn": 20}))
    write_model(tmp_path / "b", topics_of(said | {"oil": 20}, said | {"golf": 20}))
    assert "Matched: 1 of 2" in cli("compare", "a", "b").out
    assert "Matched: 2 of 2" in cli("compare", "a", "b", "--min-similarity=0").out


@pytest.mark.slow
def test_a_later_model_keeps_stability_only_while_its_topics_hold(real, cli):
    real.save("first")

    def after(flag, texts):
        shutil.rmtree("next", ignore_errors=True)
        assert cli("train", *written("new.txt", texts), flag, "first", "-o", "next").code == 0
        return topiccli.load("next").topics.stability

    more = texts_of(300, 20, seed=1)
    assert after("--from", more) == pytest.approx(real.topics.stability, abs=0.05)
    assert after("--update", more[:2]) == pytest.approx(real.topics.stability, abs=0.05)
    assert not after("--from", shuffled(more, 0)).any()
    other_words = [text.replace("x", "y") + " waax" for text in more]
    assert after("--from", other_words)[: len(real.topics.stability)].max() < 0.5


def test_a_merged_topic_does_not_take_the_stability_of_a_small_part(real):
    stability = np.array([0.1, 0.1, 0.1, 0.1, 0.1, 1])
    model = replace(real.model_, topics=replace(real.model_.topics, stability=stability))
    merged = coarsened(model, [[0, 1, 5], [2], [3], [4]]).topics.stability
    assert 0.1 < merged[0] < 0.5 and merged[1:] == pytest.approx(0.1)


def test_the_figure_of_an_old_model_is_told_for_what_it_is(cli):
    old = topiccli.load(Path(__file__).parents[1] / "formats/v2/edited")
    assert "top words alone" in old.methods()
    assert "top words alone" in cli("topics", old.path, "--topic", 0).out


@pytest.mark.slow
def test_an_unsound_topic_is_marked_beside_every_verdict(cli):
    texts = texts_of(200, 20, topics=3)
    model = TopicModel(3, **WHOLE).fit(texts, metadata={"side": ["a", "b"] * 100})
    weak = replace(model.topics, stability=np.array([0.9, 0.2, 0.9]))
    TopicModel.of(replace(model.model_, topics=weak)).save("m")
    (record,) = topiccli.load("m").unsound_topics()
    assert (record["topic"], record["stability"]) == (1, 0.2)
    mark = f"[{record['flag']}] {record['label']}"

    views = ["", "--summary", "--by=side"]
    commands = [f"topics m {view}" for view in views] + ["effects m --formula=side", "compare m m"]
    for command in commands:
        shown = cli(*command.split()).out
        assert mark in shown and shown.count("[") == shown.count(mark), command
        assert mark not in cli(*command.split(), "--format=csv").out
    assert ": 1. Do not build" in cli("topics", "m", "--topic=1").out
    assert "Do not build" not in cli("topics", "m", "--topic=0").out
    assert ": 1. Do not build" in cli("effects", "m", "--formula=side", "--format=csv").err
    assert cli("plot", "m", "--formula=side", "-o", "figure.svg").code == 0
    assert f"1: [{record['flag']}]" in Path("figure.svg").read_text("utf-8")
