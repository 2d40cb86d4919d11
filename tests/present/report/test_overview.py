"""The report in a browser: its opening, its verdicts, its charts and its language."""

import re
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import topiccli
from benchmarks.verdicts import with_columns
from tests.present.report.cases import OFFICE, count, heading, listed, press
from topiccli.present.report.page import render

# A few models and one browser serve them all.
pytestmark = [pytest.mark.xdist_group("report"), pytest.mark.slow]
LABELS = """[...document.querySelectorAll('#map text[data-topic]')].map((text) => {
  const { x, y, width, height } = text.getBBox();
  return { id: +text.dataset.topic, text: text.textContent, x, y, width, height,
    size: parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a };
})"""


def numbers(page, place):
    return [int(text) for text in page.locator(place).all_inner_texts()]


def cells(page, place, row):
    return page.locator(f"{place} tbody tr").nth(row).locator("td").all_inner_texts()


def test_it_opens_on_themes_topics_counts_quotes_and_other(visit_talks, talks):
    page, summary = visit_talks(""), topiccli.load(talks.path).summary()
    assert heading(page) == f"What the {len(talks.documents)} documents are about"
    ids, counts = numbers(page, ".of-topic .number"), numbers(page, ".of-topic .amount b")
    assert counts == [summary[topic]["documents"] for topic in ids] and len(ids) == 6
    assert summary[ids[0]]["quote_1"] in page.locator(".of-topic .quote").first.inner_text()
    themes = page.locator(".of-theme .name").all_inner_texts()
    assert themes == list(dict.fromkeys(summary[topic]["theme_label"] for topic in ids))
    assert sum(numbers(page, ":is(.of-theme, .of-other) .amount b")) == len(talks.documents)
    assert page.locator(".of-other").bounding_box()["y"] < 900
    assert page.locator("#guide").bounding_box()["y"] > 900
    assert not re.search("λ|token|NPMI", page.inner_text("body"))


def test_a_topic_that_was_added_later_is_marked(visit_talks):
    assert numbers(visit_talks(), ".of-topic:has(.new) .number") == [5]
    page = visit_talks("#topic-5")
    assert "added later" in page.inner_text("#cautions") and "2023-12-01" in page.inner_text(
        "#cautions"
    )
    assert page.title().startswith("Topic 5: [new]")


def test_the_list_of_topics_is_sorted_by_the_count_that_it_shows(visit):
    counts = numbers(visit("#topic-0"), "#topic-list a > .note")
    assert counts == sorted(counts, reverse=True) and len(counts) == 12


def test_the_slider_ranks_as_the_command_line_does(visit, cli, model):
    page = visit("#topic-0")
    for relevance in (1, 0.3):
        page.locator("#relevance").fill(str(relevance))
        words = listed(cli, model, "--top", 20, "--relevance", relevance)["topics"][0]["words"]
        assert page.locator("#words .name").all_text_contents() == [w["word"] for w in words]


def test_a_topic_shows_how_groups_word_it(visit_talks, stars):
    page = visit_talks(f"#topic-{stars}?wording=office")
    assert [cells(page, "#wording", row)[1].split()[0] for row in (0, 1)] == [
        "heavenly",
        "celestial",
    ]
    page.locator("#wording").get_by_role("link", name="celestial").click()
    assert set(page.locator("mark.sought").all_inner_texts()) == {"celestial"}
    assert OFFICE + "Housing" in page.inner_text("#set-filters")


def test_shares_carry_their_intervals_and_sizes(visit, sky):
    page = visit(f"#topic-{sky}")
    rows = page.locator("#groups .row")
    assert [row.locator(".interval").count() for row in rows.all()] == [1, 1, 0]
    assert re.fullmatch(r"Tiny.*% · n = 1", rows.last.text_content())
    assert page.inner_text("#groups .tally") == "=Sky against Rest: clear."
    assert page.inner_text("#time .tally") == "Its course: rises."
    reading = page.inner_text("#time .reading")
    assert re.match(
        r"2005: \S+% of the words of \d+ documents.*Likely \S+%\. The highest\.", reading
    )


def test_thin_and_missing_periods_look_so(visit_talks, stars):
    page = visit_talks(f"#topic-{stars}")
    assert page.locator("#time .firm").get_attribute("d").count("M") == 2
    assert [page.locator(f"#time .{kind}").count() for kind in ("interval", "missing", "thin")] == [
        2,
        1,
        1,
    ]
    assert page.locator("#time path.thin").count() == 1  # It is off the scale, and the peak is not.
    assert "The highest with enough cases" in page.inner_text("#time .reading")
    assert "for 5 of the 6 periods" in page.inner_text("#time")


