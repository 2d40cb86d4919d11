"""The reader's main journeys, in Firefox."""

import csv
import io
import shutil
import struct

import pytest

from tests.present.report.cases import OFFICE
from tests.present.report.firefox import eventually, firefox_tab
from topiccli.present.report.page import render

ENTER = "\ue007"  # as WebDriver spells it
# They share the models of the other browser tests.
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report")]


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("these tests need `firefox-esr` or `firefox` on PATH")
    with firefox_tab(program, tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture
def tab(firefox):
    """An empty tab. Any console message, error, dialog or request fails the test."""
    firefox.faults.clear()
    yield firefox
    firefox.open("about:blank")
    assert firefox.faults == []


def visit(tab, report, address=""):
    tab.open(report.as_uri() + address)
    tab.wait_for("'ready' in document.documentElement.dataset")


def count(tab):
    return int(tab.texts("#selection h2")[0].split()[0])


def search(tab, words):
    """Return the spellings that are marked."""
    tab.click("#search")
    tab.type(words + ENTER)
    return {text.lower() for text in tab.texts("mark.sought")}


def test_a_count_leads_to_its_documents_and_a_passage_to_its_neighbour(tab, talks_report):
    visit(tab, talks_report)
    shown = int(tab.texts(".summary a.amount")[0].split()[0])
    tab.click(".summary a.amount")
    assert count(tab) == shown > 0
    tab.click("[id$=-before]")
    assert len(tab.texts(".passage.neighbour")) == 1
    tab.value(
        "addEventListener('copy', (e) => window.copied = e.clipboardData.getData('text/plain'))"
    )
    tab.click("[id$=-cite]")
    assert "; passage " in tab.wait_for("window.copied")


def test_filters_and_words_combine_and_the_selection_saves(tab, talks_report):
    office = OFFICE + "Health"
    visit(tab, talks_report, f"#documents?in.office={office}&from=2023-02&to=2023-10")
    before = count(tab)
    assert search(tab, "heavenly") == {"heavenly"}
    tab.click("#save-selection")
    rows = list(csv.DictReader(io.StringIO(tab.take_download(".csv").decode("utf-8-sig"))))
    assert 0 < len(rows) == count(tab) < before
    assert all("heavenly" in row["Text"] and row["office"] == office for row in rows)
    assert all("2023-02" <= row["date"] <= "2023-10" for row in rows)


def test_a_thin_point_leads_on_and_the_chart_saves_for_a_slide(tab, talks_report, stars):
    visit(tab, talks_report, f"#topic-{stars}")
    tab.click("#time button", "PNG")
    picture = tab.take_download(".png")
    width, height = struct.unpack(">II", picture[16:24])
    assert height <= 9 / 16 * width and len(picture) > 20_000
    tab.click("#time .thin")
    assert count(tab) > 0 and "from=2023-12" in tab.value("location.hash")


def test_back_returns_to_where_the_reader_was(tab, report):
    visit(tab, report)
    tab.click("#trends-all")
    rows = len(tab.texts("#trends tbody tr"))
    last = "#trends tbody tr:last-child a.topic"
    tab.value(f"document.querySelector('{last}').scrollIntoView({{block: 'center'}})")
    scroll = tab.value("scrollY")
    tab.click(last)
    tab.texts("#topic-facts")
    tab.back()
    assert len(tab.texts("#trends tbody tr")) == rows > 6
    assert tab.value("scrollY") == pytest.approx(scroll, abs=2) and scroll > 0


def test_the_chinese_page_compares_and_finds_both_scripts(tab, talks, tmp_path):
    page = tmp_path / "zh.html"
    page.write_text(render(talks, "讲话", cluster="source", locale="zh"), "utf-8")
    visit(tab, page)
    tab.click("#views a", "比较")
    assert "每个“source”算作一个个案" in tab.texts("#compare")[0]
    assert search(tab, "房間") == {"房间", "房間"}


def test_an_error_on_the_page_is_noticed(tab, talks_report):
    visit(tab, talks_report)
    tab.value("setTimeout(() => { throw new Error('planted'); })")
    eventually(lambda: tab.value("true") and tab.faults, "an error")
    assert tab.faults.pop() == "Error: planted"
