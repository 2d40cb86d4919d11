"""The names that topics get from their own text."""

import copy
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from benchmarks import names as blind
from topiccli import TopicModel, load
from topiccli.model.coarsening import coarsened
from topiccli.model.naming import sample as sampling
from topiccli.text.languages.plurals import without_number

CARDS = [
    "How long does it take to activate my card?",
    "I cannot activate my card, and the cards came on Monday.",
    "Activate my card for me.",
    "Is there a code to activate my card?",
]
RATES = [
    "How long does it take to update the exchange rate?",
    "The exchange rate was wrong for euros.",
    "Exchange rate for euros, and rates for dollars?",
    "Why is your exchange rate wrong in dollars?",
]


def answers(texts, ending="Kind regards from a loyal customer"):
    """Twelve different texts, which all end alike."""
    return [f"{text} {ending}, {number}" for number in range(3) for text in texts]


def fitted(texts, topics=2, **settings):
    return TopicModel(topics, max_share=1, **settings).fit(texts)


def names(model):
    return [topic["label"] for topic in model.top_words(wide=True)]


@pytest.fixture(scope="module")
def model():
    return fitted(answers(CARDS) + answers(RATES))


def test_a_name_is_a_whole_phrase_of_its_topic_alone(model):
    assert sorted(names(model)) == ["activate my card", "exchange rate"]
    assert model.model_.given_names == ["", ""]
    assert "Topics were named automatically" in model.methods()
    assert "We named" not in model.methods()


def test_the_rest_of_a_question_is_no_name():
    texts = answers(
        ["How long is delivery?", "How long is delivery to you?", "Express delivery?"], ""
    )
    assert names(fitted(texts, 1)) == ["express delivery"]


def test_chinese_names_are_phrases_without_spaces(sample):
    texts = [file.read_text("utf-8") for file in sorted(sample.glob("zh/*/*.txt"))]
    found = names(fitted(texts, 6))
    assert len(set(found)) == 6 and max(map(len, found)) >= 4
    assert all(sum(name in text for text in texts) >= 3 for name in found)


@pytest.mark.parametrize(
    ("detail", "settings"),
    [
        ("parcel.desk@example.com", {}),
        ("https://example.com/parcel/desk", {}),
        ("@parcel_desk", {}),
        ("(202) 555-0143", {}),
        ("AB123 CD456", {}),
        ("Mrs. Parcelton Deskworth", {"drop_names": True}),
        ("parcel desk", {"extra_stopwords": ["parcel", "desk"]}),
    ],
)
def test_a_name_holds_no_private_detail(detail, settings):
    texts = [f"Ask {detail}, or {detail}, about the refund, {number}" for number in range(12)]
    found = names(fitted(texts + answers(RATES, ""), **settings))
    assert sorted(found) == ["exchange rate", "refund"]


@pytest.mark.parametrize("kind", ["two documents", "copies", "passages"])
def test_a_phrase_of_a_document_or_two_is_no_name(kind):
    secret = "Secret merger. "
    texts = {
        "two documents": [secret * 9, secret * 8],
        "copies": [secret] * 9,
        "passages": ["".join(f"{secret}{number}. " for number in range(99))],
    }[kind]
    settings = {"chunk": 20} if kind == "passages" else {}
    found = names(fitted(texts + answers(RATES, ""), min_docs=1, **settings))
    assert not any("secret merger" in name.lower() for name in found)
    assert all(found) and len(set(found)) == 2


def test_a_model_without_text_is_named_by_words_even_if_its_parent_was_not(model):
    texts = answers(CARDS) + answers(RATES)
    private = TopicModel(excerpts=False).fit(texts, start_from=model)
    for own, of_parent in zip(names(private), names(model), strict=True):
        assert len(own.split(" & ")) == 2 and set(own.split()) & set(of_parent.split())
    counted = TopicModel(2).fit(
        np.kron(np.eye(2), np.ones((5, 2))), vocabulary=["aa", "bb", "cc", "dd"]
    )
    assert sorted(map(sorted, map(str.split, names(counted)))) == [
        ["&", "aa", "bb"],
        ["&", "cc", "dd"],
    ]


def test_a_topic_with_no_common_phrase_goes_by_two_words():
    words = ["comet", "orbit", "lens", "dust", "crater", "nebula", "moon", "tide"]
    texts = [f"{words[n % 8]}, {words[n // 8]}; {n}" for n in range(64)]
    (name,) = names(fitted(texts, 1))
    assert len(set(name.split(" & ")) & set(words)) == 2


