"""Reading the report in a real browser: documents, differences, search and the map."""

import re
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import topiccli
from tests.present.report.cases import LABEL, MARKUP, NEEDLE, listed
from topiccli.analysis.topics import map as layout
from topiccli.present.report.page import render

# One model and one browser serve them all.
pytestmark = [pytest.mark.xdist_group("report"), pytest.mark.slow]
LABELS = """[...document.querySelectorAll('#map text[data-topic]')].map((text) => {
  const { x, y, width, height } = text.getBBox();
  return { id: +text.dataset.topic, text: text.textContent, x, y, width, height,
    size: parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a };
})"""


def test_the_first_screen_explains_itself_in_plain_words(visit):
    text = visit("").locator("body").inner_text()
    assert all(word in text for word in ("A topic is", "share is", "Stability", "coherence is"))
    assert not re.search("λ|token|NPMI", text)


def test_a_document_shows_its_passage_and_opens(visit, sky):
    page = visit(f"#topic-{sky}")
    assert page.locator("#documents li").count() == 4
    while (more := page.get_by_role("button", name="More documents")).is_visible():
        more.click()
    assert page.locator("#documents li").count() == 20
    assert page.get_by_text("and 2 copies").count() == 1
    long = page.locator("#documents li").filter(has=page.get_by_text(f"1{MARKUP}", exact=True))
    assert "what it is" not in long.inner_text()
    marks = long.locator("mark").all_inner_texts()
    assert marks and all(mark.isalpha() for mark in marks)
    long.get_by_role("button", name="Read the whole text").click()
    whole = long.locator(".passage").inner_text()
    assert whole.startswith(f"😀 {MARKUP} It is") and whole.endswith(NEEDLE.strip())
    assert set(marks) <= set(long.locator("mark").all_inner_texts())
    assert "up to 20,000 characters" in page.locator("#document-note").inner_text()


def test_a_private_model_shows_no_text_and_says_so(visit, cli, sample, tmp_path):
    (tmp_path / "note.txt").write_text("Zebulon saw the stars.")
    topiccli.train([sample / "en", "note.txt"], "m", topics=3, iterations=5, excerpts=False)
    assert cli("report", "m", "-q") == (0, "", "")
    for file in (tmp_path / "report.html", tmp_path / "m/texts.jsonl"):
        assert not file.exists() or "zebulon" not in file.read_text().lower()
    page = visit("#topic-0", file=tmp_path / "report.html")
    assert "kept out" in page.locator("#document-note").inner_text()
    assert (page.locator("#documents li").count(), page.locator(".passage").count()) == (8, 0)


def test_a_model_of_format_1_shows_what_it_holds(visit, cli, tmp_path):
    assert cli("report", Path(__file__).parents[2] / "formats/v1/lda").code == 0
    page = visit("#topic-0", file=tmp_path / "report.html")
    assert "first 200 characters" in page.locator("#document-note").inner_text()
    assert page.locator(".passage mark").count()
    assert "not measured" in page.locator("#guide").text_content()


@pytest.mark.parametrize(("algorithm", "topics"), [("plsa", 1), ("lda", 30)])
def test_a_tiny_model_with_empty_topics_still_draws(visit, cli, tmp_path, algorithm, topics):
    (tmp_path / "tiny.txt").write_text("c++ (oil c++\n\n" + " ".join(map(str, range(30))))
    settings = {"lines": True, "pretokenized": True, "min_docs": 1, "iterations": 1}
    topiccli.train("tiny.txt", "tiny", algorithm=algorithm, topics=topics, **settings)
    assert cli("report", "tiny").code == 0
    for address in ("#overview", "#topic-0?q=c%2B%2B", f"#topic-{topics - 1}", "#about"):
        page = visit(address, file=tmp_path / "report.html")
        assert page.locator("#map circle[data-topic]").count() == topics
        assert not re.search("NaN|undefined|Infinity", page.locator("main").inner_html())


def test_the_slider_ranks_as_the_command_line_does(visit, cli, model):
    page = visit("#topic-0")
    for relevance in (1, 0.3):
        page.locator("#relevance").fill(str(relevance))
        words = listed(cli, model, "--top", 20, "--relevance", relevance)["topics"][0]["words"]
        assert page.locator("#words .name").all_text_contents() == [w["word"] for w in words]


