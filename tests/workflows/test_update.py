"""Building on what is known: --update, --from, seed words and a beta file."""

import shutil

import numpy as np
import pytest

import topiccli
from tests.corpora import AS_IS, files_of, planted, write_lines
from topiccli.analysis.topics.matching import similarities
from topiccli.analysis.topics.top_words import top_words
from topiccli.corpus.alignment import align
from topiccli.corpus.corpus import open_store
from topiccli.model.names import NAMES, RETIRED_NAMES
from topiccli.training.priors.parent import parent_counts

LDA = pytest.mark.parametrize("algorithm", ["lda", "lda-vb", "lda-online"])


def by_word(model, values):
    return dict(zip(model.vocabulary, values, strict=True))


def best_words(model, topic):
    return {model.vocabulary[word] for word in top_words(model.topics, topic, 10)}


def cosines(old, new):
    return similarities(
        old.topics, new.topics, align(old.model_.vectorizer, new.model_.vectorizer)
    ).diagonal()


@pytest.mark.slow
@LDA
def test_with_one_topic_an_update_equals_training_on_both(algorithm, tmp_path):
    first, second = (
        write_lines(tmp_path / "a", planted(20)),
        write_lines(tmp_path / "b", planted(30, seed=1)),
    )
    settings = {"topics": 1, "fixed_priors": True, "algorithm": algorithm, **AS_IS}
    old = topiccli.train(first, tmp_path / "old", **settings)
    new = topiccli.train(second, tmp_path / "new", update=old.path, lines=True)
    both = topiccli.train([first, second], tmp_path / "both", **settings)
    assert len(new.vocabulary) > len(old.vocabulary)
    assert by_word(new, new.phi[0]) == pytest.approx(by_word(both, both.phi[0]), rel=1e-4)
    assert new.topics.mass == pytest.approx(both.topics.mass, rel=1e-5)
    assert new.model_.manifest.sizes == both.model_.manifest.sizes
    assert new.theta.shape == (50, 1)


@pytest.mark.slow
@LDA
def test_a_growing_folder_is_learned_once(algorithm, sample, cli, tmp_path):
    shutil.copytree(sample / "en", "text", ignore=shutil.ignore_patterns("1*"))
    cli("train", "text", "-o", "m", "-k6", "-a", algorithm)
    old = topiccli.load("m")
    shutil.copytree(sample / "en", "text", dirs_exist_ok=True)
    code, _, err = cli("train", "text", "--update", "m", "-o", "m")
    new, files = topiccli.load("m"), files_of(tmp_path / "m")
    assert code == 0
    assert f"{len(old.theta)} documents" in err
    assert (len(new.theta), len(list(new.documents()))) == (84, 84)
    assert new.vocabulary[: len(old.vocabulary)] == old.vocabulary
    assert cosines(old, new).min() > 0.9
    assert new.model_.manifest.fingerprints["parent"] == old.model_.manifest.fingerprint
    for output in ("m", "copy"):
        assert "m is up to date" in cli("train", "text", "--update", "m", "-o", output).err
        assert files_of(tmp_path / output) == files


@pytest.mark.slow
@LDA
def test_a_small_batch_on_one_subject_barely_moves_the_priors(algorithm, sample, cli):
    cli("train", sample / "en", "-k6", "-a", algorithm, "-o", "old")
    assert cli("train", "-", "--update", "old", "-o", "new", stdin="telescope moon " * 9).code == 0
    old, new = topiccli.load("old").topics, topiccli.load("new").topics
    assert list(new.alpha) != list(old.alpha)
    assert new.alpha == pytest.approx(old.alpha, rel=0.05)
    assert new.beta[0] == pytest.approx(old.beta[0], rel=0.05)


def test_forgetting_lets_old_text_fade(sample_model, tmp_path, cli):
    flags = ["--update", sample_model, "-o", "m", "--set", "training.forgetting=0.25"]
    assert cli("train", "-", *flags, stdin="telescope moon").code == 0
    old, new = topiccli.load(sample_model).topics, topiccli.load("m").topics
    assert new.mass.sum() == pytest.approx(0.75 * old.mass.sum() + 2, rel=1e-5)


def test_plsa_cannot_be_updated(sample, cli):
    cli("train", sample / "en", "-o", "m", "-k2", "-a", "plsa")
    code, _, err = cli("train", sample / "new", "--update", "m", "-o", "m")
    assert code == 2
    assert "no posterior" in err
    assert "--from" in err


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["lda", "plsa", "lda-vb", "lda-online"])
def test_from_keeps_the_topic_numbers(algorithm, sample, sample_model, tmp_path):
    inputs, old = [sample / "en", sample / "new"], topiccli.load(sample_model)
    new = topiccli.train(inputs, tmp_path / "m", start_from=old.path, algorithm=algorithm, seed=5)
    assert new.vocabulary != old.vocabulary
    assert cosines(old, new).min() > 0.9
    assert new.model_.manifest.fingerprints["parent"] == old.model_.manifest.fingerprint


