"""The `evaluate` command."""

import typer

from topiccli.cli import options
from topiccli.cli.display import reporting
from topiccli.cli.printing import Format, OutputFile, choose_format, show_findings

EXAMPLE = "topiccli evaluate model new-articles/"


def evaluate(
    context: typer.Context,
    model: options.ModelPath,
    inputs: options.Inputs,
    format: Format = None,
    output: OutputFile = None,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
    lines: options.Lines = None,
    encoding: options.Encoding = None,
    on_error: options.OnError = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    include: options.Include = None,
    exclude: options.Exclude = None,
) -> None:
    """Score a model and each of its topics on text that it has not seen."""
    from topiccli.workflows import evaluate as workflow

    format, settings = choose_format(format, output), options.overrides(context)
    with reporting(quiet) as progress:
        findings = workflow.evaluate(
            model, inputs, output=output, threads=threads, progress=progress, **settings
        )
    show_findings(findings, format, output)
