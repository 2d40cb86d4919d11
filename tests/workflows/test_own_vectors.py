"""The user's own vectors, on their way from a file or an array to a store, a model and new text."""

import shutil
import stat
from pathlib import Path

import numpy as np
import pytest

import topiccli
from tests.corpora import files_of
from tests.systems import needs_modes
from topiccli import TopicModel
from topiccli.corpus.corpus import open_store
from topiccli.corpus.vectors.compact import compact, unit_rows
from topiccli.model.model import load
from topiccli.workflows.reading import read_batches

SUBJECTS = ["moon star comet night orbit", "soup salt onion pan heat", "goal team ball match cup"]
TEXTS = [f"{SUBJECTS[n % 3]} {SUBJECTS[n % 3].split()[n % 5]} {n}" for n in range(30)]
VECTORS = np.eye(8)[np.arange(30) % 3] + np.random.default_rng(0).normal(0, 0.1, (30, 8))
QUICK = ["-k", 3, "--iterations", 3, "--runs", 1]


def write(name, texts=TEXTS, vectors=VECTORS):
    rows = (f"d{text.split()[-1] if text else ''},{text}\n" for text in texts)
    Path(f"{name}.csv").write_text("id,text\n" + "".join(rows), "utf-8")
    np.save(f"{name}.npy", vectors)
    return [f"{name}.csv", "--embeddings", f"{name}.npy"]


@pytest.fixture
def model(cli):
    assert cli("train", *write("all"), "-o", "model", *QUICK).code == 0
    return load("model")


def test_a_compact_row_keeps_its_direction_and_is_its_own_compact_form():
    vectors = np.random.default_rng(1).normal(size=(50, 3072))
    kept = compact(vectors)
    cosines = (unit_rows(kept) * vectors).sum(axis=1) / np.linalg.norm(vectors, axis=1)
    assert cosines.min() > 0.9999
    assert np.array_equal(compact(kept), kept)
    assert np.array_equal(compact(vectors * 2.0**900), kept)
    assert not unit_rows(compact(np.zeros((1, 4)))).any()


def test_a_store_has_the_same_bytes_from_any_path_or_layout(cli):
    assert cli("prepare", *write("all", ["", *TEXTS[1:]]), "-o", "one").code == 0
    np.save("other.npy", np.asfortranarray(VECTORS.astype(">f8")))
    assert cli("prepare", "all.csv", "--embeddings", "other.npy", "-o", "two").code == 0
    topiccli.prepare("all.csv", "three", embeddings=VECTORS)
    assert files_of(Path("one")) == files_of(Path("two")) == files_of(Path("three"))
    documents = open_store("one").documents
    assert np.array_equal(documents.vectors[1:], compact(VECTORS[1:]))
    assert documents.has_vector.tolist() == [False] + [True] * 29


def test_a_run_is_up_to_date_by_the_content_of_the_file(cli, model):
    shutil.copy("all.npy", "moved.npy")
    again = ["train", "all.csv", "--embeddings", "moved.npy", "-o", "model", *QUICK]
    assert "up to date" in cli(*again).err
    np.save("moved.npy", VECTORS[::-1])
    assert "up to date" not in cli(*again).err
    assert np.array_equal(load("model").documents.vectors, compact(VECTORS[::-1]))


def save_pickled(path):
    np.save(path, np.array([{"a": 1}] * 30), allow_pickle=True)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda path: np.save(path, VECTORS[1:]), "29 rows, and the input has 30 documents"),
        (lambda path: np.save(path, VECTORS[[0, *range(30)]]), "31 rows"),
        (lambda path: np.save(path, np.where(np.eye(30, 8, -7), np.nan, VECTORS)), "NaN.* row 7"),
        (lambda path: np.save(path, VECTORS[:, 0]), r"shape \(30,\)"),
        (lambda path: np.save(path, VECTORS.astype(str)), "real numbers"),
        (save_pickled, "pickled"),
        (lambda path: path.write_bytes(Path("all.npy").read_bytes()[:-9]), "not a whole .npy"),
        (lambda path: path.write_bytes(b""), "not a whole .npy"),
        (lambda path: None, "No such file"),
    ],
)
def test_a_bad_file_is_refused_and_nothing_is_written(cli, spoil, said):
    write("all")
    spoil(Path("bad.npy"))
    with pytest.raises(topiccli.TopiccliError, match=said):
        topiccli.prepare("all.csv", "store", embeddings="bad.npy")
    assert not Path("store").exists()


def test_what_cannot_use_vectors_refuses_them(cli):
    given = write("all")
    assert "no effect on plsa" in cli("train", *given, "-o", "m", "-a", "plsa").err
    assert "passages" in cli("train", *given, "-o", "m", "--chunk", 3).err
    cli("prepare", *given, "-o", "store")
    assert "--embeddings none" in cli("train", "store", "-o", "m", "-a", "plsa").err
    assert cli("train", "store", "-o", "m", "-k", 3, "-a", "plsa", "--embeddings", "none").code == 0
    assert load("m").documents.vectors is None
    assert "no embeddings" in cli("infer", "m", *given).err


