"""Lists of references, as databases and reference managers export them."""

import gzip
import json

import pytest

from topiccli.errors import InputError
from topiccli.readers.records.dates import iso_date
from topiccli.text.entries import Document, Skipped

WORKS = [
    ("71", "Moss on walls", "It grows where rain lingers.", "2019"),
    ("72", "Tram bells", "Drivers ring them less at night.", "2020"),
]
TEXTS = [f"{title} {abstract}" for _, title, abstract, _ in WORKS]
FORMS = {  # what starts the file, and one reference
    "ris": ("", "TY  - JOUR\nID  - 1\nAU  - X, A.\nTI  - {1}\nAB  - {2}\nPY  - {3}\nER  - \n\n"),
    "ris-ovid": (
        "",
        "{0}.\nTY  - JOUR\nT1  - {1}\nY1  - {3}//\nN2  - {2}\nER  -\nLink to it: x\n\n",
    ),
    "ris-jstor": (
        'Provider: A library\nContent: text/plain; charset="utf-8"\n\n',
        "TY  - JOUR\n\nTI  - {1}\n\nT1  - {1}\n\nAB  - {2}\n\nDA  - {3}/03/04/\n\n",
    ),
    "ris-narrow": ("", "TY - JOUR\nTI - {1}\nAB - {2}\nPY - {3}\nER\n"),
    "medline-titled": ("My search\n\n", "PMID- {0}\nTI  - {1}\nAB  - {2}\nDP  - {3}\n"),
    "medline": (
        "\n",
        "PMID- {0}\nOWN - NLM\nDP  - {3} Mar 3\nTI  - {1}\nAB  - {2}\nFAU - X, A\n\n",
    ),
    "wos": (
        "\ufeffFN Web of Science\nVR 1.0\n",
        "PT J\nAU X, A\n   Y, B\nTI {1}\nID RAIN\nAB {2}\nPY {3}\nUT {0}\nER\n\n",
    ),
    "wos-table": ("PT\tAU\tTI\tID\tAB\tyear\tUT\n", "J\tX, A\t{1}\tRAIN\t{2}\t{3}\t{0}\n"),
    "endnote": ("", "%0 Journal Article\n%A X, A\n%T {1}\n%D {3}\n%X {2}\n\n"),
    "refworks": ("", "RT Journal Article\nSR 1\nT1 {1}\nYR {3}\nAB {2}\nCLC G6\n\n"),
    "noteexpress": (
        "",
        "{{Reference Type}}: Thesis \n{{Title}}:{1}\n{{Year}}: {3}\n{{Abstract}}: {2}\n\n",
    ),
    "cnki": (
        "",
        "SrcDatabase-来源库: 期刊\nTitle-题名: {1}\nSummary-摘要: {2}\nDOI-DOI: 10.0/x\n"
        "PubTime-发表时间: {3}-03-04\n\n",
    ),
    "ovid": (
        "Database: Walls\nSearch Strategy\n1  moss (2)\n\n",
        "<{0}>\nUnique Identifier\n 1\nTitle\n {1}\nAbstract\n {2}\nYear of Publication\n {3}\n",
    ),
    "ovid-tagged": ("", "<{0}>\nUI  - 1\nTI  - {1}\nAB  - {2}\nYR  - {3}\n\n"),
    "cochrane": ("", "Record #{0} of 72\nID: CN-1\nTI: {1}\nYR: {3}\nAB: {2}\n\n"),
    "cochrane-ris": ("", "Record #{0} of 72\nTY  - JOUR\nTI  - {1}\nPY  - {3}\nAB  - {2}\nER  -\n"),
    "embase": ("", "RECORD {0}\nTITLE\n  {1}\nABSTRACT\n  {2}\nPUBLICATION YEAR\n  {3}\n\n"),
    "wanfang": ("", "【篇名】{1}\n【作者】甲\n【年份】{3}\n【摘要】{2}\n\n"),
    "scopus": (
        "\ufeffScopus\nEXPORT DATE: 6 May 2024\n\n",
        "X A.\nAUTHOR FULL NAMES: X, A (1)\n1\n{1}\n({3}) Walls, 4 (2), Cited 0 times.\n"
        "DOI: 10.0/x\n\nABSTRACT: {2}\nREFERENCES: Y B., Rain;\n(1999) Sun\nSOURCE: Scopus\n\n",
    ),
    "bibtex": (
        '% Encoding: UTF-8\n@string{w = "Walls"}\n',
        '@Article{{{0},\n Title={{{1}}}, abstract="{2}", year={3}}}\n',
    ),
    "pubmed-list": (
        "",
        "1. J Walls. {3} Mar 3;4(2):1-9. doi: 10.0/x.\n\n{1}\n\nX A(1).\n\nAuthor information:\n"
        "(1)A school.\n\n{2}\n\n© A press.\n\nDOI: 10.0/x\nPMID: {0} [Indexed for MEDLINE]\n\n"
        "Conflict of interest statement: none\n\n\n",
    ),
}
WITH_IDS = ("medline", "medline-titled", "wos", "wos-table", "bibtex", "pubmed-list")


