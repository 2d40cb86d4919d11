"""A model's coarser self is an ordinary model."""

from dataclasses import replace

import numpy as np
import pytest

import topiccli
from tests.corpora import planted
from topiccli.model.coarsening import coarsened
from topiccli.model.model import load
from topiccli.storage import layout
from topiccli.storage.blobs import Draft

GROUPS = [[0, 4, 5], [1], [3, 2]]
SETTINGS = {
    "lda": {"prevalence": "desk", "seed_words": {"first": ["w1"], "second": ["w2"]}},
    "plsa": {"algorithm": "plsa"},
    "lda-vb": {"algorithm": "lda-vb", "alpha": [0.1, 0.2, 0.3, 0.1, 0.2, 0.3]},
}
TEXTS = ["".join(f"w{word} " * n for word, n in enumerate(row)) for row in planted(150)]
METADATA = {"desk": ["abc"[n % 3] for n in range(150)], "year": [2000 + n % 5 for n in range(150)]}


@pytest.fixture(scope="module", params=SETTINGS)
def fine(request):
    model = topiccli.TopicModel(topics=6, pretokenized=True, max_share=1, **SETTINGS[request.param])
    return model.fit(TEXTS, metadata=METADATA)


def coarse_of(fine):
    return topiccli.TopicModel.of(coarsened(fine.model_, GROUPS))


@pytest.mark.slow
def test_its_numbers_are_the_sums_of_the_parts(fine):
    old, new = fine.model_, coarsened(fine.model_, GROUPS)
    members = np.array([np.isin(range(6), group) for group in GROUPS], float)
    assert new.theta == pytest.approx(old.theta @ members.T, abs=1e-6)
    assert new.topics.mass == pytest.approx(members @ old.topics.mass, rel=1e-4)
    assert new.topics.shares == pytest.approx(members @ old.topics.shares, abs=1e-4)
    counts = np.array([old.topics.word_counts(topic) for topic in range(6)])
    for group, expected in enumerate(members @ counts):
        assert new.topics.word_counts(group) == pytest.approx(expected, abs=1e-3)
    weights = members * old.topics.shares
    assert new.npmi == pytest.approx(weights @ old.npmi / weights.sum(axis=1))
    if old.topics.alpha is not None:
        assert new.topics.alpha == pytest.approx(members @ old.topics.alpha)
    if old.prevalence:
        everyone = slice(None)
        summed = old.priors.own(everyone) @ members.T
        assert new.priors.own(everyone) == pytest.approx(summed, rel=0.01)


def test_it_is_what_merging_with_the_text_gives(fine):
    coarse, merged = coarse_of(fine), fine.edit(TEXTS, merge=[[0, 4, 5], [2, 3]])
    assert coarse.phi.tobytes() == merged.phi.tobytes()
    assert coarse.theta == pytest.approx(merged.theta, abs=2e-3)
    assert coarse.model_.config == merged.model_.config
    assert coarse.model_.provenance == merged.model_.provenance


def test_every_view_works_on_it(fine, tmp_path):
    coarse = coarse_of(fine)
    for records in (
        coarse.top_words(),
        coarse.top_documents(),
        coarse.shares_by("desk"),
        coarse.effects("desk + year"),
    ):
        assert {record["topic"] for record in records} == {0, 1, 2}
    assert sum(each["share"] for each in coarse.word_topics("w1")) == pytest.approx(1, abs=0.05)
    assert len(coarse.topic(2)["nearest"]) == 2
    assert len(fine.compare(coarse)) >= 6
    assert "Results are for the 3 themes" in coarse.methods()
    inferred = coarse.transform(TEXTS, metadata=METADATA)
    assert np.abs(inferred - coarse.theta).sum(axis=1).mean() < 0.2
    coarse.report(tmp_path / "report.html")
    assert "merged topics 0, 4, 5" in (tmp_path / "report.html").read_text("utf-8")


def test_names_follow_the_groups_into_a_folder_that_commands_read(fine, cli, tmp_path):
    topiccli.TopicModel.of(fine.model_).save("fine")
    (tmp_path / "fine" / "names.txt").write_text("1: Alone\n3: Pair\n")
    topiccli.TopicModel.of(coarsened(load("fine"), [[3, 2], [0, 4, 5], [1]])).save("coarse")
    assert load("coarse").given_names == ["Pair", fine.model_.topics.labels[0], "Alone"]
    (tmp_path / "text.txt").write_text("\n".join(TEXTS))
    for line in ("verify coarse", "evaluate coarse text.txt --lines", "export coarse -o exported"):
        assert cli(*line.split()).code == 0


def test_a_file_along_topics_that_it_does_not_know_is_left_out(fine, monkeypatch):
    stored = layout.StoredFile(layout.Owner.RESULTS, (layout.Axis.TOPICS,))
    monkeypatch.setitem(layout.LAYOUT, "scores.npy", stored)
    draft = Draft(None, fine.model_.results)
    draft.write_array("scores.npy", np.arange(6.0))
    model = replace(fine.model_, results=draft.files)
    reversed_model = coarsened(model, [[topic] for topic in reversed(range(6))])
    assert set(reversed_model.results) == set(fine.model_.results) - {"fit-scale.npy"}
    assert reversed_model.fingerprints.lineage != model.fingerprints.lineage


@pytest.mark.parametrize(
    "groups", [[[0, 1, 2], [3, 4]], [[0, 1, 2], [2, 3, 4, 5]], [range(6), []], [range(7)]]
)
def test_groups_must_hold_each_topic_once(sample_model, groups):
    with pytest.raises(ValueError, match="Every topic must be in one group"):
        coarsened(load(sample_model), groups)
