"""What is saved, copied or printed is what was seen."""

import struct
from xml.etree import ElementTree

import pypdfium2
import pytest

import topiccli
from tests.present.report.cases import LABEL, copied, press, saved, saved_rows

# A few models and one browser serve them all.
pytestmark = [pytest.mark.xdist_group("report"), pytest.mark.slow]


def picture(page, place):
    """The names of a saved chart's rows, and all its text. It must fit a slide."""
    content = saved(page, place, "SVG")[1]
    root = ElementTree.fromstring(content)
    assert b"var(" not in content and int(root.get("height")) <= 9 / 16 * int(root.get("width"))
    texts = root.findall(".//{*}text")
    return [node.text for node in texts if node.get("class") == "name"], " ".join(
        node.text or "" for node in texts
    )


def printed(page):
    text = ""
    for sheet in pypdfium2.PdfDocument(page.pdf(format="A4")):
        letters = sheet.get_textpage()
        text += f"{letters.get_text_range()} "
        edges = [letters.get_rect(n) for n in range(letters.count_rects())]
        assert all(left > 30 and right < sheet.get_width() - 30 for left, _, right, _ in edges)
    return " ".join(text.split())


@pytest.mark.parametrize("chart", ["#words", "#time", "#groups", "#map"])
def test_a_chart_saves_with_its_topic_and_its_notes(visit, chart):
    page = visit("#topic-1")
    names, text = picture(page, chart)
    assert text.startswith("Topic 1: ") and "=Cosmic gossip" in text
    assert page.locator(f"{chart} p.note").first.inner_text() in text
    assert names == page.locator(f"{chart} .name").all_text_contents()


def test_the_answer_saves_as_a_picture(visit_talks):
    page = visit_talks()
    names, text = picture(page, "#summary")
    assert len(names) == 2 + 6 + 1 and "[new] It was added later" in text
    name, content = saved(page, "#summary", "PNG")
    width, height = struct.unpack(">II", content[16:24])
    assert name.endswith("documents-are-about.png") and len(content) > 20_000
    assert width == 2048 and height <= 1152


def test_a_picture_has_the_rows_that_were_seen_or_says_which_do_not_fit(visit, crowded):
    page = visit("#compare", file=crowded)
    names, text = picture(page, "#compare")
    seen = page.locator("#compare .name").all_text_contents()
    assert [name.split()[0] for name in names] == [name.split()[0] for name in seen]
    assert "24 of 100 rows are shown" in text and "Clear ones are bold" in text
    press(page, "#compare", "Show all")
    names, text = picture(page, "#compare")
    assert f"Only the first {len(names)} of those 100 rows" in text and len(names) > 40


def test_a_chart_claims_only_the_intervals_that_it_has(visit_talks):
    assert "95% interval, for 5 of the 6 periods" in picture(visit_talks("#topic-0"), "#time")[1]


def test_a_table_saves_with_the_rows_units_and_notes_on_screen(visit, model):
    page = visit()
    press(page, "#gaps", "Gap, points")
    seen = [row.locator("td").all_inner_texts() for row in page.locator("#gaps tbody tr").all()]
    rows = saved_rows(page, "#gaps")
    assert [row["Gap, points"] for row in rows] == [cells[3] for cells in seen] and len(rows) == 6
    assert f"{rows[0]['More in: Share of words (%)']}%" in seen[0][1]
    assert "counts as one case" in rows[0]["Notes"] and "6 of 12 rows" in rows[0]["Notes"]
    effects = topiccli.load(model).effects("party")
    q = {row["topic"]: row["q_value"] for row in effects if row["term"] == "party[T.Rest]"}
    assert 0 < float(rows[0]["q-value"]) == pytest.approx(q[int(rows[0]["Topic"])], rel=1e-3, abs=0)
    assert min(float(row["Largest move, points"] or 0) for row in saved_rows(page, "#trends")) < -1


def test_users_text_stays_text_in_a_spreadsheet(visit):
    assert {row["party"] for row in saved_rows(visit("#topic-1"), "#groups")} == {
        "'=Sky",
        "Rest",
        "Tiny",
    }
    rows = saved_rows(visit(), "#summary")
    assert {LABEL, "'=Cosmic gossip"} <= {row["Name"] for row in rows}
    assert sum(float(row["Share of documents (%)"]) for row in rows) == pytest.approx(100, abs=0.7)


def test_a_table_is_copied_as_a_table(visit):
    page = visit("#topic-1")
    formats = copied(page, "#groups", "Copy")
    head, *rows, notes = [line.split("\t") for line in formats["text/plain"].splitlines()]
    assert head[:2] == ["party", "Documents"] and "Lines are 95% intervals" in notes[0]
    shares = [row[head.index("Share of words")] for row in rows]
    assert shares == [
        text.split()[0]
        for text in page.locator("#groups .row > text:last-of-type").all_text_contents()
    ]
    assert "'=Sky" in [row[0] for row in rows] and formats["text/html"].count("<tr>") == 5
    assert "<b>" not in copied(visit(), "#summary", "Copy")["text/html"]


def test_printing_gives_the_view_and_says_what_it_leaves_out(visit):
    page = visit()
    page.evaluate("scrollTo(0, 500)")
    text = printed(page)
    assert text.count("of all words") == 12 and "rows are shown" not in text
    assert "Map of the topics" in text and "CSV" not in text
    assert page.evaluate("scrollY") == 500 and page.locator("#gaps tbody tr").count() == 6
    assert "Dots are a topic’s share" in printed(visit("#compare"))
    assert "11 of 25 rows are shown" in printed(visit("#topic-3?by=author"))
    assert "documents are shown" in printed(visit("#documents"))
