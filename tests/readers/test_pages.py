import gzip
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import docx
import pypdfium2
import pytest

from topiccli.errors import InputError
from topiccli.text.cleaning.hyphens import HYPHENS_JOINED


def pdf(*lines):
    shown = "".join(f"({line}) ' " for line in lines)
    content = f"BT /F 12 Tf 14 TL 20 200 Td {shown}ET"
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 300]/Contents 4 0 R"
        f"/Resources<</Font<</F {font}>>>>>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
    ]
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF"


def test_pdf_joins_a_word_broken_at_a_line_end(read):
    (found,) = read("a.pdf", pdf("the har-", "bour cranes"))
    assert (found.text.split(), found.notes) == (["the", "harbour", "cranes"], (HYPHENS_JOINED,))


def test_pdfium_is_used_by_one_thread_at_a_time(read, tmp_path, monkeypatch):
    inside, opened = [], pypdfium2.PdfDocument

    def watched(file):
        inside.append(None)
        time.sleep(0.01)  # Lets any other thread in.
        assert len(inside) == 1
        inside.pop()
        return opened(file)

    monkeypatch.setattr(pypdfium2, "PdfDocument", watched)
    (tmp_path / "a.pdf").write_text(pdf("cargo"))
    with ThreadPoolExecutor(4) as pool:
        assert [found[0].text for found in pool.map(read, ["a.pdf"] * 4)] == ["cargo"] * 4


def test_a_compressed_pdf(read):
    assert read("a.pdf.gz", gzip.compress(pdf("cargo").encode()))[0].text == "cargo"


def test_a_pdf_without_text_is_reported(read):
    assert "no text layer" in str(read("scan.pdf", pdf())[0].notes)


def test_html_keeps_words_whole_and_apart(read):
    page = (
        '<?xml version="1.0" encoding="utf-8"?><html><head><style>p {color: red}</style></head>'
        "<nav>menu</nav><p>har<b>bo</b><span>ur</span> café<!-- x --> s&eacute;a</p><p>cargo</p>"
        "<script>var x</script><table><tr><td>one<br>two</td><td>three</td></tr></table>"
        "<ul><li>four<li>five</ul><dl><dt>six<dd>seven</dl>"
    )
    expected = "harbour café séa cargo one two three four five six seven"
    assert " ".join(read("a.html", page)[0].text.split()) == expected
    assert read("a.html", "")[0].text == ""


def test_markdown_drops_its_markup(read):
    page = "---\nlayout: post\n---\nSee [cranes](docs/page.md)<br/>\n```python\ncode\n```\n"
    assert read("a.md", page)[0].text.split() == ["See", "[cranes", "code"]


def test_docx_includes_tables(read, tmp_path):
    document = docx.Document()
    document.add_paragraph("har").add_run("bour\tcranes").bold = True
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "cargo", "ships"
    document.save(tmp_path / "a.docx")
    assert read("a.docx")[0].text.split() == ["harbour", "cranes", "cargo", "ships"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", "words", "as PDF"),
        ("a.docx", "words", "as a Word file"),
        ("a.html", b"<p>caf\xe9", "--encoding"),
        ("a.html", "<div>" * 5000 + "deep", "as HTML"),
    ],
    ids=["pdf", "docx", "encoding", "nesting"],
)
def test_a_damaged_file_stops_or_is_skipped(read, name, content, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(name, content)
    assert read(name, on_error="skip")[0].is_fault


def test_a_missing_extra_is_named(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(InputError, match=r"extra 'documents'"):
        read("a.pdf", pdf("words"))
