"""The `sweep` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from topiccli.cli import options
from topiccli.cli.display import reporting
from topiccli.cli.flags import overrides, takes_settings
from topiccli.cli.printing import choose_format, show
from topiccli.config.values import SWEEP_COUNTS, SWEEP_SEEDS
from topiccli.errors import InputError

EXAMPLE = "topiccli sweep articles/ -k 10,20,40,80"
_COUNTS = ",".join(map(str, SWEEP_COUNTS))


@takes_settings
def sweep(
    inputs: options.Inputs,
    counts: Annotated[
        list[str] | None,
        typer.Option(
            "-k",
            "--topics",
            metavar="N,N,...",
            help=f"The counts, a range or auto. Default: {_COUNTS}.",
        ),
    ] = None,
    seeds: Annotated[
        int, typer.Option("--seeds", min=1, max=100, metavar="N", help="Models for each count.")
    ] = SWEEP_SEEDS,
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
    from topiccli.config.loading import given_settings, refuse_unused
    from topiccli.workflows import sweep as workflow

    format = choose_format(format, output)
    numbers = workflow.topic_counts(",".join(counts or [_COUNTS]))
    settings = overrides(flags, assignments)
    if "topics" in settings:
        raise InputError("`sweep` does not take model.topics: give the counts with -k.")
    refuse_unused("sweep", settings)
    given = given_settings(config, settings)
    with workflow.workspace(output) as work:  # kept until the findings are written
        with reporting(quiet) as progress:
            findings = workflow.sweep(
                inputs, numbers, seeds, given, work, output, threads, progress, keep, scheduler
            )
        show(findings, format, output)