def test_shares_carry_their_intervals_and_sizes(visit, sky):
    page = visit(f"#topic-{sky}")
    rows = page.locator("#groups .row")
    assert [row.locator(".interval").count() for row in rows.all()] == [1, 1, 0]
    assert re.fullmatch(r"Tiny.*% · n = 1", rows.last.text_content())
    assert page.locator("#time .interval").count() == 1
    reading = page.locator("#time .reading").inner_text()
    assert re.fullmatch(r"Highest in 2005: \S+%, from \d+ documents; likely \S+–\S+%\.", reading)


def test_the_overview_ranks_what_differs_and_what_rises_and_falls(visit, cli, model, sky):
    def cells(place, row):
        return page.locator(f"{place} tbody tr").nth(row).locator("td").all_inner_texts()

    page, cooking = visit(), listed(cli, model, "--word", "oven")["topics"][0]["topic"]
    topic, more, less, _, verdict = cells("#gaps", 0)
    assert [text.split()[0] for text in (topic, more, less)] == [str(sky), "=Sky", "Rest"]
    assert verdict == "clear"
    for row, expected in enumerate([(sky, "rises", "2005"), (cooking, "falls", "2000")]):
        topic, course, _, peak, *_ = cells("#trends", row)
        assert (int(topic.split()[0]), course, peak.split()[0]) == expected
    page.select_option("#overview select.by", "author")  # Authors were dealt out in turn.
    assert cells("#gaps", 0)[-1] == "could be chance"


def test_two_groups_are_compared_in_every_topic_at_once(visit, model, sky):
    page = visit("#topic-0/compare?by=party&a==Sky&b=Rest")
    assert page.locator("#differences .interval").count() == 2 * 12
    assert re.fullmatch(f"Topic {sky}: .*: clear.", page.inner_text("#differences .reading"))
    clear = [row for row in topiccli.load(model).effects("party") if row["term"] == "party[T.Rest]"]
    count = sum(row["q_value"] < 0.05 for row in clear)
    assert f"Clear for {count} of 12 topics" in page.inner_text("#compare-note")
    assert "at different times" in page.inner_text("#compare-note")
    page.select_option("#group-b", index=2)
    assert "Tiny has too few documents" in page.inner_text("#compare-note")
    assert "b=Tiny" in page.url


def test_every_group_can_be_reached_and_tables_sort(visit):
    page = visit("#topic-0")
    page.select_option("#group-column", "author")
    page.locator("#groups").get_by_role("button", name="Show all 25").click()
    assert page.locator("#groups .row").count() == 25
    page.locator("#groups").get_by_role("button", name="Table").click()
    names = [f"writer {n}" for n in range(25)]
    for expected in (names, names[::-1]):
        page.locator("#groups th").get_by_role("button", name="author").click()
        assert page.locator("#groups td:first-child").all_inner_texts() == expected


@pytest.mark.parametrize(
    ("typed", "word"),
    [
        ("TeleScope", "telescope"),
        ("银行", "银行"),
        ('"telescope, stars!"', "telescope"),
        ("银行的利率？", "银行"),
    ],
)
def test_search_leads_to_the_topic_of_its_words(visit, cli, model, typed, word):
    page = visit()
    page.fill("#search", typed)
    main = listed(cli, model, "--word", word)["topics"][0]["topic"]
    assert page.locator("#topics input").first.get_attribute("value") == str(main)
    assert page.locator("#topic-title .number").inner_text() == str(main)
    assert word in page.locator("#words .row:has(.sought) .name").all_text_contents()


def test_search_finds_names_and_says_why_a_word_is_absent(visit):
    page = visit("#topic-3")
    page.fill("#search", "gossip, cosmic")
    assert "Cosmic gossip" in page.locator("#topic-title").inner_text()
    for typed, why in (("bold", "more than 50%"), ("The", "stop word"), ("(zzyzx", "not among")):
        page.fill("#search", typed)
        assert why in page.locator("#nothing").inner_text()
        assert not page.locator("#topic").is_visible()
    page.fill("#search", "Topic 12")
    assert "There is no topic 12" in page.locator("#nothing").inner_text()
    page.fill("#search", "7")
    assert page.locator("#topic-title .number").inner_text() == "7"
    page.fill("#search", "telesc")
    assert "Showing “telescope”" in page.locator("#found").inner_text()
    page.fill("#search", "")
    assert page.get_by_role("radio").count() == 12


