"""A metadata column as the axis or the colours of a figure."""

import logging
from collections.abc import Sequence

import numpy as np

from topiccli.analysis.effects.clusters import Clusters, clusters_of
from topiccli.analysis.effects.units import Compared, unit_for, why_the_unit
from topiccli.errors import InputError
from topiccli.locales.translation import say
from topiccli.metadata.column import groupings_of
from topiccli.metadata.groups import Grouping
from topiccli.model.model import Model
from topiccli.present.figures.canvas import Canvas

log = logging.getLogger(__name__)

_MOST_NUMBERS = 12  # More are drawn as ranges.


def figure_groups(
    canvas: Canvas,
    model: Model,
    by: str | Sequence[str],
    period: str | None,
    date_order: str | None,
) -> list[Grouping]:
    """Return the groups of one column or two, with dates first and without the blank ones."""
    columns = [model.documents.column(name) for name in ([by] if isinstance(by, str) else by)]
    found = []
    for groups in groupings_of(columns, period, date_order, clusters_of(model).most_points()):
        if groups.is_ordered and not groups.period and len(groups.values) > _MOST_NUMBERS:
            groups = groups.in_ranges()
        if not any(groups.values):
            raise InputError(f"No document has a value of '{groups.name}'. Name another column.")
        if not groups.values[-1]:
            blank = groups.sizes()[-1]
            log.warning("Left out, with no value of '%s': %s documents.", groups.name, f"{blank:,}")
            canvas.notes.append(left_out_note(groups.name, blank))
        found.append(groups.without_blank())
    return sorted(found, key=lambda groups: not groups.period)


def figure_unit(model: Model, by: list[Grouping], cluster: str | None) -> Clusters:
    """Return the unit of the intervals, and say so if it was found and not named."""
    unit = unit_for(model, [Compared(model.documents.column(each.name)) for each in by], cluster)
    if unit.constant:
        log.info("%s", why_the_unit(unit.name, unit.constant))
    return unit


def left_out_note(column: str, documents: int) -> str:
    return say(
        "It leaves out {n} {n|document|documents} with no “{column}”.", n=documents, column=column
    )


def unit_note(column: str) -> str:
    """Return the sentence that names the unit of the intervals, given its column or ""."""
    if column:
        return say("Each “{unit}” counts as one case.", unit=column)
    return say("Each document counts as one case.")


def commonest(canvas: Canvas, groups: Grouping, most: int) -> Grouping:
    """Return no more than `most` groups, and say so if others are left out."""
    if len(groups.values) <= most:
        return groups
    message = "The figure shows the %d commonest of the %s values of '%s'."
    log.warning(message, most, f"{len(groups.values):,}", groups.name)
    canvas.notes.append(
        say(
            "These are the {n} commonest of {all} values of “{column}”.",
            n=most,
            all=len(groups.values),
            column=groups.name,
        )
    )
    return groups.only(sorted(_by_size(groups)[:most]))


def in_colour_order(groups: Grouping) -> Grouping:
    """Return the two largest first, as the first colours differ most. Numbers stay in order."""
    if groups.is_ordered:
        return groups
    places = _by_size(groups)
    return groups.only(sorted(places[:2]) + places[2:])


def _by_size(groups: Grouping) -> list[int]:
    return np.argsort(-groups.sizes(), kind="stable").tolist()
