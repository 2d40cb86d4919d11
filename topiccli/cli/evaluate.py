"""The `evaluate` command."""

from typing import Any

from topiccli.cli import options
from topiccli.cli.display import reporting
from topiccli.cli.flags import READING, overrides, takes
from topiccli.cli.printing import choose_format, show_findings

EXAMPLE = "topiccli evaluate model new-articles/"


@takes(READING)
def evaluate(
    model: options.ModelPath,
    inputs: options.Inputs,
    format: options.Format = None,
    output: options.OutputFile = None,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
    **flags: Any,
) -> None:
    """Score a model and each of its topics on text that it has not seen."""
    from topiccli.workflows import evaluate as workflow

    format, settings = choose_format(format, output), overrides(flags)
    with reporting(quiet) as progress:
        findings = workflow.evaluate(
            model, inputs, output=output, threads=threads, progress=progress, **settings
        )
    show_findings(findings, format, output)
