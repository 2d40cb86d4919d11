"""Copies, boilerplate and names: found in a corpus, saved, listed and applied again."""

import csv
import io
import json
import random
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import topiccli
from topiccli import TopicModel
from topiccli.corpus.build import segments
from topiccli.corpus.corpus import open_store

ALL = {"min_docs": 1, "max_share": 1.0}
WORDS = ["".join(letters) for letters in product("bdgkp", "aeiou", "lmnr", "aou", "x")]
NOTICE = "© 2021 Example Press Ltd. All rights reserved."


def prose(number, size=20):
    return " ".join(random.Random(number).choices(WORDS[number % 2 :: 2], k=size))


def saved(texts, name="texts.jsonl"):
    Path(name).write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return name


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def removed(source, reason):
    return {row["word"]: row["documents"] for row in source.removed() if row["reason"] == reason}


def originals(texts, **settings):
    model = TopicModel(topics=2, iterations=1, dedupe=True, **ALL, **settings).fit(texts)
    return model.model_.documents.originals.tolist()


def test_near_copies_are_found_across_segments(monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT_DOCUMENTS", 3)
    text, half = prose(0, 40), prose(0, 20) + " " + prose(1, 20)
    near = [text.upper(), f"RT @ann: {text} http://t.co/1", text.replace(text[:5], "other", 1)]
    short = ["sort a list in python", "sort a list in java", "Sort a list in Python!"]
    found = originals(["", text, half, *near, *short, "", "good", "bad", "good"])
    assert found == [0, 1, 2, 1, 1, 1, 6, 7, 6, 9, 10, 11, 10]


def test_a_post_that_was_fetched_twice_is_a_copy(cli):
    Path("a.csv").write_text(f"id,text\n1,{prose(0)}\n2,{prose(1)}\n1,{prose(0)}\n")
    assert "--dedupe would" in cli("prepare", "a.csv", "-o", "store").err
    store = topiccli.prepare("a.csv", "store", dedupe=True, **ALL)
    assert open_store(store).documents.originals.tolist() == [0, 1, 0]
    Path("a.csv").write_text(f"id,text\n1,{prose(0)}\n1,{prose(1)}\n")
    assert "'1' is repeated" in cli("prepare", "a.csv", "--dedupe", "-o", "store").err


def test_long_texts_of_few_words_are_no_copies():
    texts = [" ".join(random.Random(n).choices(WORDS[:10], k=200)) for n in range(50)]
    assert originals(texts) == [*range(50)]


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["lda", "plsa", "lda-online"])
def test_copies_change_no_topic_and_keep_their_rows(algorithm):
    texts = [prose(n) for n in range(40)]
    settings = {"topics": 2, "iterations": 30, "algorithm": algorithm, "phrases": True}
    plain = TopicModel(**settings).fit(texts)
    model = TopicModel(dedupe=True, **settings).fit(texts + [texts[3]] * 30)
    assert model.vocabulary == plain.vocabulary
    frequencies = [each.model_.vectorizer.files.array("frequencies.npy") for each in (model, plain)]
    assert np.array_equal(*frequencies)
    assert np.allclose(model.phi, plain.phi, atol=0.01)
    assert np.allclose(model.theta[40:], model.transform([texts[3]]), atol=1e-6)
    assert model.skipped()[0] == {"id": "40", "reason": "not learned: a copy of 3"}
    assert all(int(row["id"]) < 40 for row in model.top_documents(40))


def test_an_update_keeps_the_record_of_copies(cli):
    texts = [prose(n) for n in range(40)]
    gate = {"dedupe": True, "max_perplexity": 1e9, "iterations": 5}
    old = topiccli.train(saved(texts * 2), "model", topics=2, **gate).model_.documents
    assert old.held_out.any() and np.array_equal(old.held_out[:40], old.held_out[40:])
    more = saved([*texts * 2, prose(50), prose(50)])
    new = topiccli.train(more, "model", update="model", iterations=5).model_.documents
    assert new.originals.tolist() == [*range(40), *range(40), 80, 80]
    assert new.is_learned.sum() == 41


def test_boilerplate_is_hinted_at_removed_listed_and_removed_again(cli):
    ends = [f". {NOTICE.replace('2021', str(2000 + n))}" if n % 3 else "." for n in range(30)]
    texts = [prose(n) + end + "\nSent from my phone" * (n < 4) for n, end in enumerate(ends)]
    hint = cli("prepare", saved(texts), "-o", "store").err
    assert "Example Press Ltd. All rights reserved.”. --drop-boilerplate" in hint
    done = cli("train", "-", "--input-format=jsonl", "--drop-boilerplate", "-k2", "-o", "model",
               stdin=Path("texts.jsonl").read_text())  # fmt: skip
    assert "Removed 2 recurring lines" in done.err and "Warning" not in done.err
    model = topiccli.load("model")
    assert set(model.vocabulary) <= set(WORDS)
    listed = {NOTICE.replace("2021", "2001"): 20, "Sent from my phone": 4}
    assert removed(model, "drop_boilerplate") == listed
    clean, noisy = rows(cli("infer", "model", saved([prose(7), f"{prose(7)}. {NOTICE}"])).out)
    assert clean | {"id": ""} == noisy | {"id": ""}


