"""The group and the period of each document, for the page's filters."""

from contextlib import suppress

import numpy as np

from topiccli.errors import InputError
from topiccli.metadata.column import MetadataColumn
from topiccli.metadata.groups import Grouping
from topiccli.model.model import Model
from topiccli.present.report.columns import Charted
from topiccli.present.report.privacy import Privacy


def document_groups(
    model: Model, columns: Charted, privacy: Privacy, date_order: str | None
) -> list[np.ndarray]:
    """Return each document's place, or -1, in every time chart and then in every column of groups.

    The charts leave out a document with no words. Here it has its groups, as in `topics --summary`.
    """
    table = model.documents
    by_column = columns.times + [[groups] for groups in columns.groups]
    if table.tokens.all():
        return [groups.codes for own in by_column for groups in own]
    name_of = {privacy.masked(name): name for name in table.metadata_columns}
    names = [name_of[own[0].name] for own in by_column]
    return [
        _with_empty(groups, column, date_order)
        for own, column in zip(by_column, table.columns_named(names, with_empty=True), strict=True)
        for groups in own
    ]


def _with_empty(groups: Grouping, column: MetadataColumn, date_order: str | None) -> np.ndarray:
    """Return the codes, where a document with none has that of others with its value or period."""
    values = column.groups
    if groups.period:
        with suppress(InputError):  # The empty documents' own dates may not be readable.
            values = column.by_period(groups.period, date_order, warns=False)
    has_group = groups.codes >= 0
    group_of_value = np.full(len(values.values), -1)
    group_of_value[values.codes[has_group]] = groups.codes[has_group]
    return np.where(has_group, groups.codes, group_of_value[values.codes])
