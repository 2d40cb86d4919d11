"""The report as a web page: links, Back, phones and the keyboard."""

import re

import pytest

from tests.present.report.cases import LABEL, MARKUP, count, heading, press

# A few models and one browser serve them all.
pytestmark = [pytest.mark.xdist_group("report"), pytest.mark.slow]


def focused(page):
    return page.evaluate("document.activeElement.id || document.activeElement.textContent")


def test_links_hold_the_view_and_back_retraces_them(visit):
    page = visit("#topic-2")
    steps = [page.title()]
    for target, start in (
        ("#topic-list a[data-topic='3']", "Topic 3"),
        ("#map text[data-topic='7']", "Topic 7"),
        ("#views a:text('Compare')", "Compare"),
        ("#views a:text('Overview')", MARKUP),
        ("#summary a[href='#topic-5']", "Topic 5"),
    ):
        page.locator(target).click()
        steps.append(page.title())
        assert steps[-1].startswith(start)
    page.select_option("#group-column", "author")
    page.reload()
    assert (page.title(), page.input_value("#group-column")) == (steps[-1], "author")
    for step in reversed(steps):
        page.go_back()
        assert page.title() == step


def test_back_returns_to_what_was_open_and_in_sight(visit):
    page = visit()
    press(page, "#trends", "Show all")
    press(page, "#trends", "Topic")
    link = page.locator("#trends a.topic").nth(10)
    link.scroll_into_view_if_needed()
    before = link.bounding_box(), link.text_content()
    link.click()
    assert page.evaluate("scrollY") == 0
    page.go_back()
    assert (link.bounding_box(), focused(page)) == before

    page = visit("#documents")
    page.click("#more")
    press(page, "#selection", "Read all")
    link = page.locator(".documents > li").nth(30).locator("a.topic")
    link.scroll_into_view_if_needed()
    before = link.bounding_box()
    link.click()
    page.go_back()
    assert link.bounding_box() == before and page.locator(".passage.whole").count() == 1
    page.reload()
    page.wait_for_selector("html[data-ready]")
    assert link.bounding_box() == before


def test_a_search_is_one_step_back_however_it_began(visit):
    for address in ("#topic-8?q=stars", "#documents?q=stars"):
        page = visit(address)
        for typed in ("ban", "bank"):
            page.fill("#search", typed)
            page.wait_for_url(f"**/*#documents?q={typed}")
        page.go_back()
        assert page.url.endswith(address) and page.input_value("#search") == "stars"


def test_the_punctuation_after_a_link_is_no_part_of_it(visit):
    for ending in (".", ").", "。"):
        assert visit(f"#topic-8{ending}").title().startswith("Topic 8")
    page = visit("#documents?in.party=Tiny.")
    assert count(page) == 1
    page.fill("#search", "U.S.")
    page.press("#search", "Enter")
    page.reload()
    assert page.input_value("#search") == "U.S."


@pytest.mark.parametrize("number", ["12", "-1", "x"])
def test_a_topic_that_does_not_exist_is_said_not_to(visit, number):
    page = visit(f"#topic-{number}")
    assert f"There is no topic {number}" in page.inner_text("#missing")
    assert heading(page).startswith("What the")


def test_the_keyboard_reaches_everything_in_a_few_steps(visit):
    page = visit("#topic-0")
    page.locator("#topic-head h2").focus()
    reached = []
    while "map-chart" not in reached:
        page.keyboard.press("Tab")
        reached.append(focused(page))
        assert len(reached) <= 32
    assert {"words-chart", "time-year-chart", "groups-0-chart"} <= set(reached)
    for key in ("Home", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert page.title().startswith("Topic 1") and focused(page).startswith("1 ")
    page.locator("#time-year-chart").press("End")
    page.keyboard.press("Enter")
    assert "from=2005&to=2005" in page.url
    page.keyboard.press("/")
    assert focused(page) == "search"


def test_every_group_can_be_reached_tables_sort_and_the_focus_stays(visit):
    page = visit("#topic-0?by=author")
    page.locator("#groups").get_by_role("button", name="Show all").press("Enter")
    assert page.locator("#groups .row").count() == 25 and focused(page) == "groups-2-all"
    press(page, "#groups", "Table")
    names = [f"writer {n}" for n in range(25)]
    for expected in (names, names[::-1]):
        page.locator("#groups th").get_by_role("button", name="author").click()
        assert page.locator("#groups td:first-child").all_inner_texts() == expected


def test_a_tap_reads_a_chart_out_on_screen_and_its_link_leads_on(visit):
    page = visit("#compare", phone=True)
    page.evaluate("scrollTo(0, 0)")
    chart = page.locator("#differences-chart").bounding_box()
    assert chart["y"] + chart["height"] > 700
    page.touchscreen.tap(200, chart["y"] + 90)
    reading = page.locator("#compare .reading").bounding_box()
    assert "#compare" in page.url and reading["y"] + reading["height"] <= 701

    page = visit("#topic-4", phone=True)
    assert page.locator("#topic-menu").is_visible()
    for x, year in ((45, 2000), (300, 2005)):
        page.locator("#time-year-chart").tap(position={"x": x, "y": 80})
        assert re.match(rf"{year}: \d", page.inner_text("#time .reading"))
    page.locator("#time .reading a").tap()
    assert "year: 2005" in page.inner_text("#set-filters")
    page.tap("#show-filters")
    page.select_option("#filter-from", "2004")
    assert page.locator("#filters").is_visible()


@pytest.mark.parametrize("view", ["topic", "overview", "documents", "compare", "about"])
def test_markup_stays_text_and_each_view_fits_a_phone(visit, view):
    page = visit(f"#topic-0/{view}?by=desk {MARKUP}", phone=True)
    assert page.title().endswith(MARKUP) and page.locator("h1").inner_text() == MARKUP
    for box in page.locator(":is(#gaps, #trends) .scroll").all():
        assert box.evaluate("(box) => box.scrollWidth <= box.clientWidth")
    for card in page.locator(".card:has(.figure)").all():
        card.get_by_role("button", name="Table", exact=True).tap()
        assert card.locator("tbody tr").count() > 2
    assert LABEL in page.inner_text("#view")
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
