"""The reader's main journeys, in Firefox."""

import shutil

import pytest

from tests.present.report.firefox import eventually, firefox_tab

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("firefox")]


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("these tests need `firefox-esr` or `firefox` on PATH")
    with firefox_tab(program, tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture
def tab(firefox, report):
    """The open report. Any console message, error, dialog or request fails the test."""
    firefox.faults.clear()
    firefox.open(report.as_uri())
    yield firefox
    firefox.open("about:blank")
    assert firefox.faults == []


def test_an_error_on_the_page_is_noticed(tab):
    tab.value("setTimeout(() => { throw new Error('planted'); })")
    eventually(lambda: tab.value("true") and tab.faults, "an error")
    assert tab.faults.pop() == "Error: planted"
