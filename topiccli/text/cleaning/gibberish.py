"""Telling gibberish from text, in any language.

A PDF whose fonts do not say which letter a glyph is gives the glyphs' numbers for letters. Each
test here looks for one thing that this does. That a text has no known words is no sign of it.
"""

import re
import unicodedata
from collections import Counter
from itertools import pairwise
from string import ascii_lowercase

from topiccli.text.lazy import Lazy

_SAMPLE = 3000
_FEWEST = 40  # characters that can be judged
_COMMONEST = """the and of to in is for that with on are was der die und das von den mit les des et
    la le de que el en los del che di per het een van"""
_FUNCTION_WORDS = frozenset(_COMMONEST.split())
_SHIFTS = [
    str.maketrans(ascii_lowercase[by:] + ascii_lowercase[:by], ascii_lowercase)
    for by in range(1, 26)
]
_NO_CHARACTER = Lazy(r"[\p{Cc}\p{Co}\p{Cn}\ufffd]|\(cid:\d+\)|/[gG]\d+")
_WORD = re.compile(r"(?<![^\s\0-\x1f(])[a-z]++(?![^\s\0-\x1f.,;:)])")
_UNSPEAKABLE = re.compile(r"[^aeiouy]{5}")
_SYMBOL = re.compile(r"""[!"#$%&'()*+/;<=>?@]""")
_RARE_LATIN = re.compile("[\xa1-\u02af]")
_HAN = re.compile("[\u3400-\u9fff]")
_COMMON_HAN = {"gb2312": b"\xd8", "big5": b"\xc7", "euc_jp": b"\xd0"}
"""Each of these standards lists its common characters first, up to this byte."""


def is_gibberish(text: str) -> bool:
    """Return whether a page's text is the numbers of glyphs, and not its letters."""
    sample = text[:_SAMPLE]
    shown = "".join(sample.split())
    if len(shown) < _FEWEST:
        return False
    words = Counter(_WORD.findall(sample.lower()))
    if _is_prose(words) and sum(map(len, words.elements())) > len(shown) / 3:
        return False
    return (
        len(_NO_CHARACTER.sub("", shown)) < 0.6 * len(shown)
        or _is_shifted(words)
        or _is_scrambled(words)
        or _is_symbols(shown)
        or _is_rare_letters(shown)
    )


def _is_prose(words: Counter[str]) -> bool:
    """Return whether several function words make up as much of these words as they do of prose."""
    found = _FUNCTION_WORDS.intersection(words)
    are_several = len(found) >= 3 and max(map(len, found)) >= 3
    return are_several and sum(words[word] for word in found) >= 0.1 * words.total()


def _is_shifted(words: Counter[str]) -> bool:
    """Return whether the words are prose some steps along the alphabet, as `wkh` is `the`."""
    text = " ".join(words.elements())
    return any(_is_prose(Counter(text.translate(shift).split())) for shift in _SHIFTS)


def _is_scrambled(words: Counter[str]) -> bool:
    """Return whether short words recur as in prose, while the long ones cannot be pronounced.

    A list of genes or of codes has the second, but not the first.
    """
    long = [word for word in words if len(word) >= 5]
    recurring = [count for word, count in words.items() if 2 <= len(word) <= 4 and count > 1]
    if len(long) < 20 or len(recurring) < 5 or sum(recurring) < 0.15 * words.total():
        return False
    is_varied = len(set("".join(long))) > 20  # Proteins are spelled with twenty letters.
    return is_varied and sum(bool(_UNSPEAKABLE.search(word)) for word in long) > 0.3 * len(long)


def _is_symbols(shown: str) -> bool:
    """Return whether glyphs were numbered from `!` on, in the order of their first use."""
    symbols = _SYMBOL.findall(shown)
    has_words = len("".join(re.findall("[a-z]{4,}", shown))) > 0.1 * len(shown)
    return len(symbols) > 0.3 * len(shown) and len(set(symbols)) >= 10 and not has_words


def _is_rare_letters(shown: str) -> bool:
    """Return whether the letters are mostly accented, of ever other scripts, or rare Han ones."""
    letters = "".join(filter(str.isalpha, shown))
    if letters.isascii() or len(letters) < _FEWEST:
        return False
    if len(_RARE_LATIN.findall(letters)) > 0.7 * len(letters):
        return True
    scripts = [unicodedata.name(letter, "").partition(" ")[0] for letter in letters]
    changes = sum(one != other for one, other in pairwise(scripts))
    if len(set(scripts)) >= 8 and changes > len(letters) / 2:
        return True
    han = _HAN.findall(letters)
    return len(han) > max(_FEWEST, len(letters) / 2) and sum(map(_is_common, han)) < 0.6 * len(han)


def _is_common(character: str) -> bool:
    return any(
        b"\xa0" < character.encode(name, "ignore") < end for name, end in _COMMON_HAN.items()
    )
