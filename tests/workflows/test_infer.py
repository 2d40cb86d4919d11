import csv
import io
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import topiccli
from topiccli.workflows.infer import pages

PETS, BANKS = "cat dog hamster parrot", "bank loan credit interest"
NEW = "cat dog dog\n\nzebra okapi\ncat zebra\ncat\nloan loan bank credit parrot cat\nthe\n"


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("infer")
    (folder / "train.txt").write_text(f"{PETS} {PETS}\n" * 12 + f"{BANKS} {BANKS}\n" * 8)
    settings = {"lines": True, "topics": 2, "max_share": 1.0, "fixed_priors": True}
    topiccli.train(folder / "train.txt", folder / "lda", alpha=[0.2, 0.2], **settings)
    del settings["fixed_priors"]
    topiccli.train(folder / "train.txt", folder / "plsa", algorithm="plsa", **settings)
    return folder


@pytest.fixture
def model(models):
    return models / "lda"


def table(result):
    assert result.code == 0, result.err
    return list(csv.DictReader(io.StringIO(result.out)))


def inferred(cli, model, *options, text=NEW):
    return table(cli("infer", model, "-", "--lines", *options, stdin=text))


def theta_of(row):
    return [row["topic_0"], row["topic_1"]]


@pytest.mark.parametrize("algorithm", ["lda", "plsa"])
def test_one_row_for_each_document_with_its_status(cli, models, algorithm):
    rows = inferred(cli, models / algorithm)
    assert ",".join(rows[0]) == "id,status,tokens,known_tokens,top_topic,topic_0,topic_1,fit"
    assert [",".join([*row.values()][:5]) for row in rows] == [
        "stdin:1,ok,3,3,0",
        "stdin:2,empty,0,0,",
        "stdin:3,unknown_words,2,0,",
        "stdin:4,no_fit,2,1,",
        "stdin:5,ok,1,1,0",
        "stdin:6,no_fit,6,6,",
        "stdin:7,empty,0,0,",
    ]
    assert theta_of(rows[1]) == theta_of(rows[2]) == ["", ""]
    assert theta_of(rows[3]) == theta_of(rows[4])


def test_the_summary_counts_what_was_not_placed_and_quiet_hides_it(cli, model):
    summary = cli("infer", model, "-", "--lines", stdin=NEW).err
    assert "7 documents, 2 empty, 1 with no known word, 2 with no topic that fits." in summary
    assert "The model knows 79%" in summary
    assert cli("infer", model, "-", "--lines", "-q", stdin=NEW).err == ""


def test_a_row_does_not_depend_on_its_batch_or_the_threads(cli, model, monkeypatch):
    options = ["--explain", "--predict", 3, "--similar", 3]
    together = inferred(cli, model, *options, "--threads", 2)
    monkeypatch.setattr(pages, "BATCH_CELLS", 1)
    assert inferred(cli, model, *options, "--threads", 1) == together


def test_a_store_is_matched_by_spelling(cli, model, tmp_path):
    (tmp_path / "new.txt").write_text("loan ant bee\nyak cat elk emu gnu\n")
    cli("prepare", "new.txt", "--lines", "--min-docs", 1, "-o", "store")
    assert len((tmp_path / "store/vocabulary.txt").read_text().split()) == 8
    rows = table(cli("infer", model, "store"))
    assert rows == table(cli("infer", model, "new.txt", "--lines"))
    assert [float(row["topic_1"]) > 0.5 for row in rows] == [True, False]


def test_tiny_priors_give_rows_that_sum_to_one_as_printed(cli):
    text = "cat dog\ndog bird\nbank loan\nloan rate\ncat rate\n"
    options = ["-k", 3, "--alpha", 0.0001, "--beta", 0.0001, "--fixed-priors", "--min-docs", 1]
    assert cli("train", "-", "--lines", *options, "-o", "m", stdin=text).code == 0
    rows = inferred(cli, "m", text=text)
    assert [sum(Decimal(row[f"topic_{k}"]) for k in range(3)) for row in rows] == [1] * 5


def test_the_extras_in_csv_and_json(cli, model):
    options = ["--top", 1, "--explain", "--predict", 2, "--similar", 99]
    rows = inferred(cli, model, *options)
    mixed, empty = rows[5], rows[1]
    assert "topic_0" not in mixed
    assert mixed["top_1_topic"] == "1"
    assert float(mixed["top_1_share"]) == pytest.approx(4.2 / 6.4, abs=0.01)
    assert [mixed[f"explain_{n}_words"] for n in (1, 2)] == ["loan, bank, credit", "cat, parrot"]
    assert {mixed["predict_1_word"], mixed["predict_2_word"]} < set(BANKS.split())
    assert int(mixed["similar_1_id"].removeprefix("train.txt:")) > 12
    assert list(mixed)[-2] == "similar_20_similarity"
    assert set([*empty.values()][4:-1]) == {""}

    result = cli("infer", model, "-", "--lines", *options, "--format", "json", stdin=NEW)
    records = json.loads(result.out)["documents"]
    assert records[5]["explain"][1] == {"topic": 0, "words": ["cat", "parrot"]}
    assert records[5]["top"] == [{"topic": 1, "share": float(mixed["top_1_share"])}]
    assert (records[1]["top_topic"], records[1]["similar"]) == (None, [])


