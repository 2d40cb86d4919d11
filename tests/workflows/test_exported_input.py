"""Exports through whole commands."""

import csv
import gzip
import io
import shutil
import zipfile
from pathlib import Path
from unicodedata import normalize

import pandas as pd
import pytest

import topiccli

ALL = ["--min-docs", "1", "--max-share", "1"]


def column(name, store="store"):
    with Path(store, "documents.csv").open(encoding="utf-8") as file:
        return [row[name] for row in csv.DictReader(file)]


def zipped(text):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", text)
    return data.getvalue()


@pytest.mark.parametrize(
    ("flags", "data"),
    [
        ("--input-format jsonl", '{"text": "comet planet"}'),
        ("--input-format CSV.gz", gzip.compress(b"id,text\n1,comet planet", mtime=0)),
        ("--input-format html", "<p>comet<p>planet<script>soup</script>"),
        ("--input-format zip", zipped("comet planet")),
        ("--columns id,text", "1\tcomet planet"),
        ("--text-column a.b", '{\n"a": {"b": "comet planet"}}'),
    ],
    ids=range(6),
)
def test_kinds_on_a_pipe(flags, data, cli, sample_model):
    def theta(*more, stdin):
        return (
            cli("infer", sample_model, "-", *more, stdin=stdin).out.splitlines()[1].split(",")[1:]
        )

    assert theta(*flags.split(), stdin=data) == theta(stdin="comet planet")


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--input-format=wav", "jsonl"),
        ("--encoding=rot13", "latin-1"),
        ("--metadata-id=a", "that --metadata names"),
    ],
)
def test_a_bad_reading_flag(flag, cause, cli):
    code, _, err = cli("prepare", "-", flag, "-o", "store", stdin="tea")
    assert code == 2
    assert cause in err


def test_metadata_by_file_name(cli):
    for name in ("a/one.txt", "a/two.txt", "b/three.txt", "a/same.txt", "b/same.txt"):
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_text("tea")
    Path("m.csv").write_text("File,year\none.txt,1\ntwo,2\nC:\\in\\b\\three.txt,3\nsame.txt,4\n")
    flags = ["--metadata", "m.csv", "--metadata-id", "file"]
    err = cli("prepare", "in", *flags, *ALL, "-o", "store").err
    assert column("year") == ["1", "", "2", "", "3"]
    assert "'same.txt' fits 'a/same.txt', 'b/same.txt'" in err
    assert cli("train", "store", *flags, "-k1", "-o", "model").code == 0
    assert "--metadata-id" in cli("prepare", "in", *flags[:2], "-o", "store").err


@pytest.mark.parametrize(("on_disk", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_metadata_joins_names_in_either_unicode_form(cli, on_disk, typed):
    for name in ("a/é.txt", "b/müller.txt", "é.txt"):
        path = Path("in", normalize(on_disk, name))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("moon soup")
    Path("m.csv").write_text(normalize(typed, "id,year\na/é.txt,1\nmüller,2\né.txt,3"), "utf-8")
    assert "no row" not in cli("prepare", "in", "--metadata", "m.csv", *ALL, "-o", "store").err
    assert column("year") == ["1", "2", "3"]


def test_skipped_csv_is_the_same_from_both_fronts(cli):
    Path("in").mkdir()
    Path("in/a.txt").write_text("moon soup")
    Path("in/b.txt").write_bytes(b"caf\xe9")
    Path("in/c.csv").write_text("id,text\n1,salt,soup\n")
    Path("in/d.txt").write_text("old soup")
    Path("in/e.csv").write_text("NA\nsalt soup\n")
    Path("f.dat").write_text("more soup")
    flags = ["--on-error", "skip", "--exclude", "d.txt", *ALL]
    err = cli("prepare", "in", "f.dat", *flags, "-o", "shell").err
    assert "--input-format" in err
    assert "--header-rows 1" in err
    settings = {"on_error": "skip", "exclude": "d.txt", "min_docs": 1, "max_share": 1}
    topiccli.prepare(["in", "f.dat"], "python", **settings)
    stored = Path("shell/skipped.csv").read_text()
    assert stored == Path("python/skipped.csv").read_text()
    assert len(stored.splitlines()) == 1 + 5
    assert "--" not in stored


TEXTS = ["the mo-\non and a co-\nmet", "NA", "['moon', 'soup']", "salt soup"]


def test_rules_on_text_are_counted_and_hold_in_python(cli):
    pd.DataFrame({"text": TEXTS}).to_csv("a.csv", index=False)
    err = cli("train", "a.csv", *ALL, "-k2", "-o", "model").err
    assert all(rule in err for rule in ("were joined", "missing-value mark", "list of tokens"))
    (warning,) = (line for line in err.splitlines() if line.startswith("Warning"))
    assert "no structure" in warning  # of so few rows; no rule on text is a warning
    fitted = topiccli.TopicModel(topics=2, min_docs=1, max_share=1).fit(TEXTS)
    assert sorted(fitted.vocabulary) == ["comet", "moon", "salt", "soup"]
    assert (fitted.phi == topiccli.load("model").phi).all()


def test_a_released_model_reads_text_like_any_other(cli):
    shutil.copytree(Path(__file__).parent.parent / "formats/v1/lda", "old")
    pd.DataFrame({"text": TEXTS[:2]}).to_csv("a.csv", index=False)
    rows = csv.DictReader(io.StringIO(cli("infer", "old", "a.csv").out))
    assert [(row["tokens"], row["known_tokens"]) for row in rows] == [("2", "2"), ("0", "0")]
