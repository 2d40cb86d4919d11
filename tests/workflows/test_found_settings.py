"""What the text itself shows needs no flag, and new text is read the same way.

The sentences are model-written.
"""

import json
import shutil
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import topiccli
from topiccli import TopicModel
from topiccli.corpus.build import parts, segments
from topiccli.text.languages import segmenters
from topiccli.workflows.prepare import prepare

ALL = {"min_docs": 1, "max_share": 1.0}
QUICK = {"topics": 2, "iterations": 2, **ALL}
ENGLISH = [
    f"The {one} of the {other} was not what we had hoped for"
    for one, other in product(["war", "hat", "price", "smell"], ["harbour", "captain", "bakery"])
]
GERMAN = [
    f"Der {one} war nicht so gut wie die {other}, und das hat uns gestört"
    for one, other in product(["Hafen", "Honig"], ["Fähre", "Suppe"])
]
JAPANESE = ["私は東京で経済を研究していました。", "この本は図書館にありました。"]


@pytest.fixture(autouse=True)
def _inside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(texts, name="texts.jsonl"):
    Path(name).write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return name


def prepared(texts, **settings):
    return topiccli.prepare(saved(texts), "store", **ALL | settings)


def tokens(model, *texts):
    return [row["tokens"] for row in model.infer(list(texts))]


def test_the_language_is_applied_and_said_unless_one_is_given(cli):
    done = cli("prepare", saved(GERMAN), "-o", "store")
    assert "read as German, as with --language de" in done.err and "Warning" not in done.err
    assert "language: de" in Path("store/config.yaml").read_text("utf-8")
    assert "up to date" in cli("prepare", "texts.jsonl", "-o", "store").err
    assert set(prepared(GERMAN).vocabulary) == {
        "hafen",
        "honig",
        "fähre",
        "suppe",
        "gut",
        "gestört",
    }
    assert "der" in prepared(GERMAN, language="en").vocabulary
    assert "der" in prepared(GERMAN, stopwords="none").vocabulary


@pytest.mark.parametrize("language", [None, "en,de", ["German", "en"]])
def test_each_row_has_the_stop_words_of_its_own_language(language):
    model = TopicModel(language=language, extra_stopwords="smell", **QUICK).fit(ENGLISH + GERMAN)
    vectorizer = model.model_.vectorizer
    uses = dict(zip(vectorizer.words, vectorizer.term_frequencies.tolist(), strict=True))
    assert (uses["war"], uses["hat"]) == (3, 3)
    assert not {"the", "der", "und", "smell"} & uses.keys()
    assert tokens(model, "The war and the hat", "Das war und hat der Hafen") == [2, 1]


@pytest.mark.slow
def test_every_way_in_reads_as_the_model_did(cli):
    name = saved(ENGLISH + GERMAN)
    model = topiccli.train(name, "model", **QUICK)
    assert model.model_.vectorizer.main_language == "en"
    assert "The text was in English and German." in model.methods()
    assert np.array_equal(TopicModel(**QUICK).fit(ENGLISH + GERMAN).phi, model.phi)
    assert np.array_equal(topiccli.train(name, "again", config="model/config.yaml").phi, model.phi)
    topiccli.prepare(name, "store", **ALL)
    assert cli("infer", "model", "store").out == cli("infer", "model", name).out
    assert "up to date" in cli("train", name, "--from", "model", "-o", "model").err

    new = saved(["The harbour", "Der Imker"], "new.jsonl")  # too little to show a language
    for way in ("update", "start_from"):
        words = topiccli.train(new, way, **{way: "model"}).vocabulary
        assert "imker" in words and "der" not in words
    assert [row["id"] for row in model.search("der Honig")] == ["texts.jsonl:15", "texts.jsonl:16"]


@pytest.mark.slow
def test_what_is_found_does_not_depend_on_the_split(monkeypatch):
    Path("texts.txt").write_text("\n".join(ENGLISH * 3 + GERMAN), "utf-8")
    topiccli.prepare("texts.txt", "whole", lines=True, threads=1)
    monkeypatch.setattr(parts, "PART_BYTES", 300)
    monkeypatch.setattr(segments, "SEGMENT_DOCUMENTS", 3)
    stages = set()
    prepare("texts.txt", "split", lines=True, threads=2, progress=lambda at: stages.add(at.stage))
    assert Path("split/manifest.json").read_bytes() == Path("whole/manifest.json").read_bytes()
    assert "Reading again" in stages  # The English parts had been tokenized as if all were.
    assert "language: en,de" in Path("split/config.yaml").read_text("utf-8")


def test_only_the_rows_that_are_kept_show_the_language():
    rows = [f'{kind},"{text}"' for kind, texts in (("a", ENGLISH), ("b", GERMAN)) for text in texts]
    Path("rows.csv").write_text("\n".join(["kind,text", *rows]), "utf-8")
    topiccli.prepare("rows.csv", "store", where="kind=b")
    assert "language: de\n" in Path("store/config.yaml").read_text("utf-8")


def test_an_update_tells_of_a_language_that_the_model_does_not_read(caplog):
    TopicModel(**QUICK).fit(ENGLISH).partial_fit(GERMAN)
    assert "Some text is German, and is not read as such" in caplog.text


