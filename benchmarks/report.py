"""The Markdown that the benchmark prints."""

import os
import platform
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

COLUMNS = "What", "Median ratio (range)", "Target", "Result", "Figures (medians, unless said)"


class Skipped(Exception):
    """A row cannot be measured here; the message says what is missing."""


@dataclass(frozen=True)
class Row:
    what: str
    ratios: Sequence[float]  # one for each repeat
    figures: str
    at_least: float | None = None
    at_most: float | None = None
    shortfall: str = ""  # a condition on quality that failed, which no ratio makes up for

    def result(self) -> str:
        if self.shortfall:
            return f"**missed**: {self.shortfall}"
        if self.at_least is not None:
            return "met" if median(self.ratios) >= self.at_least else "**missed**"
        if self.at_most is not None:
            return "met" if median(self.ratios) <= self.at_most else "**missed**"
        return ""

    def __str__(self) -> str:
        ratio = target = ""
        if len(self.ratios) == 1:
            ratio = f"{self.ratios[0]:.3f} (1 run)"
        elif self.ratios:
            spread = f"{min(self.ratios):.3f} to {max(self.ratios):.3f}, {len(self.ratios)} runs"
            ratio = f"{median(self.ratios):.3f} ({spread})"
        if self.at_least is not None:
            target = f"≥ {self.at_least:g}"
        elif self.at_most is not None:
            target = f"≤ {self.at_most:g}"
        return table_line(self.what, ratio, target, self.result(), self.figures)


def table_line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def table_head(*columns: str) -> str:
    return f"{table_line(*columns)}\n{'|---' * len(columns)}|"


def ratios(above: Iterable[float], below: Iterable[float]) -> list[float]:
    """Repeat by repeat, so that each ratio compares runs that were close in time."""
    return [first / second for first, second in zip(above, below, strict=True)]


def medians(figures: Mapping[str, Sequence[float]], style: str) -> str:
    return ", ".join(f"{name} {style.format(median(runs))}" for name, runs in figures.items())


def means(figures: Mapping[str, Sequence[float]], style: str) -> str:
    return ", ".join(f"{name} {style.format(mean(runs))}" for name, runs in figures.items())


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{next(names, platform.processor())} ({platform.machine()}), {cores()} cores, "
        f"{memory:.0f} GiB, {platform.system()}, Python {platform.python_version()}"
    )
