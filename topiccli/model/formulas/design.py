"""A formula's design matrix."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from topiccli.corpus.documents import DocumentTable
from topiccli.errors import InputError
from topiccli.metadata.column import MetadataColumn
from topiccli.model.formulas.syntax import parse
from topiccli.model.formulas.variables import Part, Variable, learn, readings
from topiccli.runtime.machine import usable_memory

MAX_COLUMNS = 500
INTERCEPT = "Intercept"
_CELL_BYTES = 48
"""A fit holds up to six copies of documents x coefficients."""


class Design(NamedTuple):
    """All that turns metadata into numbers, also for documents that come later."""

    variables: list[Variable]
    terms: list[list[tuple[int, bool]]]
    """Each factor's variable, and whether its reference level has a column too."""

    def parts(self) -> list[Part]:
        """For each column, its whole name and its meaning."""
        found = []
        for term in self.terms:
            own = [self.variables[number] for number, _ in term]
            where = self._where({number for number, _ in term})
            if term and all(is_full and self.variables[n].levels for n, is_full in term):
                where += ", against a share of 0"
            for parts in product(*(self.variables[n].parts(is_full) for n, is_full in term)):
                name = ":".join(v.text + part.suffix for v, part in zip(own, parts, strict=True))
                phrase = " × ".join(part.phrase for part in parts)
                phrase = phrase or "the share"
                is_curve = not parts or any(part.is_curve for part in parts)
                unit = math.prod(part.unit for part in parts)
                found.append(Part(name or INTERCEPT, phrase + where, unit, is_curve))
        return found

    def widths(self) -> list[int]:
        """The columns of each term."""
        return [math.prod(self.variables[n].width(full) for n, full in term) for term in self.terms]

    def for_prior(self, documents: int) -> "Design":
        """The same terms after an intercept, with variables that are shrunk."""
        variables = [each._replace(is_shrunk=True) for each in self.variables]
        return _checked(Design(variables, [[], *filter(None, self.terms)]), documents)

    def far_origins(self) -> list[str]:
        """The plain numbers and dates that never come near the 0 at which some effect holds."""
        held = (each for term in self.terms if term for each in self._held({n for n, _ in term}))
        plain = (each for each in held if not each.function)
        return sorted({each.column for each in plain if min(each.knots) > each.spread})

    def _held(self, own: set[int]) -> list[Variable]:
        """A term that is part of an interaction holds where the other factors are at 0."""
        wider = [{number for number, _ in term} for term in self.terms]
        others = {number for term in wider if own < term for number in term - own}
        return [self.variables[number] for number in sorted(others)]

    def _where(self, own: set[int]) -> str:
        origins = " and ".join(each.origin() for each in self._held(own))
        return f", where {origins}" if origins else ""

    def patterns(self, columns: Sequence[MetadataColumn]) -> tuple[np.ndarray, np.ndarray]:
        """The design's distinct rows, and each document's place among them.

        `columns` has one for each variable. What depends on a missing or unknown value is NaN.
        """
        places = np.zeros(len(columns[0].codes), np.int64)
        for column in columns:
            places = places * (len(column.values) + 1) + column.codes + 1
            _, first, places = np.unique(places, return_index=True, return_inverse=True)
        blocks = []
        for term in self.terms:
            block = np.ones((len(first), 1))
            for number, is_full in term:
                column = columns[number]
                table = self.variables[number].table([*column.values, ""], is_full)
                block = block[:, :, None] * table[column.codes[first], None, :]
                block = block.reshape(len(first), math.prod(block.shape[1:]))
            blocks.append(block)
        return np.hstack(blocks), places


class Frame(NamedTuple):
    design: Design
    columns: list[MetadataColumn]
    used: np.ndarray  # whether each document has every value
    missing: dict[str, int]  # by column, the documents that have none


def frame_of(
    formula: str, table: DocumentTable, among: np.ndarray, order: str | None = None
) -> Frame:
    """Levels and knots come from the documents `among` which none of the values is missing."""
    factors, terms = parse(formula)
    by_name = {name: table.column(name) for name in dict.fromkeys(f.column for f in factors)}
    columns = [by_name[factor.column] for factor in factors]
    read = [readings(*pair, order) for pair in zip(factors, columns, strict=True)]
    used, missing = among.copy(), dict[str, int]()
    for column, (numbers, _) in zip(columns, read, strict=True):
        lacks = among & np.isnan(np.append(numbers, np.nan))[column.codes]
        used &= ~lacks
        missing |= {column.name: int(lacks.sum())} if lacks.any() else {}
    if not used.any():
        raise InputError(f"No document has a value for every column: {counted(missing)}.")
    variables = [
        learn(factor, column, *reading, column.codes[used])
        for factor, column, reading in zip(factors, columns, read, strict=True)
    ]
    design = _checked(Design(variables, _coded(terms, variables)), len(table))
    return Frame(design, columns, used, missing)


def counted(missing: dict[str, int]) -> str:
    return ", ".join(f"'{name}' is missing for {count:,}" for name, count in missing.items())


def _coded(terms: list[list[int]], variables: list[Variable]) -> list[list[tuple[int, bool]]]:
    """As in R, a category drops its reference level if the term without it is there already."""
    present: list[set[int]] = []
    coded = []
    for term in terms:
        coded.append([(number, set(term) - {number} not in present) for number in term])
        present.append(set(term))
        if len(term) == 1 and variables[term[0]].levels:
            present.append(set())  # Its levels add up to an intercept.
    return coded


def _checked(design: Design, documents: int) -> Design:
    widths, most = design.widths(), min(MAX_COLUMNS, usable_memory() // (_CELL_BYTES * documents))
    if (columns := sum(widths)) > most:
        term = design.terms[widths.index(max(widths))]
        widest = ":".join(design.variables[n].text for n, _ in term)
        limit = "can be fitted" if most == MAX_COLUMNS else "fit in memory for these documents"
        raise InputError(
            f"The formula has {columns:,} coefficients, most of them for {widest}; at most"
            f" {most} {limit}. Use columns with fewer different values."
        )
    return design
