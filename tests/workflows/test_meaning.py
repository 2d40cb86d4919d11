"""Topics by meaning, on made-up rows whose words follow their language and not their subject."""

import csv
import json
import signal
from pathlib import Path

import numpy as np
import pytest

import topiccli
from tests.corpora import files_of
from topiccli import TopicModel
from topiccli.analysis.effects.shrinkage import corrected_blocks
from topiccli.engines.embedding import start
from topiccli.model.coarsening import coarsened

QUICK = {"iterations": 20, "runs": 4}


def rows(size, seed=0, subjects=4, languages=3):
    """Return texts, vectors and subjects. A text has four words of its language and one of both."""
    random = np.random.default_rng(seed)
    subject, language = np.arange(size) % subjects, random.integers(0, languages, size)
    texts = [
        " ".join([*(f"l{tongue}w{n}" for n in random.integers(0, 12, 4)), f"l{tongue}s{own}"])
        for own, tongue in zip(subject, language, strict=True)
    ]
    return texts, np.eye(16)[subject] + random.normal(0, 0.15, (size, 16)), subject


TEXTS, VECTORS, SUBJECTS = rows(240)
NEW_TEXTS, NEW_VECTORS, NEW_SUBJECTS = rows(80, seed=1)


def fitted(texts=TEXTS, vectors=VECTORS, metadata=None, **settings):
    model = TopicModel(**{"topics": 4} | QUICK | settings)
    return model.fit(texts, embeddings=vectors, metadata=metadata)


def topic_of_subjects(theta, subjects=SUBJECTS):
    """Return the topic of each subject, which nearly all of its rows must have."""
    topics = theta.argmax(axis=1)
    usual = np.array([np.bincount(topics[subjects == each]).argmax() for each in set(subjects)])
    assert (topics == usual[subjects]).mean() > 0.97
    return usual.tolist()


def new_topics(model):
    return topic_of_subjects(model.transform(NEW_TEXTS, embeddings=NEW_VECTORS), NEW_SUBJECTS)


@pytest.fixture(scope="module")
def model():
    return fitted()


def test_topics_follow_the_vectors_where_words_follow_the_language(model):
    found = topic_of_subjects(model.theta)
    assert sorted(found) == [0, 1, 2, 3]
    assert new_topics(model) == found
    assert model.model_.centres.argmax(axis=1)[found].tolist() == [0, 1, 2, 3]
    assert model.model_.provenance.voters == "layout"
    with pytest.raises(AssertionError):
        topic_of_subjects(TopicModel(4, **QUICK).fit_transform(TEXTS))


