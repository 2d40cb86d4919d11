"""Choosing a figure, and writing it."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from topiccli.analysis.topics.top_words import word_ranking
from topiccli.errors import InputError
from topiccli.locales.translation import speaking
from topiccli.messages import option
from topiccli.model.model import Model
from topiccli.present.captions import marked_topics
from topiccli.present.locale import locale_for
from topiccli.present.tables.topics import check_topic
from topiccli.runtime.extras import from_extra
from topiccli.storage.guard import guard_output
from topiccli.storage.results import writing_results

if TYPE_CHECKING:
    from topiccli.present.figures.canvas import Canvas

log = logging.getLogger(__name__)

FORMATS = ("png", "svg", "pdf")
MOST_WORDS = 200
_OF_WORDS = ("top", "rank", "relevance")
_OF_EVERY_KIND = ("kind", "topic", "title", "locale")
_TAKES = {  # by kind, the other options that go with it
    "words": _OF_WORDS,
    "cloud": _OF_WORDS,
    "shares": ("by", "period", "date_order", "cluster"),
    "effects": ("formula", "cluster", "date_order", "top"),
}


class Plot(NamedTuple):
    """The options of `plot`, each None unless given."""

    kind: str | None = None
    topic: Sequence[int] | None = None
    title: str | None = None
    top: int | None = None
    rank: str | None = None
    relevance: float | None = None
    by: str | Sequence[str] | None = None
    period: str | None = None
    date_order: str | None = None
    formula: str | None = None
    cluster: str | None = None
    locale: str | None = None


def plot(model: Model, output: Path, options: Plot) -> None:
    """Write the figure that the options ask for, in the format of the file's extension."""
    if (format := output.suffix[1:].lower()) not in FORMATS:
        raise InputError(f"{output}: end a figure's name in .png, .svg or .pdf.")
    if output.exists() and not (output.is_file() or output.is_dir()):
        raise InputError(f"{output} is no ordinary file. Name one to write the figure to.")
    kind = _kind_of(options)
    for topic in options.topic or ():
        check_topic(model, topic)
    guard_output(output, [model.path])
    from_extra("matplotlib", "plot", "A figure")
    from topiccli.present.figures.canvas import canvas_for

    with speaking(locale_for(model, options.locale)), canvas_for(marked_topics(model)) as canvas:
        if kind == "effects":
            _draw_effects(canvas, model, options)
        elif options.by:
            _draw_groups(canvas, model, options)
        else:
            _draw_words(canvas, kind, options)
        with writing_results(output, restrictions=model.restrictions) as (draft,):
            canvas.save(draft, format, options.title)
    log.info("Wrote %s.", output)


def _kind_of(options: Plot) -> str:
    """Return the kind that was named, or that the other options imply. They must all suit it."""
    kind = options.kind
    if not kind:
        kind = "effects" if options.formula is not None else "shares" if options.by else "words"
    if kind not in _TAKES:
        raise InputError(f"{option('kind')} cannot be {kind!r}. Use one of {', '.join(_TAKES)}.")
    takes = _OF_WORDS if kind == "shares" and not options.by else _TAKES[kind]
    for name, value in options._asdict().items():
        if value is None or name in takes or name in _OF_EVERY_KIND:
            continue
        if name in _TAKES["shares"] and kind in ("shares", "words") and not options.by:
            raise InputError(f"{option(name)} needs {option('by', 'COLUMN')}.")
        other = option("by") if kind == "shares" and options.by else option("kind", kind)
        raise InputError(f"{option(name)} does not go with {other}. Leave one out.")
    if options.top is not None and not 1 <= options.top <= MOST_WORDS:
        raise InputError(f"{option('top')} must be from 1 to {MOST_WORDS} in a figure.")
    return kind


def _draw_effects(canvas: "Canvas", model: Model, options: Plot) -> None:
    from topiccli.present.figures.effects import effect_intervals
    from topiccli.present.tables.effects import told_effects

    found = told_effects(model, options.formula, options.cluster, options.date_order)
    effect_intervals(canvas, found, options.topic or (), options.top)


def _draw_groups(canvas: "Canvas", model: Model, options: Plot) -> None:
    from topiccli.present.figures.axes import figure_groups, figure_unit
    from topiccli.present.figures.shares import draw_shares

    groupings = figure_groups(canvas, model, options.by or (), options.period, options.date_order)
    unit = figure_unit(model, groupings, options.cluster)
    draw_shares(canvas, model, options.topic or (), groupings, unit)


def _draw_words(canvas: "Canvas", kind: str, options: Plot) -> None:
    from topiccli.present.figures import words

    asked = options.topic or ()
    relevance = 1.0 if options.relevance is None else options.relevance
    ranking = word_ranking(canvas.topics, options.rank or "probability", relevance)
    if kind == "words":
        words.word_bars(canvas, asked, ranking, options.top or 10)
    elif kind == "cloud":
        words.clouds(canvas, asked, ranking, options.top or (60 if len(asked) == 1 else 30))
    else:
        words.topic_sizes(canvas, asked, ranking, options.top or 5)
