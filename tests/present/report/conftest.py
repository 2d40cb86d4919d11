"""Models with every kind of trouble in them, and one browser for all the tests."""

import csv
import shutil
from dataclasses import replace

import pytest
from msgspec import structs

import topiccli
from tests.present.report.cases import ASIDES, LABEL, MARKUP, NEEDLE, OFFICE
from topiccli.analysis.topics import map as layout
from topiccli.cli.app import run
from topiccli.model.provenance import Growth
from topiccli.present.report.page import render

NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]  # Emulating one costs CPU time.


@pytest.fixture(scope="session")
def model(sample, tmp_path_factory):
    """Both samples as a dated table. Astronomy is late and of one party; cooking is early."""
    folder = tmp_path_factory.mktemp("report")
    files = sorted([*sample.glob("en/*/*.txt"), *sample.glob("zh/*/*.txt")])
    with (folder / "posts.csv").open("w", encoding="utf-8", newline="") as table:
        writer = csv.writer(table)
        writer.writerow(["id", "text", "year", "party", f"desk {MARKUP}", "author", "length"])
        for n, file in enumerate([*files, files[0], files[0]]):
            subject, text = file.parent.name, file.read_text("utf-8")
            if file == files[1]:
                text = "It is what it is, and so it was. " * 150 + text + NEEDLE
            year = {"astronomy": 2005, "cooking": 2000}.get(subject, 2000 + n % 6)
            party = "=Sky" if subject == "astronomy" else "Tiny" if n == 50 else "Rest"
            cells = [year, party, subject + MARKUP, f"writer {n % 25}", 1500 + 37 * n]
            writer.writerow([f"{n}{MARKUP}", f"😀 {MARKUP} {text}", *cells])
    topiccli.train(folder / "posts.csv", folder / "model", topics=12, threads=1)
    (folder / "model/names.txt").write_text(f"0: {LABEL}\n1: =Cosmic gossip\n", "utf-8")
    return folder / "model"


@pytest.fixture(scope="session")
def report(model):
    path = model.with_name("report.html")
    assert run(["report", str(model), "-o", str(path), "--title", MARKUP, "-q"]) == 0
    return path


@pytest.fixture(scope="session")
def sky(model):
    """The number of the English astronomy topic."""
    loaded = topiccli.load(model)
    return int(loaded.phi[:, loaded.vocabulary.index("telescope")].argmax())


@pytest.fixture(scope="session")
def talks(sample, tmp_path_factory):
    """The English sample in passages, with themes and a topic that was added later.

    Six months have no talk, and the last has one, on astronomy. Each office has its word for that.
    """
    rows = []
    for n, file in enumerate(sorted(sample.glob("en/*/*.txt"))):
        text = " ".join(file.read_text("utf-8").split())
        office = ("Health", "Housing")[n % 2]
        if file.parent.name == "astronomy":
            text = text.replace(" the ", (" the heavenly ", " the celestial ")[n % 2])
        aside = ASIDES[n - 20] if 20 <= n < 20 + len(ASIDES) else ""
        month = 12 if n == 0 else (1, 2, 3, 10, 11)[n % 5]
        speaker = f"{('Alder', 'Birch', 'Cedar')[n % 3]} {office}"
        rows.append([f"talk{n}", f"{text} {aside}", f"2023-{month:02}", OFFICE + office, speaker])
    path = tmp_path_factory.mktemp("talks") / "talks.csv"
    with path.open("w", encoding="utf-8", newline="") as table:
        csv.writer(table).writerows([["id", "text", "date", "office", "speaker"], *rows])
    fitted = topiccli.train(path, path.with_name("model"), topics=6, themes=2, chunk=30, threads=1)
    model = topiccli.load(fitted.path).model_
    growth = (Growth(parent="x", topics=5, added=(5,), date="2023-12-01"),)
    return replace(model, provenance=structs.replace(model.provenance, growth=growth))


@pytest.fixture(scope="session")
def talks_report(talks):
    path = talks.path.with_name("report.html")
    path.write_text(render(talks, "Talks", cluster="source"), "utf-8")
    return path


@pytest.fixture(scope="session")
def stars(talks):
    """The number of the astronomy topic of the talks."""
    return int(talks.topics.phi[:, talks.topics.vocabulary.index("telescope")].argmax())


@pytest.fixture(scope="session")
def crowded(model, tmp_path_factory):
    """A report of 100 topics, of which 90 are on the map."""
    folder = tmp_path_factory.mktemp("crowded")
    settings = {"topics": 100, "iterations": 5, "runs": 1, "threads": 1}
    topiccli.train(model.with_name("posts.csv"), folder / "m", **settings)
    (folder / "m/names.txt").write_text(f"95: {LABEL}\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(layout, "_MOST_MAPPED", 90)
        topiccli.load(folder / "m").report(folder / "r.html")
    return folder / "r.html"


@pytest.fixture(scope="package")
def tabs():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("the report's browser tests need `chromium` on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser, faults = playwright.chromium.launch(executable_path=program, args=NO_GPU), []
        wide = browser.new_page(viewport={"width": 1400, "height": 900})
        phone = browser.new_page(
            viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True
        )
        for page in (wide, phone):
            page.set_default_timeout(15_000)
            for event in ("console", "pageerror", "dialog"):
                page.on(event, lambda fault: faults.append(fault))
            page.on("request", lambda sent: sent.url.startswith("file:") or faults.append(sent.url))
        yield wide, phone, faults


@pytest.fixture
def visit(tabs, report):
    """Open an address of a report. Any console message, error, dialog or request fails the test."""
    wide, narrow, faults = tabs

    def open_report(address="#overview", *, phone=False, file=report):
        page = narrow if phone else wide
        page.goto(file.as_uri() + "#about?words=0")  # So the address is new, and nothing is kept.
        page.goto(file.as_uri() + address)
        page.wait_for_selector("html[data-ready]")
        return page

    faults.clear()
    yield open_report
    assert faults == []


@pytest.fixture
def visit_talks(visit, talks_report):
    return lambda address="#overview", **options: visit(address, file=talks_report, **options)
