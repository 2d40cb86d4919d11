import json
import shutil
from functools import partial

import numpy as np
import pandas as pd
import pytest

import topiccli
from tests.handmade import topics_of, write_model
from topiccli.corpus.corpus import open_store
from topiccli.present.writers import exports
from topiccli.storage.blobs import blocks_of

COLUMNS = [f"topic_{topic}" for topic in range(6)]


@pytest.fixture
def model(cli, sample_model, tmp_path, monkeypatch):
    monkeypatch.setattr(exports, "blocks_of", partial(blocks_of, cells=100))
    shutil.copytree(sample_model, "model")
    (tmp_path / "model/names.txt").write_text("2: 石油, prices\n", "utf-8")
    return topiccli.load("model")


@pytest.fixture
def top_words(cli, model):
    listed = json.loads(cli("topics", "model", "--top", 20, "--format", "json").out)["topics"]
    return [[entry["word"] for entry in topic["words"]] for topic in listed]


def read(path, **options):
    return pd.read_csv(path, keep_default_na=False, **options)


def test_wide_tables_load_in_pandas(cli, model):
    assert cli("export", "model", "-o", "out").code == 0
    theta, phi = read("out/theta.csv"), read("out/phi.csv", index_col="word")
    assert list(theta) == ["id", "tokens", "folder", *COLUMNS, "fit"]
    assert list(theta["id"]) == [row[0] for row in model.documents()]
    assert theta[COLUMNS].to_numpy() == pytest.approx(model.theta, abs=1e-6)
    assert list(phi.index) == model.vocabulary
    assert pytest.approx(model.phi, rel=1e-6) == phi[COLUMNS].to_numpy().T
    assert read("out/topics.csv")["label"][2] == "石油, prices"


def test_long_tables_pivot_to_the_wide_ones(cli, model):
    cli("export", "model", "-o", "wide")
    cli("export", "model", "--format", "LONG", "-o", "long")
    for name, key, value in (("theta", "id", "share"), ("phi", "word", "probability")):
        wide, long = read(f"wide/{name}.csv", index_col=key), read(f"long/{name}.csv")
        pivoted = long.pivot(index=key, columns="topic", values=value).loc[wide.index]
        assert (pivoted.to_numpy() == wide[COLUMNS].to_numpy()).all()
        assert set(long[long["topic"] == 2]["label"]) == {"石油, prices"}


@pytest.mark.parametrize("format", ["csv", "excel", "long", "xlsx"])
def test_an_empty_document_has_no_shares_to_pull_a_mean(cli, tmp_path, format):
    documents = [("a", 4, [1, 0]), ("b", 0, [0.5, 0.5]), ("c", 2, [0.75, 0.25])]
    write_model(tmp_path / "m", topics_of({"oil": 5}, {"corn": 1}), documents)
    assert cli("export", "m", "--format", format, "-o", "out").code == 0
    if format == "xlsx":
        theta = pd.read_excel("out/tables.xlsx", "theta", engine="openpyxl")
    else:
        theta = pd.read_csv("out/theta.csv")
    shares = theta.query("topic == 0")["share"] if format == "long" else theta["topic_0"]
    assert shares.isna().tolist() == [False, True, False]
    assert shares.mean() == 0.875