@pytest.mark.slow
def test_from_holds_topics_that_the_text_alone_would_let_drift(tmp_path):
    table = planted(330, topics=3)
    texts = [write_lines(tmp_path / f"{size}.txt", table[:size]) for size in (300, 330)]
    settings = {**AS_IS, "fixed_priors": True}
    old = topiccli.train(texts[0], tmp_path / "old", topics=9, **settings)
    new = topiccli.train(texts[1], tmp_path / "new", start_from=old.path, **settings)
    assert cosines(old, new).min() > 0.9


@pytest.mark.slow
def test_from_finds_room_for_a_new_subject(sample, tmp_path):
    known = [folder for folder in sorted((sample / "en").iterdir()) if folder.name != "music"]
    old = topiccli.train(known, tmp_path / "old", topics=8)
    new = topiccli.train(sample / "en", tmp_path / "new", start_from=old.path)
    assert any({"music", "piano"} <= best_words(new, topic) for topic in range(len(new.topics)))


@pytest.mark.slow
def test_names_follow_the_numbers(sample, sample_model, cli, tmp_path):
    (shutil.copytree(sample_model, tmp_path / "m") / NAMES).write_text("2: Second thoughts\n")
    assert "Second thoughts" in cli("train", sample / "en", "-k6", "-o", "m", "--force").out
    assert "Second thoughts" in cli("train", sample / "new", "--update", "m", "-o", "m").out
    assert "Second thoughts" in cli("train", sample / "en", "--from", "m", "-o", "next").out
    assert "Second thoughts" in (tmp_path / "next" / "topics.md").read_text()
    assert cli("verify", "next").code == 0
    _, out, err = cli("train", sample / "en", "-k6", "--seed=1", "-o", "m")
    assert "Second thoughts" not in out
    assert "renumbered" in err
    assert (tmp_path / "m" / RETIRED_NAMES).read_text() == "2: Second thoughts\n"


@pytest.mark.slow
@LDA
def test_seeded_topics_come_first_with_their_labels(algorithm, sample, cli, tmp_path):
    seeds = (
        "model:\n  seed_words:\n    sport: [Goal, referee, zeppelin]\n    garden: soil, compost\n"
    )
    (tmp_path / "c.yaml").write_text(seeds)
    code, out, err = cli("train", sample / "en", "-k6", "-a", algorithm, "-c", "c.yaml", "-o", "m")
    assert code == 0
    assert "not in the vocabulary: 'zeppelin'." in err
    assert "sport" in out
    for flag in (None, "--update", "--from"):
        if flag:
            assert cli("train", sample / "en", sample / "new", flag, "m", "-o", "m").code == 0
        model = topiccli.load("m")
        assert model.topics.labels == ["sport", "garden", "", "", "", ""]
        assert "team" in best_words(model, 0)
        assert "garden" in best_words(model, 1)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_one_seed_word_draws_its_whole_subject(seed, sample, tmp_path):
    seeds = {"a": ["piano"], "b": ["compost"], "c": ["referee"]}
    model = topiccli.train(sample / "en", tmp_path / "m", topics=6, seed=seed, seed_words=seeds)
    for topic, word in enumerate(["music", "garden", "team"]):
        assert word in best_words(model, topic)


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "moon 0.5\nsoil 2\n",
        "\ufeffPriors\r\nword;beta\r\nMoon;0,5\r\n;\r\nsoil;2\r\nkelp;1\r\n",
        '# mine\n"moon","5e-1"\nsoil\t2.0',
    ],
)
def test_beta_per_word(text, sample, cli, tmp_path):
    (tmp_path / "beta.txt").write_text(text, "utf-8")
    flags = ["-k3", "--fixed-priors", "--set", "model.beta_file=beta.txt", "-o", "m"]
    assert cli("train", sample / "en", *flags).code == 0
    assert cli("train", sample / "new", "--update", "m", *flags).code == 0
    model = topiccli.load("m")
    beta = by_word(model, model.topics.beta)
    assert (beta["moon"], beta["soil"], np.median(model.topics.beta)) == (0.5, 2, 0.01)


@pytest.mark.parametrize("text", ["moon 0.5\nsoil much\n", "moon 0.5\nsoil -1\n"])
def test_a_bad_beta_names_its_line(text, sample, cli, tmp_path):
    (tmp_path / "beta.txt").write_text(text)
    code, _, err = cli("train", sample / "en", "--set", "model.beta_file=beta.txt", "-o", "m")
    assert code == 2
    assert "beta.txt, line 2" in err


def ids(model):
    return [row[0] for row in model.documents()]


