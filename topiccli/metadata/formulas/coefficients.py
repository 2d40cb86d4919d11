"""The name of each coefficient of a design, and its meaning in plain words."""

import calendar
import math
from datetime import date
from itertools import compress, product
from typing import NamedTuple

import numpy as np

from topiccli.locales.translation import say
from topiccli.metadata.formulas.design import Design, Term
from topiccli.metadata.formulas.variables import Variable

INTERCEPT = "Intercept"
_YEARS_IN = {
    "a century": 100,
    "a decade": 10,
    "a year": 1,
    "a month": 1 / 12,
    "a week": 7 / 365.25,
    "a day": 1 / 365.25,
    "an hour": 1 / 8766,
}


class Coefficient(NamedTuple):
    name: str  # as formulaic spells it
    phrase: str
    unit: float = 1  # the coefficient times this is the change that the phrase speaks of
    is_curve: bool = False  # the intercept, or a piece of a curve: alone, it says nothing
    term: int = 0  # its place in the design
    limits: tuple[float, float] = (-math.inf, math.inf)  # of what is possible


def coefficients_of(design: Design) -> list[Coefficient]:
    """Return a coefficient for each column of the design that is not aliased."""
    ends = np.cumsum(design.widths())[:-1]
    found = []
    for place, is_aliased in enumerate(np.split(design.is_aliased(), ends)):
        term = design.terms[place]
        factors = [_of_variable(design.variables[n], is_full) for n, is_full in term.items()]
        cells = [_multiplied(cell) for cell in product(*factors)]
        aliased = list(compress(cells, is_aliased))
        for cell in compress(cells, ~is_aliased):
            limits = _limits(design, place, cell)
            phrase = _with_baseline(cell.phrase, design, term, aliased)
            found.append(cell._replace(phrase=phrase, term=place, limits=limits))
    return found


def reference_levels(design: Design) -> dict[str, str]:
    """Return, by column, the level that a category's other levels are set against."""
    contrasted = {n for term in design.terms for n, is_full in term.items() if not is_full}
    variables = [design.variables[number] for number in sorted(contrasted)]
    return {variable.column: variable.levels[0] for variable in variables if variable.levels}


def _limits(design: Design, place: int, cell: Coefficient) -> tuple[float, float]:
    """Return the range of a share, of a difference of two shares, or of one between differences.

    A piece of a curve is none of those, nor is a share where some number has a value, 0, that no
    document comes near.
    """
    term = design.terms[place]
    variables = [design.variables[number] for number in term]
    if any(map(_is_far_from_zero, _held_at_zero(design, term))) or (term and cell.is_curve):
        return -math.inf, math.inf
    if place == 0 and all(variable.levels for variable in variables):
        is_far = any(map(_is_far_from_zero, design.variables))
        return (-math.inf, math.inf) if is_far else (0, 1)
    most = 2 ** (len(term) - 1) / cell.unit
    return -most, most


def _is_far_from_zero(variable: Variable) -> bool:
    origin = {"": 0, "log": 1}.get(variable.function)
    return origin is not None and not variable.knots[0] <= origin <= variable.knots[-1]


def _multiplied(factors: tuple[Coefficient, ...]) -> Coefficient:
    if not factors:
        return Coefficient(INTERCEPT, say("the share"), is_curve=True)
    return Coefficient(
        name=":".join(each.name for each in factors),
        phrase=" × ".join(each.phrase for each in factors),
        unit=math.prod(each.unit for each in factors),
        is_curve=any(each.is_curve for each in factors),
    )


def _with_baseline(phrase: str, design: Design, term: Term, aliased: list[Coefficient]) -> str:
    """Return a phrase with where its effect holds, and what it is set against."""
    if origins := say(" and ").join(_origin(each) for each in _held_at_zero(design, term)):
        phrase = say("{term}, where {origins}", term=phrase, origins=origins)
    if len(aliased) == 1:
        return say("{term}, against {other}", term=phrase, other=aliased[0].phrase)
    if aliased:
        return say("{term}, against the last levels", term=phrase)
    if term and all(is_full and design.variables[n].levels for n, is_full in term.items()):
        return say("{term}, against a share of 0", term=phrase)
    return phrase


def _held_at_zero(design: Design, term: Term) -> list[Variable]:
    """Return the variables that a term interacts with. Its own effects hold where those are 0."""
    wider = [other for other in design.terms if term.keys() < other.keys()]
    numbers = {number for other in wider for number in other.keys() - term.keys()}
    return [design.variables[number] for number in sorted(numbers)]


def _of_variable(variable: Variable, is_full: bool) -> list[Coefficient]:
    text, column = variable.text, variable.column
    if variable.function == "C":
        if is_full:
            return [
                Coefficient(f"{text}[{each}]", say("{column}: {value}", column=column, value=each))
                for each in variable.levels
            ]
        reference, *others = variable.levels
        return [
            Coefficient(f"{text}[T.{level}]", _against(column, level, reference))
            for level in others
        ]
    if variable.function not in ("bs", "poly"):
        return [_of_number(variable)]
    return [
        Coefficient(
            f"{text}[{number}]",
            say("{column}: curve, part {number}", column=column, number=number),
            is_curve=True,
        )
        for number in range(1, variable.width(is_full) + 1)
    ]


def _of_number(variable: Variable) -> Coefficient:
    text, column = variable.text, variable.column
    if variable.function == "log":
        return Coefficient(text, say("{column}: doubled", column=column), unit=math.log(2))
    if variable.function == "scale":
        return Coefficient(text, say("{column}: one standard deviation more", column=column))
    if variable.date_order:
        fitting = (step for step, years in _YEARS_IN.items() if years <= 2 * variable.spread)
        step = next(fitting, "an hour")
        phrase = say("{column}: {step} later", column=column, step=say(step))
        return Coefficient(text, phrase, unit=_YEARS_IN[step])
    least, greatest = variable.knots[0], variable.knots[-1]
    if greatest - least == 1:
        return Coefficient(text, _against(column, f"{greatest:g}", f"{least:g}"))
    unit = 10.0 ** math.floor(math.log10(2 * variable.spread))
    phrase = say("{column}: {step} more", column=column, step=f"{unit:,.12g}")
    return Coefficient(text, phrase, unit=unit)


def _against(column: str, level: str, reference: str) -> str:
    return say(
        "{column}: {level} against {reference}", column=column, level=level, reference=reference
    )


def _origin(variable: Variable) -> str:
    """Return, in words, the value at which all of a variable's columns are 0."""
    match variable.function:
        case "C":
            value = variable.levels[0]
        case "":
            value = "0"
        case "log":
            value = "1"
        case "bs":
            value = _shown(variable, variable.knots[0])
        case _:
            value = _shown(variable, variable.mean)
    return say("{column} is {value}", column=variable.column, value=value)


def _shown(variable: Variable, number: float) -> str:
    if not variable.date_order:
        return f"{number:g}"
    start = date(int(number), 1, 1)
    days = int(1e-6 + number % 1 * (365 + calendar.isleap(start.year)))
    return date.fromordinal(start.toordinal() + days).isoformat()
