"""`train --prevalence`, and every command that then meets a prior for each document."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest

import topiccli

SUBJECTS = [
    ["moon", "star", "comet", "orbit", "planet"],
    ["soup", "salt", "onion", "pan", "butter"],
    ["goal", "team", "ball", "coach", "league"],
]
NEW = "id,Desk,year,text\na,sky,2001,today\nb,FOOD,2001,today\nc,law,2001,today\nd,sky,,today\n"


def write(path, numbers):
    """A desk writes mostly on its own subject. `today` belongs to none."""
    random, rows = np.random.default_rng(numbers[0]), ["id,desk,year,text"]
    for n in numbers:
        subject = SUBJECTS[n % 3 if n % 10 else random.integers(3)]
        words = " ".join([*random.choice(subject, 12), "today"])
        rows.append(f"d{n},{('sky', 'food', 'sport')[n % 3]},{2000 + n % 7},{words}")
    path.write_text("\n".join(rows))
    return path


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prevalence")
    text = write(folder / "text.csv", range(150))
    return topiccli.train(text, folder / "model", topics=3, max_share=1, prevalence="desk + year")


def topic_of(model, word):
    return int(model.phi[:, model.vocabulary.index(word)].argmax())


def theta_of(out):
    rows = csv.DictReader(io.StringIO(out))
    return np.array([[float(row[f"topic_{k}"]) for k in range(3)] for row in rows])


def test_infer_uses_the_metadata_and_says_where_there_is_none(cli, model):
    Path("new.csv").write_text(NEW)
    _, out, err = cli("infer", model.path, "new.csv")
    sky, food, unknown, missing = theta = theta_of(out)
    assert sky[topic_of(model, "moon")] > 0.65 and food[topic_of(model, "soup")] > 0.65
    assert "For 2 documents of 4, 'desk' or 'year' is missing or new" in " ".join(err.split())
    _, out, err = cli("infer", model.path, "-", "--lines", stdin="today")
    assert (theta_of(out) == unknown).all() and (missing == unknown).all()
    assert "No document has a value" in err

    metadata = {"desk": ["sky", "food", "law", "sky"], "year": [2001, 2001, 2001, None]}
    assert model.transform(["today"] * 4, metadata=metadata) == pytest.approx(theta, abs=1e-6)
    assert next(topiccli.infer(model, "new.csv")).theta == pytest.approx(sky, abs=1e-6)
    record = model.infer(["today"] * 4, metadata=metadata)[1]
    assert record[f"topic_{food.argmax()}"] == pytest.approx(food.max(), abs=1e-6)
    cli("prepare", "new.csv", "-o", "store", "--max-share=1")
    assert (theta_of(cli("infer", model.path, "store").out) == theta).all()


def test_files_get_their_metadata_from_a_table(cli, model, sample_model):
    Path("new").mkdir()
    Path("new/a.txt").write_text("today")
    Path("about.csv").write_text("file,desk,year\na,sport,2999")
    joined = "new", "--metadata=about.csv", "--metadata-id=file"
    _, out, err = cli("infer", model.path, *joined)
    assert theta_of(out)[0, topic_of(model, "goal")] > 0.65 and "Warning" not in err
    assert "is an input" in cli("infer", model.path, *joined, "-o", "about.csv").err
    assert "not trained with --prevalence" in cli("infer", sample_model, *joined).err


def test_metadata_lowers_the_perplexity(model):
    texts = ["today moon", "today soup", "goal today", "star today", "today pan", "ball today"]
    metadata = {"desk": ["sky", "food", "sport"] * 2, "year": [2003] * 6}
    assert model.score(texts, metadata=metadata) > model.score(texts) + 0.1


def test_edits_keep_each_document_s_prior(cli, model):
    text, old = model.path.parent / "text.csv", model.model_.priors.own(slice(None))
    cli("edit", model.path, text, "--merge=1,2", "-o", "merged")
    cli("edit", "merged", text, "--split=1", "-o", "split")
    merged, split = (topiccli.load(name) for name in ("merged", "split"))
    priors = merged.model_.priors.own(slice(None))
    assert priors[:, 0] == pytest.approx(old[:, 0])
    assert priors[:, 1] == pytest.approx(old[:, 1:].sum(axis=1), rel=0.25)
    assert merged.theta[:, 0] == pytest.approx(model.theta[:, 0], abs=0.01)
    assert split.model_.priors.own(slice(None))[:, 1:].sum(axis=1) == pytest.approx(priors[:, 1])
    assert cli("verify", "split").code == cli("effects", "split").code == 0


def test_an_update_keeps_the_coefficients_and_a_gate_scores_with_them(cli, model):
    more = write(Path("more.csv"), range(150, 250))
    gate = "--set=gate.max_perplexity=9"
    assert cli("train", more, "--update", model.path, "-o", "later", gate).code == 0
    later = topiccli.load("later")
    assert (later.model_.prevalence.coefficients == model.model_.prevalence.coefficients).all()
    assert later.model_.priors.own(np.array([150]))[0].argmax() == topic_of(model, "moon")
    Path("bare.csv").write_text("text\nmoon star comet\nsoup pan")
    code, _, err = cli("train", "bare.csv", "--update", "later", "-o", "later")
    assert code == 0 and "No document has a value" in err


def test_copies_change_no_held_out_document_s_prior(cli, model):
    rows = (model.path.parent / "text.csv").read_text().splitlines()
    Path("twice.csv").write_text("\n".join([rows[0], *(f"{r}\nx{r}" for r in rows[1:])]))
    given = "-k3", "--max-share=1", "--dedupe", "--prevalence=desk", "--set=gate.max_perplexity=99"
    scores = [
        cli("train", text, "-o", "out", *given).err.partition("passed: perplexity ")[2].split()[0]
        for text in ("twice.csv", model.path.parent / "text.csv")
    ]
    assert scores[0] == scores[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--prevalence=desk", "-a", "plsa"], "no effect on plsa"),
        (["--prevalence=desk", "--fixed-priors"], "cannot go with --prevalence"),
        (["--prevalence=town"], "no column 'town'. It has: desk, year"),
        (["--prevalence="], "names no column"),
        (["-c", "config.yaml"], "not run as code"),
    ],
)
def test_refusals(arguments, message, cli, model):
    Path("config.yaml").write_text("model: {prevalence: \"desk + open('ran', 'w')\"}")
    code, _, err = cli("train", model.path.parent / "text.csv", "-k3", "-o", "out", *arguments)
    assert code == 2 and message in " ".join(err.split()) and not Path("ran").exists()


def test_python_cuts_texts_into_passages_as_the_commands_do():
    texts = [" ".join(SUBJECTS[n % 3] + SUBJECTS[n % 2]) for n in range(12)]
    model = topiccli.TopicModel(3, chunk=5, max_share=1, iterations=20).fit(texts)
    assert model.edit(texts, merge=[0, 1]).theta.shape == (24, 2)
    assert [row["id"] for row in model.infer(texts[:1])] == ["0#1", "0#2"]
    assert model.evaluate(texts)[0]["trained_on"] == 24
    assert len(model.infer(texts, keep_columns=True)) == len(model.transform(texts)) == 12