def test_an_edited_file_takes_its_old_row_and_the_lists_grow(sample, cli, tmp_path):
    shutil.copytree(sample / "en", "text")
    (tmp_path / "text" / "blank.txt").write_text("")
    old = topiccli.train("text", "old", topics=6)
    edited = tmp_path / "text" / ids(old)[3]
    edited.write_text(
        edited.read_text() + " The piano and the melody of the band." * 30 + " Zeppelin"
    )
    (tmp_path / "text" / "blank.txt").unlink()
    new = topiccli.train("text", "new", update=old)
    assert ids(new) == ids(old)
    assert np.flatnonzero((new.theta != old.theta).any(axis=1)).tolist() == [3]
    assert "piano" in best_words(new, new.theta[3].argmax())
    assert "blank.txt" in cli("topics", "new", "--skipped").out
    before, after = (
        {row.split(",")[0] for row in cli("topics", name, "--removed", "--format=csv").out.split()}
        for name in ("old", "new")
    )
    assert after == before | {"zeppelin"}


@pytest.mark.slow
def test_numbered_lines_of_another_night_are_other_documents(sample_model, cli):
    shutil.copytree(sample_model, "m")
    for text in ("moon star", "soil compost", "piano band"):
        assert cli("train", "-", "--lines", "--update", "m", "-o", "m", stdin=text).code == 0
    assert ids(topiccli.load("m"))[84:] == ["stdin:1", "stdin:1~2", "stdin:1~3"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["kept.txt", "held-4.txt"])
def test_one_new_document_meets_the_gate(name, sample_model, cli, tmp_path):
    (tmp_path / name).write_text("The telescope shows the moon, the stars and the night sky.")
    flags = ["train", name, "--update", sample_model, "-o", "m", "--set"]
    assert cli(*flags, "gate.max_perplexity=2").code == 3
    assert cli(*flags, "gate.max_perplexity=2000").code == 0
    assert len(topiccli.load("m").theta) == 85


@pytest.mark.slow
def test_what_the_gate_held_out_is_not_learned_until_it_is(sample, cli, tmp_path):
    shutil.copytree(sample / "en", "text")
    old = topiccli.train("text", "m", topics=6, max_perplexity=1e9)
    held, gate = np.load("m/held-out.npy").sum(), ["--set", "gate.max_perplexity=1e9"]
    assert "up to date" in cli("train", "text", "--update", "m", "-o", "m", *gate).err
    assert cli("train", "-", "--update", "m", "-o", "m", stdin="moon star").code == 0
    assert f"trained on {84 - held} of these 84" in cli("evaluate", "m", "text").err
    new = topiccli.train("text", "m", update="m")
    assert ids(new) == [*ids(old), "stdin"]
    assert new.topics.mass.sum() == pytest.approx(new.model_.sizes["tokens"], rel=1e-4)
    assert "trained on 84 of these 84" in cli("evaluate", "m", "text").err


def test_from_starts_at_the_alpha_that_is_given(sample, sample_model, tmp_path):
    usual, given = (
        topiccli.train(sample / "en", tmp_path / "m", start_from=sample_model, iterations=2, **more)
        for more in ({}, {"alpha": 5})
    )
    assert given.topics.alpha.sum() > 5 * usual.topics.alpha.sum()


@pytest.mark.parametrize("stems", [("en", None), (None, "en")])
def test_from_matches_stems_with_words(stems, sample, tmp_path):
    old, new = (topiccli.prepare(sample / "en", tmp_path / f"s{s}", stem=s) for s in stems)
    parent = topiccli.train(old, tmp_path / "m", topics=6, iterations=20)
    kept = parent_counts(parent.model_, open_store(new)).sum() / parent.topics.mass.sum()
    assert 0.93 < kept < 1.0001


def test_from_puts_a_label_on_the_topic_of_its_words(sample, sample_model, tmp_path):
    seeds = {"Space": ["telescope", "moon"], "Food": ["butter"]}
    new = topiccli.train(sample / "en", tmp_path / "m", start_from=sample_model, seed_words=seeds)
    later = topiccli.train(sample / "new", tmp_path / "later", update=new)
    for model in (new, later):
        assert "stars" in best_words(model, model.topics.labels.index("Space"))
        assert "pan" in best_words(model, model.topics.labels.index("Food"))


def test_seed_words_survive_the_filters(sample, tmp_path):
    settings = {"topics": 2, "max_words": 20, "seed_words": {"a": ["Referee"]}, "iterations": 5}
    assert "referee" in topiccli.train(sample / "en", tmp_path / "m", **settings).vocabulary


def test_results_serve_as_inputs(sample, tmp_path):
    store = topiccli.prepare(sample / "en", tmp_path / "store")
    model = topiccli.train(store, tmp_path / "m", topics=2, iterations=5)
    assert len([*topiccli.infer(model, store)]) == 84


@pytest.mark.parametrize("settings", [{}, {"labels": "code"}])
def test_lost_words_are_warned_of_once(settings, caplog):
    old = ["tea rye oat", "fig nut pea"] * 6
    parent = topiccli.TopicModel(topics=2, iterations=3, runs=1, **settings)
    parent.fit(old, metadata={"code": ["Grain", "Snack"] * 6})
    topiccli.TopicModel().fit(["tea rye", "fig nut"] * 6, start_from=parent)
    assert caplog.text.count("Words that made up 33% of the text") == 1