def test_each_row_has_its_own_segmenter():
    words = set(
        prepared(
            [*ENGLISH, *JAPANESE, "这家酒店的房间很干净，早餐也不错，我们下次还会来住的"]
        ).vocabulary
    )
    assert {"東京", "経済", "図書館", "酒店", "房间", "harbour"} <= words
    assert not {"は", "的"} & words


def test_a_missing_segmenter_stops_only_a_corpus_that_is_mostly_in_its_language(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "fugashi", None)
    segmenters.SEGMENTERS["ja"].load.cache_clear()
    for texts, code in ((JAPANESE, 2), (ENGLISH + JAPANESE, 0)):
        done = cli("prepare", saved(texts), "-o", "store")
        assert done.code == code and "is Japanese" in done.err and "pip install" in done.err


@pytest.mark.parametrize(
    ("settings", "texts", "words"),
    [
        ({"stopwords": "tr"}, ["IŞIK", "Işık"], {"ışık"}),
        ({"stem": "turkish"}, ["IŞIK", "Işık"], {"ışık"}),
        ({"stopwords": "fr"}, ["jusqu'Antoine"], {"antoine"}),
    ],
)
def test_a_stop_list_or_a_stemmer_names_the_language_of_keywords(settings, texts, words):
    assert set(prepared(texts, **settings).vocabulary) == words


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (["房间，服务", "房间", "房間，服務，電梯"], ["房间", "服务", "电梯"]),
        (["房間，服務", "房間", "房间"], ["房間", "服務"]),
    ],
)
def test_both_chinese_scripts_are_one_vocabulary_in_the_commoner(texts, words):
    model = TopicModel(**QUICK).fit(texts)
    assert model.vocabulary == words
    assert [row["known_tokens"] for row in model.infer(["房间，服务", "房間，服務"])] == [2, 2]


def test_a_users_chinese_words_hold_in_both_scripts():
    Path("words.txt").write_text("機器學習\n", "utf-8")
    store = prepared(
        ["机器学习，房间", "機器學習"], user_words="words.txt", extra_stopwords="房間", min_docs=3
    )
    assert store.vocabulary == ["机器学习"]


def test_dates_leave_no_words_but_the_moon_stays():
    store = prepared(["2008年7月5日入住，3月份，10点30分", "2008 年，5年级", "月，是故乡明"])
    assert set(store.vocabulary) == {"入住", "年级", "月", "故乡", "明"}
    assert "月" not in prepared(["2008年7月5日入住", "7月，三个月，入住"]).vocabulary


def test_non_answers_blanks_and_stop_words_are_counted_apart(cli):
    nothing = ["idk", "No comment.", "I don’t know, sorry", "不知道", "keine Ahnung", "-"]
    answers = ["No comment box on the form", "I know the form"]
    texts = [*nothing, "", "It was all there", "Everything was fine", *answers]
    done = cli("prepare", saved(texts), "-o", "store", "--max-share=1")
    assert "Found 9 empty documents" in done.err
    assert "1 blank or marked missing; 6 with a non-answer; 1 with only stop words" in done.err
    cli("train", "texts.jsonl", "--min-docs=1", "-k2", "--iterations=1", "-o", "model")
    assert "; 6 with a non-answer; 1 with only stop" in cli("topics", "model", "--summary").err
    assert "only stop words, marks or a non-answer: 7." in cli("infer", "model", "texts.jsonl").err
    reasons = [row["reason"] for row in prepared(texts).skipped()]
    assert reasons == ["empty: a non-answer"] * 6 + [
        "empty: no text",
        "empty: only stop words, numbers or marks",
    ]
    assert "idk" in prepared(texts, stopwords="none").vocabulary


@pytest.mark.slow
def test_a_non_answer_is_empty_in_new_text_and_under_embeddings():
    vectors = np.random.default_rng(0).normal(size=(len(ENGLISH) + 1, 4))
    model = TopicModel(**QUICK).fit([*ENGLISH, "No comment"], embeddings=vectors)
    assert (
        not model.model_.has_shares[-1] and "1 document with only a non-answer" in model.methods()
    )
    assert model.infer(["no comment"], embeddings=vectors[:1])[0]["status"] == "empty"


def test_posts_are_read_as_social_reads_them(cli):
    posts = [f"RT @user_{n}: {text} #Ferry_Strike" for n, text in enumerate(ENGLISH)]
    assert "--no-social" in cli("prepare", saved(posts), "-o", "store").err
    found = prepared(posts).vocabulary
    assert "#ferry_strike" in found and "rt" not in found
    assert found == prepared(posts, social=True).vocabulary
    assert "rt" in prepared(posts, social=False).vocabulary
    assert tokens(TopicModel(**QUICK).fit(posts), "RT @someone: harbour") == [1]
    prices = [f"{text} #one @12.50, ann@example.com" for text in ENGLISH]
    assert "#one" not in prepared(prices).vocabulary


def test_an_old_model_keeps_its_own_rules():
    model = topiccli.load(shutil.copytree(Path(__file__).parents[1] / "formats/v3/lda", "old"))
    assert tokens(model, "idk", "7月", "der und die") == [1, 1, 3]
    model.partial_fit(["房間，房间，idk", "房間，房间", "idk"])
    assert {"房間", "房间", "idk"} <= set(model.vocabulary)
