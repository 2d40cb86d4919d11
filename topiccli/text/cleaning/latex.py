"""LaTeX as the words that it prints, without formulas, citations and commands.

An abstract is prose with some LaTeX in it: its `%` starts no comment and its `$` may be a price.
A parser of LaTeX would lose words there, so each construct is found by a pattern of its own.
"""

import unicodedata

import regex

from topiccli.text.lazy import Lazy

_ACCENTS = {
    **{"`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", "=": "\u0304", "u": "\u0306"},
    **{".": "\u0307", '"': "\u0308", "r": "\u030a", "H": "\u030b", "v": "\u030c", "d": "\u0323"},
    **{"c": "\u0327", "k": "\u0328"},
}
_LETTERS = {"ss": "ß", "ae": "æ", "oe": "œ", "aa": "å", "o": "ø", "l": "ł", "i": "ı"}
_LETTERS |= {"AE": "Æ", "OE": "Œ", "AA": "Å", "O": "Ø", "L": "Ł", "LaTeX": "LaTeX ", "TeX": "TeX "}
_SYMBOLS = """alpha beta gamma delta epsilon varepsilon zeta eta theta kappa lambda mu nu xi pi rho
    sigma tau phi varphi chi psi omega Gamma Delta Theta Lambda Sigma Phi Psi Omega ell infty nabla
    times cdot pm sim simeq approx leq geq neq lesssim gtrsim rightarrow odot ldots LaTeX"""

_SIGN = Lazy(
    rf"""\\(?: (?<![\w:.\\]\\)(?:{"|".join(_SYMBOLS.split())})(?![A-Za-z\\]|\.\w)
             | [a-z]{{3,20}}+\*?\{{ | (?<=\{{\\)(?:em|it|bf|rm|sc|tt)[ ]
             | (?<=\{{\\)(?:["'`^~][A-Za-z]|ss|ae|aa|[oOlL])\}} | ["'`^~cv]\{{\\?[A-Za-z]\}}
             | (?<=[A-Za-z]\\)["`^][aeiou] | (?<=[A-Za-z][a-tv-z]\\)'[aeiou]
             | [(\[][^\\\n]{{0,80}}+\\[a-zA-Z]{{2}}[^\n]{{0,200}}?\\[)\]] )
    | \$(?<!\\\$)
       (?: [ ]?(?:[^\s$\\][^$\\\n]{{0,40}}+)?\\[A-Za-z]{{2}}[^$\n]{{0,200}}+(?<!\\)\$(?!\w)
          | [_^](?:\d|\{{[^{{}}$]{{1,20}}+\}})\$
          | (?<![\w$]\$)[A-Za-z](?:\(?[a-z]?)[_^][^$\s]{{1,40}}+\$(?!\w) )""",
    regex.VERBOSE,
)
GROUP = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"  # three levels deep
_OPTIONS = r"(?:\s?\[[^\[\]]{0,300}+\]){0,2}+"
_ESCAPED = Lazy(r"\\(?:\\(?:\[[^\[\]]{0,20}\])?|[${}, ;!])")
_UNREAD = Lazy(
    r"""\\(begin|end)\s?\{((?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath
    |math|IEEEeqnarray|tikzpicture|picture|verbatim|Verbatim|lstlisting|minted|algorithmic|comment
    |thebibliography|filecontents|CCSXML)\*?)\}""",
    regex.VERBOSE,
)
_INDEX = Lazy(r"(?<=[A-Za-z])\$_\{?(\d{1,3})\}?\$")
_DISPLAY = Lazy(
    r"""\\\[(?:[^\\]++|\\[^\[\]])*+\\\] | \\\((?:[^\\]++|\\[^()])*+\\\)
    | \$\$(?=[^$]*?[\\^_=])[^$]++\$\$""",
    regex.VERBOSE,
)
_INLINE = Lazy(r"\$((?:[^$\n]++|\n(?!\n))++)\$(?!\d)")
_PROSE = Lazy(rf"\\[a-z]++{GROUP}(*SKIP)(*FAIL)|(?<![\\\w])\p{{L}}{{3,}}+,? \p{{L}}{{2,}}+\b")
_ACCENT = Lazy(
    r"""\\(?:(?P<mark>["'`^~=.])|(?P<mark>[uvHcdkr])(?=[ {])[ ]?)
    (?:\{\\?(?P<letter>[A-Za-z])\}|\\(?P<letter>[ij])(?![A-Za-z])[ ]?|(?P<letter>[A-Za-z]))""",
    regex.VERBOSE,
)
_NO_WORDS = Lazy(  # commands with the arguments that are names, keys, lengths or code
    rf"""\\(?: (?:re)?new(?:command|environment|theorem)\*?\s?(?:\\[A-Za-z]++|{GROUP})
               (?:{_OPTIONS}\s?{GROUP}){{1,2}}
             | def\s?\\[A-Za-z@]++[\#\d]*+{GROUP} | verb(?P<bar>[^\w\s]).{{0,200}}?(?P=bar)
             | begin\{{(?:tabular[x*]?|longtable|array|minipage|subfigure|wrapfigure|multicols)\}}
               (?:{_OPTIONS}{GROUP}){{0,3}}
             | begin\s?\{{(?:figure|table|algorithm|enumerate|itemize)\*?\}}{_OPTIONS}
             | (?:multicolumn|multirow|setlength|setcounter|addcontentsline|resizebox|fontsize)
               (?:{GROUP}|\\[a-z]++|\*){{2}}
             | (?:begin|end|[A-Za-z]{{0,9}}?[cC]ite[a-z]{{0,9}}|(?:eq|auto|page|name|[cCv]|h)?ref
                 |label|url|input|include(?:graphics|pdf)?|bibliography(?:style)?|addbibresource
                 |usepackage|documentclass|[hv]space|(?:text|cell|row)?color|(?:this)?pagestyle
                 |pagenumbering|index|ensuremath|author|affiliation|address|institute|email|date
                 |selectlanguage|lstinputlisting|hypersetup|captionsetup|hypertarget|todo)
               \*?{_OPTIONS}\s?{GROUP} )""",
    regex.VERBOSE,
)
_COMMAND = Lazy(r"\\(?P<name>[A-Za-z]++)\*?[ ]?|\\(?P<name>[-/&_#%])|\}\{|[~$]")
_WITHIN_WORD = Lazy(r"text(?:bf|it|sc|tt|sf|rm|sl|subscript)|emph|underline|[-/]")
_LENGTH = Lazy(r"(?<![\w.])\d*+\.?\d++(?:pt|em|ex)\b")