def test_topics_with_the_same_text_get_different_names():
    found = names(fitted(answers(CARDS), 5))
    assert len(set(filter(None, found))) == len(list(filter(None, found))) >= 2


def test_a_name_lasts_while_it_holds(model):
    lost = ["I lost my card.", "Lost my card, can I activate a spare?", "Help, I lost my card"]
    shifted = answers(CARDS)[:7] + answers(lost) + answers(lost, "Bye") + answers(RATES)
    assert "lost my card" in names(fitted(shifted))
    assert names(TopicModel(new_topics=0).fit(shifted, start_from=model)) == names(model)
    assert names(copy.copy(model).partial_fit(answers(lost)))[:2] == names(model)
    moved_on = TopicModel(new_topics=0).fit(answers(lost) + answers(RATES), start_from=model)
    assert sorted(names(moved_on)) == ["exchange rate", "lost my card"]


def test_names_follow_edits_and_groups(cli, sample, sample_model):
    before = names(load(sample_model))
    dropped = before[0].split()[-1]
    edits = ["--merge=1,2", "--name=3=Mine", f"--drop-words={dropped}"]
    assert cli("edit", sample_model, sample / "en", *edits, "-o", "edited").code == 0
    after = names(load("edited"))
    assert dropped not in after[0] and {"Mine", before[4], before[5]} < set(after)
    assert all(after) and len(set(after)) == 5

    groups = coarsened(load(sample_model).model_, [[0], [1, 4], [2, 3, 5]]).named_topics
    assert groups.labels[0] == before[0] and all(groups.labels) and not any(groups.given_labels)
    fine = load(sample_model).model_
    words = groups.labels[2].replace(" &", ",").split(", ")
    leaders = {fine.topics.phi[:, fine.vectorizer.column_of[word]].argmax() for word in words}
    assert leaders == {2, 3, 5}


def test_a_users_name_wins_and_no_other_topic_keeps_it(cli, sample_model):
    shutil.copytree(sample_model, "model")
    before = names(load("model"))
    Path("model/names.txt").write_text(f"0: {before[1].upper()}\n")
    after = names(load("model"))
    assert after[0] == before[1].upper() and after[2:] == before[2:]
    assert after[1] not in ("", before[1])


def test_found_names_add_no_column_and_change_no_header(cli, sample, sample_model):
    new = sample / "new/garden-to-kitchen.txt"
    assert "label" not in cli("infer", sample_model, new, "--top=2", "--explain").out
    assert cli("export", sample_model, "--format=excel", "-o", "out").code == 0
    assert "topic_0,topic_1,topic_2,topic_3,topic_4,topic_5" in Path("out/theta.csv").read_text()
    listed = json.loads(cli("topics", sample_model, "--format=json").out)["topics"]
    assert [topic["label"] for topic in listed] == names(load(sample_model))


def test_a_model_with_no_stored_names_finds_the_same(sample_model):
    model = load(sample_model).model_
    assert model.named_after(()).found_names == model.found_names


def test_the_text_that_is_read_does_not_grow_with_the_corpus(model, monkeypatch):
    monkeypatch.setattr(sampling, "_POOL", 8)
    samples = sampling.sampled_texts(model.model_.documents, model.theta)
    assert all(3 <= len(own) <= 8 for own in samples)


def test_people_see_a_plural_once_and_programs_see_every_word(cli, model):
    model.save("model")
    assert "cards" not in cli("topics", "model").out
    assert "cards" in cli("topics", "model", "--wide", "--format=csv").out


def test_plurals():
    same = "program programs, policy policies, tax taxes, case cases, movie movies, bus buses"
    assert all(len(set(map(without_number, pair.split()))) == 1 for pair in same.split(","))
    apart = "new news, plan plane, rat rates, good goods, it its, los loss"
    assert all(len(set(map(without_number, pair.split()))) == 2 for pair in apart.split(","))


def test_the_blind_test_counts_right_answers(tmp_path, monkeypatch):
    monkeypatch.setattr(blind, "TOPICS", 2)
    blind.ask(answers(CARDS) + answers(RATES), tmp_path, "names", seed=1)
    _, *others = key = json.loads((tmp_path / "key.json").read_text())
    assert len((tmp_path / "questions.txt").read_text().splitlines()) == blind.TOPICS + len(key)
    (tmp_path / "answers.txt").write_text(" ".join(["Z", *others]))
    assert blind.score(tmp_path) == f"{len(others)} of {len(key)}"
