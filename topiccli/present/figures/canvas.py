"""What all figures share: the style, a grid of panels, users' text, and files with equal bytes."""

import logging
import math
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from rich.cells import cell_len

from topiccli.analysis.topics.ranking import largest
from topiccli.errors import InputError
from topiccli.locales.translation import say, sentences
from topiccli.messages import option
from topiccli.model.topics import Topics
from topiccli.present.captions import caption
from topiccli.present.figures.fonts import Fonts
from topiccli.present.writers.text import one_line

log = logging.getLogger(__name__)

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
"""Okabe and Ito (2008), Color Universal Design. Each also has a marker, for print in grey."""
MARKERS = "os^DvPX"
GREY = "#595959"
_USUAL_PANELS, MOST_PANELS = 24, 60
_SLIDE_WIDTH, _SLIDE_HEIGHT = 13.33, 7.5  # inches
_ROOM_WIDTH, _ROOM_HEIGHT = 17, 10
"""The inches that panels take unasked. On a slide, their text keeps two thirds of its size."""
_NOTE_HEIGHT = 0.16
_DPI = 200
_UNDATED = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_STYLE = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "grid.color": "#E6E6E6",
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": "black",
    "ytick.labelcolor": "black",
    "figure.labelsize": 9,
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.07,
    "legend.frameon": False,
    "text.parse_math": False,  # `$` is a dollar.
    "svg.hashsalt": "topiccli",
}


class Canvas:
    def __init__(self, topics: Topics) -> None:
        self.topics = topics
        self.figure = Figure(layout="constrained")
        self.fonts = Fonts("".join(topics.vocabulary[:2000]))
        self.notes: list[str] = []  # on what the figure leaves out

    def text(self, text: str, width: int = 30, lines: int = 1) -> str:
        """Return users' text as it can be drawn, in lines as wide as `width` Latin letters."""
        text = one_line(text[: 4 * width * lines])
        if cell_len(text) > width:
            letters = max(2, width * len(text) // cell_len(text))
            wrapped = textwrap.wrap(text, letters)
            rest = " ".join(wrapped[lines - 1 :])
            last = rest if len(wrapped) <= lines else rest[: letters - 1].rstrip() + "…"
            text = "\n".join([*wrapped[: lines - 1], last]).rstrip()
        return self.fonts.drawable(text)

    def name(self, topic: int, width: int = 30, lines: int = 2) -> str:
        return self.text(f"{topic}: {caption(self.topics, topic)}", width, lines)

    def chosen(self, asked: Sequence[int], most: int) -> list[int]:
        """Return the topics that were asked for, or else all; of too many, the largest."""
        asked = list(dict.fromkeys(asked))
        if len(asked) > MOST_PANELS:
            raise InputError(f"A figure holds {MOST_PANELS} topics at most. Ask for fewer.")
        if not asked and len(self.topics) > most:
            message = "The figure shows the %d largest of %d topics. Pick others with %s."
            log.info(message, most, len(self.topics), option("topic"))
            self.notes.append(
                say("These are the {n} largest of {all} topics.", n=most, all=len(self.topics))
            )
        return asked or sorted(largest(self.topics.shares, most))

    def panels(
        self, count: int, width: float, height: float, margin: float = 0, **shared: Any
    ) -> list[Axes]:
        """Return a grid of panels of so many inches, with `margin` more for the rows' labels."""

        def size(columns: int) -> tuple[float, float]:
            return columns * width + margin, math.ceil(count / columns) * height + 0.3

        def scale_on_a_slide(columns: int) -> float:
            whole_width, whole_height = size(columns)
            return min(_SLIDE_WIDTH / whole_width, _SLIDE_HEIGHT / whole_height)

        columns = max(range(1, count + 1), key=scale_on_a_slide)
        rows = math.ceil(count / columns)
        self.figure.set_size_inches(size(columns))
        panels = list(self.figure.subplots(rows, columns, squeeze=False, **shared).flat)
        for panel in panels[count:]:
            panel.remove()
        for panel in panels[:count]:
            panel.tick_params(labelbottom=True)
        return panels[:count]

    def below(self, *lines: str) -> None:
        """Write the label of the horizontal axes, a key, and then the notes."""
        width = int(13 * self.figure.get_figwidth())
        lines = (*lines, sentences(*self.notes))
        caption = "\n".join(self.text(line, width, 6) for line in lines if line)
        self.figure.supxlabel(caption)
        height = _NOTE_HEIGHT * len(caption.splitlines())
        self.figure.set_figheight(self.figure.get_figheight() + height)

    def legend(self, handles: Sequence[Any], labels: Sequence[str], title: str = "") -> None:
        """Put a legend beside the panels, which keep their size."""
        labels = [self.text(label, 24, 2) for label in labels]
        title = self.text(title, 24, 2)
        self.figure.legend(
            handles, labels, title=title, loc="outside right upper", alignment="left"
        )
        widest = max(cell_len(line) for label in [*labels, title] for line in label.split("\n"))
        self.figure.set_figwidth(self.figure.get_figwidth() + 0.6 + widest / 14)

    def save(self, path: Path, format: str, title: str | None) -> None:
        figure = self.figure
        if title:
            figure.suptitle(self.text(title, int(9 * figure.get_figwidth()), 3), size=13)
            figure.set_figheight(figure.get_figheight() + 0.35)
        for text in figure.findobj(Text):
            text.set_text(self.fonts.drawable(text.get_text()))  # Our own words need fonts too.
        for text in figure.findobj(Text):
            text.set_fontfamily(self.fonts.families)
        drawn = BytesIO()
        # Journals ask for TrueType, but only Type 3 can embed other fonts.
        with matplotlib.rc_context({"pdf.fonttype": 42 if self.fonts.are_truetype else 3}):
            figure.savefig(drawn, format=format, dpi=_DPI, metadata=_UNDATED[format])
        path.write_bytes(drawn.getbuffer())  # matplotlib's own PDF writer breaks on a full disk.


@contextmanager
def canvas_for(topics: Topics) -> Iterator[Canvas]:
    """Give a canvas under our style alone, whatever the user's matplotlib is set to."""
    with matplotlib.style.context(["default", _STYLE]):
        yield Canvas(topics)


def panels_that_fit(width: float, height: float, margin: float = 0) -> int:
    """Return how many panels of so many inches a figure has unasked."""
    columns, rows = (_ROOM_WIDTH - margin) // width, max(_ROOM_HEIGHT // height, 1)
    return int(min(columns * rows, _USUAL_PANELS))


def rows_that_fit(height: float, panels: int = 1) -> int:
    """Return how many rows of so many inches fit, in each of some panels above each other."""
    return int((_ROOM_HEIGHT / panels - 1) / height)


def percent(axis: Any, ticks: int = 4) -> None:
    """Label an axis of shares."""
    axis.get_major_locator().set_params(nbins=ticks, steps=[1, 2, 5, 10])
    axis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
    axis.grid(True)


def label_rows(panel: Axes, labels: Sequence[str]) -> None:
    """Label the rows 0, 1, … from the top down."""
    panel.set_yticks(range(len(labels)), labels)
    panel.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    panel.tick_params(axis="y", length=0)
