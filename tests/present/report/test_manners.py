"""The report as a web page: links, Back, phones, the keyboard, saving and printing."""

import csv
import io
import re
from xml.etree import ElementTree

import pypdfium2
import pytest

from tests.present.report.cases import LABEL, MARKUP

# One model and one browser serve them all.
pytestmark = [pytest.mark.xdist_group("report"), pytest.mark.slow]


def shown(page):
    """The view, and the topic that the header's links hold."""
    number = page.locator("#views a").nth(1).inner_text().split()[1]
    return page.locator(".view:visible").get_attribute("id"), int(number)


def saved(page, place, kind):
    page.wait_for_timeout(110)  # Chromium drops the eleventh download in a second.
    with page.expect_download() as download:
        page.locator(place).get_by_role("button", name=kind, exact=True).click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def test_links_hold_the_topic_and_the_view_and_back_retraces_them(visit):
    page, steps = visit("#topic-2"), [("topic", 2)]
    for target, expected in (
        ("#topics input[value='3']", ("topic", 3)),
        ("#map text[data-topic='7']", ("topic", 7)),
        ("#views a:text('Compare')", ("compare", 7)),
        ("#views a:text('Overview')", ("overview", 7)),
        ("#all-topics a >> nth=5", ("topic", 5)),
    ):
        page.locator(target).click()
        steps.append(shown(page))
        assert steps[-1] == expected
    page.select_option("#group-column", "author")
    page.reload()
    assert (shown(page), page.input_value("#group-column")) == (("topic", 5), "author")
    for step in reversed(steps):
        page.go_back()
        assert shown(page) == step


@pytest.mark.parametrize("number", ["12", "-1", "x"])
def test_a_topic_that_does_not_exist_is_said_not_to(visit, number):
    page = visit(f"#topic-{number}")
    assert f"There is no topic {number}" in page.locator("#missing").inner_text()
    assert shown(page)[0] == "overview"


def test_the_keyboard_reaches_everything_in_a_few_steps(visit):
    page = visit("#topic-0")
    page.keyboard.press("/")
    page.keyboard.type("stars bank")
    second = int(page.locator("#topics input").nth(1).get_attribute("value"))
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    assert shown(page) == ("topic", second)
    assert page.evaluate("document.activeElement.id") == "topic-title"
    reached = []
    while "map" not in reached:
        page.keyboard.press("Tab")
        reached.append(page.evaluate("document.activeElement.closest('[id]').id"))
        assert len(reached) <= 20
    assert {"words", "time", "groups", "document-tools"} <= set(reached)
    page.keyboard.press("Home")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    assert shown(page) == ("topic", 1)
    page.locator("#topics input:checked").press("ArrowDown")
    assert shown(page) == ("topic", 2)


def test_a_phone_has_the_overview_and_shows_a_chosen_topic(visit):
    page = visit(phone=True)
    assert page.locator("#gaps").is_visible() and page.locator("#trends").is_visible()
    for table in page.locator("#overview .scroll").all():
        assert table.evaluate("(box) => box.scrollWidth <= box.clientWidth")
    page.locator("#all-topics a").nth(3).tap()
    page.locator("#topics input[value='4']").tap()
    for place in ("#topic-title", "#documents .passage"):
        assert 0 <= page.locator(place).first.bounding_box()["y"] < 600
    page.locator("#time > svg").tap(position={"x": 45, "y": 80})
    assert re.search(r"n 2000: \d", page.locator("#time .reading").inner_text())
    page.locator("#time > svg").tap(position={"x": 300, "y": 80})
    assert re.search(r"n 2005: \d", page.locator("#time .reading").inner_text())


@pytest.mark.parametrize("view", ["topic", "overview", "compare", "about"])
def test_markup_stays_text_and_each_chart_has_a_table(visit, view):
    page = visit(f"#topic-0/{view}?by=desk {MARKUP}", phone=True)
    assert page.title().endswith(MARKUP) and page.locator("h1").inner_text() == MARKUP
    for figure in page.locator(".figure:visible").all():
        if not figure.locator("table").count():
            figure.get_by_role("button", name="Table").tap()
        assert figure.locator("tbody tr").count() > 2
    assert LABEL in page.locator(".view:visible").inner_text()
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize("chart", ["#words", "#time", "#groups", "#map"])
def test_a_chart_saves_with_its_topic_named(visit, chart):
    page = visit("#topic-1")
    name, picture = saved(page, chart, "SVG")
    texts = [node.text for node in ElementTree.fromstring(picture).findall(".//{*}text")]
    assert name.startswith("topic-1-cosmic-gossip") and b"var(" not in picture
    assert texts[0].startswith("Topic 1: =Cosmic gossip") and len(texts) > 8
    name, picture = saved(page, chart, "PNG")
    assert name.endswith(".png") and picture.startswith(b"\x89PNG") and len(picture) > 20_000


def test_a_table_saves_with_users_text_as_text(visit):
    def rows(place):
        data = saved(page, place, "CSV")[1]
        return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))

    page = visit("#topic-1")
    assert {row["party"] for row in rows("#groups")} == {"'=Sky", "Rest", "Tiny"}
    topics = (page := visit()) and rows("#all-topics")
    assert [row["Name"] for row in topics[:2]] == [LABEL, "'=Cosmic gossip"]
    assert sum(float(row["Share"]) for row in topics) == pytest.approx(1, abs=1e-3)
    assert min(float(row["Largest move"]) for row in rows("#trends")) < 0


def test_printing_gives_every_topic_within_the_paper(visit):
    pages = pypdfium2.PdfDocument(visit("#topic-3").pdf(format="A4"))
    text = ""
    for page in pages:
        letters = page.get_textpage()
        text += letters.get_text_range()
        edges = [letters.get_rect(n) for n in range(letters.count_rects())]
        assert all(left > 30 and right < page.get_width() - 30 for left, _, right, _ in edges)
    assert text.count("of the text") >= 12 and text.count("Highest in") == 12
    assert text.count("2005") >= 12  # Each chart runs to its last year.
    assert "Map of the topics" in text and "CSV" not in text