@pytest.mark.parametrize("phone", [False, True])
def test_a_crowded_map_has_labels_that_do_not_collide(
    visit, cli, model, tmp_path, monkeypatch, phone
):
    monkeypatch.setattr(layout, "_MOST_MAPPED", 90)
    topiccli.train(model.with_name("posts.csv"), "m", topics=100, iterations=5, threads=1)
    (tmp_path / "m/names.txt").write_text(f"95: {LABEL}\n")
    assert cli("report", "m", "-q").code == 0
    page = visit("#topic-95", file=tmp_path / "report.html", phone=phone)
    labels = page.evaluate(LABELS)
    for a, b in combinations(labels, 2):
        apart = [
            a[at] + a[size] <= b[at] + 1 or b[at] + b[size] <= a[at] + 1
            for at, size in (("x", "width"), ("y", "height"))
        ]
        assert any(apart), (a, b)
    assert min(label["size"] for label in labels) > 11.9
    worded = {label["id"]: label["text"] for label in labels if " " in label["text"]}
    assert {*map(int, page.locator("#nearest .number").all_inner_texts())} <= worded.keys()
    assert re.fullmatch("95 <b>Sky.*…", worded[95])
    assert phone or len(worded) > 75
    assert "This topic" in page.locator("#map .legend").text_content()
    circles = page.locator("#map circle[data-topic]")
    everything = circles.count()
    page.get_by_role("button", name="Zoom in").click()
    assert 0 < circles.count() < everything
    page.get_by_role("button", name="Whole map").click()
    assert circles.count() == everything


def test_lemmas_are_marked_and_found_and_deduped_copies_appear_once(visit, tmp_path):
    texts = [f"The geese flew over {n % 3}a and w{n} x{n} y{n} z{n}." for n in range(12)]
    long = "A goose flew by the mill, the pond, the barn, the gate and the old grey church"
    settings = {"lemmas": True, "dedupe": True, "max_share": 1.0, "min_docs": 1, "threads": 1}
    model = topiccli.TopicModel(topics=1, iterations=2, **settings)
    model.fit([long, f"{long} at dawn today", *texts]).report(tmp_path / "r.html")
    page = visit("#topic-0?q=geese", file=tmp_path / "r.html")
    assert "“geese” is taken as a form of “goose”" in page.inner_text("#found")
    assert "1 of them a copy" in page.inner_text("header")
    page.get_by_role("button", name="More documents").click()
    assert page.get_by_text("and 1 copy").count() == 1 and "dawn" not in page.inner_text(
        "#documents"
    )
    assert page.locator("#documents mark", has_text="geese").count() == 12
    page.fill("#search", "mills")
    assert "dictionary form" in page.inner_text("#nothing")


def test_the_topics_not_to_trust_are_named_by_their_stability(visit, model, tmp_path):
    loaded = topiccli.load(model).model_
    stability = np.array([1, 1, 1, 0.25, *[0.5] * 8])
    doubted = replace(loaded, topics=replace(loaded.topics, stability=stability))
    (tmp_path / "r.html").write_text(render(doubted, "Doubts"), "utf-8")
    page = visit(file=tmp_path / "r.html")
    assert page.locator("#doubted .number").all_inner_texts() == ["3"]
    assert "0.25" in page.locator("#all-topics tbody tr").nth(3).inner_text()
    assert "unstable" in page.locator("#topics label").nth(3).inner_text()
    page.locator("#doubted a").click()
    assert "0.25 stability" in page.inner_text("#topic-facts")
    assert "Do not build on it" in page.inner_text("#cautions")
    assert page.title().startswith("Topic 3: [unstable]")
    page = visit("#about", file=tmp_path / "r.html")
    assert page.locator("#scores tbody tr > :first-child .flag").all_inner_texts() == ["unstable"]
