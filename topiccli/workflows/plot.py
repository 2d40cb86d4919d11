"""Choosing a figure, and writing it."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from topiccli.analysis.topics.top_words import word_ranking
from topiccli.errors import InputError
from topiccli.model.model import Model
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
_TAKES = {  # by kind, what goes with it beside --topic and --title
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


def plot(model: Model, output: Path, options: Plot) -> None:
    if (format := output.suffix[1:].lower()) not in FORMATS:
        raise InputError(f"{output}: end a figure's name in .png, .svg or .pdf.")
    if output.exists() and not (output.is_file() or output.is_dir()):
        raise InputError(f"{output} is no ordinary file. Give -o the name of one.")
    kind = _kind_of(options)
    for topic in options.topic or ():
        check_topic(model, topic)
    guard_output(output, [model.path])
    from_extra("matplotlib", "plot", "A figure")
    from topiccli.present.figures.canvas import canvas_for

    with canvas_for(model.named_topics) as canvas:
        _draw(canvas, model, kind, options)
        with writing_results(output, restrictions=model.restrictions) as (draft,):
            canvas.save(draft, format, options.title)
    log.info("Wrote %s.", output)


def _kind_of(options: Plot) -> str:
    """The kind that was named, or that the other options imply. They must all suit it."""
    implied = "effects" if options.formula is not None else "shares" if options.by else "words"
    if (kind := options.kind or implied) not in _TAKES:
        raise InputError(f"--kind cannot be {kind!r}. Use one of {', '.join(_TAKES)}.")
    takes = _OF_WORDS if kind == "shares" and not options.by else _TAKES[kind]
    for name, value in list(options._asdict().items())[3:]:
        if value is not None and name not in takes:
            flag = "--" + name.replace("_", "-")
            if name in _TAKES["shares"] and kind in ("shares", "words") and not options.by:
                raise InputError(f"{flag} needs --by COLUMN.")
            other = "--by" if kind == "shares" and options.by else f"--kind {kind}"
            raise InputError(f"{flag} does not go with {other}. Leave one out.")
    if options.top is not None and not 1 <= options.top <= MOST_WORDS:
        raise InputError(f"--top must be from 1 to {MOST_WORDS} in a figure.")
    return kind


def _draw(canvas: "Canvas", model: Model, kind: str, options: Plot) -> None:
    asked = options.topic or ()
    if kind == "effects":
        from topiccli.analysis.effects.estimates import effects
        from topiccli.present.figures.effects import effect_intervals

        found = effects(model, options.formula, options.cluster, options.date_order)
        effect_intervals(canvas, found, asked, options.top)
    elif options.by:
        from topiccli.present.figures.axes import dimensions
        from topiccli.present.figures.shares import shares

        by = dimensions(model, options.by, options.period, options.date_order)
        shares(canvas, model, asked, by, options.cluster)
    else:
        from topiccli.present.figures import words

        relevance = 1.0 if options.relevance is None else options.relevance
        ranking = word_ranking(canvas.topics, options.rank or "probability", relevance)
        draw, top = {
            "words": (words.word_bars, 10),
            "cloud": (words.clouds, 60 if len(asked) == 1 else 30),
            "shares": (words.topic_sizes, 5),
        }[kind]
        draw(canvas, asked, ranking, options.top or top)
