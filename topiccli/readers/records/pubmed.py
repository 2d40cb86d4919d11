"""PubMed's XML, and the list that it saves as "Abstract (text)". Its MEDLINE is in `tagged`."""

import re
from collections.abc import Iterator
from itertools import chain, zip_longest
from xml.etree.ElementTree import Element

from topiccli.readers.records.dates import date_columns
from topiccli.readers.records.elements import ended_elements, text_of
from topiccli.readers.stream import Stream
from topiccli.readers.tables.columns import Record, WantedColumns

_ARTICLES = ("MedlineCitation", "BookDocument")
_LISTS = {
    "Journal": ".//Journal/Title",
    "DOI": ".//ELocationID[@EIdType='doi']",
    "Language": ".//Language",
    "PublicationType": ".//PublicationType",
    "MeshHeading": ".//MeshHeading/DescriptorName",
    "Keyword": ".//Keyword",
}
_LAST_LINE = re.compile(r"^PMID: (\d+).*", re.MULTILINE)
_CITATION = re.compile(r"\d+[.:] ")
_NO_ABSTRACT = re.compile(
    r"""Author\ information: | Collaborators: | DOI: | PMCID: | © | Copyright\b | Publisher:\ ©
    | (?:Comment|Erratum|Update|Retraction|Republished|Expression\ of\ concern)\ \w+\n
    | Conflict\ of\ interest | \[Article\ in\  | \[No\ authors\ listed\]""",
    re.VERBOSE,
)


def records(stream: Stream, wanted: WantedColumns) -> Iterator[Record]:
    """Yield each article, with its PMID as its id."""
    if stream.start().lstrip().startswith("<"):
        return _xml_records(stream)
    return _listed_records(stream.text())


def _xml_records(stream: Stream) -> Iterator[Record]:
    for ended in chain.from_iterable(ended_elements(stream)):
        if ended.element.tag in _ARTICLES:
            yield _article(ended.element)
        if len(ended.ancestors) == 1:
            ended.element.clear()


def _article(article: Element) -> Record:
    def texts(path: str) -> list[str]:
        return [text for element in article.iterfind(path) if (text := text_of(element))]

    pmid = text_of(article.find("PMID"))
    titles = texts(".//ArticleTitle") + texts(".//VernacularTitle") + texts(".//BookTitle")
    abstract = texts(".//Abstract/AbstractText") or texts("OtherAbstract/AbstractText")
    names = (" ".join(map(text_of, each[:2])) for each in article.iterfind(".//AuthorList/Author"))
    return {
        "id": pmid,
        "PMID": pmid,
        "ArticleTitle": titles[0] if titles else "",
        "AbstractText": "\n\n".join(abstract),
        "Author": "; ".join(names),
        **{name: "; ".join(texts(path)) for name, path in _LISTS.items()},
        **date_columns(" ".join(texts(".//PubDate/*"))),
    }


def _listed_records(text: str) -> Iterator[Record]:
    """Yield articles that are paragraphs: citation, title, authors, further notes, abstract."""
    pieces = _LAST_LINE.split(text)
    for article, pmid in zip_longest(pieces[::2], pieces[1::2], fillvalue=""):
        paragraphs = [each.strip() for each in article.split("\n\n") if each.strip()]
        # A statement of interests follows the PMID of the article before.
        starts = [n for n, each in enumerate(paragraphs) if _CITATION.match(each)]
        if starts or pmid:
            yield _listed_article(paragraphs[min(starts, default=0) :]) | {"id": pmid, "PMID": pmid}


def _listed_article(paragraphs: list[str]) -> Record:
    own = [" ".join(each.split()) for each in paragraphs if not _NO_ABSTRACT.match(each)]
    citation, title, *rest = own + [""] * (2 - len(own))
    journal, _, issue = _CITATION.sub("", citation, count=1).partition(". ")
    authors = rest.pop(0) if rest and _are_names(rest[0]) else ""
    return {
        "ArticleTitle": title,
        "AbstractText": "\n\n".join(rest),
        "Author": authors,
        "Journal": journal,
        **date_columns(re.split("[;:.]", issue, maxsplit=1)[0]),
    }


def _are_names(paragraph: str) -> bool:
    words = paragraph.split()
    return 2 * sum(word.islower() for word in words) < len(words)
