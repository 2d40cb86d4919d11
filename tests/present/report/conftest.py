"""One model with every kind of trouble in it, and one browser for all the tests."""

import csv
import shutil

import pytest

import topiccli
from tests.present.report.cases import LABEL, MARKUP, NEEDLE
from topiccli.cli.app import run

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
        page.goto(file.as_uri() + address)
        return page

    faults.clear()
    yield open_report
    assert faults == []
