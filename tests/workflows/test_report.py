"""The report as a file, and in a real browser."""

import csv
import json
import re
import shutil

import pytest

import topiccli

MARKUP = "<img src=x onerror=alert(1)></script><!--[bold]"
LABEL = "<b>Sky</b> & {{ stars }} [/red]"


def data_of(page):
    return json.loads(re.search(r'application/json">(.*?)</script>', page.read_text("utf-8"))[1])


def listed(cli, *arguments):
    return json.loads(cli("topics", *arguments, "--format", "json").out)


@pytest.fixture(scope="module")
def model(sample, tmp_path_factory):
    """Both samples as a dated table, with markup in every kind of text that a user gives."""
    folder = tmp_path_factory.mktemp("report")
    files = sorted([*sample.glob("en/*/*.txt"), *sample.glob("zh/*/*.txt")])
    with (folder / "posts.csv").open("w", encoding="utf-8", newline="") as table:
        writer = csv.writer(table)
        writer.writerow(["id", "text", "posted", f"desk {MARKUP}", "length"])
        for n, file in enumerate(files):
            text = f"{MARKUP} {file.read_text('utf-8')}"
            day = f"{n % 12 + 1}/{n % 7 + 1}/2024"
            writer.writerow([f"{n}{MARKUP}", text, day, file.parent.name + MARKUP, 1500 + 37 * n])
    topiccli.train(folder / "posts.csv", folder / "model", topics=12)
    (folder / "model/names.txt").write_text(f"0: {LABEL}\n", "utf-8")
    return folder / "model"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("the report's browser tests need `chromium` on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, cli, tmp_path):
    """Write and open a report. Any console message, error, dialog or request fails the test."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 900}), []
    address = (tmp_path / "report.html").as_uri()
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda fault: faults.append(fault))
    page.on("request", lambda request: request.url == address or faults.append(request.url))

    def open_report(*arguments):
        assert cli("report", *arguments, "-o", "report.html").code == 0
        page.goto(address)
        return page

    yield open_report
    page.close()
    assert faults == []


def words_shown(page):
    return page.locator("#words button").all_inner_texts()


def test_choosing_a_topic_by_list_keyboard_map_and_table(visit, cli, model):
    page, topics = visit(model), listed(cli, model, "--top", 20)["topics"]

    def shows(topic):
        page.locator(f"#topics input[value='{topic}']:checked").wait_for(timeout=5000)
        return words_shown(page) == [entry["word"] for entry in topics[topic]["words"]]

    assert shows(0)
    page.get_by_role("radio").nth(3).click()
    assert shows(3)
    page.keyboard.press("ArrowDown")
    assert shows(4)
    page.locator("#map g").nth(7).click()
    assert shows(7)
    page.locator("#scores tbody a").nth(2).click()
    assert shows(2)
    page.reload()
    assert shows(2)
    best = listed(cli, model, "--topic", 2)["topics"][0]["documents"][0]
    assert page.locator("#documents .note b").first.inner_text() == best["id"]


def test_the_slider_ranks_as_the_command_line_does(visit, cli, model):
    page = visit(model)
    frequent = words_shown(page)
    for _ in range(7):
        page.locator("#relevance").press("ArrowLeft")
    telling = listed(cli, model, "--top", 20, "--relevance", 0.3)["topics"][0]["words"]
    assert words_shown(page) == [entry["word"] for entry in telling] != frequent


@pytest.mark.parametrize(("typed", "word"), [("TeleScope", "telescope"), ("银行", "银行")])
def test_search_leads_to_the_topic_of_a_word(visit, cli, model, typed, word):
    page = visit(model)
    page.fill("#search", typed)
    main = listed(cli, model, "--word", word)["topics"][0]
    first = page.locator("#topics label").first
    assert first.locator("input:checked").get_attribute("value") == str(main["topic"])
    assert first.locator(".note").last.inner_text() == f"{main['share']:.0%}"
    assert page.locator("#words .sought").inner_text() == word
    page.fill("#search", "(zzyzx")
    assert "not among" in page.locator("#found").inner_text()
    page.fill("#search", "")
    assert page.get_by_role("radio").count() == 12


def test_markup_stays_text_and_a_narrow_screen_fits(visit, model):
    page = visit(model, "--title", MARKUP, "--date-order", "mdy")
    page.set_viewport_size({"width": 360, "height": 700})
    page.reload()
    assert page.title() == page.locator("h1").inner_text() == MARKUP
    for place in ("#topic-title", "#topics", "#scores"):
        assert LABEL in page.locator(place).inner_text()
    for place in ("#groups", "#group-column", "#documents .note", "#documents p + p"):
        assert MARKUP in page.locator(place).first.text_content()
    assert page.locator("img").count() == 0
    assert re.match("Highest in 2024-", page.locator("#time p").inner_text())
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize(("algorithm", "topics"), [("plsa", 1), ("lda", 30)])
def test_a_tiny_model_with_empty_topics_still_draws(visit, tmp_path, algorithm, topics):
    (tmp_path / "tiny.txt").write_text("c++ (oil c++\n\n" + " ".join(map(str, range(30))))
    settings = {"lines": True, "pretokenized": True, "min_docs": 1, "iterations": 1}
    topiccli.train("tiny.txt", "tiny", algorithm=algorithm, topics=topics, **settings)
    page = visit("tiny")
    assert words_shown(page)
    page.get_by_role("radio").last.click()
    assert page.locator("#map g").count() == topics
    assert not re.search("NaN|undefined|Infinity", page.locator("main").inner_html())


def test_charts_hold_the_shares_of_topics_by(cli, model, tmp_path):
    assert cli("report", model, "--date-order", "mdy").code == 0
    data = data_of(tmp_path / "report.html")
    rows = listed(cli, model, "--by", "posted", "--date-order", "mdy", "--topic", 5)["groups"]
    (course,) = data["times"]  # `length` has four-digit numbers too, but they are no years
    assert course["values"] == [row["group"] for row in rows]
    assert course["shares"][5] == pytest.approx([row["share"] for row in rows], abs=1e-4)
    assert [(chart["name"], chart["size"]) for chart in data["groups"]] == [(f"desk {MARKUP}", 8)]


def test_ambiguous_dates_cost_their_chart_and_say_why(cli, model, tmp_path):
    code, _, err = cli("report", model)
    assert code == 0 and "--date-order" in err
    assert data_of(tmp_path / "report.html")["times"] == []


def test_a_label_stays_text_in_the_terminal(cli, model, sample):
    assert LABEL in cli("evaluate", model, sample / "new").out


def test_text_kept_out_of_the_model_is_not_in_the_report(cli, sample, tmp_path):
    topiccli.train(sample / "en", "private", topics=3, iterations=5, excerpts=False)
    assert cli("report", "private", "-q") == (0, "", "")
    documents = [
        d for topic in data_of(tmp_path / "report.html")["topics"] for d in topic["documents"]
    ]
    assert documents and not any(document["excerpt"] for document in documents)


def test_the_report_does_not_depend_on_where_the_model_is(cli, sample, tmp_path):
    (tmp_path / "words.txt").write_text("olive oil\n")
    topiccli.train(sample / "en", "model", topics=3, iterations=5, user_words="words.txt")
    shutil.copytree("model", "elsewhere/model")
    here, there = (cli("report", path, "-o", "-").out for path in ("model", "elsewhere/model"))
    assert here == there and "tokens.user_words" in here and str(tmp_path) not in here


def test_a_name_that_is_no_web_page_is_refused(cli, model):
    code, _, err = cli("report", model, "-o", "report.pdf")
    assert code == 2 and ".html" in err
