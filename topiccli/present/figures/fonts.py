"""Finding a font for every character, so that none is drawn as a box."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import matplotlib
from matplotlib import font_manager

from topiccli.errors import InputError

BASE = "DejaVu Sans"  # It comes with matplotlib, so most figures depend on no font of the system.
_PREFERRED = re.compile(
    r"NotoSansCJK|NotoSans[A-Z]|SourceHanSans|PingFang|Hiragino ?Sans|msyh|wqy", re.IGNORECASE
)
_UNWANTED = re.compile(r"bold|black|light|thin|italic|oblique|serif|mono", re.IGNORECASE)
_NOT_FONTS = re.compile(r"last.?resort|color.?emoji", re.IGNORECASE)
_REGIONS = {"JP": re.compile("[\u3040-\u30ff]"), "KR": re.compile("[\uac00-\ud7af]")}
_SHAPED = re.compile("[\u0590-\u0dff\u0f00-\u109f\u1780-\u17ff\ufb1d-\ufdff\ufe70-\ufefc]")
"""Hebrew, Arabic and the scripts of India, whose letters join or change places."""


class Fonts:
    """The families that the texts so far need, in the order to try them."""

    def __init__(self, sample: str) -> None:
        """`sample` tells which region's forms of Han characters are meant."""
        self.families = [BASE]
        self.are_truetype = True
        self._region = next((name for name, own in _REGIONS.items() if own.search(sample)), "SC")
        self._known = _characters(font_manager.findfont(BASE)) | {"\n"}
        self._absent = set[str]()

    def drawable(self, text: str) -> str:
        """Return the text, with a symbol that no font has spelled by its name."""
        if matplotlib.__version_info__ < (3, 11) and _SHAPED.search(text):
            raise InputError(
                f"matplotlib {matplotlib.__version__} would draw the letters of '{text[:40]}' in"
                " the wrong order or shape. Install 3.11 or later: pip install -U matplotlib."
            )
        if not self._known.issuperset(text):
            text = "".join(each for each in text if not _is_invisible(each))
            self._find(set(text) - self._known - self._absent)
        if letters := [each for each in text if each in self._absent and each.isalpha()]:
            raise InputError(
                f"No installed font has '{letters[0]}', as in '{text[:40]}'. Install Noto Sans CJK"
                " for Chinese, Japanese and Korean, or Noto Sans for other scripts: on Debian or"
                " Ubuntu, apt install fonts-noto-cjk fonts-noto-core; elsewhere, from"
                " https://fonts.google.com/noto."
            )
        return "".join(_spelled(each) if each in self._absent else each for each in text)

    def _find(self, wanted: set[str]) -> None:
        """Add the first installed fonts that have these characters."""
        for path in _installed() if wanted else ():
            with suppress(OSError, RuntimeError, ValueError):  # It cannot be scaled or read.
                if wanted & (characters := _characters(path)):
                    self.families.append(self._family(path))
                    self.are_truetype &= path.lower().endswith(".ttf")
                    self._known |= characters
                    wanted -= characters
            if not wanted:
                return
        self._absent |= wanted

    def _family(self, path: str) -> str:
        manager = font_manager.fontManager
        if not any(entry.fname == path for entry in manager.ttflist):
            manager.addfont(path)
        names = sorted({entry.name for entry in manager.ttflist if entry.fname == path})
        return min(names, key=lambda name: ("Mono" in name, not name.endswith(self._region)))


def _installed() -> Iterator[str]:
    """Return the system's fonts, best first. matplotlib's list misses any installed after it."""

    def order(path: str) -> tuple[bool, bool, str]:
        name = Path(path).name
        return bool(_UNWANTED.search(name)), not _PREFERRED.search(name), path

    paths = sorted(font_manager.findSystemFonts(), key=order)
    return (path for path in paths if not _NOT_FONTS.search(path))


def _characters(path: str) -> set[str]:
    return set(map(chr, font_manager.get_font(path).get_charmap()))


def _is_invisible(character: str) -> bool:
    return character in "\ufe0e\ufe0f" or unicodedata.category(character) == "Cs"


def _spelled(character: str) -> str:
    return f"[{unicodedata.name(character, f'U+{ord(character):04X}').lower()}]"
