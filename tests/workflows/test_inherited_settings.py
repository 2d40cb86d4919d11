"""A model's settings last through --from and --update, wherever they still apply."""

import json
import logging
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import topiccli
from topiccli import TopicModel
from topiccli.config.settings import Config

WAYS = pytest.mark.parametrize("way", ["--from", "--update"])
SUBJECTS = ["moon stars comet café night orbit", "soup salt onion pan heat stew"]
QUICK = ["-k2", "--iterations=4"]


def answers(start, count=12):
    """Texts that differ from those of any other start."""
    return [f"{SUBJECTS[n % 2]} {n}" for n in range(start, start + count)]


def write_table(name, start, header="who,team,answer", encoding="utf-8"):
    rows = [f"p{start + n},{'NS'[n % 2]},{text}" for n, text in enumerate(answers(start))]
    Path(name).write_text("\n".join([header, *rows]), encoding)
    return name


def write_lines(name, start):
    Path(name).write_text("\n".join(answers(start)), "utf-8")
    return name


def write_folder(name, start):
    Path(name).mkdir()
    for number, text in enumerate(answers(start)):
        Path(name, f"{number}.txt").write_text(text, "utf-8")
    return name


@pytest.fixture
def train(cli):
    """Train into `output`, and return the model with what was said."""

    def run(*arguments, output="new", **more):
        code, _, err = cli("train", *arguments, "-o", output, **more)
        assert code == 0, err
        return topiccli.load(output), err

    return run


def ids(model):
    return [row[0] for row in model.documents()]


@pytest.mark.slow
@WAYS
@pytest.mark.parametrize(
    "flags",
    [
        "--chunk=3 --no-excerpts --seed=7 --max-count=2 --min-docs=1 --prevalence=team",
        "-a lda-online --kappa=0.6 --batch-size=5 --fixed-priors --alpha=0.3 --beta=0.2",
        "--beta-file=beta.txt --user-words=words.txt --stopwords=stop.txt"
        " --seed-words={sky:[moon]}",
    ],
)
def test_settings_last_without_their_files(way, flags, train):
    files = {"beta.txt": "moon 5", "words.txt": "salt onion", "stop.txt": "stew"}
    for name, text in files.items():
        Path(name).write_text(text)
    table = ["--text-column=answer", "--id-column=who"]
    flags = [flag.replace(":", ": ") for flag in flags.split()]
    old, _ = train(write_table("a.csv", 0), *QUICK, *table, *flags, output="old")
    explicit, _ = train(write_table("b.csv", 50), way, "old", *QUICK, *table, *flags, output="all")
    for name in files:
        Path(name).unlink()
    new, said = train("b.csv", way, "old")
    assert new.config == old.config
    assert ids(new) == ids(explicit)
    assert np.array_equal(new.phi, explicit.phi)
    (line,) = [line for line in said.splitlines() if line.startswith("Inherited from old: ")]
    assert all(flag.partition("=")[0] in line for flag in [*table, *flags])


@WAYS
def test_lines_last(way, train):
    train(write_lines("a.txt", 0), "--lines", *QUICK, output="old")
    assert "b.txt:12" in ids(train(write_lines("b.txt", 50), way, "old")[0])
    assert "stdin:12" in ids(train("-", way, "old", stdin="\n".join(answers(70)), output="c")[0])


@pytest.mark.slow
@WAYS
@pytest.mark.parametrize("stdin", [False, True])
@pytest.mark.parametrize(
    ("header", "kept"),
    [("who,team,answer", "p50"), ("name,team,answer", ":1"), ("who,team,text", "p50")],
)
def test_each_column_is_used_if_it_is_there(header, kept, stdin, way, train):
    train(write_table("a.csv", 0), "--text-column=answer", "--id-column=who", *QUICK, output="old")
    source = write_table("b.csv", 50, header)
    arguments = ["-", "--input-format=csv"] if stdin else [source]
    new, _ = train(*arguments, way, "old", stdin=Path(source).read_bytes())
    assert ids(new)[-12].endswith(kept)


