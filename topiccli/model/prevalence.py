"""What a model has learned of how metadata shapes a document's prior."""

import logging
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from topiccli.corpus.documents import DocumentTable
from topiccli.engines.prevalence import Covariates, PriorRegression
from topiccli.messages import counted, option
from topiccli.metadata.column import MetadataColumn
from topiccli.metadata.formulas.design import Design
from topiccli.storage.blobs import Draft, Files, InMemory
from topiccli.storage.layout import COEFFICIENTS, DESIGN

log = logging.getLogger(__name__)

_MATCHING_STEPS = 40


class Prevalence(NamedTuple):
    design: Design
    coefficients: np.ndarray  # λ: the design's columns x topics

    @classmethod
    def read(cls, files: Files) -> "Prevalence":
        saved = msgspec.json.decode(files[DESIGN].open().read())
        return cls(Design.from_record(saved), files.array(COEFFICIENTS))

    def write(self, draft: Draft) -> None:
        saved = self.design.record()
        draft.files[DESIGN] = InMemory(msgspec.json.format(msgspec.json.encode(saved)) + b"\n")
        draft.write_array(COEFFICIENTS, self.coefficients)

    @property
    def names(self) -> list[str]:
        """The columns of the metadata that it needs."""
        return list(dict.fromkeys(each.column for each in self.design.variables))

    def of_table(self, table: DocumentTable) -> Covariates:
        present = {_spelled(name) for name in table.metadata_columns}
        absent = MetadataColumn("", [], np.full(len(table), -1))
        columns = {n: table.column(n) if _spelled(n) in present else absent for n in self.names}
        return self._covariates(columns)

    def of_rows(self, rows: Sequence[Mapping[str, str]]) -> Covariates:
        """Return the covariates of new documents. A column's name matches in any letter case."""
        given, columns = dict.fromkeys(key for row in rows for key in row), {}
        for name in self.names:
            keys = sorted((k for k in given if _spelled(k) == _spelled(name)), key=name.__ne__)
            codes = dict[str, int]()
            cells = (next((row[key] for key in keys if key in row), "") for row in rows)
            coded = [codes.setdefault(cell.strip(), len(codes)) for cell in cells]
            columns[name] = MetadataColumn(name, list(codes), np.array(coded, np.int64))
        return self._covariates(columns)

    def _covariates(self, columns: Mapping[str, MetadataColumn]) -> Covariates:
        rows, places = self.design.patterns([columns[v.column] for v in self.design.variables])
        is_known = ~np.isnan(rows).any(axis=1)
        numbers = np.where(is_known, np.cumsum(is_known) - 1, -1)
        widths = self.design.widths()
        terms = np.repeat(np.arange(len(widths)), widths)
        return Covariates(np.asfortranarray(rows[is_known]), numbers[places], terms)

    def regrouped(
        self, sources: Sequence[list[int]], alpha: np.ndarray, covariates: Covariates
    ) -> "Prevalence":
        """Return it for topics that each come from some of the old ones, whose α is `alpha`.

        A merged topic's α[d] is the sum of its parts', which a single exponential can only
        approach. Its coefficients are those that come nearest for the documents of `covariates`.
        """
        coefficients = self.coefficients[:, [group[0] for group in sources]]
        for topic, group in enumerate(sources):
            if len(group) > 1:
                parts = self.coefficients[:, group]
                shares = alpha[group] / alpha[group].sum()
                targets = (covariates.factors(parts)[:-1] * shares).sum(axis=1, keepdims=True)
                merged = PriorRegression(covariates, (parts * shares).sum(axis=1, keepdims=True))
                merged.match(targets, _MATCHING_STEPS)
                coefficients[:, [topic]] = merged.coefficients
        return self._replace(coefficients=coefficients)

    def report_lacking(self, lacking: int, documents: int) -> None:
        if not lacking:
            return
        names = " or ".join(f"'{name}'" for name in self.names)
        if lacking == documents:
            some = f"No document has a value of {names} that the model knows"
        else:
            some = f"For {counted(lacking, 'document')} of {documents:,}, {names} is missing or new"
        log.warning(
            "%s, so the prior of the whole corpus is used. The model's prevalence takes metadata"
            " from a table's columns, or from %s.",
            some,
            option("metadata", "FILE"),
        )


def _spelled(name: str) -> str:
    return name.strip().casefold()
