"""A formula's design matrix."""

import math
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from topiccli.errors import InputError
from topiccli.metadata.column import MetadataColumn
from topiccli.metadata.formulas.learning import learn, values_for
from topiccli.metadata.formulas.syntax import Factor, parse
from topiccli.metadata.formulas.variables import Variable
from topiccli.runtime.machine import usable_memory

MAX_COLUMNS = 500
_CELL_BYTES = 48
"""A fit holds up to six copies of documents x coefficients."""

Term = dict[int, bool]
"""The number of each of its variables, and whether the reference level has a column too."""


class Design(NamedTuple):
    """All that turns metadata into numbers, also for documents that come later."""

    variables: list[Variable]
    terms: list[Term]

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Design":
        """Return the design of a model's prior, from what `record` gave."""
        variables = [Variable(**fields) for fields in record["variables"]]
        return cls(variables, [dict.fromkeys(term, True) for term in record["terms"]])

    def record(self) -> dict[str, Any]:
        """Return the design of a model's prior as plain values. All its levels have columns."""
        return {
            "variables": [variable._asdict() for variable in self.variables],
            "terms": [list(term) for term in self.terms],
        }

    def widths(self) -> list[int]:
        """Return the number of columns of each term."""
        return [
            math.prod(self.variables[number].width(is_full) for number, is_full in term.items())
            for term in self.terms
        ]

    def for_prior(self, documents: int) -> "Design":
        """Return the same terms after an intercept, with variables that are shrunk."""
        variables = [variable._replace(is_shrunk=True) for variable in self.variables]
        intercept: Term = {}
        design = Design(variables, [intercept] + [term for term in self.terms if term])
        _check_size(design, documents)
        return design

    def centred(self) -> "Design":
        """Return the design with far numbers and dates in interactions counted from their mean.

        In `party * year`, the effect of `party` would otherwise be that of the year 0. A variable
        is centred only if the model stays the same: each of its terms must be there without it too.
        """
        variables = list(self.variables)
        for number, variable in enumerate(self.variables):
            rests = [term.keys() - {number} for term in self.terms if number in term]
            is_far = not variable.function and min(variable.knots) > variable.spread
            is_free = all(_is_spanned(rest, self.terms, self.variables) for rest in rests)
            if is_far and is_free and any(rests):
                variables[number] = variable._replace(function="center")
        return Design(variables, self.terms)

    def patterns(self, columns: Sequence[MetadataColumn]) -> tuple[np.ndarray, np.ndarray]:
        """Return the design's distinct rows, and each document's place among them.

        `columns` has one for each variable. What depends on a missing or unknown value is NaN.
        """
        cells = [column.as_written for column in columns]
        places = np.zeros(len(cells[0].codes), np.int64)
        for each in cells:
            places = places * (len(each.values) + 1) + each.codes + 1
            _, firsts, places = np.unique(places, return_index=True, return_inverse=True)
        blocks = []
        for term in self.terms:
            block = np.ones((len(firsts), 1))
            for number, is_full in term.items():
                table = self.variables[number].table([*cells[number].values, ""], is_full)
                block = block[:, :, None] * table[cells[number].codes[firsts], None, :]
                block = block.reshape(len(firsts), math.prod(block.shape[1:]))
            blocks.append(block)
        return np.hstack(blocks), places

    def is_aliased(self) -> np.ndarray:
        """Return whether each column follows from the ones before it, whatever the data.

        In `a:b`, the cells add up to the intercept. R's `lm` gives no estimate for the last one.
        """
        found = []
        for place, term in enumerate(self.terms):
            widths = [self.variables[number].width(is_full) for number, is_full in term.items()]
            for cell in product(*map(range, widths)):
                at_last_level = {
                    number
                    for number, level in zip(term, cell, strict=True)
                    if term[number] and level == len(self.variables[number].levels) - 1
                }
                rest = term.keys() - at_last_level
                found.append(_is_spanned(rest, self.terms[:place], self.variables))
        return np.array(found)


class ModelFrame(NamedTuple):
    """A formula's design, with the columns and the documents that it was learned from."""

    design: Design
    columns: list[MetadataColumn]  # one for each variable
    used: np.ndarray  # whether each document has every value
    missing: dict[str, int]  # by column, the documents that have none


def frame_of(
    formula: str,
    column_of: Callable[[str], MetadataColumn],
    among: np.ndarray,
    date_order: str | None = None,
) -> ModelFrame:
    """Return a formula's frame. Of the documents `among`, it uses those that have every value."""
    factors, terms = parse(formula)
    return frame_of_factors(factors, terms, column_of, among, date_order)


def frame_of_factors(
    factors: list[Factor],
    terms: list[list[int]],
    column_of: Callable[[str], MetadataColumn],
    among: np.ndarray,
    date_order: str | None,
) -> ModelFrame:
    """Return the frame of a formula that is already parsed."""
    by_name = {name: column_of(name) for name in dict.fromkeys(each.column for each in factors)}
    columns = [by_name[factor.column] for factor in factors]
    values = [values_for(factor, by_name[factor.column], date_order) for factor in factors]
    used = among.copy()
    missing = {}
    for each in values:
        lacks = among & each.is_missing()
        used &= ~lacks
        if lacks.any():
            missing[each.groups.name] = int(lacks.sum())
    if not used.any():
        raise InputError(f"No document has a value for every column: {missing_counts(missing)}.")
    variables = [learn(factor, each, used) for factor, each in zip(factors, values, strict=True)]
    design = Design(variables, _coded(terms, variables))
    _check_size(design, len(among))
    return ModelFrame(design, columns, used, missing)


def missing_counts(missing: dict[str, int]) -> str:
    """Return a frame's `missing` in words."""
    return ", ".join(f"'{name}' is missing for {count:,}" for name, count in missing.items())


def _coded(terms: list[list[int]], variables: list[Variable]) -> list[Term]:
    """Return the terms coded as in R.

    A category drops its reference level if earlier terms span the term without that category.
    """
    coded: list[Term] = []
    for term in terms:
        coded.append({n: not _is_spanned(set(term) - {n}, coded, variables) for n in term})
    return coded


def _is_spanned(numbers: set[int], terms: list[Term], variables: list[Variable]) -> bool:
    """Return whether a term has these variables and, beside them, only categories to sum over."""
    return any(
        numbers <= term.keys() and all(variables[other].levels for other in term.keys() - numbers)
        for term in terms
    )


def _check_size(design: Design, documents: int) -> None:
    widths = design.widths()
    most = min(MAX_COLUMNS, usable_memory() // (_CELL_BYTES * documents))
    if sum(widths) > most:
        term = design.terms[widths.index(max(widths))]
        widest = ":".join(design.variables[number].text for number in term)
        limit = "can be fitted" if most == MAX_COLUMNS else "fit in memory for these documents"
        raise InputError(
            f"The formula has {sum(widths):,} coefficients, most of them for {widest}; at most"
            f" {most} {limit}. Use columns with fewer different values."
        )