@pytest.mark.parametrize("chunk", [None, 7])
def test_a_running_header_goes_though_a_sentence_crosses_it(chunk):
    book = "\n\f".join(
        f"Quarterly Bulletin\n{prose(n)}\n{prose(n + 9)}\nPage {n}" for n in range(4)
    )
    model = TopicModel(topics=2, iterations=1, drop_boilerplate=True, chunk=chunk, **ALL).fit(
        [book]
    )
    assert set(model.vocabulary) <= set(WORDS)
    assert model.model_.sizes["tokens"] == 160


def test_what_copies_share_and_short_remarks_are_no_boilerplate():
    story = " ".join(prose(n).capitalize() + "." for n in range(100, 110))
    texts = [f"{prose(n)}. {'Great location.' * (n < 5)}" for n in range(30)]
    texts += [f"{WORDS[n]}. {story}" for n in range(5)] + [texts[9] + " It is all so fine."] * 20
    model = TopicModel(topics=2, iterations=1, drop_boilerplate=True).fit(texts)
    assert removed(model, "drop_boilerplate") == {}


NOVEL = [
    "Mr. Darcy met Elizabeth Bennet in London on Monday, and Darcy's price was high.",
    '"The price of tea!" cried Frodo. Fanny Price lives in Victoria Street with the Bennets.',
    "Miss Price would miss the ball at Pemberley. Mark the price, said Emma.",
    "They mark the day when President Lincoln wrote to the Acme Company in Virginia.",
]


def test_names_go_and_places_and_their_common_twins_stay(cli):
    assert "names, such as" in cli("train", saved(NOVEL), "--drop-names", "-k2", "-o", "model",
                                   "--min-docs=1", "--max-share=1").err  # fmt: skip
    model = topiccli.load("model")
    names = "mr darcy elizabeth bennet bennets frodo fanny Price Miss emma lincoln"
    assert set(removed(model, "drop_names")) == set(names.split())
    kept = "london monday price miss mark victoria pemberley president acme virginia"
    assert set(kept.split()) <= set(model.vocabulary)
    found = rows(cli("infer", "model", saved(["Miss Price and darcy", "miss price"])).out)
    assert [row["tokens"] for row in found] == ["0", "2"]
    model.partial_fit(["Mrs. Gamp had tea with Darcy."])
    assert not {"gamp", "darcy", "mrs"} & set(model.vocabulary)


@pytest.mark.parametrize(
    ("language", "text", "names"),
    [
        (
            "de",
            "Herr Präsident, Peter Schmidt und Kant, sagte Frau Holle.",
            "frau herr holle peter schmidt",
        ),
        (None, "王小波的小说很安静，幼儿园陈旧，黄金周读马克思。", "王小波 马克思"),
        ("ja", "山田さんは東京で本を書いた。", "山田"),
    ],
)
def test_names_in_other_languages(language, text, names):
    model = TopicModel(topics=2, iterations=1, drop_names=True, language=language, **ALL)
    assert sorted(removed(model.fit([text]), "drop_names")) == names.split()


def test_chinese_parts_of_speech_need_no_extra_and_no_language(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "HanTa.HanoverTagger", None)
    arguments = saved(["酒店不错，房间很好", "早餐不错", "wifi"]), "--pos", "noun", "--min-docs=1"
    assert cli("prepare", *arguments, "-o", "store").code == 0
    assert set(open_store("store").vectorizer.words) == {"酒店", "房间", "早餐", "wifi"}
    assert "up to date" in cli("prepare", *arguments, "-o", "store").err


@pytest.mark.parametrize(
    ("copy", "is_advised"),
    [
        (prose(0) + " http://t.co/{}", True),
        ("RT @u{}: ferry strike tomorrow", True),
        ("Great service, friendly staff!", False),
        ("Good", False),
    ],
)
def test_dedupe_is_advised_for_reposts_and_not_for_equal_answers(cli, copy, is_advised):
    name = saved([copy.format(n) for n in range(9)] + [prose(n) for n in range(1, 20)])
    assert ("--dedupe" in cli("prepare", name, "-o", "store").err) == is_advised
    assert "Warning" not in cli("prepare", name, "--dedupe", "-o", "store").err


def test_a_store_of_lemmas_gives_the_rows_of_its_text(cli):
    name = saved(["sharp saws cut wood", "we saw birds", "birds see saws"])
    store = topiccli.prepare(name, "store", lemmas=True, **ALL)
    topiccli.train(store, "model", topics=2, iterations=5)
    assert {"saw", "see", "bird"} <= set(store.vocabulary)
    assert cli("infer", "model", "store").out == cli("infer", "model", name).out


def test_another_language_drops_the_stop_list_of_the_parent():
    texts = ["die stadt hat wald", "dies war der wald", "the war hat town", "the stadt"]
    parent = TopicModel(topics=2, iterations=1, language="de", extra_stopwords="town", **ALL)
    child = TopicModel(iterations=1, language="en").fit(texts, start_from=parent.fit(texts))
    assert set(child.vocabulary) == {"die", "stadt", "hat", "wald", "dies", "war", "der"}


def test_counts_refuse_what_needs_text():
    with pytest.raises(topiccli.TopiccliError, match="drop_names needs text"):
        TopicModel(topics=2, drop_names=True).fit(np.eye(3, dtype=int), vocabulary=WORDS[:3])
