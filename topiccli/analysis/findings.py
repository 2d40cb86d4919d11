"""The result of a judgement: figures for the whole, and a table of its parts."""

from typing import Any, NamedTuple

from topiccli.analysis.tables import Column, Table


class Findings(NamedTuple):
    summary: dict[str, Any]
    parts: Table
    for_people: list[Table]

    def nested(self) -> dict[str, Any]:
        names = [column.name for column in self.parts.columns]
        records = [dict(zip(names, row, strict=True)) for row in self.parts.rows]
        return {**self.summary, self.parts.name: records}

    def flat(self) -> Table:
        """A row for each part, which repeats the summary."""
        columns = [*self.parts.columns, *map(Column, self.summary)]
        rows = ([*row, *self.summary.values()] for row in self.parts.rows)
        return Table(self.parts.name, columns, rows)
