"""`topics --words` finds planted differences of wording, and next to nothing else."""

import numpy as np
import pytest

import topiccli

SUBJECTS = [[f"{name}{letter}" for letter in "abcdefghijklmnop"] for name in ("tax", "sea")]
DOCUMENTS = 240
COINS = [f"coin{number}" for number in range(10)]


@pytest.fixture(scope="module")
def model():
    """Each party has its word for tax. One speaker harps on a word, and each has a pet word."""
    rng = np.random.default_rng(0)
    speakers = rng.integers(16, size=DOCUMENTS)
    parties = rng.choice(["Red", "Blue"], DOCUMENTS)
    parties[:3] = "Tiny"
    texts = []
    for row, (party, speaker) in enumerate(zip(parties, speakers, strict=True)):
        words = rng.choice(SUBJECTS[row % 2], 8).tolist()
        if row % 2 == 0:
            words += {"Red": ["relief"], "Blue": ["loophole"]}.get(party, [])
            words += [SUBJECTS[0][speaker]] * 4
        texts.append(" ".join(words))
    texts[0] += " taxa" * 30
    metadata = {
        "party": parties,
        "speaker": [f"s{number}" for number in speakers],
        "side": rng.permutation(["left", "right"] * 8)[speakers],
        "day": [f"{2020 + (party == 'Red')}-05-{1 + n % 28:02}" for n, party in enumerate(parties)],
        **{name: rng.permutation(parties) for name in COINS},
    }
    return topiccli.TopicModel(topics=2, runs=1, iterations=40).fit(texts, metadata=metadata)


@pytest.fixture
def tax(model):
    return int(model.phi[:, model.vocabulary.index("taxa")].argmax())


def firsts(records):
    return {record["group"]: record["word"] for record in records if record["rank"] == 1}


def test_each_group_and_period_has_its_word(model, tax):
    assert firsts(model.words_by(tax, "party")) == {"Blue": "loophole", "Red": "relief"}
    by_year = model.words_by(tax, "day", period="year")
    assert firsts(by_year) == {"2020": "loophole", "2021": "relief"}
    of_the_sea = {record["word"] for record in model.words_by(1 - tax, "party")}
    assert not of_the_sea & {"loophole", "relief"}


def test_a_shuffled_column_shows_next_to_nothing(model, tax):
    assert sum(len(model.words_by(tax, name)) for name in COINS) <= 3


def test_a_speakers_pet_word_is_not_that_of_his_side(model, tax):
    assert len(model.words_by(tax, "side")) <= 1
    assert len(model.words_by(tax, "side", cluster="id")) >= 5


def test_the_command(cli, model, tax):
    model.save("model")
    view = ["topics", "model", "--topic", tax, "--by", "party", "--words"]
    header, *rows = cli(*view, "--format", "csv", "--top", 1).out.splitlines()
    assert (header, len(rows)) == ("group,topic,label,rank,word,score", 2)
    assert "Tiny   (none beyond chance)" in cli(*view).out
    assert "need one --topic and one column" in cli("topics", "model", "--words").err


def test_a_model_with_no_text_says_so():
    model = topiccli.TopicModel(topics=2, runs=1, iterations=2, excerpts=False, max_share=1)
    model.fit(["moon star", "star moon"], metadata={"party": ["a", "b"]})
    with pytest.raises(topiccli.TopiccliError, match="holds no text"):
        model.words_by(0, "party")
