"""Every released format still opens. The folders under `formats/` are never written again."""

import csv
import io
import json
import shutil
from pathlib import Path

import pytest

import topiccli
from topiccli.storage.manifest import FORMAT_VERSION

FORMATS = Path(__file__).parent / "formats"


@pytest.fixture(params=range(1, FORMAT_VERSION))
def kept(request, tmp_path):
    return shutil.copytree(FORMATS / f"v{request.param}", tmp_path / "kept")


def rows(result):
    assert result.code == 0, result.err
    return list(csv.DictReader(io.StringIO(result.out)))


def test_a_store_opens_whole_and_trains(kept, cli):
    assert cli("verify", kept / "store").code == 0
    words = rows(cli("topics", kept / "store", "--format=csv"))
    assert {row["word"]: row["tokens"] for row in words}["moon"] == "4"
    model = topiccli.train(kept / "store", "model", topics=2)
    assert list(model.documents()) == list(topiccli.load(kept / "lda").documents())


@pytest.mark.parametrize("name", ["lda", "plsa"])
def test_a_model_opens_whole_and_infers(name, kept, cli):
    model = kept / name
    assert cli("verify", model).code == 0
    topics = json.loads(cli("topics", model, "--format=json", "--top=3").out)["topics"]
    (sky,) = (topic["id"] for topic in topics if "moon" in [w["word"] for w in topic["words"]])
    (row,) = rows(cli("infer", model, "-", stdin="The MOONS, and a comet."))
    assert (row["known_tokens"], row["top_topic"]) == ("2", str(sky))
    assert topiccli.load(model).theta.argmax(axis=1).tolist()[:6] == [sky] * 3 + [1 - sky] * 3
    groups = rows(cli("topics", model, "--by=year", "--format=csv"))
    assert {row["group"] for row in groups} == {"2023", "2024"}
    assert cli("report", model, "-o", "report.html").code == 0
    assert cli("train", kept / "store", "--from", model, "-o", "next").code == 0


def test_a_model_can_be_updated(kept, cli):
    assert cli("train", "-", "--update", kept / "lda", "-o", "next", stdin="moon soup").code == 0
    model = topiccli.load("next")
    assert (len(model.theta), model.topics.labels) == (8, ["sky", ""])


def test_what_format_2_added_opens_whole(cli):
    model = topiccli.load(shutil.copytree(FORMATS / "v2/edited", "edited"))
    assert cli("verify", "edited").code == 0
    assert "Kitchen" in cli("topics", "edited").out and "merged" in model.methods()
    assert model.topics.stability is not None and "saw" not in model.vocabulary
    assert model.model_.documents.is_learned.tolist() == [True] * 7 + [False, True]
    (row,) = model.infer(["comet " * 9], metadata={"year": [2023]})
    assert (row["known_tokens"], row["top_topic"]) == (2, 0)
    assert model.model_.prevalence.coefficients.any()
