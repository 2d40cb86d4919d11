"""An update only adds: which rows of a batch are new, known, or edits of known ones."""

import csv
import random
from pathlib import Path

import numpy as np
import pytest

import topiccli

WORDS = [a + b for a in ("ba", "ko", "mi", "su", "te", "ra") for b in ("lon", "rix", "dep", "vun")]
QUICK = {"topics": 2, "iterations": 3, "runs": 1, "min_docs": 1, "max_share": 1.0}


def answers(number, seed, words=10):
    draw = random.Random(seed)
    return [" ".join(draw.choices(WORDS, k=words)) for _ in range(number)]


def stock_answers(number, seed):
    """Few different texts, and half of them the same one."""
    return random.Random(seed).choices(answers(5, "stock"), [4, 1, 1, 1, 1], k=number)


def table(name, texts, first=1, wave="1"):
    with Path(name).open("w", newline="") as file:
        rows = ([first + n, wave, text] for n, text in enumerate(texts))
        csv.writer(file).writerows([["id", "wave", "text"], *rows])
    return name


def lines(name, texts):
    Path(name).write_text("".join(f"{text}\n" for text in texts))
    return name


def folder(name, texts):
    Path(name).mkdir(exist_ok=True)
    for n, text in enumerate(texts):
        Path(name, f"{n:02}.txt").write_text(text)
    return name


def train(source, **settings):
    return topiccli.train(source, "m", **QUICK | settings)


def update(source, **settings):
    return topiccli.train(source, "m", update="m", **settings)


def ids(model):
    return [row[0] for row in model.documents()]


def texts(model):
    return list(model.model_.documents.texts())


