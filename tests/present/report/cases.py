import base64
import csv
import io
import json
import re
import zlib

MARKUP = "<img src=x onerror=alert(1)></script><!--[bold]"
LABEL = "<b>Sky</b> & {{ stars }} [/red], with a name that goes on for much too long"
NEEDLE = " And that was all of it."
OFFICE = "Office of the Permanent Secretary for the Coordination of "
ASIDES = [
    "We write C++ at the café.",
    "Send an e-mail to ann@example.com.",
    "Vitamin C is in the email.",
    "Quasars are not the quasar that we saw.",
    "这个房间很安静。",
    "那個房間很安靜。",
]


def data_of(page):
    return json.loads(re.search(r'application/json">(.*?)</script>', page.read_text("utf-8"))[1])


def blocks_of(page):
    packed = re.findall(r'type="text/plain">(.*?)</script>', page.read_text("utf-8"))
    return [zlib.decompress(base64.b64decode(block)).decode() for block in packed]


def documents_of(page, field):
    """One field of every document in the page."""
    return [value for block in blocks_of(page) for value in json.loads(block)[field]]


def content_of(page):
    """All that the page holds, with its documents unpacked."""
    return "".join([page.read_text("utf-8"), *blocks_of(page)])


def listed(cli, *arguments):
    return json.loads(cli("topics", *arguments, "--format", "json").out)


def heading(page):
    return page.locator("#view h2").first.inner_text()


def count(page):
    """How many documents the documents view says that it has."""
    return int(re.search(r"\d+", page.inner_text("#selection h2"))[0])


def press(page, place, name):
    page.locator(place).get_by_role("button", name=name, exact=True).first.click()


def saved(page, place, name):
    page.wait_for_timeout(110)  # Chromium drops the eleventh download in a second.
    with page.expect_download() as download:
        press(page, place, name)
    return download.value.suggested_filename, download.value.path().read_bytes()


def saved_rows(page, place, name="CSV"):
    return list(csv.DictReader(io.StringIO(saved(page, place, name)[1].decode("utf-8-sig"))))


def copied(page, place, name):
    """What a button puts on the clipboard, by media type."""
    page.evaluate("""() => addEventListener("copy", ({ clipboardData: own }) => {
      window.clipboard = Object.fromEntries(own.types.map((type) => [type, own.getData(type)]));
    }, { once: true })""")
    press(page, place, name)
    return page.evaluate("window.clipboard")
