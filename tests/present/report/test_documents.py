"""The report in a browser: from a number or a word to its documents, and reading them."""

import re

import numpy as np
import pytest

import topiccli
from tests.present.report.cases import (
    MARKUP,
    NEEDLE,
    OFFICE,
    content_of,
    copied,
    count,
    listed,
    press,
    saved_rows,
)
from topiccli.present.report import documents
from topiccli.present.report.page import render

# A few models and one browser serve them all.
pytestmark = [pytest.mark.xdist_group("report"), pytest.mark.slow]


def search(page, words):
    page.fill("#search", words)
    page.press("#search", "Enter")
    return {text.lower() for text in page.locator("mark.sought").all_inner_texts()}


def column(model, name):
    place = model.documents.metadata_columns.index(name)
    return np.array([row.metadata[place] for row in model.documents.rows()])


def test_every_count_leads_to_as_many_documents(visit_talks, talks, stars):
    counts = {"#overview": ".summary a.amount", f"#topic-{stars}": "#topic-facts a"}
    for address, place in counts.items():
        page = visit_talks(address)
        for link in page.locator(place).all():
            shown = int(link.inner_text().split()[0])
            link.dispatch_event("click")
            assert count(page) == shown
            page.go_back()
    is_half = talks.has_top_topic & (talks.theta[:, stars] >= 0.5)
    assert shown == is_half.sum() > 0


def test_a_bar_a_point_and_a_word_lead_to_their_documents(visit_talks, talks, stars):
    has_some = talks.has_shares & (talks.theta[:, stars] >= 0.1)
    page = visit_talks(f"#topic-{stars}?by=speaker")
    speaker = page.locator("#groups .name").nth(2).text_content()
    page.locator("#groups .row rect").nth(2).click(force=True)
    assert count(page) == np.count_nonzero(has_some & (column(talks, "speaker") == speaker)) > 0
    page.go_back()
    page.locator("#time .thin").click()
    assert count(page) == np.count_nonzero(has_some & (column(talks, "date") == "2023-12")) > 0
    page.go_back()
    word = page.locator("#words .name").first.text_content()
    page.locator("#words .name").first.click()
    assert (
        page.input_value("#search") == word
        and page.locator("mark.sought").count() >= count(page) > 0
    )
    page = visit_talks("#compare")
    page.locator("#compare .row .dot").nth(1).click()
    assert page.locator("#set-filters button").count() == 2 and "level=some" in page.url


def test_filters_combine_and_the_selection_saves(visit_talks, talks, stars):
    page = visit_talks(f"#topic-{stars}/documents")
    page.select_option("#filter-group-0", index=1)
    page.select_option("#filter-from", "2023-02")
    page.select_option("#filter-to", "2023-10")
    search(page, "heavenly")
    dates, texts = column(talks, "date"), list(talks.documents.texts())
    is_wanted = talks.has_top_topic & (talks.theta.argmax(axis=1) == stars)
    is_wanted &= (
        (column(talks, "office") == OFFICE + "Health") & (dates >= "2023-02") & (dates <= "2023-10")
    )
    is_wanted &= ["heavenly" in text for text in texts]
    ids = np.array(list(talks.documents.ids()))
    expected = {ids[row]: texts[row].strip() for row in np.flatnonzero(is_wanted)}
    rows = saved_rows(page, "#selection", "Save as a table")
    assert {row["Document"]: row["Text"] for row in rows} == expected and count(page) == len(
        rows
    ) > 1
    assert rows[0]["office"] == OFFICE + "Health" and "2023-02 to 2023-10" in rows[0]["Notes"]
    page.select_option("#filter-group-0", index=2)
    assert count(page) == 0
    page.locator("#nothing").get_by_role("link", name="Without office").click()
    assert count(page) == len(rows)


def test_a_list_grows_to_hold_every_document_with_copies_once(visit, model):
    page = visit("#documents")
    total = count(page)
    while page.locator("#more").count():
        page.click("#more")
    assert page.locator(".documents > li").count() + 2 == total == len(topiccli.load(model).theta)
    press(page, "#selection", "2 copies")
    assert page.locator(".copied .about").count() == 2


def test_a_long_document_shows_its_telling_part_and_opens(visit, sky):
    page = visit(f"#topic-{sky}/documents?level=some&source=1{MARKUP}&")
    assert "what it is" not in page.inner_text(".passage")
    marks = page.locator(".passage mark").all_inner_texts()
    assert marks and all(mark.isalpha() for mark in marks)
    press(page, "#selection", "Read all")
    whole = page.inner_text(".passage")
    assert whole.startswith(f"😀 {MARKUP} It is") and whole.endswith(NEEDLE.strip())
    assert set(marks) <= set(page.locator(".passage mark").all_inner_texts())


