"""What the views of a model with two levels add: each topic's theme, and the tree."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from topiccli.model.themes import Theme
from topiccli.present.table import Column, Row, Table
from topiccli.present.view import View

THEME_COLUMNS = (Column("theme", "d"), Column("theme_label"))
_ADDING_UP = (",", ".1%")
"""The formats of counts and of shares."""


def with_themes_shown(view: View, themes: Sequence[Theme]) -> View:
    """Return a view that has a record for each topic in order, with each topic's theme.

    Programs get it at the end of the record, and people get the tree.
    """
    table = view.table
    rows = ([*row, *theme] for row, theme in zip(table.rows, themes, strict=True))
    return replace(
        view,
        table=table._replace(columns=[*table.columns, *THEME_COLUMNS], rows=rows),
        for_people=lambda: [tree(each, themes) for each in view.tables_for_people()],
    )


def tree(topics: Table, themes: Sequence[Theme]) -> Table:
    """Return a people's table of topics with a line for each theme, and its topics below that.

    The rows start with a topic's number and name. A theme has the sums of their counts and shares.
    """
    _, _, *others = topics.header()
    by_theme: dict[Theme, list[Row]] = {theme: [] for theme in sorted(set(themes))}
    rest = []
    for number, *cells in topics.rows:
        if number is None:
            rest.append([None, None, *cells])
        else:
            by_theme[themes[number]].append([number, *cells])

    def lines() -> Iterator[Row]:
        for theme, rows in by_theme.items():
            if not rows:
                continue
            sums = [
                sum(row[at] for row in rows) if column.spec in _ADDING_UP else ""
                for at, column in enumerate(others, 2)
            ]
            yield [theme.number, None, theme.label, *sums]
            for place, (number, name, *cells) in enumerate(rows, 1):
                branch = "└" if place == len(rows) else "├"
                yield [None, number, f"{branch} {name}", *cells]
        yield from rest

    return topics._replace(columns=[Column("theme", "d"), *topics.columns], rows=lines())


def headed_as_themes(view: View) -> View:
    """Return a view of a model of themes that tells people so. Programs get the usual columns."""
    tables = view.tables_for_people
    return replace(view, for_people=lambda: (each.headed(topic="theme") for each in tables()))
