"""TEI, OpenDocument, RTF, EPUB, LaTeX and old Word files, and PDFs that give gibberish."""

import io
import random
import string
import zipfile

import pytest

from topiccli.errors import InputError
from topiccli.readers.documents.pdf import GIBBERISH, SOME_GIBBERISH
from topiccli.text.cleaning.gibberish import is_gibberish


def words(found):
    return [" ".join(each.text.split()) for each in found]


def package(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return file.getvalue()


def tei(body):
    return f"""<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
    <titleStmt><title>A letter</title><author>A baker</author></titleStmt>
    <publicationStmt><p>licence</p><date when="2020"/></publicationStmt>
    <sourceDesc><bibl><date when="1801-05-02">May</date></bibl></sourceDesc>
    </fileDesc></teiHeader><text><body>{body}</body></text></TEI>"""


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<head>Tea</head><p><hi>C</hi>ake</p><lg><l>jam</l><l>bun</l></lg>", "Tea Cake jam bun"),
        ("<p>t<choice> <sic>ae</sic> <corr>ea</corr> </choice>s <del>no</del></p>", "teas"),
        ("<p><app><rdg>coffee</rdg><lem>tea</lem></app><lb/>caf&eacute;</p>", "tea café"),
        ('<p>ket-\n <pb break="no"/><fw>Page</fw>\n<lb break="no"/>tle</p>', "kettle"),
        ("<sp><speaker>Cook</speaker><p>green<note>hot</note> tea</p></sp>", "green tea hot"),
        ("<s><w>green</w><w>tea</w></s>", "green tea"),
    ],
)
def test_tei(read, body, text):
    (found,) = read("a.xml", f'<?xml version="1.0"?>\n{tei(body)}')
    assert words([found]) == [text]
    assert found.metadata == {"title": "A letter", "author": "A baker", "date": "1801-05-02"}


def test_a_tei_corpus_is_many_documents(read):
    found = read("a.xml", f"<teiCorpus><teiHeader/>{tei('tea')}{tei('cake')}</teiCorpus>")
    assert (words(found), found[1].id) == (["tea", "cake"], "a.xml:2")


ODT = """<office:document xmlns:office="o" xmlns:text="t"><office:meta>no</office:meta><office:body>
<text:tracked-changes><text:p>deleted</text:p></text:tracked-changes>
<text:table-of-content><text:p>Tea 1</text:p></text:table-of-content><text:h>Tea</text:h>
<text:p>ca<text:span>ke</text:span><text:note><text:note-citation>iv</text:note-citation>
<text:p>footnote</text:p></text:note><text:s/>jam<text:line-break/>bun<office:annotation>
<text:p>comment</text:p></office:annotation></text:p></office:body></office:document>"""


def test_opendocument(read):
    assert words(read("a.odt", package({"content.xml": ODT}))) == ["Tea cake jam bun footnote"]
    assert words(read("a.fodt", ODT)) == ["Tea cake jam bun footnote"]
    with pytest.raises(InputError, match="locked with a password"):
        read("a.odt", package({"META-INF/manifest.xml": "<encryption-data/>"}))


BOOK = {
    "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
    "b/book.opf": """<package xmlns:dc="dc"><metadata><dc:title>Baking</dc:title></metadata>
    <manifest><item id="2" href="../a.html" media-type="application/xhtml+xml"/>
    <item id="1" href="z%20z.html" media-type="application/xhtml+xml"/>
    <item id="0" href="toc.html" media-type="application/xhtml+xml" properties="nav"/></manifest>
    <spine><itemref idref="0"/><itemref idref="1"/><itemref idref="2"/><itemref idref="1"/></spine>
    </package>""",
    "b/z z.html": "<html><head><title/></head><body><p>café</p></body></html>",
    "a.html": "<html><body><p>cake</p></body></html>",
}


def test_epub(read):
    found = read("a.epub", package(BOOK))
    assert (words(found), found[0].metadata["title"]) == (["café cake"], "Baking")
    lock = {"META-INF/encryption.xml": '<encryption><CipherReference URI="a.html"/></encryption>'}
    with pytest.raises(InputError, match="DRM"):
        read("a.epub", package(BOOK | lock))


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (rb"\pard caf\'e9\par t{\b e}a", "café tea"),
        (b"caf\xe9", "café"),
        ("café".encode(), "café"),
        (rb"{\f1\'83e\'83\'42}{\f0\'e9}", "ティé"),
        (rb"\u33590?\u-10179?\u-8704?", "茶😀"),
        (rb"tea{\*\footnote hot} {\shp{\*\shpinst{\sp{\sn x}}{\shptxt box}}}", "tea hot box"),
        (rb'{\field{\*\fldinst{HYPERLINK "page"}}{\fldrslt{\ul tea}}}', "tea"),
        (rb"{\deleted no}{\v no}tea {\pict\bin3 }{}} C:\\field", r"tea C:\field"),
    ],
)
def test_rtf(read, body, text):
    head = rb"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}{\f1\fcharset128 Mincho;}}"
    assert words(read("a.rtf", head + body + b"}")) == [text]


