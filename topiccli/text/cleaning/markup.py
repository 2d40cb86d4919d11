"""The markup that scraped text and logs keep: entities, tags, LaTeX and terminal colours."""

import html
import re
from functools import lru_cache

from topiccli.text.cleaning.latex import has_latex, without_latex
from topiccli.text.lazy import Lazy

_ENTITY = re.compile(r"&#?\w{2,8};")
_ESCAPED_AGAIN = re.compile(r"&(?:amp;){1,9}(?=#?\w{2,8};)")
_TAG = re.compile(
    r"</?(?:a|b|br|div|em|font|h[1-6]|i|img|li|ol|p|span|strong|td|tr|u|ul)"
    r"(?: [a-z-]+=[^<>]{0,999}| ?/?)>",
    re.IGNORECASE,
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_character_of = lru_cache(1024)(html.unescape)

_NAME = r"[A-Za-z][\w.-]{0,40}+(?::[A-Za-z][\w.-]{0,40}+)?+"
_ANY_TAG = Lazy(
    rf"""<(?P<end>/)?(?P<name>{_NAME})
    (?:\s++[\w:.-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++))*+ \s*+(?P<empty>/)?>""",
    re.VERBOSE,
)
_ESCAPED_TAG = Lazy(r"&(?:amp;)?lt;(?:/|jats:)")
_PUBLISHED = ("jats:", "mml:")  # A cut abstract may lack the end of these.
_UNREAD = {"math", "tex-math", "inline-formula", "disp-formula", "script", "style"}
_LOWERED = {"sub", "inf"}  # CO<sub>2</sub> is one word.
_ASIDE = Lazy(
    r"""<!--(?:[^-<]++|-(?!->)|<(?!!--))*+--> | <!\[CDATA\[ | \]\]> | <\?[^<>]*+>
    | <((?:\w{1,9}:)?title)>\s*+(?i:abstract|summary)[\s:.]*+</\1>""",
    re.VERBOSE,
)
_LETTER_EMOJI = Lazy("[ℹ㊗㊙]|[Ⓜ🈂🈷]\ufe0f|[0-9#*]\ufe0f?\u20e3")
"""Emoji that would count as a letter or digit, and so join the word beside them."""

_HAN = Lazy("[\u3400-\u9fff]")
_THREE_APART = Lazy("[ \u3000][\u3400-\u9fff][ \u3000][\u3400-\u9fff][ \u3000]")
_HAN_GAP = Lazy(r"(?<=(\p{Han})?\p{Han})[ \u3000]{1,2}(?=\p{Han}(\p{Han})?)")


def without_markup(text: str) -> str:
    """Return the text without tags, LaTeX, and the spaces of Chinese that is spaced out."""
    if "&" in text and _ESCAPED_TAG.search(text):
        text = unescaped(text)
    if "<" in text:
        text = _without_elements(text)
    may_be_latex = "\\" in text or ("$" in text and ("_" in text or "^" in text))
    if may_be_latex and has_latex(text):
        text = without_latex(text)
    if text.isascii():
        return text
    if "\ufe0f" in text or "ℹ" in text or "\u20e3" in text:
        text = _LETTER_EMOJI.sub(" ", text)
    if " " not in text and "\u3000" not in text:
        return text
    sample = text[:: len(text) // 64 | 1]  # An odd step meets characters as well as spaces.
    return _closed_up(text) if _HAN.search(sample) and _THREE_APART.search(text) else text


def _without_elements(text: str) -> str:
    """Return the text without the tags of any element that it closes, and without formulas.

    What is never closed is no tag: `a <b and c> d`, `List<String>`, or a ticker such as `<IBM>`.
    """
    if "</" not in text and "/>" not in text and "<jats:" not in text and "<!--" not in text:
        return text
    text = _ASIDE.sub(" ", text)
    tags = list(_ANY_TAG.finditer(text))
    last_ends = {tag["name"].lower(): tag.start() for tag in tags if tag["end"]}
    pieces = []
    start = 0
    unread = ""  # the element whose content is being passed over
    for tag in tags:
        name = tag["name"].lower()
        if not (name in last_ends or tag["empty"] or name.startswith(_PUBLISHED)):
            continue
        own = name.rpartition(":")[2]
        if not unread:
            pieces += [text[start : tag.start()], "" if own in _LOWERED else " "]
            if own in _UNREAD and not (tag["end"] or tag["empty"]):
                unread = name if last_ends.get(name, 0) > tag.start() else ""
        elif tag["end"] and name == unread:
            unread = ""
        start = tag.end()
    return "".join([*pieces, text[start:]])


def _closed_up(text: str) -> str:
    """Return Chinese without its spaces if nearly all stand between single characters.

    OCR and PDFs give such text. In text that is cut into words, most stand beside a longer word.
    """
    gaps = _HAN_GAP.findall(text)
    between_singles = gaps.count(("", ""))
    return _HAN_GAP.sub("", text) if between_singles >= max(3, 0.9 * len(gaps)) else text


def unescaped(text: str) -> str:
    """Return the text with a character for each entity, also for one that was escaped again."""
    if "&" not in text:
        return text
    if "&amp;" in text:
        text = _ESCAPED_AGAIN.sub("&", text)
    return _ENTITY.sub(lambda entity: _character_of(entity[0]), text)


def without_tags(text: str) -> str:
    """Return the text with a space for each common HTML tag and each colour code."""
    if "<" in text:
        text = _TAG.sub(" ", text)
    return _COLOUR.sub(" ", text) if "\x1b" in text else text
