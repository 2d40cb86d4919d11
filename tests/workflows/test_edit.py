import json
import shlex
import shutil

import numpy as np
import pytest

import topiccli
from tests.corpora import AS_IS, files_of, planted, write_lines
from tests.systems import WINDOWS
from topiccli.analysis.quality.diagnostics import Flag
from topiccli.analysis.quality.repairs import repairs
from topiccli.analysis.topics.matching import similarities
from topiccli.corpus.alignment import align
from topiccli.present.tables.edits import edit_command

ALGORITHMS = ["lda", "plsa", "lda-vb", "lda-online"]
TOPICS = 8


def keys(model):
    return model.model_.vectorizer.keys


def text_of(path, documents=500, seed=0):
    return write_lines(path, planted(documents, topics=TOPICS, seed=seed))


def cosines(old, new):
    old, new = topiccli.load(old).model_, topiccli.load(new).model_
    return similarities(old.topics, new.topics, align(old.vectorizer, new.vectorizer))


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("edit")
    text_of(folder / "text.txt")
    for name in ALGORITHMS:
        topiccli.train(folder / "text.txt", folder / name, topics=TOPICS, algorithm=name, **AS_IS)
    return folder


@pytest.fixture
def edit(cli, made):
    shutil.copytree(made, ".", dirs_exist_ok=True)

    def run(line, code=0):
        result = cli("edit", *shlex.split(line))
        assert result.code == code, result.err
        return result

    return run


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_split_undoes_a_merge(edit, algorithm):
    edit(f"{algorithm} text.txt --merge 1,7 -o merged")
    edit("merged text.txt --split 1 -o parted")
    alike = cosines(algorithm, "parted")
    assert alike.max(axis=1).min() > 0.98
    assert alike.argmax(axis=1).tolist() in ([*range(8)], [0, 7, 2, 3, 4, 5, 6, 1])


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_edits_combine_and_the_rest_holds_still(edit, cli, algorithm):
    old = topiccli.load(algorithm)
    word = old.top_words(1)[7]["word"]
    (old.path / "names.txt").write_text("7: Last\n0: Gone\n3: Part\n")
    flags = f"--merge 1,3 --split 4 --drop 0 --drop-words {word} --name 2=Treaties"
    shown = edit(f"{algorithm} text.txt {flags} -o new").out
    assert [line.split()[:3] for line in shown.splitlines()[2:4]] == [
        ["0", "dropped", "Gone"],
        ["1", "1", "merged"],
    ]
    new = topiccli.load("new")
    labels = new.model_.given_names
    assert labels == ["", "Part", "Treaties", "Last", "", "", ""]
    kept = [old.vocabulary.index(each) for each in new.vocabulary]
    for before, after in {2: 2, 5: 5, 6: 6, 7: 3}.items():
        a, b = old.phi[before, kept], new.phi[after]
        assert a @ b / np.linalg.norm(a) / np.linalg.norm(b) >= 0.95

    # θ, φ and the priors agree.
    texts = (old.path.parent / "text.txt").read_text().splitlines()
    assert np.abs(new.transform(texts) - new.theta).sum(axis=1).mean() < 0.25
    tokens = new.model_.documents.tokens
    assert np.allclose(tokens @ new.theta / tokens.sum(), new.topics.shares, atol=0.02)
    assert word not in new.vocabulary and tokens.sum() == new.model_.sizes["tokens"]
    assert {"word": word, "reason": "drop_words"}.items() <= new.removed()[-1].items()
    for command in ("verify new", "evaluate new text.txt --lines", "report new -o new.html"):
        assert cli(*command.split()).code == 0


def test_it_is_on_record_with_the_same_bytes_however_it_is_asked(edit, tmp_path):
    topiccli.prepare("text.txt", "store", **AS_IS)
    edit("lda text.txt --merge 3,1 --split 4 --drop-words w1,w2 -o a")
    edit("lda store --drop-words w2 --split 4 --merge '1, 3' --drop-words w1 -o b")
    parent = topiccli.load("lda")
    texts = (tmp_path / "text.txt").read_text().splitlines()
    parent.edit(texts, merge=[1, 3], split=4, drop_words=["w1", "w2"]).save("c")
    edit("lda text.txt --merge 1,3 --split 4 --drop-words w1,w2 -o lda")
    first, *others = (files_of(tmp_path / name) for name in ("a", "b", "c", "lda"))
    assert all(other == first for other in others)
    (record,) = json.loads(first["manifest.json"])["details"]["edits"]
    assert record["parent"] == parent.model_.manifest.fingerprint
    assert record["edits"] == {
        "merges": [[1, 3]],
        "splits": [4],
        "drops": [],
        "words": ["w1", "w2"],
        "names": {},
    }


def test_a_name_needs_no_text_and_changes_no_number(edit, tmp_path):
    edit("lda --name '2=Trade, tariffs = taxes' -o named")
    old, new = files_of(tmp_path / "lda"), files_of(tmp_path / "named")
    assert {name for name in new if new[name] != old[name]} == {
        "manifest.json",
        "topics.csv",
        "topics.md",
    }
    assert topiccli.load("named").topics.labels[2] == "Trade, tariffs = taxes"