def test_words_decide_what_the_vectors_hardly_tell_apart(monkeypatch):
    """The vectors spread more along a style than between the two subjects of a pair."""
    random = np.random.default_rng(0)
    texts = [" ".join(f"s{own}w{n}" for n in random.integers(0, 6, 4)) for own in SUBJECTS]
    vectors = np.eye(16)[SUBJECTS // 2] + 0.1 * np.eye(16)[4 + SUBJECTS]
    vectors[:, 8:] += random.normal(0, 0.12, (240, 8))
    assert sorted(topic_of_subjects(fitted(texts, vectors).theta)) == [0, 1, 2, 3]
    monkeypatch.setattr(start, "WORD_WEIGHT", 0)
    with pytest.raises(AssertionError):
        topic_of_subjects(fitted(texts, vectors).theta)


def test_words_get_no_say_in_text_of_two_languages(monkeypatch):
    """Here they follow the subject too, and so would earn their weight."""
    monkeypatch.delattr(start, "mixture_voter")
    starts = ["it is in the", "это не так и в"]
    texts = [f"{starts[row % 3 % 2]} l{row % 3 % 2}s{own}" for row, own in enumerate(SUBJECTS)]
    assert sorted(topic_of_subjects(fitted(texts).theta)) == [0, 1, 2, 3]


def test_a_row_with_no_known_word_gets_the_topic_of_its_vector():
    model = fitted(["the of", "", *TEXTS[2:]])
    topics = topic_of_subjects(model.theta)
    assert model.theta[0, topics[0]] > 0.5
    assert model.model_.has_shares[:3].tolist() == [True, False, True]
    unknown, blank = model.infer(["zebra", ""], embeddings=NEW_VECTORS[2:4])
    assert unknown["status"] != "unknown_words" and blank["status"] == "empty"
    assert model.transform(["zebra"], embeddings=NEW_VECTORS[2:3])[0, topics[2]] > 0.5


def test_a_row_depends_on_nothing_else_in_its_batch(model):
    together = model.transform(NEW_TEXTS, embeddings=NEW_VECTORS)
    alone = model.transform(NEW_TEXTS[5:6], embeddings=NEW_VECTORS[5:6])
    assert np.array_equal(alone[0], together[5])


def test_perplexity_does_not_let_a_vector_read_the_scored_half(model):
    right = model.score(NEW_TEXTS, embeddings=NEW_VECTORS)
    assert model.score(NEW_TEXTS, embeddings=NEW_VECTORS[::-1]) == right


def test_a_seed_word_in_one_language_names_the_subject_in_all():
    model = fitted(seed_words={"last": ["l0s3"], "second": ["l2s1"]})
    found = topic_of_subjects(model.theta)
    assert (found[3], found[1]) == (0, 1) and sorted(found) == [0, 1, 2, 3]


def test_seed_words_keep_apart_what_the_vectors_would_join():
    vectors = VECTORS + 2 * np.eye(16)[15] * (SUBJECTS < 2)[:, None]
    joined = topic_of_subjects(fitted(vectors=vectors, topics=3).theta)
    seeded = fitted(vectors=vectors, topics=3, seed_words={"a": ["l0s0"], "b": ["l0s1"]})
    assert joined[0] == joined[1]
    assert topic_of_subjects(seeded.theta[SUBJECTS < 2], SUBJECTS[SUBJECTS < 2]) == [0, 1]


def test_metadata_adds_to_the_prior():
    model = fitted(metadata={"kind": [f"k{each}" for each in SUBJECTS]}, prevalence="kind")
    topics = topic_of_subjects(model.theta)
    between = np.tile(VECTORS[:2].sum(axis=0), (2, 1))
    theta = model.transform(["zebra"] * 2, embeddings=between, metadata={"kind": ["k0", "k1"]})
    assert theta[0, topics[0]] > theta[1, topics[0]] and theta[0, topics[1]] < theta[1, topics[1]]


def test_copies_and_held_out_rows_are_placed_and_shape_nothing():
    texts = TEXTS + [TEXTS[0]] * 80
    vectors = np.vstack([VECTORS, np.tile(VECTORS[0], (80, 1))])
    model = fitted(texts, vectors, dedupe=True, max_perplexity=1e6)
    found = topic_of_subjects(model.theta, np.append(SUBJECTS, [0] * 80))
    assert sorted(found) == [0, 1, 2, 3]


def test_merging_adds_priors_and_splitting_goes_by_the_vectors(model):
    first, second, *_ = topic_of_subjects(model.theta)
    merged = model.edit(TEXTS, merge=[first, second])
    found = topic_of_subjects(merged.theta)
    assert found[0] == found[1] and len(set(found)) == 3 and new_topics(merged) == found

    split = merged.edit(TEXTS, split=found[0])
    again = topic_of_subjects(split.theta)
    assert sorted(again) == [0, 1, 2, 3] and new_topics(split) == again

    coarse = coarsened(model.model_, [[0, 2], [1, 3]])
    fine = model.model_.priors.own(slice(None))
    assert coarse.priors.own(slice(None)) == pytest.approx(fine[:, :2] + fine[:, 2:], rel=1e-5)


def test_a_dropped_topic_leaves_the_others_their_rows(model):
    found = topic_of_subjects(model.theta)
    dropped = model.edit(TEXTS, drop=found[0])
    theta = dropped.transform(TEXTS, embeddings=VECTORS)
    expected = [topic - (topic > found[0]) for topic in found[1:]]
    for each in (theta, dropped.theta):
        assert topic_of_subjects(each[SUBJECTS > 0], SUBJECTS[SUBJECTS > 0] - 1) == expected


def test_topics_keep_their_numbers_in_later_runs(model):
    found = topic_of_subjects(model.theta)
    texts, vectors, subjects = rows(120, seed=2)
    later = TopicModel(iterations=20).fit(texts, embeddings=vectors, start_from=model)
    assert topic_of_subjects(later.theta, subjects) == new_topics(later) == found

    updated = fitted().partial_fit(texts, embeddings=vectors)
    assert topic_of_subjects(updated.theta, np.append(SUBJECTS, subjects)) == found
    assert new_topics(updated) == found


def test_a_model_of_words_alone_can_gain_vectors():
    texts = [f"s{own}w{row % 5} s{own}w{row % 7}" for row, own in enumerate(SUBJECTS)]
    plain = TopicModel(4, **QUICK).fit(texts)
    later = TopicModel(iterations=20).fit(texts, embeddings=VECTORS, start_from=plain)
    assert new_topics(later) == topic_of_subjects(plain.theta)


@pytest.mark.parametrize(
    ("documents", "topics", "vectors"),
    [(1, 2, VECTORS), (3, 5, VECTORS), (40, 1, VECTORS), (40, 3, np.ones((40, 2)))],
)
def test_few_rows_or_equal_vectors_give_a_finite_model(documents, topics, vectors):
    texts = [f"{text} one two" for text in TEXTS[:documents]]
    model = fitted(texts, vectors[:documents], topics=topics, min_docs=1, max_share=1)
    assert model.theta.sum(axis=1) == pytest.approx(1)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("meaning")
    texts, vectors, _ = rows(240, languages=1)
    (folder / "rows.txt").write_text("".join(f"{text}\n" for text in texts))
    noisy = np.hstack([vectors, np.random.default_rng(0).normal(0, 0.1, (240, 90))])
    return topiccli.prepare(folder / "rows.txt", folder / "store", lines=True, embeddings=noisy)


def test_the_same_bytes_after_resuming_with_other_threads(store, tmp_path):
    def interrupt_in(stage):
        def listen(record):
            if record.stage == stage and record.total and record.done >= record.total / 2:
                signal.raise_signal(signal.SIGINT)

        return listen

    settings = {"topics": 5} | QUICK
    for stage in ("Voting", "Training"):
        with pytest.raises(KeyboardInterrupt):
            topiccli.train(store.path, tmp_path / "a", progress=interrupt_in(stage), **settings)
    resumed = topiccli.train(store.path, tmp_path / "a", threads=3, **settings)
    unbroken = topiccli.train(store.path, tmp_path / "b", threads=1, **settings)
    assert files_of(resumed.path) == files_of(unbroken.path)


def test_every_table_has_the_shares_of_a_row_with_no_word(cli):
    lines = (f"{row},{text}\n" for row, text in enumerate(["the of", "", *TEXTS[2:]]))
    Path("rows.csv").write_text("id,text\n" + "".join(lines))
    np.save("rows.npy", VECTORS)
    given = ["rows.csv", "--embeddings", "rows.npy"]
    trained = cli("train", *given, "-o", "model", "-k", 4, "--iterations", 20, "--runs", 4)
    assert "No word is left in 1 document" in trained.err and "1 empty document " in trained.err
    assert "--embeddings auto" not in trained.err

    out = cli("infer", "model", *given, "--format", "jsonl", "--explain", "--similar", 1).out
    wordless, blank = map(json.loads, out.splitlines()[:2])
    assert max(wordless[f"topic_{topic}"] for topic in range(4)) > 0.5 and wordless["similar"]
    assert blank["topic_0"] is None
    assert cli("export", "model", "-o", "tables").code == 0
    exported = Path("tables/theta.csv").read_text("utf-8-sig")
    _, wordless, blank, *_ = csv.reader(exported.splitlines())
    assert sum(map(float, wordless[2:6])) == pytest.approx(1) and not any(blank[2:6])

    paragraph = topiccli.load("model").methods()
    assert "Embeddings alone placed 1 document" in paragraph and "4 layouts" in paragraph
    assert "Annals of Eugenics" in paragraph and "Further settings" not in paragraph


def test_group_shares_are_near_those_of_the_subjects():
    """The prior leaves a tenth to the other three topics."""
    kinds = np.where(SUBJECTS == 0, "a", np.where(np.arange(240) < 120, "a", "b"))
    model = fitted(metadata={"kind": kinds})
    topic = topic_of_subjects(model.theta)[0]
    found = np.zeros(2)
    for block in corrected_blocks(model.model_, np.ones(240, bool)):
        found += np.bincount(kinds[block.documents] == "b", block.theta[:, topic])
    assert found / [150, 90] == pytest.approx([0.4, 0], abs=0.04)


@pytest.mark.parametrize(
    ("texts", "settings", "said"),
    [
        (TEXTS, {}, "The texts are short"),
        (TEXTS, {"algorithm": "plsa"}, None),
        (TEXTS[:100], {}, None),
        ([text * 6 for text in TEXTS], {}, None),
        (
            [f"{start} {text}" for text in TEXTS for start in ("it is in the", "это не так и в")],
            {},
            "The text is in 2 languages",
        ),
    ],
)
def test_one_line_says_what_embeddings_would_gain(texts, settings, said, caplog):
    caplog.set_level("INFO", "topiccli")
    TopicModel(2, iterations=2, runs=1, **settings).fit(texts)
    lines = [line for line in caplog.messages if "embeddings='auto'" in line]
    assert [line.startswith(said) for line in lines] == ([True] if said else [])
