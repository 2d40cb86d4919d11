"""`--where` gives what a file of only those rows would, wherever text is read."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest

import topiccli
from topiccli.corpus.vectors.compact import compact

SUBJECTS = [
    "moon star comet orbit night sky",
    "soup salt onion pan heat oven",
    "goal team ball net",
]
ROWS = [
    {
        "id": f"r{n}",
        "party": ["Red", "Blue"][n % 2],
        "year": str(2015 + n % 10),
        "text": " ".join(np.roll(SUBJECTS[n % 3].split(), n)[:4]) + [" crimson", " azure"][n % 2],
    }
    for n in range(60)
]
RED = [row["id"] for row in ROWS[::2]]
QUICK = ["-k", 3, "--runs", 1, "--iterations", 20]
VECTORS = np.random.default_rng(0).normal(size=(60, 4))


def write(name, rows, columns=("id", "party", "year", "text")):
    with Path(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)


def ids(folder):
    with Path(folder, "documents.csv").open(encoding="utf-8-sig") as file:
        return [row["id"] for row in csv.DictReader(file)]


def column(text, name="id"):
    return [row[name] for row in csv.DictReader(io.StringIO(text))]


@pytest.fixture
def run(cli):
    write("all.csv", ROWS)
    write("red.csv", ROWS[::2])

    def succeed(*arguments, **keywords):
        result = cli(*arguments, **keywords)
        assert result.code == 0, result.err
        return result

    return succeed


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--chunk", 3], ["--dedupe", "--drop-boilerplate"]])
def test_text_and_store_give_the_model_of_those_rows(run, flags):
    run("train", "red.csv", "-o", "plain", *QUICK, *flags)
    said = run("train", "all.csv", "-o", "text", "--where", "party=red", *QUICK, *flags).err
    assert "--where keeps 30 of 60 documents, and leaves out 30." in said
    assert Path("text/phi.npy").read_bytes() == Path("plain/phi.npy").read_bytes()

    run("prepare", "all.csv", "-o", "store", "--max-share", 1, *flags)
    run("train", "store", "-o", "stored", "--where", "party=red", *QUICK)
    assert ids("stored") == ids("text") == ids("plain")
    words = set(topiccli.load("stored").vocabulary)
    assert words == {"crimson", *topiccli.load("plain").vocabulary}
    assert "“party=red”" in topiccli.load("stored").methods()
    assert "up to date" in run("train", "store", "-o", "stored", "--where=party=red", *QUICK).err
    run("train", "store", "-o", "stored", "--where", "party=blue", *QUICK)
    assert not set(ids("stored")) & set(ids("plain"))


def test_new_text_is_narrowed_only_when_asked(run):
    run("train", "all.csv", "-o", "model", "--where", "party=Red", *QUICK)
    run("prepare", "all.csv", "-o", "store")
    assert len(column(run("infer", "model", "all.csv").out)) == 60
    for source in (["all.csv"], ["store"], ["all.csv", "--keep-columns"]):
        assert column(run("infer", "model", *source, "--where", "party=Red").out) == RED
    piped = run(
        "infer",
        "model",
        "-",
        "--input-format=csv",
        "--where=id=r7",
        stdin=Path("all.csv").read_text(),
    )
    assert column(piped.out) == ["r7"]
    scores = run("evaluate", "model", "all.csv", "--where", "party=Red").out
    assert scores == run("evaluate", "model", "red.csv").out


def test_columns_of_a_table_of_metadata(run):
    write("texts.csv", ROWS, ["id", "text"])
    write("meta.csv", ROWS[:-2], ["id", "party"])
    flags = ["--metadata", "meta.csv", "--where", "party=Red"]
    trained = run("train", "texts.csv", "-o", "model", *flags, *QUICK)
    inferred = run("infer", "model", "texts.csv", *flags)
    assert ids("model") == column(inferred.out) == RED[:-1]
    for said in (trained.err, inferred.err):
        assert said.count("has no row for 2 documents") == 1
        assert "no document matches" not in said
    for given in ([], ["--where", "party=Red"]):
        run("edit", "model", "texts.csv", "-o", "edited", "--merge", "0,1", *given)


def test_own_vectors_have_a_row_for_every_document_of_the_input(run, cli):
    np.save("all.npy", VECTORS)
    np.save("red.npy", VECTORS[::2])
    where = ["--where", "party=Red"]
    run("prepare", "all.csv", "-o", "store", "--embeddings", "all.npy")
    for source in (["all.csv", "--embeddings", "all.npy"], ["store"]):
        run("train", *source, "-o", "model", *where, *QUICK)
        assert (np.load("model/vectors.npy") == compact(VECTORS[::2])).all()
    inferred = run("infer", "model", "all.csv", "--embeddings", "all.npy", *where).out
    assert inferred == run("infer", "model", "red.csv", "--embeddings", "red.npy").out
    refused = cli("train", "all.csv", "-o", "other", "--embeddings", "red.npy", *where)
    assert "has 30 rows, and the input has 60 documents" in refused.err


@pytest.mark.slow
def test_a_nightly_model_of_one_party_stays_one(run, cli):
    write("first.csv", ROWS[:40])
    write("blue.csv", ROWS[41::2])
    run("prepare", "all.csv", "-o", "store")
    run("train", "first.csv", "-o", "model", "--where", "party=Red", *QUICK)
    assert "nothing new" in run("train", "blue.csv", "--update", "model", "-o", "model").err
    for way in ("--from", "--update"):
        for source in ("all.csv", "store"):
            said = run("train", source, way, "model", "-o", "next", "--force").err
            assert ids("next") == RED
            assert "--where 'party=Red'" in said
    run("train", "all.csv", "--from", "model", "-o", "next", "--where", "")
    assert len(ids("next")) == 60
    assert cli("train", "all.csv", "--update", "model", "-o", "x", "--where=party=Rde").code == 2
    write("texts.csv", ROWS, ["id", "text"])
    assert "--where '' lifts" in cli("train", "texts.csv", "--from", "model", "-o", "x").err


@pytest.mark.parametrize("level", ["top_topic", "top_theme"])
def test_one_topic_or_theme_gets_a_model_of_its_own(run, level):
    run("train", "all.csv", "-o", "model", "--themes", 2, *QUICK)
    run("infer", "model", "all.csv", "--keep-columns", "-o", "coded.csv")
    tops = column(Path("coded.csv").read_text("utf-8-sig"), level)
    run("train", "coded.csv", "-o", "one", "--where", f"{level}=1", "--max-share=1", *QUICK)
    assert ids("one") == [row["id"] for row, top in zip(ROWS, tops, strict=True) if top == "1"]


@pytest.mark.slow
def test_in_python():
    texts = [row["text"] for row in ROWS]
    metadata = {"year": [int(row["year"]) for row in ROWS]}
    model = topiccli.TopicModel(topics=3, runs=1, iterations=20, where="year>=2020")
    theta = model.fit_transform(texts, metadata=metadata, embeddings=VECTORS)
    assert (len(theta), len(model.theta)) == (60, 30)
    model.partial_fit(texts[:2], metadata={"year": [1999, 1999]}, embeddings=VECTORS[:2])
    assert len(model.theta) == 30
