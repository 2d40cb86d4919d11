"""The `alerts` command."""

import logging
from typing import Any

import typer

from topiccli.cli import options
from topiccli.cli.display import reporting
from topiccli.cli.flags import overrides, takes_settings
from topiccli.cli.printing import choose_format, show

EXAMPLE = "topiccli alerts model tonight/"
_FOUND = 3


@takes_settings
def alerts(
    model: options.ModelPath,
    inputs: options.Inputs,
    format: options.Format = None,
    output: options.OutputFile = None,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
    **flags: Any,
) -> None:
    """Tell of new subjects and unusually common topics in new text. Exits 3 if there are any."""
    from topiccli.config.loading import given_settings
    from topiccli.model.model import load
    from topiccli.runtime.machine import usable_threads
    from topiccli.workflows.alerts import alerts_of_files
    from topiccli.workflows.infer.new_text import NewText

    format = choose_format(format, output)
    # An ordinary night must print nothing, or cron would mail it.
    with reporting(quiet, logging.WARNING) as progress:
        text = NewText(inputs, given_settings(None, overrides(flags)), output)
        view = alerts_of_files(load(model), text, usable_threads(threads), progress)
        show(view, format, output)
    if view.table.rows:
        raise typer.Exit(_FOUND)