@pytest.mark.slow
@WAYS
@pytest.mark.parametrize(
    "flags",
    [
        ["--text-column=answer", "--id-column=who", "--header-rows=1", "--prevalence=team"],
        ["--text-column=answer", "--input-format=csv", "--include=*.csv"],
        ["--columns=a,b,text"],
    ],
)
def test_a_tables_settings_are_let_go_for_plain_text(way, flags, train):
    train(write_table("a.csv", 0), *flags, *QUICK, output="old")
    new, said = train(write_folder("text", 50), way, "old")
    assert "11.txt" in ids(new)
    assert flags[0].partition("=")[0] in said.partition("do not carry over")[2]


@WAYS
def test_the_settings_of_text_files_are_let_go_for_a_table(way, train):
    write_lines("a.dat", 0)
    train("a.dat", "--lines", "--input-format=txt", *QUICK, output="old")
    new, _ = train(write_table("b.csv", 50, "id,team,text"), way, "old")
    assert ids(new)[-1] == "p61"


@pytest.mark.parametrize(("header", "first"), [("", "p50"), ("team,id,text", "N")])
def test_column_names_last_until_a_table_has_its_own(header, first, train):
    train(write_table("a.csv", 0, ""), "--columns=id,team,text", *QUICK, output="old")
    Path("b.csv").write_text(f"{header}\np50,N,moon soup\np51,S,moon stars\np52,E,soup stars")
    new, _ = train("b.csv", "--update=old")
    assert ids(new)[12] == first


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8"])
def test_an_encoding_lasts_until_the_files_are_utf8(encoding, train):
    header = "id,team,text"
    train(write_table("a.csv", 0, header, "latin-1"), "--encoding=latin-1", *QUICK, output="old")
    assert "café" in train(write_table("b.csv", 50, header, encoding), "--from=old")[0].vocabulary


def test_counts_let_go_of_what_needs_text(train, cli):
    train(write_lines("a.txt", 0), "--lines", "--chunk=3", "--social", *QUICK, output="old")
    Path("b.ldac").write_text("2 0:2 1:1\n2 2:1 3:2\n" * 3)
    Path("b.ldac.vocab").write_text("moon\nstars\nsoup\nsalt\n")
    assert len(train("b.ldac", "--from=old")[0].theta) == 6


def test_another_algorithm_lets_go_of_what_it_cannot_take(train):
    Path("beta.txt").write_text("moon 5")
    flags = ["--prevalence=team", "--seed-words={sky: moon}", "--beta-file=beta.txt", "--runs=2"]
    train(write_table("a.csv", 0, "id,team,text"), *flags, *QUICK, output="old")
    new, _ = train("a.csv", "--from=old", "-a", "plsa")
    assert new.config.model == Config().changed({"topics": 2, "algorithm": "plsa"}).model
    assert new.config.training == Config().training


def test_a_given_setting_beats_an_inherited_rival(train):
    train(write_table("a.csv", 0, "id,team,text"), "--fixed-priors", *QUICK, output="old")
    new, _ = train("a.csv", "--from=old", "--prevalence=team")
    assert not new.config.model.fixed_priors
    assert train("a.csv", "--from=new", "--fixed-priors", output="c")[0].prevalence is None


def test_seed_words_that_the_new_text_lacks_stop_nothing(train):
    train(write_lines("a.txt", 0), "--lines", "--seed-words={sky: orbit}", *QUICK, output="old")
    Path("b.txt").write_text("\n".join(answers(0)).replace("orbit", ""), "utf-8")
    assert "sky" in train("b.txt", "--from=old")[0].topics.labels


def test_each_can_be_turned_off(train, cli):
    flags = ["--lines", "--chunk=3", "--no-excerpts", "--fixed-priors", "--min-docs=1"]
    train(write_lines("a.txt", 0), *flags, *QUICK, output="old")
    off = ["--no-lines", "--set=input.chunk=null", "--excerpts", "--no-fixed-priors"]
    new, _ = train(write_folder("text", 50), "--from=old", *off, "--min-docs=2")
    assert (new.config.input, new.config.vocabulary) == (Config().input, Config().vocabulary)
    assert not new.config.model.fixed_priors
    assert "not both" in cli("train", "text", "--lines", "--no-lines", "-o", "x").err


def test_forgetting_lasts_through_updates_and_the_gate_through_nothing(train):
    train(write_lines("a.txt", 0), "--lines", *QUICK, "--min-documents=12", output="m")
    train(write_lines("b.txt", 20), "--update=m", "--forgetting=0.5", output="m")
    new, _ = train("-", "--update=m", stdin="moon comet", output="m")
    assert new.config.training.forgetting == 0.5
    assert train("a.txt", "--from=m")[0].config.training.forgetting == 0


