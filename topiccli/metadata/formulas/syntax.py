"""Reading a formula. `formulaic` parses it; nothing of it is ever evaluated as Python."""

import ast
import keyword
import re
import warnings
from typing import Any, NamedTuple

from topiccli.errors import InputError
from topiccli.runtime.extras import from_extra

MAX_LENGTH, MAX_NAMES, MAX_PRODUCTS, MAX_DEGREES = 1000, 30, 5, 50
_OPTIONS: dict[str, dict[str, Any]] = {
    "C": {"ref": None},
    "bs": {"df": 5, "degree": 3},
    "poly": {"degree": 2},
    "log": {},
    "center": {},
    "scale": {},
}
_KNOWN = "C(x, ref='a'), bs(x, df=5), poly(x, 2), log(x), center(x) and scale(x)"
_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|`([^`]*)`""")
_KEYWORD = re.compile(rf"\(\s*(`?)({'|'.join(keyword.kwlist)})\1(?=\s*[,)])|{_QUOTED.pattern}")
_MASK = "_keyword_"
"""Put before a column such as `class` in a function, where Python's parser would stop at it."""
_EXAMPLE = "Write it like 'party + bs(year, df=5)', with a name that has spaces in `backticks`."


class Factor(NamedTuple):
    text: str  # as in the names of terms
    column: str
    function: str  # "" for the column as it is
    options: dict[str, Any]


def parse(formula: str) -> tuple[list[Factor], list[list[int]]]:
    """Return the factors, and each term as the numbers of its factors. The intercept has none."""
    library = from_extra("formulaic", "effects", "A formula")
    _check_size(formula)
    masked = _KEYWORD.sub(lambda found: f"({_MASK}{found[2]}" if found[2] else found[0], formula)
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = library.Formula(masked)
    except SyntaxError:
        raise InputError(
            f"A function in the formula cannot be read. It is not run as code: it takes {_KNOWN}."
            f" {_EXAMPLE}"
        ) from None
    except Exception as error:  # Its own errors, and whatever else Python's parser raises.
        reason = re.split(r"\n|\.(?: |$)| \(<", str(error))[0].rstrip(".")
        raise InputError(f"The formula cannot be read: {reason}. {_EXAMPLE}") from None
    if not isinstance(parsed, library.SimpleFormula):
        raise InputError(
            "A formula has one part, with no | and nothing left of ~: the outcome is each topic's"
            f" share. {_EXAMPLE}"
        )
    factors: dict[str, Factor] = {}
    terms = []
    for term in parsed:
        own = [] if str(term) == "1" else term.factors
        factors |= {each.expr: _factor(each.expr, each.eval_method.value) for each in own}
        terms.append([list(factors).index(each.expr) for each in own])
    if not factors:
        raise InputError(f"The formula names no column. {_EXAMPLE}")
    return list(factors.values()), terms


def as_in_formula(column: str) -> str:
    """Return a column's name as a formula spells it."""
    return column if column.isidentifier() else f"`{column}`"


def _check_size(formula: str) -> None:
    """Refuse a huge formula before it is parsed, as each product multiplies the terms."""
    bare = _QUOTED.sub("x", formula[:MAX_LENGTH])
    if "^" in bare or re.search(r"\*\s*\*", bare):
        raise InputError(
            "A formula takes no powers. Write poly(x, 2) for a square, or a*b for an interaction."
        )
    joins = len(re.findall(r"[-+:*/]|%in%", bare))
    products = len(re.findall(r"[*/]|%in%", bare))
    if len(formula) > MAX_LENGTH or joins >= MAX_NAMES or products > MAX_PRODUCTS:
        raise InputError(
            f"The formula is too large. It may have {MAX_LENGTH:,} characters, {MAX_NAMES} names"
            f" and {MAX_PRODUCTS} of the signs * and /."
        )


def _factor(masked: str, kind: str) -> Factor:
    text = masked.replace(_MASK, "")
    if kind == "lookup":
        return Factor(text, column=text, function="", options={})
    names: dict[str, str] = {}

    def plain(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        names[alias := f"_quoted_{len(names)}"] = found[1]
        return alias

    refusal = InputError(
        f"The formula cannot use {text}. It is not run as code: it takes columns, and {_KNOWN}."
    )
    try:
        call = ast.parse(_QUOTED.sub(plain, masked), mode="eval").body
    except (SyntaxError, ValueError):
        raise refusal from None
    if not isinstance(call, ast.Call) or not call.args:
        raise refusal
    function, column = ast.unparse(call.func), ast.unparse(call.args[0])
    if function not in _OPTIONS or not all(map(str.isidentifier, column.split("."))):
        raise refusal
    defaults = _OPTIONS[function]
    given = dict(zip(defaults, call.args[1:], strict=False))
    given |= {each.arg or "": each.value for each in call.keywords}
    if len(given) != len(call.args) - 1 + len(call.keywords) or given.keys() - defaults.keys():
        raise refusal
    options = defaults | {key: _constant(node) for key, node in given.items()}
    if any(options[key] is None for key in given):
        raise refusal
    _check_degrees(text, options)
    column = names.get(column, column.removeprefix(_MASK))
    return Factor(column if function == "C" else text, column, function, options)


def _constant(node: ast.expr) -> Any:
    """Return an argument's value, or None. A level may be a bare word, or a `Treatment(...)`."""
    match node:
        case ast.Constant(value=str() | int() | float() as value) | ast.Name(id=value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case ast.Call() if ast.unparse(node.func) in ("Treatment", "contr.treatment"):
            levels = [*node.args, *(each.value for each in node.keywords)]
            return _constant(levels[0]) if len(levels) == 1 else None
    return None


def _check_degrees(text: str, options: dict[str, Any]) -> None:
    least = 1
    for key, most in (("degree", 5), ("df", MAX_DEGREES)):
        if key in options:
            if type(options[key]) is not int or not least <= options[key] <= most:
                raise InputError(f"In {text}, {key} must be a whole number, {least} to {most}.")
            least = options[key]
