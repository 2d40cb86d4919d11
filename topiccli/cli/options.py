"""Options that several commands share. A setting's flag defaults to None, meaning not given."""

from pathlib import Path
from typing import Annotated, Any

import typer

READING, WORDS, MODEL = "Reading text", "Words", "Model"


def switch(*flags: str, help: str) -> Any:
    """An option that takes no value. Without the empty metavar, help would show it with one."""
    return typer.Option(*flags, help=help, metavar="")


def setting(panel: str, *flags: str, help: str, metavar: str = "") -> Any:
    return typer.Option(*flags, help=help, metavar=metavar, rich_help_panel=panel)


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
Force = Annotated[bool, switch("--force", help="Run even if the output is up to date.")]
Scheduler = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
]

Lines = Annotated[bool | None, setting(READING, "--lines", help="A document a line.")]
Encoding = Annotated[
    str | None, setting(READING, "--encoding", metavar="NAME", help="Default: utf-8.")
]
OnError = Annotated[
    str | None,
    setting(READING, "--on-error", metavar="WHAT", help="stop (default), skip or replace."),
]
TextColumn = Annotated[
    list[str] | None,
    setting(READING, "--text-column", metavar="NAME", help="A table's text; repeatable."),
]
IdColumn = Annotated[
    str | None, setting(READING, "--id-column", metavar="NAME", help="A table's ids.")
]
Include = Annotated[
    list[str] | None,
    setting(READING, "--include", metavar="GLOB", help="Read only these files; repeatable."),
]
Exclude = Annotated[
    list[str] | None,
    setting(READING, "--exclude", metavar="GLOB", help="Leave out these files; repeatable."),
]
Metadata = Annotated[
    str | None, setting(READING, "--metadata", metavar="FILE", help="A table to join by id.")
]
Chunk = Annotated[
    int | None, setting(READING, "--chunk", metavar="N", help="Cut into passages of N words.")
]

Pretokenized = Annotated[
    bool | None, setting(WORDS, "--pretokenized", help="Split on white space, change nothing.")
]
Stopwords = Annotated[
    list[str] | None,
    setting(
        WORDS,
        "--stopwords",
        metavar="LIST",
        help="A file adds to the default, en and zh; a language code or none replaces it.",
    ),
]
UserWords = Annotated[
    str | None,
    setting(WORDS, "--user-words", metavar="FILE", help="Words kept whole and never filtered."),
]
Phrases = Annotated[
    bool | None, setting(WORDS, "--phrases", help="Learn phrases such as interest_rate.")
]
Stem = Annotated[str | None, setting(WORDS, "--stem", metavar="LANG", help="Match words by stem.")]
MinDocs = Annotated[
    int | None,
    setting(WORDS, "--min-docs", metavar="N", help="Keep words in N documents or more (2)."),
]
MaxShare = Annotated[
    float | None,
    setting(WORDS, "--max-share", metavar="F", help="Drop words in more of the documents (0.5)."),
]
MaxWords = Annotated[
    int | None,
    setting(WORDS, "--max-words", metavar="N", help="Keep the N commonest words (100,000)."),
]

Algorithm = Annotated[
    str | None,
    setting(
        MODEL,
        "-a",
        "--algorithm",
        metavar="NAME",
        help="lda (collapsed Gibbs, the default), plsa, lda-vb or lda-online.",
    ),
]
Iterations = Annotated[
    int | None, setting(MODEL, "--iterations", metavar="N", help="The most sweeps or passes.")
]


def overrides(context: typer.Context) -> dict[str, Any]:
    """The command's `--set` values, beaten by each flag whose parameter is named as a setting."""
    from topiccli.config.loading import parse_assignments
    from topiccli.config.settings import SECTION_OF

    flags = {
        key: value
        for key, value in context.params.items()
        if key in SECTION_OF and value not in (None, (), [])
    }
    return parse_assignments(context.params.get("assignments") or ()) | flags