def test_latex(read):
    source = r"""\documentclass{article}\usepackage[utf8]{inputenc}\title{Green \emph{tea}}
    \begin{document}\maketitle % todo
    \section*{Caf\'e}\label{sec:one} 5\% of cu%
    ps~\cite{lee} $x + y$ \input{other} \iffalse draft \fi
    \begin{align*} ab &= cd \end{align*}
    \begin{figure}[htbp]\includegraphics[width=3cm]{plot}\caption{Cake}\end{figure}
    \begin{tabular}{lcr} jam & \textsf{bun} \\ \hline \end{tabular}
    \begin{thebibliography}{9}\bibitem{lee} Journal\end{thebibliography}\end{document} notes"""
    expected = "Green tea Café 5% of cups ; ; Cake jam & bun ;"
    assert words(read("a.tex", source)) == words(read("a.txt", source)) == [expected]


def test_a_doc_file_is_read_as_what_it_is_or_named(read):
    assert words(read("a.doc", r"{\rtf1 tea}")) == ["tea"]
    assert words(read("a.doc", package({"word/document.xml": "<t>tea</t>"}))) == ["tea"]
    (skipped,) = read("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))
    assert skipped.is_fault and "Word 97" in skipped.reason and ".docx" in skipped.advice


def test_a_mailbox_needs_no_extension(read, tmp_path):
    (tmp_path / "Sent.mbox").mkdir()
    read("Sent.mbox/mbox", "From \nFrom: a@example.org\n\ntea\n\nFrom \nTo: b\n\ncake\n")
    assert words(read("")) == ["tea", "cake"]
    assert words(read("a.emlx", "11   \nTo: b\n\ntea\n<plist>flags</plist>")) == ["tea"]


PROSE = (
    "The baker opens the shop at dawn, and the first loaves are sold to the drivers of the early "
    "buses. In winter the ovens warm the whole street, so children gather by the window on their "
    "way to school. Flour comes from a mill in the valley, and butter from a farm that is run by "
    "two sisters. On market days the queue reaches the corner, and the shelves are empty by noon."
)


def shifted(text, by):
    return "".join(chr(ord(each) + by) if each.isalpha() else each for each in text)


def renumbered(text, alphabet):
    order = dict.fromkeys(text.replace(" ", ""))
    return text.translate(dict(zip(map(ord, order), alphabet, strict=False)))


@pytest.mark.parametrize(
    "text",
    [
        shifted(PROSE, -29),
        shifted(PROSE, 1),
        shifted(PROSE, 0xF000),
        shifted(PROSE, 0xA0),
        renumbered(PROSE, map(chr, range(33, 99))),
        renumbered(PROSE, map(chr, range(1, 99))),
        renumbered(PROSE.lower(), "xqzkvwjbgfdpmaecnhlrstiouy"),
        "".join(map(chr, random.Random(0).sample(range(0x4E00, 0x9FA5), 200))),
        "".join(map(chr, random.Random(0).sample(range(0x400, 0x1400), 200))),
    ],
    ids=range(9),
)
def test_gibberish(text):
    assert is_gibberish(text)


@pytest.mark.parametrize(
    "text",
    [
        PROSE,
        PROSE.upper(),
        " ".join("".join(random.Random(n).sample(string.ascii_uppercase, 5)) for n in range(99)),
        "BRCA1 TP53 CFTR PTPRC MTHFR KRAS NRXN1 SMCHD1 GPR55 up down up ns ns " * 5,
        "W Szczebrzeszynie piekarz wstaje przed świtem i piecze chleb dla wszystkich. " * 3,
        "Mae'r pobydd yn codi cyn y wawr ac yn pobi bara i'r dref gyfan bob dydd. " * 3,
        "Người thợ làm bánh dậy từ rất sớm để nướng bánh cho cả khu phố. " * 3,
        "Пекарь встаёт до рассвета и печёт хлеб для всего города. " * 3,
        "麵包師傅天還沒亮就起床，為整條街的鄰居烤麵包。面包师傅天没亮就起床。" * 3,
        "パン屋さんは夜明け前に起きて、町じゅうのパンを焼きます。" * 3,
        "2021 (12.5%) +3.1 $40 | 2022 (13.0%) -0.4 $42 ........ 17 " * 5,
    ],
    ids=range(11),
)
def test_no_language_or_list_is_gibberish(text):
    assert not is_gibberish(text)


def pdf(*pages):
    objects = ["<</Type/Catalog/Pages 2 0 R>>", ""]
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>>>"
    for text in pages:
        content = f"BT /F 2 Tf 9 9 Td <{text.encode().hex()}> Tj ET"
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
        objects.append(f"<</Type/Page/Parent 2 0 R{font}/Contents {len(objects)} 0 R>>")
    kids = " ".join(f"{number} 0 R" for number in range(4, len(objects) + 1, 2))
    objects[1] = f"<</Type/Pages/MediaBox[0 0 600 99]/Count {len(pages)}/Kids[{kids}]>>"
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>"


def test_a_pdf_loses_its_gibberish_with_a_warning(read):
    (found,) = read("a.pdf", pdf(shifted(PROSE, -29), "ZKR"))
    assert (found.text, found.notes) == ("", (GIBBERISH,))
    (found,) = read("a.pdf", pdf(PROSE, shifted(PROSE, -29)))
    assert (found.text.strip(), found.notes) == (PROSE, (SOME_GIBBERISH,))