def test_the_overview_has_the_verdicts_of_effects(visit, cli, model, sky):
    page, loaded = visit(), topiccli.load(model)
    topic, more, less, _, verdict = cells(page, "#gaps", 0)
    assert [text.split()[0] for text in (topic, more, less)] == [str(sky), "=Sky", "Rest"]
    assert verdict == "clear" and "counts as one case" in page.inner_text("#gaps")
    formula = re.search(r"words: (.*?)\. Each", page.inner_text("#trends"))[1]
    press(page, "#trends", "Show all")
    shown = {
        int(row[0].split()[0]): row[1] for row in (cells(page, "#trends", n) for n in range(12))
    }
    assert shown == {row["topic"]: row["course"] for row in loaded.courses(formula)}
    assert shown[sky] == "rises"
    page.select_option("#gap-column", "author")  # Authors were dealt out in turn.
    assert cells(page, "#gaps", 0)[-1] == "could be chance"


def test_the_overview_says_which_groups_its_verdicts_leave_out(visit, talks, tmp_path):
    sides = np.array(["Red", "Blue", "Other"])[np.arange(len(talks.documents)) % 3]
    (tmp_path / "r.html").write_text(render(with_columns(talks, {"side": sides})), "utf-8")
    page = visit(file=tmp_path / "r.html")
    assert re.search(r"That leaves out “Other” \(\d+ documents\)", page.inner_text("#gaps .tally"))
    size = page.locator("#gaps .under a").first
    shown = int(size.inner_text().split()[-1])
    size.click()
    empty = re.search(r"(\d+) of them ha\w+ no word", page.inner_text("#selection"))
    assert count(page) == shown + (int(empty[1]) if empty else 0)


def test_two_groups_are_compared_in_every_topic_at_once(visit, model, sky):
    page = visit("#compare?by=party&a==Sky&b=Rest")
    assert page.locator("#compare .interval").count() == 2 * 12
    assert re.fullmatch(f"Topic {sky}: .* · clear", page.inner_text("#compare .reading"))
    rows = [row for row in topiccli.load(model).effects("party") if row["term"] == "party[T.Rest]"]
    clear = sum(row["q_value"] < 0.05 for row in rows)
    assert page.inner_text("#compare .tally").startswith(f"{clear} of 12 topics differ")
    assert page.locator("#compare .name[font-weight]").count() == clear
    assert "at different times" in page.inner_text("#compare")
    page.select_option("#group-b", index=2)
    assert "Tiny has too few cases" in page.inner_text("#compare") and "b=Tiny" in page.url


def test_every_comparison_names_the_unit_that_was_asked_for(visit_talks):
    places = {
        "#overview": ["#gaps", "#trends"],
        "#topic-0": ["#time", "#groups"],
        "#compare": ["#compare"],
    }
    for address, cards in places.items():
        page = visit_talks(address)
        assert all(
            "Each “source” counts as one case, of 84" in page.inner_text(card) for card in cards
        )


def test_long_names_that_start_alike_stay_apart(visit_talks):
    page = visit_talks("#topic-0", phone=True)
    names = sorted(page.locator("#groups .name").all_text_contents())
    assert [re.fullmatch(r"Off.*…(\w+)", name)[1] for name in names] == ["Health", "Housing"]