def test_excel_gets_a_mark_names_and_no_formulas(cli, tmp_path):
    topics = topics_of({"银行": 5, "=cmd": 1}, {"corn": 4}, labels=["金融", ""])
    write_model(tmp_path / "model", topics, [("@报告.txt", 6, [0.75, 0.25], "+x")], ["desk"])
    assert cli("export", "model", "--format", "excel", "-o", "out", "-q") == (0, "", "")
    theta, phi = ((tmp_path / f"out/{name}.csv").read_text("utf-8") for name in ("theta", "phi"))
    assert theta == (
        "\ufeffid,tokens,desk,topic_0 金融,topic_1,fit\n'@报告.txt,6,'+x,0.75000000,0.25000000,\n"
    )
    assert [line.split(",")[0] for line in phi.split("\n")[:3]] == ["\ufeffword", "银行", "'=cmd"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_pyldavis_keeps_the_topics_in_order(cli, model, top_words):
    import pyLDAvis

    assert cli("export", "model", "-o", "vis.npz").code == 0
    prepared = pyLDAvis.prepare(**np.load("vis.npz"), sort_topics=False, n_jobs=1)
    for topic, words in enumerate(top_words):
        terms = prepared.topic_info.query(f"Category == 'Topic{topic + 1}'")
        assert terms.nlargest(1, "logprob", keep="all")["Term"].isin([words[0]]).any()
    shares = prepared.topic_coordinates["Freq"].to_numpy() / 100
    assert shares == pytest.approx(model.topics.shares, abs=0.01)


def test_gensim_takes_phi_with_the_topic_numbers(cli, model, top_words):
    from gensim.models import LdaModel

    cli("export", "model", "-o", "out")
    phi = read("out/phi.csv", index_col="word")
    peer = LdaModel(num_topics=6, id2word=dict(enumerate(phi.index)), random_state=0)
    peer.state.sstats[:] = 1e4 * phi.to_numpy().T
    peer.sync_state()
    for topic, words in enumerate(top_words):
        document = [(phi.index.get_loc(word), 1) for word in words]
        assert max(peer[document], key=lambda pair: pair[1])[0] == topic


def test_mallet_layouts(cli, model, top_words):
    cli("export", "model", "--format", "mallet", "-o", "out")
    keys, rows = (read(f"out/{n}.txt", sep="\t", header=None) for n in ("topic-keys", "doc-topics"))
    assert list(keys[0]) == list(range(6)) and [words.split() for words in keys[2]] == top_words
    assert keys[1].to_numpy() == pytest.approx(model.topics.alpha, abs=1e-5)
    assert list(zip(rows[0], rows[1], strict=True)) == list(
        enumerate(r[0] for r in model.documents())
    )
    assert rows.iloc[:, 2:].to_numpy() == pytest.approx(model.theta, abs=1e-6)


@pytest.mark.parametrize(
    ("arguments", "path", "reader"),
    [
        (("-o", "out"), "out/counts.uci", "UciCorpus"),
        (("-o", "out", "--format", "ldac"), "out/counts.ldac", "BleiCorpus"),
        (("-o", "new/corpus.mm"), "new/corpus.mm", "MmCorpus"),
    ],
)
def test_a_store_loads_in_gensim(cli, sample, tmp_path, arguments, path, reader):
    from gensim import corpora

    store = topiccli.prepare(sample / "zh", "store")
    assert cli("export", "store", *arguments).code == 0
    counts = open_store(store).counts
    rows = (counts.rows(d, d + 1) for d in range(counts.documents))
    expected = [list(zip(row.words, row.counts, strict=True)) for row in rows]
    assert list(getattr(corpora, reader)(path)) == expected
    assert (tmp_path / f"{path}.vocab").read_text("utf-8").split() == store.vocabulary


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("-o", "out", "--format", "uci"), "is a model"),
        (("-o", "theta.csv"), "Name a folder"),
        (("-o", "model"), "another folder"),
        (("-o", "model/names.txt/out"), "cannot use it as a folder"),
    ],
)
def test_a_wrong_request_writes_nothing(cli, model, tmp_path, arguments, cause):
    before = sorted(tmp_path.rglob("*"))
    code, _, err = cli("export", "model", *arguments)
    assert code == 2 and cause in err
    assert sorted(tmp_path.rglob("*")) == before


def test_a_failed_export_keeps_the_earlier_one(cli, model, tmp_path):
    cli("export", "model", "--format", "long", "-o", "out")
    before = {file: file.read_bytes() for file in (tmp_path / "out").iterdir()}
    theta = tmp_path / "model/theta.npy"
    theta.write_bytes(theta.read_bytes()[:-4] + b"oops")
    assert cli("export", "model", "-o", "out").code == 2
    assert {file: file.read_bytes() for file in (tmp_path / "out").iterdir()} == before


def test_mallet_keeps_a_word_with_a_space_whole(cli, tmp_path):
    write_model(tmp_path / "m", topics_of({"new york": 3, "city": 2}), [("a", 5, [1.0])])
    assert cli("export", "m", "--format", "mallet", "-o", "out").code == 0
    assert (tmp_path / "out/topic-keys.txt").read_text().split()[2:] == ["new_york", "city"]