@pytest.fixture(autouse=True)
def _inside(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def templated(number, seed):
    return [
        f"wave {WORDS[seed]} says that the parcel was late and the box {WORDS[n % 3]}"
        for n in range(number)
    ]


@pytest.mark.slow
@pytest.mark.parametrize("make", [answers, stock_answers, templated])
def test_a_wave_that_reuses_the_ids_is_added_whole_and_once(make):
    first, second = make(120, 1), make(100, 2)
    old = train(table("a.csv", first))
    new = update(table("b.csv", second, wave="2"))
    assert texts(new) == first + second
    assert ids(new) == [*ids(old), *(f"{n}~2" for n in range(1, 101))]
    assert [row[2] for row in new.documents()] == ["1"] * 120 + ["2"] * 100
    assert np.array_equal(new.theta[:120], old.theta)
    for again in ("b.csv", "a.csv"):
        assert update(again).model_.fingerprint == new.model_.fingerprint


@pytest.mark.parametrize("settings", [{}, {"chunk": 4}, {"excerpts": False}])
def test_files_of_one_name_in_another_folder_are_added(settings):
    old = train(folder("jan", answers(6, 1)), **settings)
    new = update(folder("feb", answers(6, 2)))
    assert len(set(ids(new))) == 2 * len(old.theta)
    assert len(update("feb").theta) == len(new.theta)
    if "chunk" in settings:
        assert len({row[new.columns.index("source")] for row in new.documents()}) == 12


@pytest.mark.parametrize(("repeated", "added"), [(2, 100), (20, 80)])
def test_a_few_equal_rows_in_a_new_wave_are_chance_and_many_are_not(repeated, added):
    first = answers(120, 1)
    train(table("a.csv", first))
    new = update(table("b.csv", first[:repeated] + answers(100 - repeated, 2)))
    assert len(new.theta) == 120 + added


def test_partial_fit_adds_a_wave_and_not_a_repeat():
    first, second = stock_answers(40, 1), stock_answers(30, 2)
    model = topiccli.TopicModel(**QUICK).fit({"id": range(40), "text": first})
    for _ in range(2):
        assert texts(model.partial_fit({"id": range(30), "text": second})) == first + second
    model = topiccli.TopicModel(**QUICK).fit(first)
    assert texts(model.partial_fit(first).partial_fit(second).partial_fit(second)) == first + second


def test_a_new_id_with_a_seen_answer_is_a_new_document():
    first = answers(30, 1)
    old = train(table("a.csv", first))
    new = update(table("b.csv", [first[0]] * 5 + first[:10] + [""], first=31))
    assert ids(new) == [str(n) for n in range(1, 47)]
    assert new.topics.mass.sum() == pytest.approx(old.topics.mass.sum() + 150)
    assert len(update(lines("c.txt", first[:10]), lines=True).theta) == 56


def test_rows_with_nothing_to_learn_are_still_rows():
    old = train(table("a.csv", answers(30, 1)))
    new = update(table("b.csv", ["", "the"], first=31))
    assert ids(new)[30:] == ["31", "32"]
    assert np.array_equal(new.phi, old.phi)
    assert new.theta.shape == (32, 2)


def test_only_a_plain_edit_takes_a_row():
    first = [*answers(28, 1), "balon korix", "mirix sudep"]
    train(table("a.csv", first))
    edited = [first[0] + " tevun", answers(1, 9)[0], *first[2:28], "balon korex", "ralon tedep"]
    new = update(table("a.csv", edited))
    assert texts(new) == [edited[0], *first[1:28], edited[28], first[29], edited[1], edited[29]]
    assert ids(new)[30:] == ["2~2", "30~2"]
    assert len(update("a.csv").theta) == 32
    alone = update(table("b.csv", [first[4].replace(first[4][:5], "typo", 1)], first=5))
    assert (len(alone.theta), texts(alone)[4][:4]) == (32, "typo")


@pytest.mark.slow
@pytest.mark.parametrize("excerpts", [True, False])
def test_a_shortened_or_longer_file_has_just_its_passages(excerpts, cli):
    documents = answers(4, 1, words=40)
    train(folder("text", documents), chunk=10, excerpts=excerpts)
    documents[1] = " ".join(documents[1].split()[:10])
    assert [name for name in ids(update(folder("text", documents))) if "01" in name] == ["01.txt#1"]
    documents[2] += " " + answers(1, 5)[0]
    new = update(folder("text", documents))
    assert ids(new)[4:11] == ["01.txt#1", *(f"02.txt#{n}" for n in range(1, 6)), "03.txt#1"]
    assert cli("edit", "m", "text", "--merge", "0,1", "-o", "merged").code == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "change", "added"),
    [
        ("a.txt", lambda old, more: old + more, 40),
        ("a.txt", lambda old, more: more + old, 40),
        ("a.txt", lambda old, more: old[-8:] + more, 40),
        ("a.txt", lambda old, more: sorted(old + more), 40),
        ("a.txt", lambda old, more: [*more, old[3], old[0]], 42),
        ("renamed.txt", lambda old, more: more + old, 40),
    ],
)
def test_rows_without_ids_are_known_by_the_rows_around_them(name, change, added):
    old = answers(30, 1)
    train(lines("a.txt", old), lines=True)
    batch = change(old, answers(40, 2))
    assert len(update(lines(name, batch)).theta) == 30 + added
    assert len(update(name).theta) == 30 + added


def test_a_folder_given_beside_another_is_known():
    train(folder("jan", answers(6, 1)))
    assert ids(update(["jan", folder("feb", answers(2, 2))]))[6:] == ["feb/00.txt", "feb/01.txt"]


@pytest.mark.parametrize("as_store", [False, True])
def test_dedupe_finds_copies_of_what_was_learned(as_store):
    first = answers(60, 1, words=30)
    old = train(table("a.csv", first), dedupe=True, phrases=True)
    batch = table("b.csv", [f"{text} tevun" for text in first[:50]] + answers(3, 2, 30), first=61)
    if as_store:
        batch = topiccli.prepare(batch, "store", dedupe=True, min_docs=1, max_share=1.0)
    new = update(batch)
    assert new.model_.documents.originals.tolist() == [*range(60), *range(50), 110, 111, 112]
    assert {"id": "61", "reason": "not learned: a copy of 1"} in new.skipped()
    assert new.topics.mass.sum() <= old.topics.mass.sum() + 90.01


@pytest.mark.parametrize("settings", [{}, {"chunk": 5}, {"excerpts": False}])
def test_changed_cells_of_known_rows_are_not_ignored_in_silence(settings, caplog):
    train(table("a.csv", answers(12, 1)), **settings)
    update("a.csv")
    update(table("a.csv", answers(15, 1)))
    assert "since changed" not in caplog.text
    update(table("a.csv", answers(15, 1), wave="2"))
    known = "30 passages" if "chunk" in settings else "15 documents"
    assert f"has {known} whose 'wave' you have since changed" in caplog.text
    assert "start_from" in caplog.text