def test_the_page_speaks_chinese_throughout(visit, cli, sample, tmp_path):
    files = sorted(sample.glob("zh/*/*.txt"))
    columns = {
        "年份": [1960 + 9 * (n % 7) for n in range(len(files))],
        "组": ["甲", "乙"] * (len(files) // 2),
    }
    model = topiccli.TopicModel(topics=4, iterations=20, runs=1, threads=1)
    model.fit([file.read_text("utf-8") for file in files], metadata=columns).report("r.html")
    for address in ("#overview", "#topic-0", "#topic-0/documents?q=的", "#compare", "#about"):
        page = visit(address, file=tmp_path / "r.html")
        text = page.evaluate("""() => {
          const body = document.body.cloneNode(true);
          for (const node of body.querySelectorAll("script, #method, #settings dl")) node.remove();
          const hints = [...body.querySelectorAll("*")].flatMap((node) =>
            ["title", "aria-label", "placeholder"].map((name) => node.getAttribute(name)));
          return [body.textContent, ...hints].join(" ");
        }""")
        assert not re.findall(r"[A-Za-z]{2,} [a-z]{2,}|\d{4}s\b", text)
    assert page.get_attribute("html", "lang") == "zh" and "模型撰写" in page.inner_text("#glossary")
    model.report("en.html", locale="en")
    assert heading(visit(file=tmp_path / "en.html")).startswith("What the")


def test_a_model_of_format_1_shows_what_it_holds(visit, cli, tmp_path):
    assert cli("report", Path(__file__).parents[2] / "formats/v1/lda").code == 0
    page = visit("#topic-0", file=tmp_path / "report.html")
    assert "first 200 characters" in page.inner_text("#strongest")
    assert page.locator(".passage mark").count()
    assert "not measured" in visit(file=tmp_path / "report.html").inner_text("#guide")


@pytest.mark.parametrize(("algorithm", "topics"), [("plsa", 1), ("lda", 30)])
def test_a_tiny_model_with_empty_topics_still_draws(visit, cli, tmp_path, algorithm, topics):
    (tmp_path / "tiny.txt").write_text("c++ (oil c++\n\n" + " ".join(map(str, range(30))))
    settings = {"lines": True, "pretokenized": True, "min_docs": 1, "iterations": 1}
    topiccli.train("tiny.txt", "tiny", algorithm=algorithm, topics=topics, **settings)
    assert cli("report", "tiny").code == 0
    for address in ("#overview", "#documents?q=(oil", "#about", f"#topic-{topics - 1}"):
        page = visit(address, file=tmp_path / "report.html")
        assert not re.search("NaN|undefined|Infinity", page.locator("main").inner_html())
    assert page.locator("#map circle[data-topic]").count() == topics


def test_the_topics_not_to_trust_are_marked_by_their_stability(visit, model, tmp_path):
    loaded = topiccli.load(model).model_
    stability = np.array([1, 1, 1, 0.25, *[0.5] * 8])
    doubted = replace(loaded, topics=replace(loaded.topics, stability=stability))
    (tmp_path / "r.html").write_text(render(doubted, "Doubts"), "utf-8")
    page = visit(file=tmp_path / "r.html")
    assert numbers(page, ".of-topic:has(.flag) .number") == [3]
    assert "Do not build on it" in page.inner_text("#marks")
    page.locator(".of-topic:has(.flag) a.topic").click()
    assert "stability 0.25" in page.inner_text("#topic-facts")
    assert "Do not build on it" in page.inner_text("#cautions")
    assert page.title().startswith("Topic 3: [unstable]")


def test_many_topics_open_on_the_largest_and_still_add_up(visit, crowded):
    page = visit(file=crowded)
    assert page.locator(".of-topic").count() == 24
    total = sum(numbers(page, ".summary .amount b"))
    press(page, "#summary", "76 smaller topics")
    assert page.locator(".of-topic").count() == 100
    assert total == count(visit("#documents", file=crowded))


@pytest.mark.parametrize("phone", [False, True])
def test_a_crowded_map_has_labels_that_do_not_collide(visit, crowded, phone):
    page = visit("#topic-95", file=crowded, phone=phone)
    labels = page.evaluate(LABELS)
    for a, b in combinations(labels, 2):
        apart = [
            a[at] + a[size] <= b[at] + 1 or b[at] + b[size] <= a[at] + 1
            for at, size in (("x", "width"), ("y", "height"))
        ]
        assert any(apart), (a, b)
    assert min(label["size"] for label in labels) > 11.9
    worded = {label["id"]: label["text"] for label in labels if " " in label["text"]}
    assert {*numbers(page, "#nearest .number")} <= worded.keys()
    assert re.fullmatch("95 <b>Sky.*…", worded[95])
    assert phone or len(worded) > 60
    circles = page.locator("#map circle[data-topic]")
    everything = circles.count()
    press(page, "#map", "Zoom in")
    assert 0 < circles.count() < everything
    press(page, "#map", "Whole map")
    assert circles.count() == everything


def test_a_topic_at_the_rim_stays_on_the_map_as_it_zooms(visit, crowded):
    page = visit("#overview", file=crowded)
    for topic in page.evaluate("['x', 'y'].map((axis) => bestOf(topics, (each) => each[axis]).id)"):
        visit(f"#topic-{topic}", file=crowded)
        for _ in range(3):
            press(page, "#map", "Zoom in")
            chart = page.locator("#map-chart").bounding_box()
            circle = page.locator(f"#map circle[data-topic='{topic}']").bounding_box()
            for at, size in (("x", "width"), ("y", "height")):
                assert 0 < circle[at] + circle[size] / 2 - chart[at] < chart[size]