def test_a_store_hands_its_vectors_on_or_takes_others(cli, model):
    cli("prepare", *write("all"), "-o", "with")
    cli("prepare", "all.csv", "-o", "without")
    assert cli("train", "with", "-o", "a", *QUICK).code == 0
    assert cli("train", "without", "--embeddings", "all.npy", "-o", "b", *QUICK).code == 0
    for name in "ab":
        assert np.array_equal(load(name).documents.vectors, compact(VECTORS))
        assert np.array_equal(load(name).theta, model.theta)
    assert cli("infer", "model", "with").out == cli("infer", "model", *write("all")).out
    assert "has no vectors" in cli("infer", "model", "without").err


def test_new_text_needs_vectors_like_the_model_s(cli, model):
    new = write("new", TEXTS[:4], VECTORS[:4])
    (batch,) = read_batches(model.vectorizer, ["new.csv"], {"embeddings": "new.npy"})
    assert np.array_equal(batch.vectors, compact(VECTORS[:4]))
    assert cli("infer", "model", *new, "--keep-columns").code == 0
    assert cli("infer", "model", "-", *new[1:], "--lines", stdin="\n".join(TEXTS[:4])).code == 0
    assert "--embeddings FILE.npy" in cli("infer", "model", "new.csv").err
    code, out, said = cli("infer", "model", "new.csv", "--embeddings", "all.npy")
    assert (code, out, "30 rows" in said) == (2, "", True)
    assert "5 dimensions" in cli("infer", "model", *write("new", TEXTS, VECTORS[:, :5])).err
    assert cli("edit", "model", "all.csv", "--merge", "0,1", "-o", "edited").code == 0
    assert np.array_equal(load("edited").documents.vectors, compact(VECTORS))


def test_an_update_adds_the_vectors_of_the_new_rows(cli):
    cli("train", *write("old", TEXTS[:20], VECTORS[:20]), "-o", "model", "--dedupe", *QUICK)
    new = write("new", TEXTS[10:], VECTORS[10:])
    for way in ("--update", "--from"):
        assert "FILE.npy" in cli("train", "new.csv", way, "model", "-o", "next").err
    assert cli("train", *new, "--update", "model", "-o", "next").code == 0
    assert np.array_equal(load("next").documents.vectors, compact(VECTORS))


def test_the_file_is_an_input_like_any_other(cli, model):
    assert "is an input" in cli("infer", "model", *write("all"), "-o", "all.npy").err


@needs_modes
def test_a_private_file_gives_a_private_store(cli):
    write("all")
    Path("all.npy").chmod(0o600)
    cli("prepare", "all.csv", "--embeddings", "all.npy", "-o", "store")
    assert stat.S_IMODE(Path("store").stat().st_mode) == 0o700


def test_python_takes_an_array_wherever_it_takes_text():
    model = TopicModel(3, iterations=3, runs=1).fit(TEXTS[:20], embeddings=VECTORS[:20])
    by_keyword = TopicModel(3, iterations=3, runs=1, embeddings=VECTORS[:20].tolist())
    assert np.array_equal(by_keyword.fit_transform(TEXTS[:20]), model.theta)
    model.partial_fit(TEXTS[20:], embeddings=VECTORS[20:])
    assert np.array_equal(model.model_.documents.vectors, compact(VECTORS))
    assert model.transform(TEXTS[:2], embeddings=VECTORS[:2]).shape == (2, 3)
    assert len(model.infer(TEXTS[:2], embeddings=VECTORS[:2])) == 2
    assert model.score(TEXTS, embeddings=VECTORS) < 0
    assert len(model.edit(TEXTS, embeddings=VECTORS, merge=[0, 1]).topics) == 2
    with pytest.raises(topiccli.TopiccliError, match="own vectors"):
        model.transform(TEXTS[:2])


LANGUAGES = {
    "en": ["the moon is in the night sky", "the soup is in the pan with salt"],
    "de": ["der Mond ist an dem Himmel", "die Suppe ist in der Pfanne mit Salz"],
    "ru": ["луна на небе и она светит", "суп в кастрюле и он с солью"],
}


@pytest.mark.slow
@pytest.mark.parametrize("way", ["text", "store", "update"])
def test_a_topic_shows_its_words_in_each_language(cli, way):
    texts = [f"{LANGUAGES[code][n % 2]} {code}{n}" for code in LANGUAGES for n in range(10)]
    given = write("all", texts, np.eye(8)[np.arange(30) % 2] + VECTORS / 20)
    if way == "store":
        cli("prepare", "all.csv", "-o", "store")
        given[0] = "store"
    else:
        given.append("--no-excerpts")
    assert cli("train", *given, "-k", 2, "-o", "model").code == 0
    if way == "update":
        new = write("new", [f"der Mond und der Stern x{n}" for n in range(2)], np.eye(8)[[0, 0]])
        assert cli("train", *new, "--update", "model", "-o", "model").code == 0

    model = topiccli.load("model")
    assert "der" not in model.vocabulary
    shown = cli("topics", "model").out
    assert "de: mond, himmel" in shown and "der," not in shown
    assert "en: moon, night, sky" in shown
    assert ("stern" in shown) == (way == "update")
    by_topic = [set(record["words"]) for record in model.top_words(3, wide=True)]
    of_sky = [{"moon", "night", "sky"}, {"mond", "himmel"}, {"луна", "небе", "светит"}]
    assert any(all(words & own for own in of_sky) for words in by_topic)
