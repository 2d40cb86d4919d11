"""Options that several commands share. `flags.py` makes those of the settings."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer


def switch(*flags: str, help: str) -> Any:
    """Return an option that takes no value. Without the empty metavar, help would show one."""
    return typer.Option(*flags, help=help, metavar="")


def count(flag: str, help: str) -> Any:
    return typer.Option(flag, min=1, metavar="N", help=help)


def fraction(flag: str, help: str) -> Any:
    return typer.Option(flag, min=0, max=1, metavar="F", help=help)


def output(metavar: str, help: str) -> Any:
    """`Command` guards an output whose metavar is FILE."""
    return typer.Option("-o", "--output", metavar=metavar, help=help)


Inputs = Annotated[
    list[str],
    typer.Argument(metavar="INPUT...", help="Folders, files, a store, or - for standard input."),
]
ModelPath = Annotated[Path, typer.Argument(metavar="MODEL", help="A model folder.")]
ConfigFile = Annotated[
    Path | None, typer.Option("-c", "--config", metavar="FILE", help="Settings in YAML.")
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Any setting, as section.key=value."),
]
Threads = Annotated[
    int | None,
    typer.Option(
        "--threads", min=1, max=1024, metavar="N", help="Default: the cores this process may use."
    ),
]
Quiet = Annotated[bool, switch("-q", "--quiet", help="No progress or messages.")]
Themes = Annotated[bool, switch("--themes", help="Work on the themes in place of the topics.")]
Force = Annotated[bool, switch("--force", help="Run even if the output is up to date.")]
Scheduler = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
]
Format = Annotated[
    str | None,
    typer.Option(
        "--format", metavar="NAME", help="table, csv, tsv, json, jsonl, markdown or xlsx."
    ),
]
OutputFile = Annotated[Path | None, output("FILE", "Write here; the extension picks the format.")]
Order = StrEnum("Order", ["dmy", "mdy", "ymd"])
DateOrder = Annotated[
    Order | None, typer.Option("--date-order", case_sensitive=False, help="How to read 03/04/2024.")
]
Length = StrEnum("Length", ["hour", "day", "week", "month", "quarter", "year", "decade"])
Period = Annotated[
    Length | None,
    typer.Option(
        "--period",
        case_sensitive=False,
        metavar="NAME",
        help="Group dates by hour, day, week, month, quarter, year or decade.",
    ),
]
Locale = Annotated[
    str | None,
    typer.Option("--locale", metavar="CODE", help="Write in en or zh. Default: as the corpus is."),
]
By = Annotated[
    list[str] | None,
    typer.Option("--by", metavar="COLUMN", help="Shares by a metadata column. Repeat it for two."),
]
Ranking = StrEnum("Ranking", ["probability", "frex"])
Rank = Annotated[
    Ranking | None,
    typer.Option(
        "--rank", case_sensitive=False, help="frex puts frequent and exclusive words first."
    ),
]
Relevance = Annotated[
    float | None,
    fraction("--relevance", "Below 1, common words give way to telling ones. Try 0.6."),
]