def test_a_joined_table_stays_with_its_documents(train):
    rows = [f"{n}.txt,{'NS'[n % 2]}" for n in range(12)]
    Path("meta.csv").write_text("\n".join(["file,team", *rows]))
    flags = ["--metadata=meta.csv", "--metadata-id=file", "--prevalence=team"]
    train(write_folder("text", 0), *flags, *QUICK, output="old")
    assert train("text", "--from=old", *flags[:2], output="joined")[0].prevalence == "team"
    Path("meta.csv").unlink()
    for parent in ("old", "kept"):
        kept, _ = train("text", f"--from={parent}", "--force", output="kept")
        assert kept.prevalence == "team"
        assert list(kept.documents()) == list(topiccli.load("old").documents())
    for file in Path("text").iterdir():
        file.write_text(file.read_text() + " again")
    new, said = train("text", "--from=old")
    assert new.prevalence is None and "team" not in new.columns
    assert "--metadata" in said
    assert "--prevalence does not suit" in said


@pytest.mark.slow
@WAYS
@pytest.mark.parametrize("output", ["old", "new"])
def test_the_second_night_is_up_to_date(way, output, train):
    flags = ["--text-column=answer", "--prevalence=team", "--seed-words={sky: moon}", "--chunk=4"]
    train(write_table("a.csv", 0), *flags, "--extra-stopwords=stew", *QUICK, output="old")
    command = write_folder("text", 50), way, "old"
    assert "up to date" not in train(*command, output=output)[1]
    assert "up to date" in train(*command, output=output)[1]


@pytest.mark.parametrize("source", [["a.txt", "--lines", "-k", "auto"], ["store", "-k2"]])
def test_so_is_the_night_after_a_fresh_run(source, train):
    Path("a.txt").write_text("\n".join(answers(0, 40)), "utf-8")
    topiccli.prepare("a.txt", "store", lines=True, excerpts=False)
    command = *source, "--iterations=2", "--runs=1", "--from=new"
    assert "fresh run" in train(*command)[1]
    assert "up to date" in train(*command)[1]


@WAYS
@pytest.mark.parametrize("source", ["b.txt", "store"])
def test_a_private_model_stays_private(way, source, train):
    train(write_lines("a.txt", 0), "--lines", "--no-excerpts", *QUICK, output="old")
    topiccli.prepare(write_lines("b.txt", 50), "store", lines=True)
    new, _ = train(source, way, "old")
    assert not new.config.input.excerpts
    assert not [file for file in Path("new").iterdir() if b"comet caf" in file.read_bytes()]


def test_edit_reads_as_training_did_where_it_can(train, cli):
    train(write_table("a.csv", 0), "--text-column=answer", *QUICK, output="old")
    Path("a.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in answers(0)))
    for source in ("a.csv", "a.jsonl"):
        assert cli("edit", "old", source, "--drop-words=stew", "-o", source[2:]).code == 0


def test_python_inherits_and_names_keywords(train, caplog):
    flags = ["--text-column=answer", "--id-column=who", "--on-error=skip", "--max-count=2"]
    old, _ = train(write_table("a.csv", 0), *flags, "--no-excerpts", *QUICK, output="old")
    frame = pd.read_csv(write_table("b.csv", 50))
    with caplog.at_level(logging.INFO, "topiccli"):
        new = TopicModel().fit(frame, start_from=old)
    assert "id_column='who', excerpts=False, topics=2, max_count=2" in caplog.text
    assert (ids(new)[0], new.config.input.excerpts) == ("p50", False)
    assert ids(old.partial_fit(frame))[-1] == "p61"
    assert len(TopicModel().fit(answers(70), start_from=new).theta) == 12
    assert TopicModel(excerpts=True).fit(frame, start_from=new).config.input.excerpts


def test_partial_fit_keeps_a_keyword_that_beat_the_config(tmp_path):
    (tmp_path / "c.yaml").write_text("model: {topics: 5}")
    model = TopicModel(2, config=tmp_path / "c.yaml", iterations=3).fit(answers(0))
    assert model.partial_fit(answers(50)).theta.shape == (24, 2)
