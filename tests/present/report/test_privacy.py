"""What the report keeps to itself."""

import csv
import re
from pathlib import Path

import pytest

import topiccli
from tests.present.report.cases import content_of, data_of, documents_of

SUBJECTS = ("oil gas barrel pipeline", "corn wheat harvest barn")
QUICK = {"topics": 2, "iterations": 5, "runs": 1, "threads": 1, "max_share": 1.0}
CONTACT = re.compile(r"@example|555-01\d\d")


def write_table(rows):
    with Path("t.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def answer(n):
    return {
        "id": f"user{n}@example.com",
        "text": f"{SUBJECTS[n % 2]} zebra{chr(97 + n)}x " + f"{SUBJECTS[n % 2]} " * 5,
        "party": ("Red", "Blue")[n % 2],
        "reply": f"desk{n % 3}@example.com",
        "ring": f"(202) 555-01{n % 3:02}",
        "nickname": f"Respondent {n}",
        "subject": f"My complaint number {n % 3}",
    }


def charted(page="report.html"):
    return [chart["name"] for chart in data_of(Path(page))["groups"]]


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{}, {"chunk": 8}, {"chunk": 8, "excerpts": False}])
def test_only_columns_that_sources_share_and_that_are_not_private_become_groups(cli, settings):
    write_table([answer(n) for n in range(24)])
    topiccli.train("t.csv", "m", **QUICK, **settings)
    code, _, err = cli("report", "m")
    page = content_of(Path("report.html"))
    assert code == 0 and charted() == ["party"]
    assert not CONTACT.search(page) and "Respondent" not in page and "complaint" not in page
    assert set(documents_of(Path("report.html"), "id")) == {"[email]"}
    held = "the ids and text of" if settings.get("excerpts", True) else "the ids, but no text, of"
    assert held in " ".join(err.split()) and "'nickname'" in err


def test_a_column_that_is_asked_for_is_charted_with_its_contact_details_masked(cli):
    write_table([answer(n) for n in range(24)])
    topiccli.train("t.csv", "m", **QUICK)
    assert cli("report", "m", "--by", "nickname", "--by", "Reply").code == 0
    assert charted() == ["nickname", "reply", "party"]
    assert len(set(data_of(Path("report.html"))["groups"][1]["values"])) == 3
    assert not CONTACT.search(content_of(Path("report.html")))
    topiccli.load("m").report("python.html", by="subject")
    assert charted("python.html") == ["subject", "party"]
    assert cli("report", "m", "--by", "town").code == 2


@pytest.mark.parametrize(
    "cells", [["a"] * 6, ["2024-03-01"] * 6, [f"{n}/2/2024" for n in range(1, 7)]]
)
def test_a_column_that_is_asked_for_and_gives_no_chart_is_refused(cli, cells):
    topiccli.TopicModel(**QUICK).fit(SUBJECTS * 3, metadata={"c": cells}).save("m")
    code, _, err = cli("report", "m", "--by", "c")
    assert code == 2 and "Name another column" in " ".join(err.split())


def test_the_senders_and_subjects_of_mail_are_no_groups(cli):
    Path("mail").mkdir()
    for n in range(12):
        head = f"From: Desk{n % 2}\nTo: Office{n % 2}\nSubject: Layoffs{n % 2}\n"
        date = f"Date: 4 Mar {2020 + n % 4} 10:00 +0000\n"
        Path(f"mail/{n}.eml").write_text(f"{head}{date}\n{SUBJECTS[n % 2]}\n")
    topiccli.train("mail", "m", **QUICK)
    assert cli("report", "m").code == 0
    assert not re.search(r"Desk\d|Office\d|Layoffs", content_of(Path("report.html")))
    assert data_of(Path("report.html"))["times"][0]["name"] == "date"


def test_dropped_names_are_nowhere_in_the_page(cli):
    names = ("Quillfeather", "Marrowby")
    rows = [
        {
            "id": f"{names[n % 2]}-{n}",
            "text": f"We heard Mr. {names[n % 2]} on {SUBJECTS[n % 2]}.",
            "speaker": names[n % 2],
        }
        for n in range(12)
    ]
    write_table(rows)
    topiccli.train("t.csv", "m", **QUICK, drop_names=True)
    assert cli("report", "m").code == 0 and charted() == []
    assert not re.search("quillfeather|marrowby", content_of(Path("report.html")).lower())


@pytest.mark.parametrize("min_docs", [1, 2])
def test_without_excerpts_the_page_has_no_passage_and_no_one_off_word(cli, min_docs):
    write_table([answer(n) for n in range(24)])
    topiccli.train("t.csv", "m", **QUICK, excerpts=False, min_docs=min_docs)
    assert cli("report", "m").code == 0
    page = content_of(Path("report.html"))
    assert "pipeline" in page and "zebra" not in page and SUBJECTS[0] not in page


def test_a_phone_number_is_masked_across_passages_and_wide_spaces(cli):
    numbers = ["202     555     0143", "202 555 0144"]
    write_table([{"text": f"{SUBJECTS[n % 2]} ring {numbers[n % 2]} soon"} for n in range(8)])
    topiccli.train("t.csv", "m", **QUICK, chunk=6)
    topiccli.train("t.csv", "whole", **QUICK)
    for model in ("m", "whole"):
        assert cli("report", model).code == 0
        text = " ".join(documents_of(Path("report.html"), "text"))
        assert "[phone]" in text and not re.search(r"555\s+014", text)
