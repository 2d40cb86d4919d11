"""The text of an OpenDocument file: its body and tables, then its notes and text boxes."""

import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from topiccli.config.settings import InputSettings
from topiccli.readers.documents.prose import Role, prose_of
from topiccli.readers.limits import check_package
from topiccli.readers.safe_xml import xml_tree
from topiccli.readers.stream import Stream
from topiccli.text.entries import Entry, Unreadable, parsing

_UNREAD = """tracked-changes annotation note-citation ruby-text hidden-text binary-data object
    title desc forms script table-of-content alphabetical-index illustration-index table-index"""
_ROLES = {
    **dict.fromkeys(_UNREAD.split(), Role.UNREAD),
    **dict.fromkeys(("note", "frame", "custom-shape"), Role.ASIDE),
    **dict.fromkeys(("p", "h"), Role.BLOCK),
    **dict.fromkeys(("s", "tab"), Role.APART),
    "line-break": Role.LINE,
}


def read(stream: Stream, settings: InputSettings) -> Iterator[Entry]:
    """Yield the file as one document."""
    data = stream.data() if stream.source.kind == "fodt" else _content(stream)
    body = xml_tree(data, stream.size).find("body")
    if body is None:
        raise Unreadable("cannot be read as an OpenDocument file: it has no body")
    yield stream.document(prose_of(body, _role))


def _content(stream: Stream) -> bytes:
    with (
        parsing("an OpenDocument file"),
        stream.seekable() as file,
        zipfile.ZipFile(file) as package,
    ):
        check_package(package, stream.size)
        manifest = "META-INF/manifest.xml"
        if manifest in package.namelist() and b"encryption-data" in package.read(manifest):
            raise Unreadable("it is locked with a password", "Save a copy without one")
        return package.read("content.xml")


def _role(element: Element) -> Role:
    if element.get("display") == "none":  # a hidden section
        return Role.UNREAD
    return _ROLES.get(element.tag, Role.INLINE)
