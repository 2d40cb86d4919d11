"""Masking private details in text that is kept or shown. The words are counted before this."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from topiccli.text.lazy import Lazy

EMAIL_MASK, PHONE_MASK, NAME_MASK = "[email]", "[phone]", "[name]"

# Latin, Greek and Cyrillic only: Chinese has no space before or after an address.
_LETTER = r"A-Za-z0-9\u00c0-\u024f\u0370-\u04ff\uff10-\uff19\uff21-\uff3a\uff41-\uff5a"
_EMAIL = re.compile(
    rf"""(?<![{_LETTER}._+'=-]) [{_LETTER}._+'=-]++
    (?: [@＠] | %40 | \ ?[\[(]at[\])]\ ?
      | \ @\ (?= [{_LETTER}.-]{{1,80}} \. (?:com|org|net|edu|gov) (?![a-z]) ) )
    [{_LETTER}-]++
    (?: (?: (?: [.．] | \ ?[\[(]dot[\])]\ ? ) [{_LETTER}-]++ )++ (?<!\d)
      | \.?(?=…) )  # An excerpt may end in the middle of one.""",
    re.VERBOSE,
)

_SEPARATORS = " \t\xa0\u202f.()（）/-－‐‑‒–"
_FEWEST_DIGITS = 7
_AS_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_WRAP = re.compile(r"(?<=[-)])[ ]?\r?\n")  # A mail or a PDF may break a line inside a number.
_DIGIT_RUN = re.compile(
    rf"[+＋(（]{{0,2}}\d(?:(?:[-)] ?\r?\n|[{re.escape(_SEPARATORS)}]{{0,3}}+)\d){{6,}}+"
)
_IN_ASCII = str.maketrans("\t\xa0\u202f（）＋－‐‑‒–０１２３４５６７８９", "   ()+-----0123456789")
_PHONE = re.compile(
    r"""(?<!\d) (?<!\d[.,]) (?:
        # A date or a span of years is matched only so that no rule below takes it.
        (?P<date> (?:19|20)\d\d [-/.] [01]?\d [-/.] [0-3]?\d
          | [0-3]?\d [-/.] [0-3]?\d [-/.] (?:19|20)\d\d | [0-3]?\d / [0-3]?\d / \d\d )
      | \(? (?:\+|00(?=[1-9])) \d (?:[ .()/-]{0,3}\d){7,14} (?<!\.\d)  # +44 (0)20 7946 0958
      | (?:1[ .-]?)? \(\d{2,5}\) [ -]? \d{3,5} [ .-]? \d{3,5}          # (202) 555-0143
      | \(? 0[1-9] (?:[ .()/-]{0,3}\d){7,10}                           # 07700 900123
      | (?:1[ .-])? \d{3} [ ./-] \d{3,4} [ .-] \d{4}                   # 202.555.0143
      | [78] [ -]? \(?\d{3}\)? [ -]? \d{3} [ -] \d\d [ -] \d\d         # 8 495 555-01-43
      | [6-9]\d{4} [ -] \d{5} | [6-9]\d\d [ -] \d{3} [ -] (?!000)\d{3} # in India and Spain
      | [2-9]\d\d - \d{4} (?<!00)                                      # 555-0143, not 500-1000
      | \d{10,12} (?<!0000)
    ) (?!\d) (?!\.\d{1,2}\b)""",
    re.VERBOSE,
)
_PHONE_CUE = re.compile(
    r"""(?: \b(?: tel\w* | t[eé]l[eé]\w+ | phone | mobile | cell | fax | call | text | ring
        | whatsapp | wechat ) | 电话 | 電話 | 手机 | 手機 | 传真 | 傳真 | 致电 | 微信 )
    (?: \W{0,3} (?: me | us | on | at | is | number | no | 号码? | 號碼? | 是 | 为 ) ){0,3}
    \W{0,3} \Z""",
    re.VERBOSE | re.IGNORECASE,
)
_CUE_CHARACTERS, _MOST_DIGITS = 32, 15

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー"
_WORD = Lazy(rf"(?V1)([{_UNSPACED}]++)|(?:O['’](?=\p{{Lu}}))?[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]++")
_LONGEST_UNSPACED_NAME = 10
_ADJACENT_NAMES = re.compile(rf"{re.escape(NAME_MASK)}(?:[ ·-]?{re.escape(NAME_MASK)})+")