@pytest.mark.slow
@pytest.mark.parametrize("flag", ["start_from", "update"])
def test_the_repair_lasts_five_nights(edit, tmp_path, flag):
    word = topiccli.load("lda").top_words(1)[0]["word"]
    edit(f"lda text.txt --merge 1,3 --split 5 --drop 7 --drop-words {word} --name 0=Kept -o new")
    shutil.copytree("new", "nightly")
    files = ["text.txt"]
    for night in range(1, 6):
        files.append(text_of(tmp_path / f"{night}.txt", 100, night))
        inputs = files if flag == "start_from" else files[-1]
        model = topiccli.train(inputs, "nightly", topics=TOPICS, lines=True, **{flag: "nightly"})
    alike = cosines("new", "nightly")
    assert alike.argmax(axis=1).tolist() == [*range(7)] and alike.diagonal().min() > 0.9
    assert word not in model.vocabulary and model.topics.labels[0] == "Kept"
    assert len(model.model_.manifest.details["edits"]) == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("text.txt --drop 8", "has topics 0 to 7"),
        ("text.txt --split -1", "has topics 0 to 7"),
        ("text.txt --merge 2,2", "two or more"),
        ("text.txt --merge 1,2 --drop 2", "more than one"),
        ("text.txt --drop 0,1,2,3,4,5,6,7", "no topic"),
        ("text.txt --drop 1 --name 1=A", "also dropped"),
        ("text.txt --merge 1,2 --name 1=A --name 2=B", "two names"),
        ("text.txt --drop-words zebra", "not among the words"),
        ("text.txt", "Give an edit"),
        ("--name Treaties", "2=Treaties"),
        ("--split 1", "need the text"),
        ("other.txt --split 1", "lacks 500 documents"),
        ("text.txt other.txt --split 1", "20 other documents"),
    ],
)
def test_a_bad_edit_changes_nothing(edit, tmp_path, line, cause):
    text_of(tmp_path / "other.txt", 20, 9)
    before = files_of(tmp_path / "lda")
    assert cause in edit(f"lda {line} -o lda", 2).err
    assert files_of(tmp_path / "lda") == before


@pytest.mark.slow
def test_from_inherits_the_settings_for_words(cli, sample, tmp_path):
    (tmp_path / "stop.txt").write_text("bank\n")
    (tmp_path / "own.txt").write_text("interest rate\n")
    lists = {"stopwords": "stop.txt", "user_words": "own.txt", "extra_stopwords": "butter"}
    quick = {"topics": 3, "iterations": 5}
    base = topiccli.train(sample / "en", "base", stem="en", min_docs=3, **lists, **quick)
    (tmp_path / "stop.txt").unlink()
    (tmp_path / "own.txt").unlink()
    assert keys(topiccli.train(sample / "en", "a", start_from=base, **quick)) == keys(base)
    other = topiccli.train(sample / "en", "b", start_from=base, extra_stopwords="piano", **quick)
    assert set(keys(other)) ^ set(keys(base)) == {"butter", "piano"}
    plain = topiccli.train(sample / "en", "c", start_from=base, stem=None, **quick)
    assert keys(plain) == plain.vocabulary and "bank" not in keys(plain)


@pytest.mark.slow
def test_from_warns_when_a_name_no_longer_fits(edit, cli, tmp_path):
    edit("lda --name 0=Mine -o named")
    assert "drifted" not in cli("train", "text.txt", "--lines", "--from=named", "-o", "named").err
    table = planted(500, topics=TOPICS)
    table[:, [int(each["word"][1:]) for each in topiccli.load("lda").top_words()[:9]]] = 0
    write_lines(tmp_path / "changed.txt", table)
    warned = cli("train", "changed.txt", "--lines", "--from=named", "-o", "named").err
    assert "Topic 0 has drifted, and its name 'Mine'" in warned
    assert "so it is kept whole as" in cli("train", "text.txt", "--lines", "-k2", "-o", "named").err


def test_evaluate_suggests_the_edit_that_repairs(edit, cli, tmp_path):
    def suggestion(model):
        found = json.loads(cli("evaluate", model, "other.txt", "--lines", "--format=json").out)
        return found["suggested_edit"]

    text_of(tmp_path / "other.txt", 400, 9)
    assert suggestion("lda") is None
    edit("lda text.txt --merge 1,7 -o 'my model'")
    expected = "topiccli edit 'my model' text.txt --split 1 -o 'my model-edited'"
    assert suggestion("my model") == (expected.replace("'", '"') if WINDOWS else expected)
    edit(suggestion("my model").removeprefix("topiccli edit"))
    assert cosines("lda", "my model-edited").max(axis=1).min() > 0.98


def test_suggested_edits_do_not_contradict_each_other(edit):
    mixed, junk = Flag("mixed"), Flag("junk")
    flags = [[mixed], [Flag("duplicate", 0)], [Flag("duplicate", 1), junk], [junk, mixed]]
    flags += [[mixed], [Flag("background")], [Flag("tiny")], []]
    command = edit_command(topiccli.load("lda").model_, repairs(flags), ["text.txt"])
    words = " ".join(shlex.split(command))
    assert words.endswith("lda text.txt --merge 0,1,2 --split 4 --drop 3,6 -o lda-edited")
    edit(command.removeprefix("topiccli edit"))