def export(form):
    start, reference = FORMS[form]
    return start + "".join(reference.format(*work) for work in WORKS)


def texts(found):
    return [" ".join(each.text.split()) for each in found if isinstance(each, Document)]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["saved.txt", "saved.cgi", "saved.txt.gz"])
def test_a_reference_is_a_document_whatever_the_file_is_called(read, form, name):
    data = export(form).replace("\n", "\r\n").encode()
    found = read(name, gzip.compress(data) if name.endswith(".gz") else data)
    assert texts(found) == TEXTS
    assert [each.metadata["year"] for each in found] == ["2019", "2020"]
    ids = ["71", "72"] if form in WITH_IDS else [f"{name}:1", f"{name}:2"]
    assert [each.id for each in found] == ids


@pytest.mark.parametrize("form", FORMS)
def test_the_abstract_alone(read, form):
    read("saved.txt", export(form))
    for name in ("saved.txt", ""):
        assert texts(read(name, text_column="abstract")) == [work[2] for work in WORKS]


@pytest.mark.parametrize("form", ["ris", "medline", "wos"])
def test_references_copied_from_a_web_page(read, form):
    assert texts(read("saved.txt", export(form).replace(" ", "\xa0"))) == TEXTS


def test_a_list_of_abstracts_without_authors_or_a_last_line(read):
    text = export("pubmed-list").replace("X A(1).\n\n", "").rpartition("DOI:")[0]
    assert texts(read("saved.txt", text)) == TEXTS


def test_ris_loses_nothing(read):
    text = "TY  - JOUR\nAB  - one\ntwo\nUK - three\nAB  - four\nKW  - a\nb\nTY  - BOOK\nTI  - last"
    first, last = read("a.ris", text)
    assert texts([first, last]) == ["one two UK - three four", "last"]
    assert first.metadata["KW"] == "a; b"


def test_joined_files_of_web_of_science(read):
    first, *others = read("a.ciw", (export("wos").replace("It grows", "It\n   grows") + "EF\n") * 2)
    assert texts([first, *others]) == TEXTS * 2
    assert (first.metadata["AU"], first.metadata["UT"]) == ("X, A; Y, B", "71")


def test_scopus_has_ids_and_titles_that_look_like_fields(read):
    (work,) = read(
        "scopus.txt",
        "Scopus\nEXPORT DATE:6 May 2019\n\nX, A.\nMOSS: a review\n(2019) Walls\n"
        "https://example.com/record.uri?eid=2-s2.0-71&doi=x\n\nABSTRACT: It grows.\n",
    )
    assert (work.id, *texts([work])) == ("2-s2.0-71", "MOSS: a review It grows.")


def test_a_file_without_references_is_refused(read):
    with pytest.raises(InputError, match="no reference starts"):
        read("a.ris", "Moss grows on walls.")


@pytest.mark.parametrize(
    "text",
    ["PT A meeting\nTO do: tea", "RT @a: Journal of tea\nID please", "@a{b} c", "1. Tea. 2019"],
)
def test_other_text_stays_one_document(read, text):
    assert read("a.txt", text) == [Document("a.txt", text, {})]