def has_latex(text: str) -> bool:
    """Return whether a text has what only LaTeX has, unlike a price, a path or an escape."""
    return _SIGN.search(text) is not None


def without_latex(text: str) -> str:
    """Return the words that LaTeX prints as prose, with their accents."""
    text = _ESCAPED.sub(" ", _without_environments(text))
    text = _DISPLAY.sub(" ; ", _INDEX.sub(r"\1", text))
    text = _INLINE.sub(_unless_formula, text)
    text = _NO_WORDS.sub(" ", _ACCENT.sub(_accented, text))
    text = _LENGTH.sub(" ", _COMMAND.sub(_printed, text))
    return text.replace("{", "").replace("}", "")


def _without_environments(text: str) -> str:
    """Return the text without displayed formulas, drawings, listings and the bibliography."""
    pieces = []
    start = 0
    opening = None
    for found in _UNREAD.finditer(text):
        if found[1] == "begin":
            opening = opening or found
        elif opening and opening[2] == found[2]:
            pieces.append(text[start : opening.start()])
            start = found.end()
            opening = None
    return " ; ".join([*pieces, text[start:]])


def _unless_formula(span: regex.Match[str]) -> str:
    """Return what stands between two dollar signs if it is prose, or a name such as `$NP$`."""
    return span[0] if span[1].isalnum() or _PROSE.search(span[1]) else " ; "


def _accented(found: regex.Match[str]) -> str:
    return unicodedata.normalize("NFC", found["letter"] + _ACCENTS[found["mark"]])


def _printed(command: regex.Match[str]) -> str:
    """Return a command's letter, or nothing if it may stand within a word, or else a space."""
    name = command["name"] or ""
    if name in ("&", "_", "#", "%"):
        return name
    return _LETTERS.get(name, "" if _WITHIN_WORD.fullmatch(name) else " ")
