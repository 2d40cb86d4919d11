"""Coding by coded rows and by a codebook, and agreement with a column."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest

import topiccli
from topiccli.model.model import load

WORDS = {
    "Billing": "invoice charge refund price payment receipt overcharged discount",
    "Delivery": "parcel courier late tracking doorstep shipping depot driver",
    "Login": "password locked account reset username signin code expired",
    "Quality": "broken cracked faulty torn scratched flimsy leaking dented",
}
COMMON = "really today again help order service"
CODES = list(WORDS)


def rows(count, seed=0):
    random = np.random.default_rng(seed)
    for number in range(count):
        code = CODES[number % 4]
        words = [*random.choice(WORDS[code].split(), 4), *random.choice(COMMON.split(), 2)]
        yield code, " ".join(words)


TRUTH, TEXTS = map(list, zip(*rows(240), strict=True))
NEW_TRUTH, NEW_TEXTS = map(list, zip(*rows(80, seed=1), strict=True))
SOME = TRUTH[:12] + [""] * 228


def coder(codes=SOME, texts=TEXTS, embeddings=None, **settings):
    model = topiccli.TopicModel(labels="code", iterations=10, **settings)
    return model.fit(texts, metadata={"code": codes}, embeddings=embeddings)


def names(model, theta=None):
    top = (model.theta if theta is None else theta).argmax(axis=1)
    return [model.model_.given_names[topic] for topic in top]


def write(path, header, lines, encoding="utf-8", **dialect):
    with Path(path).open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows([header, *lines])


@pytest.fixture(scope="module")
def fitted():
    return coder()


def test_three_rows_a_code_are_enough_for_old_and_new_text(fitted):
    assert fitted.model_.given_names == CODES and names(fitted) == TRUTH
    assert names(fitted, fitted.transform(NEW_TEXTS)) == NEW_TRUTH
    alone = fitted.transform(NEW_TEXTS[5:6])
    assert alone.tobytes() == fitted.transform(NEW_TEXTS)[5].tobytes()
    assert "12 coded" in fitted.methods() and "We named" not in fitted.methods()


def test_a_coded_row_keeps_its_code_whatever_it_says():
    codes = [*SOME, " delivery", "LOGIN"]
    texts = [*TEXTS, WORDS["Billing"], "the"]
    vectors = np.eye(4)[[*(CODES.index(code) for code in TRUTH), 0, 0]]
    vectors += np.random.default_rng(0).normal(0, 0.1, vectors.shape)
    for model in (coder(codes, texts), coder(codes, texts, vectors)):
        edited = model.edit(texts, drop_words="today")
        for each in (model, edited):
            assert names(each) == [*TRUTH, "Delivery", "Login"]
            assert each.model_.has_top_topic[-2:].all()


def test_a_code_is_not_junk_though_its_words_never_meet():
    texts = [f"{word} {word}s" for words in WORDS.values() for word in words.split()] * 3
    model = coder([code for code in CODES for _ in range(8)] * 3, texts)
    assert model.model_.npmi.max() < 0 and model.unsound_topics() == []


def test_a_free_topic_takes_a_missed_subject_and_no_more():
    model = coder([code if code != "Login" else "" for code in SOME], topics=6)
    top = model.theta.argmax(axis=1)
    is_missed = np.equal(TRUTH, "Login")
    assert (top[is_missed] >= 3).all() and np.mean(top[is_missed] == 3) > 0.9
    assert np.mean(np.equal(names(model), TRUTH)[~is_missed]) >= 0.97


def test_held_out_accuracy_is_not_that_of_the_rows_it_was_given():
    assert coder(TRUTH[:60] + [""] * 180).model_.provenance.coding.held_out.accuracy == 1
    random_codes = np.random.default_rng(0).permutation(TRUTH).tolist()
    assert coder(random_codes).model_.provenance.coding.held_out.accuracy < 0.4


def test_passages_of_one_document_do_not_give_its_code_away():
    own_words = [f"q{first}{second}x" for first in "bcdfghjklm" for second in "bcdfghjk"]
    texts = [" ".join([word, "order", "service"] * 4) for word in own_words]
    coins = np.random.default_rng(0).choice(["Heads", "Tails"], len(texts)).tolist()
    held_out = coder(coins, texts, chunk=3, max_share=1.0).model_.provenance.coding.held_out
    assert held_out.rows == len(texts)
    assert held_out.accuracy < 0.7


def test_an_update_with_no_new_text_says_that_it_used_no_codebook(cli):
    write("a.csv", ["text", "code"], zip(TEXTS, SOME, strict=True))
    write("book.csv", ["code", "description"], WORDS.items())
    assert cli("train", "a.csv", "--codebook", "book.csv", "--iterations", "5", "-o", "m").code == 0
    update = ["train", "a.csv", "--update", "m", "-o", "m"]
    assert "Warning" not in cli(*update).err
    assert "uses --codebook only for new text" in cli(*update, "--codebook", "book.csv").err
    assert "uses --labels only for new text" in cli(*update, "--labels", "code").err


def test_a_codebook_as_a_spreadsheet_saves_it(cli):
    Path("text.txt").write_text("\n".join(TEXTS))
    lines = [
        ["A", "About an invoice, or a refund", "", "x"],
        ["", "", "wrong price", ""],
        ["", "", "", ""],
        ["B", "", "The parcel was late", ""],
        ["C", "A password reset", "", ""],
        ["D", "It came broken or torn", "", ""],
        ["E", "Nothing of the kind", "", ""],
    ]
    header = ["Code ", "Description", "Example 1", "Notes"]
    write("book.csv", header, lines, "utf-8-sig", delimiter=";")
    train = [
        "train",
        "text.txt",
        "--lines",
        "--codebook=book.csv",
        "--iterations=10",
        "-o",
        "model",
    ]
    code, _, err = cli(*train)
    assert code == 0 and "'Notes'" in err and "no known word: 'E'" in err
    model = load("model")
    assert model.given_names == list("ABCDE")
    assert model.theta.argmax(axis=1).tolist() == [CODES.index(code) for code in TRUTH]
    assert "up to date" in cli(*train).err
    write("book.csv", header, lines[:-1])
    assert cli(*train).code == 0 and len(load("model").topics) == 4


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_a_models_config_trains_with_its_codebook_again(cli, encoding):
    write("a.csv", ["text"], zip(TEXTS), encoding)
    book = [
        ["=账单", WORDS["Billing"]],
        ["Delivery", "parcel, says jo@example.com"],
        ["Locked", ""],
    ]
    write("book.csv", ["code", "description"], book, encoding)
    train = ["train", "a.csv", "--codebook=book.csv", "--iterations=5", f"--encoding={encoding}"]
    assert cli(*train, "-o", "m").code == 0
    assert "example.com" not in Path("m/codebook.csv").read_text("utf-8")
    assert cli(*train, "--no-excerpts", "-o", "private").code == 0
    Path("book.csv").unlink()

    assert cli("train", "a.csv", "-c", "m/config.yaml", "-o", "again").code == 0
    assert load("again").given_names == ["=账单", "Delivery", "Locked"]
    assert np.array_equal(load("again").theta, load("m").theta)
    refused = cli("train", "a.csv", "-c", "private/config.yaml", "-o", "again")
    assert refused.code == 2 and "codebook.csv" in refused.err


def test_a_chinese_codebook_is_read_or_its_encoding_is_named(cli):
    texts = ["快递 送货 包裹 很慢", "房间 干净 前台 安静", "包裹 快递 破损", "房间 前台 早餐"] * 5
    Path("text.txt").write_text("\n".join(texts), "utf-8")
    train = ["train", "text.txt", "--lines", "--codebook=book.csv", "--iterations=5", "-o", "model"]
    book = ["编码", "描述"], [["住宿", "酒店的房间"], ["物流", "快递和送货"]]
    write("book.csv", *book, "gbk")
    assert "another encoding" in cli(*train).err
    write("book.csv", *book)
    assert cli(*train).code == 0
    assert load("model").theta.argmax(axis=1).tolist() == [1, 0] * 10


@pytest.mark.parametrize("way", ["--from", "--update"])
def test_codes_last_through_an_edit_and_more_text(way, fitted, cli):
    edited = fitted.edit(TEXTS, merge=[0, 3], name={1: "Post"})
    topiccli.TopicModel.of(edited.model_).save("model")
    odd = [["Delivery", WORDS["Login"]], ["Quality", WORDS["Login"] + " help"]]
    write("new.csv", ["code", "text"], [*(["", text] for text in NEW_TEXTS), *odd])
    assert cli("train", "new.csv", way, "model", "-o", "next").code == 0
    topic_of = {"Billing": 0, "Quality": 0, "Delivery": 1, "Login": 2}
    expected = [topic_of[code] for code in [*NEW_TRUTH, "Delivery", "Quality"]]
    assert load("next").theta.argmax(axis=1)[-82:].tolist() == expected
    assert load("next").given_names[1:] == ["Post", "Login"]

    write("blank.csv", ["code", "text"], [["Login", "zzz"]])
    assert cli("train", "blank.csv", "--update", "next", "-o", "last").code == 0
    assert load("last").is_coded[-1] and load("last").theta[-1].argmax() == 2
    write("new.csv", ["code", "text"], [["Other", text] for text in NEW_TEXTS])
    assert (
        "no topic for these codes: 'Other'" in cli("train", "new.csv", way, "model", "-o", "x").err
    )


def test_agreement_is_that_of_the_usual_formulas(fitted, cli):
    from sklearn import metrics

    given = [*["Login"] * 10, *NEW_TRUTH[10:-1], ""]
    write("new.csv", ["Mine", "text"], zip(given, NEW_TEXTS, strict=True))
    topiccli.TopicModel.of(fitted.model_).save("model")
    out = cli("evaluate", "model", "new.csv", "--labels=mine", "--format=json").out
    found = json.loads(out)["agreement"]
    pair = given[:-1], NEW_TRUTH[:-1]
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(*pair))
    assert found["kappa"] == pytest.approx(metrics.cohen_kappa_score(*pair))
    assert found["nmi"] == pytest.approx(metrics.normalized_mutual_info_score(*pair))
    first = found["confusions"][0]
    assert (first["label"], first["topic_label"], first["documents"]) == ("Login", "Billing", 3)
    assert fitted.agreement(NEW_TEXTS, "mine", metadata={"mine": given}) == found
    out = cli("evaluate", "model", "new.csv", "--labels=mine", "--format=csv").out
    assert float(next(csv.DictReader(io.StringIO(out)))["kappa"]) == found["kappa"]
    assert "taken for" in cli("evaluate", "model", "new.csv", "--labels=mine", "--format=table").out


def test_agreement_pairs_other_names_and_leaves_out_given_codes(fitted):
    numbers = [3 - CODES.index(code) for code in TRUTH]
    found = fitted.agreement(TEXTS, "n", metadata={"n": numbers})
    assert (found["accuracy"], found["matched_by"]) == (1, "best pairs")
    assert found["documents"] == sum(text not in TEXTS[:12] for text in TEXTS)


@pytest.mark.parametrize(
    ("codes", "settings", "said"),
    [
        ([""] * 240, {}, "column is blank"),
        (SOME, {"topics": 3}, "4 codes, and only 3 topics"),
        (["a"] + [""] * 239, {}, "only one code"),
        (SOME, {"algorithm": "plsa"}, "no effect on plsa"),
        (SOME, {"themes": 4}, "need more topics"),
    ],
)
def test_what_cannot_be_learned_is_refused(codes, settings, said):
    with pytest.raises(topiccli.TopiccliError, match=said):
        coder(codes, **settings)