def test_bibtex_as_it_is_really_written(read, capfd):
    text = """Scopus
    @string{walls = "Walls"}
    @article{k, title = {{B}ayesian {DNA} in \\emph{moss}}, journal = walls, date = {2019-03-04}}
    @article{k, title = {Second}, note = {a}, note = {b}, year = 2020, month = feb}
    @article{
      title = {No key}}
    @article{bad, title = {un {closed}
    }
    @book{last, title = {50% off}}"""
    first, second, keyless, bad, last = read("a.bib", text, on_error="skip")
    assert [each.id for each in (first, second, keyless, last)] == ["k", "k:2", "a.bib:3", "last"]
    assert texts([first, second, last]) == ["Bayesian DNA in \\emph{moss}", "Second", "50% off"]
    assert (first.metadata["journal"], first.metadata["date"]) == ("Walls", "2019-03-04")
    assert (second.metadata["note"], second.metadata["date"]) == ("a; b", "2020-02")
    assert bad.reason.startswith("line 7: this entry is not valid")
    assert not capfd.readouterr().err


def test_bibtex_in_a_folder(read, tmp_path):
    read("a.bib", export("bibtex"))
    assert [each.id for each in read("")] == ["a.bib:71", "a.bib:72"]
    (tmp_path / "paper.tex").write_text("Moss", "utf-8")
    assert Skipped("a.bib", "the bibliography of a LaTeX file") in read("")


def test_pubmed_xml(read):
    text = """<?xml version="1.0" ?>
    <!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD" "https://example.com/pubmed.dtd">
    <PubmedArticleSet><PubmedArticle><MedlineCitation><PMID Version="1">71</PMID><Article>
      <Journal><JournalIssue><PubDate><MedlineDate>2019 Mar-Apr</MedlineDate></PubDate>
      </JournalIssue><Title>Walls</Title></Journal>
      <ArticleTitle>CO<sub>2</sub> in moss</ArticleTitle>
      <Abstract><AbstractText Label="AIM">Count.</AbstractText><AbstractText>Much.</AbstractText>
      <CopyrightInformation>A press</CopyrightInformation></Abstract></Article>
      <CommentsCorrectionsList><CommentsCorrections><PMID>5</PMID></CommentsCorrections>
      </CommentsCorrectionsList></MedlineCitation></PubmedArticle>
    <PubmedBookArticle><BookDocument><PMID>72</PMID><Book><BookTitle>Trams</BookTitle>
      <PubDate><Year>2020</Year><Month>02</Month></PubDate></Book></BookDocument></PubmedBookArticle>
    </PubmedArticleSet>"""
    found = read("a.xml", text)
    assert texts(found) == ["CO2 in moss Count. Much.", "Trams"]
    assert [(d.id, d.metadata["date"]) for d in found] == [("71", "2019-03"), ("72", "2020-02")]
    assert texts(read("a.xml", text_column="AbstractText")) == ["Count. Much.", ""]


@pytest.mark.parametrize(
    "header", ["Title,Abstract", "Article Title,Abstract", "Title,Abstract Note"]
)
def test_a_table_of_references_needs_no_flag(read, header):
    rows = "".join(f"\n{title},{abstract},{year}" for _, title, abstract, year in WORKS)
    assert texts(read("a.csv", f"{header},Year{rows}")) == TEXTS
    assert texts(read("a.csv", f"{header},text{rows}")) == ["2019", "2020"]


def test_openalex(read):
    index = {"rain": [1, 10], "Where": [0]} | {f"w{n}": [n] for n in range(2, 10)}
    abstract = "Where rain w2 w3 w4 w5 w6 w7 w8 w9 rain"
    works = [
        {"id": "W1", "title": "Moss", "publication_year": 2019, "abstract_inverted_index": index},
        {"id": "W2", "title": "Trams", "publication_year": 2020, "abstract_inverted_index": None},
    ]
    found = read("a.json", json.dumps({"meta": {"count": 2}, "results": works, "group_by": []}))
    assert texts(found) == [f"Moss {abstract}", "Trams"]
    assert found[0].metadata == {"publication_year": "2019"}
    assert texts(read("a.json", text_column="abstract_inverted_index")) == [abstract, ""]
    assert texts(read("a.csv", f'id,text\n1,"{index}"')) == [abstract]


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("2021 Mar 3", "2021-03-03"),
        ("2021 Spring", "2021"),
        ("2021/03/04/", "2021-03-04"),
        ("2021///", "2021"),
        ("January 13, 2023 Friday 10:05 AM GMT", "2023-01-13"),
        ("January 2023 10:05", "2023-01"),
        ("Freitag 3. März 2023", "2023-03-03"),
        ("in press", ""),
    ],
)
def test_dates_of_publication(text, date):
    assert iso_date(text) == date