def masked(text: str, names: frozenset[str] = frozenset()) -> str:
    """Return the text with a mask in place of each e-mail address, phone number and name.

    `names` are those of a tokenizer: one with a capital is a name only where it has that.
    """
    if _may_hold_an_address(text):
        text = _EMAIL.sub(EMAIL_MASK, text)
    if _may_hold_a_phone_number(text):
        text = _DIGIT_RUN.sub(_without_phone_numbers, text)
    return _without_names(text, names) if names else text


def has_contact_details(text: str) -> bool:
    """Return whether the text holds an e-mail address or a phone number."""
    return masked(text) != text


def contact_details(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Yield each address, and each run of digits that holds a phone number, with its mask."""
    if _may_hold_an_address(text):
        yield from ((found, EMAIL_MASK) for found in _EMAIL.finditer(text))
    if _may_hold_a_phone_number(text):
        for run in _DIGIT_RUN.finditer(text):
            if _without_phone_numbers(run) != run[0]:
                yield run, PHONE_MASK


def _may_hold_an_address(text: str) -> bool:
    """One character is found many times as fast as several, and most texts lack these."""
    return (
        "@" in text
        or "＠" in text
        or ("%" in text and "%40" in text)
        or ("[" in text and "[at]" in text)
        or ("(" in text and "(at)" in text)
    )


def _may_hold_a_phone_number(text: str) -> bool:
    """Most texts have no run of digits, and this finds that several times as fast as a pattern."""
    if not text.isascii():
        return True
    digits = text.encode().translate(_AS_ZEROS, b" \t\r\n.()/-")
    return b"0" * _FEWEST_DIGITS in digits


def _without_phone_numbers(run: re.Match[str]) -> str:
    """Return a run of digits and separators, with the phone numbers in it masked."""
    written = _WRAP.sub("", run[0])
    plain = written.translate(_IN_ASCII)
    pieces, done = [], 0
    for found in _PHONE.finditer(plain):
        if found["date"] and found[0] == plain.lstrip("("):
            return run[0]
        if not found["date"]:
            pieces += [written[done : found.start()], PHONE_MASK]
            done = found.end()
    if pieces:
        return "".join(pieces) + written[done:]
    before = run.string[max(0, run.start() - _CUE_CHARACTERS) : run.start()]
    is_announced = _PHONE_CUE.search(before) and sum(map(str.isdigit, plain)) <= _MOST_DIGITS
    return PHONE_MASK if is_announced else run[0]


def _without_names(text: str, names: frozenset[str]) -> str:
    always, with_capital = _folded_names(names)

    def replacement(found: re.Match[str]) -> str:
        if found[1]:
            return _without_unspaced_names(found[1], always)
        word = _folded(found[0])
        is_name = word in always or (word in with_capital and found[0][0].isupper())
        return NAME_MASK if is_name else found[0]

    return _ADJACENT_NAMES.sub(NAME_MASK, _WORD.sub(replacement, text))


def _without_unspaced_names(run: str, names: frozenset[str]) -> str:
    """Return a run of letters with no spaces, with the longest name at each place masked."""
    pieces, start = [], 0
    while start < len(run):
        longest = min(_LONGEST_UNSPACED_NAME, len(run) - start)
        size = next((n for n in range(longest, 1, -1) if run[start : start + n] in names), 0)
        pieces.append(NAME_MASK if size else run[start])
        start += size or 1
    return "".join(pieces)


@lru_cache(maxsize=2)
def _folded_names(names: frozenset[str]) -> tuple[frozenset[str], frozenset[str]]:
    """Return the words that are always names, and those that are names only with a capital."""
    with_capital = {name for name in names if name[0].isupper()}
    return frozenset(map(_folded, names - with_capital)), frozenset(map(_folded, with_capital))


def _folded(word: str) -> str:
    """Return the word in lower case. Turkish has two letters i, which count as one here."""
    if word.isascii():
        return word.lower()
    composed = unicodedata.normalize("NFKC", word).replace("İ", "i")
    return composed.lower().replace("ı", "i").replace("’", "'")