def test_a_passage_leads_to_its_neighbours_and_is_copied_with_its_citation(visit_talks, talks):
    passages = [text.strip() for text in talks.documents.texts()][
        : column(talks, "source").tolist().count("talk0")
    ]
    page, second = visit_talks("#documents?from=2023-12"), "#document-1"
    page.locator(second).get_by_role("link", name="talk0").click()
    assert count(page) == len(passages) >= 3
    press(page, second, "Read all")
    lead = page.locator(f"{second} .rest").first.inner_text().strip()
    assert lead[0].isupper() and passages[0].endswith(lead)
    press(page, second, "Passage before")
    press(page, second, "Passage after")
    shown = page.locator(f"{second} .passage").all_inner_texts()
    assert all(text in own for text, own in zip(passages[:3], shown, strict=True))
    assert not page.locator(second).get_by_text("Passage before").count()
    groups = f"date: 2023-12; office: {OFFICE}Health; speaker: Alder Health"
    citation = f"“{passages[1]}” (talk0; passage 2 of {len(passages)}; {groups})"
    assert copied(page, second, "Copy with citation") == {"text/plain": citation}


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("C++", {"c++"}),
        ("c vitamin", {"c", "vitamin"}),
        ("e-mail", {"e-mail", "email"}),
        ("CAFE", {"café"}),
        ("房間", {"房间", "房間"}),
        ("安静", {"安静", "安靜"}),
        ("(telescope!)", {"telescope", "telescopes"}),
        ('"not the quasar"', {"not the quasar"}),
        ("quas", {"quasar", "quasars"}),
        ("example", set()),
        ("[(\\", set()),
    ],
)
def test_a_search_finds_and_marks_its_words(visit_talks, typed, found):
    page = visit_talks("#about")
    assert search(page, typed) == found
    assert page.locator(".documents > li:not(:has(mark.sought))").count() == 0


def test_a_search_knows_neither_a_mask_nor_the_c_of_another_word(visit_talks):
    page = visit_talks("#documents?q=email")
    assert count(page) == 1
    search(page, "C")
    assert count(page) == 1 and "Vitamin" in page.inner_text(".passage")


def test_a_search_leads_to_topics_groups_and_ids(visit, cli, model):
    page = visit()
    search(page, "stars bank")
    shares = [int(text[:-1]) for text in page.locator("#leads .used > b").all_inner_texts()]
    assert shares == sorted(shares, reverse=True) and len(shares) > 1
    for typed, word in (("TeleScope", "telescope"), ("銀行的利率？", "银行")):
        assert search(page, typed)
        main = listed(cli, model, "--word", word)["topics"][0]["topic"]
        assert page.locator("#leads .used .number").first.inner_text() == str(main)
    for typed, told in (
        ("gossip, cosmic", "Cosmic gossip"),
        ("topic 7", "7"),
        ("The", "stop word"),
    ):
        search(page, typed)
        assert told in page.inner_text("#leads")
    search(page, "tiny")
    page.locator("#leads").get_by_role("link", name="party Tiny").click()
    assert count(page) == 1 and page.inner_text(".about b").startswith("50<")


def test_the_forms_of_a_lemma_are_found_and_deduped_copies_appear_once(visit, tmp_path):
    texts = [f"The geese flew over {n % 3}a and w{n} x{n} y{n} z{n}." for n in range(12)]
    long = "A goose flew by the mill, the pond, the barn, the gate and the old grey church"
    settings = {"lemmas": True, "dedupe": True, "max_share": 1.0, "min_docs": 1, "threads": 1}
    model = topiccli.TopicModel(topics=1, iterations=2, **settings)
    model.fit([long, f"{long} at dawn today", *texts]).report(tmp_path / "r.html")
    page = visit("#documents", file=tmp_path / "r.html")
    assert search(page, "goose") == {"goose", "geese"} and count(page) == 14
    assert "1 of them a copy" in page.inner_text("header")
    assert page.locator(".documents > li").count() == 13
    assert search(page, '"goose"') == {"goose"}


def test_a_private_model_shows_no_text_and_says_so(visit, cli, sample, tmp_path):
    (tmp_path / "note.txt").write_text("Zebulon saw the stars.")
    topiccli.train([sample / "en", "note.txt"], "m", topics=3, iterations=5, excerpts=False)
    assert cli("report", "m", "-q") == (0, "", "")
    assert "zebulon" not in content_of(tmp_path / "report.html").lower()
    page = visit("#topic-0/documents", file=tmp_path / "report.html")
    assert "kept out" in page.inner_text("#selection")
    assert page.locator(".documents > li").count() > 0 == page.locator(".passage").count()
    search(page, "stars")
    assert page.locator("#leads .used").count() and "no text to search" in page.inner_text(
        "#nothing"
    )


def test_a_sample_says_so_wherever_it_matters(visit, talks, stars, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(documents, "_MOST_DOCUMENTS", 60)
    with caplog.at_level("INFO", "topiccli"):
        (tmp_path / "r.html").write_text(render(talks), "utf-8")
    assert "a random sample of 60 of the" in caplog.text
    told = f"a random sample of 60 of the {len(talks.documents)} documents"
    page = visit(f"#topic-{stars}", file=tmp_path / "r.html")
    assert "sample of 60" in page.inner_text("header")
    assert told in page.inner_text("#strongest") and told in page.inner_text("#wording")
    whole = page.locator("#topic-facts a").first.inner_text()
    page.locator("#topic-facts a").first.click()
    assert "in the sample" in page.inner_text("#selection h2") and count(page) < int(whole)
    assert f"In all there are {whole}." in page.inner_text("#selection")
    assert told in saved_rows(page, "#selection", "Save as a table")[0]["Notes"]
    page = visit("#documents?q=the", file=tmp_path / "r.html")
    assert re.search(r"In all there are about \d+", page.inner_text("#selection"))
    page.evaluate("document.querySelectorAll('[id$=-after]').forEach((each) => each.click())")
    assert re.search(r"Passage \d is not in this page", page.inner_text("#selection"))


def test_a_file_that_was_cut_short_says_so(visit, report, tmp_path):
    (tmp_path / "r.html").write_bytes(report.read_bytes()[:-5000])
    assert "cut short" in visit("#documents", file=tmp_path / "r.html").inner_text("#selection")