def test_names_come_after_the_fixed_columns(cli, model, tmp_path):
    shutil.copytree(model, tmp_path / "m")
    (tmp_path / "m/names.txt").write_text("0: =Pets\n")
    rows = inferred(cli, "m")
    assert list(rows[0])[-4:] == ["topic_0", "topic_1", "top_label", "fit"]
    assert [row["top_label"] for row in rows[:2]] == ["'=Pets", ""]
    for format in ("table", "markdown"):
        shown = cli("infer", "m", "-", "--lines", "--explain", "--format", format, stdin=NEW).out
        assert "94% #0 =Pets ← dog, cat" in shown
        assert "(unknown_words)" in shown


def test_a_failure_prints_no_header_and_keeps_earlier_output(cli, model, tmp_path):
    assert cli("infer", model, "missing.txt")[:2] == (2, "")
    (tmp_path / "old.csv").write_text("text\ncat\n")
    (tmp_path / "bad.txt").write_bytes(b"cat \xff")
    assert cli("infer", model, "bad.txt", "-o", "old.csv").code == 2
    assert "is an input" in cli("infer", model, "old.csv", "-o", "old.csv").err
    assert (tmp_path / "old.csv").read_text() == "text\ncat\n"


def test_the_output_is_not_read_as_input(cli, model, tmp_path):
    (tmp_path / "new").mkdir()
    (tmp_path / "new/a.txt").write_text("cat")
    for _ in range(2):
        assert cli("infer", model, "new", "-o", "new/theta.csv").code == 0
        assert len((tmp_path / "new/theta.csv").read_text().splitlines()) == 2


@pytest.mark.slow
def test_a_row_leaves_while_the_pipe_is_open_and_a_closed_pipe_ends_quietly(model):
    command = [sys.executable, "-m", "topiccli", "infer", model, "-", "--lines"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, bufsize=0, **pipes) as process, ThreadPoolExecutor() as reader:
        try:
            process.stdin.write(b"cat\n")
            lines = [reader.submit(process.stdout.readline).result(120) for _ in range(2)]
            assert lines[1].startswith(b"stdin:1,ok,1,1,0,")
            process.stdout.close()
        finally:
            process.stdin.write(b"dog\n")
            process.stdin.close()
        assert process.wait() == 0
        assert b"Error" not in process.stderr.read()


def test_the_python_api_gives_the_commands_rows(cli, model, tmp_path):
    (tmp_path / "new.txt").write_text(NEW)
    results = list(topiccli.infer(topiccli.load(model), tmp_path / "new.txt", lines=True))
    assert [result[1:5] for result in results[2:4]] == [
        ("unknown_words", 2, 0, None),
        ("no_fit", 2, 1, None),
    ]
    for result, row in zip(results, inferred(cli, model), strict=True):
        printed = theta_of(row) if result.has_shares else [0.5, 0.5]
        np.testing.assert_allclose(result.theta, np.array(printed, float), atol=1e-7)


@pytest.mark.parametrize("keep_columns", [False, True])
def test_a_document_with_no_known_word_has_no_shares_in_any_table(cli, model, keep_columns):
    texts, fitted = ["cat dog", "the", "zebra"], topiccli.load(model)
    command = ["infer", model, "-", "--lines", *(["--keep-columns"] if keep_columns else [])]
    for name in ("t.csv", "t.json", "t.xlsx"):
        assert cli(*command, "-o", name, stdin="\n".join(texts)).code == 0
    tables = [
        pd.read_csv("t.csv"),
        pd.DataFrame(json.loads(Path("t.json").read_text())["documents"]),
        pd.read_excel("t.xlsx", engine="openpyxl"),
        pd.DataFrame(fitted.infer(texts, keep_columns=keep_columns)),
    ]
    theta = fitted.transform(texts)
    assert theta[1:].tolist() == [[0.5, 0.5]] * 2
    for found in tables:
        shares = found[["topic_0", "topic_1"]]
        assert shares.count().tolist() == [1, 1] and len(shares) == 3
        assert shares.mean().tolist() == pytest.approx(theta[0].tolist(), abs=1e-7)


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["lda", "plsa", "lda-vb", "lda-online"])
def test_the_training_text_comes_back_close_to_theta(sample, tmp_path, algorithm):
    model = topiccli.train(sample / "en", tmp_path / "m", topics=6, algorithm=algorithm)
    again = np.array([result.theta for result in topiccli.infer(model, sample / "en")])
    assert np.abs(again - model.theta).sum(axis=1).max() / 2 < 0.05


@pytest.mark.slow
def test_a_cluster_gives_the_same_bytes(cli, model, tmp_path, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(pages, "BATCH_CELLS", 256)
    shutil.copytree(model, tmp_path / "m")
    (tmp_path / "m/names.txt").write_text("0: Pets\n")
    (tmp_path / "new.txt").write_text(NEW * 20)
    command = ["infer", "m", "new.txt", "--lines", "--explain", "--similar", 2]
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        remote = cli(*command, "--scheduler", cluster.scheduler_address)
        piped = cli("infer", "m", "-", "--scheduler", cluster.scheduler_address)
    assert len(table(remote)) == 140
    assert remote.out == cli(*command).out
    assert piped[:2] == (2, "")
