"""The `sweep` command."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from topiccli.cli import options
from topiccli.cli.display import reporting
from topiccli.cli.flags import DOCUMENTS, MODEL, READING, WORDS, only, overrides, takes
from topiccli.cli.printing import choose_format, show_findings
from topiccli.errors import InputError

EXAMPLE = "topiccli sweep articles/ -k 10,20,40,80"


@takes(
    only(MODEL, "algorithm", "iterations", "runs", "max_count"),
    READING,
    only(DOCUMENTS, "chunk"),
    WORDS,
)
def sweep(
    inputs: options.Inputs,
    counts: Annotated[
        list[str] | None,
        typer.Option(
            "-k", "--topics", metavar="N,N,...", help="The counts (10,20,40,80), or auto."
        ),
    ] = None,
    seeds: Annotated[
        int, typer.Option("--seeds", min=1, max=100, metavar="N", help="Models for each count.")
    ] = 3,
    keep: Annotated[
        Path | None, typer.Option("--keep", metavar="MODEL", help="Save the recommended model.")
    ] = None,
    config: options.ConfigFile = None,
    assignments: options.Assignments = None,
    format: options.Format = None,
    output: options.OutputFile = None,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    quiet: options.Quiet = False,
    **flags: Any,
) -> None:
    """Train with several numbers of topics, and recommend one."""
    from topiccli.config.loading import given_settings
    from topiccli.workflows import sweep as workflow

    format, ks = choose_format(format, output), _numbers(",".join(counts or ["10,20,40,80"]))
    settings = overrides(flags, assignments)
    workflow.refuse_unused(settings)
    given = given_settings(config, settings)
    with workflow.workspace(output) as work:  # kept until the findings are written
        with reporting(quiet) as progress:
            findings = workflow.sweep(
                inputs, ks, seeds, given, work, output, threads, progress, keep, scheduler
            )
        show_findings(findings, format, output)


def _numbers(text: str) -> list[int] | None:
    if text.strip().lower() == "auto":
        return None
    parts = re.findall(r"[^\s,，、;]+", text)
    numbers = sorted({int(part) if re.fullmatch(r"\d{1,9}", part) else 0 for part in parts})
    if len(numbers) < 2 or numbers[0] < 1:
        raise InputError(f"-k {text}: give two or more numbers of topics, as in -k 10,20,40.")
    return numbers
