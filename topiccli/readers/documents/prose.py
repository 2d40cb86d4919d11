"""The running text of an XML tree, for the formats that mark up prose."""

import re
from collections.abc import Callable
from enum import Enum
from xml.etree.ElementTree import Element


class Role(Enum):
    """What an element does to the text. The value stands at both of its edges."""

    INLINE = ""  # It may lie inside a word.
    APART = " "
    LINE = "\ufdd1"  # Noncharacters outlast collapsing white space.
    BLOCK = "\ufdd0"
    JOINT = "\ufdd3"  # The word goes on after it, whatever hyphen or space stands there.
    ASIDE = "aside"  # A note or a box, which is read after the text that it interrupts.
    UNREAD = "unread"


_JOINT = re.compile("[-¬\xad\u2010⸗]? ?\ufdd3[ \ufdd3]*+")
_GAP = re.compile(" ?[\ufdd0\ufdd1][ \ufdd0\ufdd1]*+")


def prose_of(root: Element, role_of: Callable[[Element], Role]) -> str:
    """Return the text within an element, with an empty line between its blocks."""
    pieces: list[str] = []
    parts = [root]

    def add_content(element: Element) -> None:
        pieces.append(element.text or "")
        for child in element:
            role = role_of(child)
            if role is Role.ASIDE:
                parts.append(child)
            elif role is not Role.UNREAD:
                pieces.append(role.value)
                add_content(child)
                pieces.append(role.value)
            pieces.append(child.tail or "")

    for part in parts:  # It grows as asides are met.
        add_content(part)
        pieces.append(Role.BLOCK.value)
    text = _JOINT.sub("", " ".join("".join(pieces).split()))
    return _GAP.sub(lambda gap: "\n\n" if Role.BLOCK.value in gap[0] else "\n", text).strip()


def line_at(root: Element, *paths: str) -> str:
    """Return the text, on one line, of the first element that one of these paths finds."""
    for path in paths:
        found = root.find(path)
        if found is not None and (words := " ".join(found.itertext()).split()):
            return " ".join(words)
    return ""
