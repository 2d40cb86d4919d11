"""Texts in the XML of the Text Encoding Initiative, as their editors would have them read."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from topiccli.config.settings import InputSettings
from topiccli.readers.documents.prose import Role, line_at, prose_of
from topiccli.readers.safe_xml import xml_tree
from topiccli.readers.stream import Stream
from topiccli.text.entries import Document, Entry, Unreadable

_INLINE = """hi emph seg c g pc add supplied unclear damage restore subst choice corr sic reg orig
    expan abbr ex app lem rdg m anchor handShift milestone"""
_BLOCKS = "p ab div head lg sp u item row cell opener closer salute signed dateline titlePart stage"
# What was struck out, page furniture, who speaks, and the editors' descriptions and references
_UNREAD = """del surplus am fw speaker castList desc figDesc formula listBibl binaryObject
    teiHeader facsimile standOff"""
_ROLES = {
    **dict.fromkeys(_INLINE.split(), Role.INLINE),
    **dict.fromkeys(_BLOCKS.split(), Role.BLOCK),
    **dict.fromkeys(_UNREAD.split(), Role.UNREAD),
    **dict.fromkeys(("l", "lb", "pb", "cb", "line"), Role.LINE),
    "note": Role.ASIDE,
}
_PREFERRED = ("corr", "reg", "expan", "lem")
_DATES = ("correspAction/date", "creation/date", "settingDesc//date", "sourceDesc//date")


def read(stream: Stream, settings: InputSettings) -> Iterator[Entry]:
    """Yield each text of the file, with the title, author and date of its header."""
    root = xml_tree(stream.data(), stream.size, stream.encoding)
    texts = [each for each in root.iter() if each.tag in ("TEI", "TEI.2") and not _is_group(each)]
    if not texts:
        raise Unreadable("not TEI: it has no element <TEI>")
    for choice in [*root.iter("choice"), *root.iter("app")]:
        choice[:] = sorted(choice, key=lambda each: each.tag not in _PREFERRED)[:1]
        choice.text = None
        for reading in choice:
            reading.tail = None
    for number, tei in enumerate(texts, 1):
        name = stream.source.id if len(texts) == 1 else f"{stream.source.id}:{number}"
        parts = [*tei.iterfind("teiHeader/profileDesc/abstract"), tei]
        text = "\n\n".join(prose_of(part, _role) for part in parts)
        yield Document(name, text, stream.source.metadata | _cells(tei))


def _is_group(tei: Element) -> bool:
    return tei.find(".//TEI") is not None


def _role(element: Element) -> Role:
    if element.get("break") == "no":
        return Role.JOINT
    if element.get("type") in ("speaker", "bibr", "contents"):
        return Role.UNREAD
    return _ROLES.get(element.tag, Role.APART)


def _cells(tei: Element) -> dict[str, str]:
    dates = (date for path in _DATES for date in tei.iterfind(f"teiHeader//{path}"))
    spellings = (date.get("when") or date.get("from") or line_at(date, ".") for date in dates)
    return {
        "title": line_at(tei, "teiHeader/fileDesc/titleStmt/title"),
        "author": line_at(
            tei, "teiHeader/fileDesc/titleStmt/author", "teiHeader//correspAction/persName"
        ),
        "date": next(filter(None, spellings), ""),
    }
