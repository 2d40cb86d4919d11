"""Every released format still opens. The folders under `formats/` are never written again."""

import csv
import io
import json
import shutil
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest

import topiccli
from topiccli.corpus.documents import held_by_id
from topiccli.model.edits import Edits
from topiccli.storage.blobs import Draft
from topiccli.storage.layout import LAYOUT
from topiccli.storage.manifest import FORMAT_VERSION, describe_file
from topiccli.workflows.save import save

FORMATS = Path(__file__).parent / "formats"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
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


@pytest.mark.slow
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


def test_what_format_3_added_opens_whole(cli):
    folder = shutil.copytree(FORMATS / "v3/coded", "coded")
    assert cli("verify", folder).code == 0
    model = topiccli.load(folder)
    assert model.model_.codes.names == ["Sky", "Soup", "Bread"]
    assert model.model_.is_coded.tolist() == [True, False, False, True, False, True, False]
    sky, soup, bread = model.model_.themes.tolist()
    assert sky != soup == bread
    (row,) = model.infer(["comet moon"], embeddings=np.array([[1.0, 0.1, 0.0]]))
    assert row["top_label"] == "Sky" and 0 < row["fit"] <= 1
    assert "crossed the moon" in cli("search", folder, "comet").out


def test_what_format_4_added_opens_whole(cli):
    folder = shutil.copytree(FORMATS / "v4/grown", "grown")
    assert cli("verify", folder).code == 0
    model = topiccli.load(folder)
    assert list(model.model_.provenance.added_topics) == [2]
    assert model.model_.vectorizer.found_settings == {"language"}
    ship, no_answer = model.infer(["Das <b>Schiff</b> ist im Hafen.", "no comment"])
    assert (ship["known_tokens"], ship["top_topic"]) == (2, 2)
    assert no_answer["status"] == "empty"


def test_every_file_of_the_layout_is_documented():
    page = (Path(__file__).parents[1] / "docs/formats.md").read_text("utf-8")
    assert [name for name in LAYOUT if f"`{name}`" not in page] == []


def manifest_changed(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def put(folder, name, text):
    """Write a file as if the folder's own release had."""
    (folder / name).write_text(text)
    entry = msgspec.to_builtins(describe_file(folder / name))
    manifest_changed(folder, lambda manifest: manifest["files"].update({name: entry}))


def test_a_gated_model_of_format_1_knows_what_it_held_out(tmp_path):
    folder = shutil.copytree(FORMATS / "v1/lda", tmp_path / "m")
    ids = [f"row-{n}" for n in range(1000)]
    held = [name for name, is_held in zip(ids, held_by_id(ids), strict=True) if is_held]
    header, first, *others = (folder / "documents.csv").read_text().splitlines(keepends=True)
    put(folder, "documents.csv", "".join([header, held[0] + first[first.index(",") :], *others]))
    assert not topiccli.load(folder).model_.documents.held_out.any()

    config = (folder / "config.yaml").read_text()
    put(folder, "config.yaml", config.replace("max_perplexity: null", "max_perplexity: 99.0"))
    model = topiccli.load(folder).save(tmp_path / "saved").model_
    assert model.documents.held_out[0]
    assert model.documents.held_out.tolist() == held_by_id(model.documents.ids()).tolist()


@pytest.mark.parametrize("name", ["v1/lda", "v1/plsa", "v2/lda", "v2/plsa", "v2/edited"])
def test_an_old_model_that_is_saved_again_has_lost_nothing(name, tmp_path):
    old = FORMATS / name
    saved = topiccli.load(old).save(tmp_path / "saved").path
    for file in old.iterdir():
        if file.name == "topics.csv":  # Its blank labels are filled with names.
            before, after = (pd.read_csv(folder / file.name) for folder in (old, saved))
            assert after.label.notna().all()
            assert after.equals(
                before.assign(
                    label=before.label.where(before.label.notna(), after.label).astype(
                        after.label.dtype
                    )
                )
            )
        elif file.suffix in (".npy", ".csv", ".jsonl") or file.name == "excerpts.txt":
            assert (saved / file.name).read_bytes() == file.read_bytes(), file.name


def test_old_edits_and_copies_are_known_to_an_update(cli):
    model = topiccli.load(shutil.copytree(FORMATS / "v2/edited", "edited")).model_
    (record,) = model.provenance.edits
    assert record.edits == Edits([[0, 2]], [], [], ["saw"], {1: "Kitchen"})
    first = next(model.documents.texts())
    assert cli("train", "-", "--update", "edited", "-o", "next", stdin=first + "!").code == 0
    assert topiccli.load("next").model_.documents.originals[-1] == 0


def test_a_file_that_the_layout_lacks_or_that_is_stale_is_refused(tmp_path):
    folder = shutil.copytree(FORMATS / "v2/edited", tmp_path / "m")
    model = topiccli.load(folder).model_
    draft = Draft(files=model.results)
    draft.write_array("coherence.npy", np.zeros((3, 2)))
    with pytest.raises(topiccli.TopiccliError, match=r"coherence\.npy does not fit"):
        save(replace(model, results=draft.files), tmp_path / "stale")
    assert not (tmp_path / "stale").exists()

    put(folder, "themes.txt", "0\n")
    with pytest.raises(topiccli.TopiccliError, match=r"themes\.txt is no file of a model"):
        topiccli.load(folder)
