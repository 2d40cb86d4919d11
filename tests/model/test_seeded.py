"""A seeded topic is about its seeds, and a name that has come off its topic is shown so."""

import numpy as np
import pytest

import topiccli
from topiccli import TopicModel

SUBJECTS = np.repeat(range(6), [100, 100, 100, 100, 100, 6])
SEEDS = {"Rare": ["s5w0"], "Common": ["s0w0", "s0w1"]}
SETTINGS = {"topics": 6, "pretokenized": True, "max_share": 1.0, "threads": 1}


def texts(subjects, seed):
    """Texts on one subject each. Subjects 1 and 2 have two sides, to tempt a topic."""
    rng = np.random.default_rng(seed)
    zipf = 1 / np.arange(1, 41)
    made = []
    for subject in subjects:
        side = 40 * rng.integers(2) if subject in (1, 2) else 0
        own = [f"s{subject}w{side + rank}" for rank in rng.choice(40, 8, p=zipf / zipf.sum())]
        made.append(" ".join(own + [f"any{word}" for word in rng.integers(30, size=4)]))
    return made


TEXTS = texts(SUBJECTS, 0)


def assert_about_their_seeds(model, subjects=SUBJECTS):
    top_topics = model.theta.argmax(axis=1)
    for label, subject in (("Rare", 5), ("Common", 0)):
        is_led = top_topics == model.topics.labels.index(label)
        assert np.count_nonzero(is_led != (subjects == subject)) <= 3


@pytest.mark.parametrize("algorithm", ["lda", "lda-vb", "lda-online"])
def test_a_rare_subject_stays_small_and_a_common_one_is_drawn_whole(algorithm):
    assert_about_their_seeds(
        TopicModel(**SETTINGS, seed_words=SEEDS, algorithm=algorithm).fit(TEXTS)
    )


def test_so_they_do_with_vectors():
    noise = np.random.default_rng(0).normal(0, 0.1, (len(TEXTS), 16))
    model = TopicModel(**SETTINGS, seed_words=SEEDS)
    assert_about_their_seeds(model.fit(TEXTS, embeddings=np.eye(16)[SUBJECTS] + noise))


def test_a_small_seeded_topic_does_not_take_up_a_later_subject():
    later = np.repeat([0, 7], 100)
    model = TopicModel(**SETTINGS, seed_words=SEEDS).fit(TEXTS)
    warm = TopicModel().fit(TEXTS + texts(later, 1), start_from=model)
    for each in (warm, model.partial_fit(texts(later, 1))):
        assert np.count_nonzero(each.theta.argmax(axis=1) == 0) <= 9


def test_a_seed_given_to_a_warm_start_does_not_just_label_another_subject():
    plain = TopicModel(**SETTINGS).fit(TEXTS)
    assert_about_their_seeds(TopicModel(seed_words=SEEDS).fit(TEXTS, start_from=plain))


def test_train_and_topics_say_that_it_stayed_small(cli, tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(TEXTS))
    seeds = "--seed-words={Rare: s5w0, Common: s0w0}"
    trained = cli("train", "a.txt", "--lines", "--pretokenized", "-k6", seeds, "-o", "m")
    assert "Topic 0, seeded as 'Rare', stays small" in trained.err
    assert "seeded as 'Common'" not in trained.err
    shown = cli("topics", "m", "--format", "table").out
    assert "[scarce] Rare" in shown
    assert shown.count("[scarce]") == 1


def test_a_loose_name_is_a_former_one_until_the_topic_is_named_again(cli, tmp_path):
    first = TopicModel(**SETTINGS).fit(TEXTS)
    gone, kept = (int(first.theta[subject == SUBJECTS].sum(axis=0).argmax()) for subject in (0, 3))
    named = first.edit(name={gone: "Banking", kept: "Farming"})
    changed = texts(np.where(SUBJECTS == 0, 8, SUBJECTS), 1)
    drifted = TopicModel().fit(changed, start_from=named)

    def shown(model):
        return {row["label"] for row in model.top_words()}

    others = sorted(set(range(6)) - {gone, kept})
    edited = drifted.edit(name={others[0]: "Other"}).edit(changed, merge=others[:2])
    later = TopicModel().fit(changed, start_from=edited)
    for model in (drifted, edited, later, topiccli.load(edited.save(tmp_path / "m"))):
        assert "Farming" in shown(model)
        assert "Banking" not in shown(model)
        assert sum(label.endswith(" (was: Banking)") for label in shown(model)) == 1
    assert "(was: Banking)" in (tmp_path / "m/topics.csv").read_text()
    assert "Banking" in shown(drifted.edit(name={gone: "Banking"}))
    assert {"Music", "Farming"} <= shown(drifted.edit(name={gone: "Music"}))
