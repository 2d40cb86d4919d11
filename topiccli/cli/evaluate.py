"""The `evaluate` command."""

from typing import Any

from topiccli.cli import options
from topiccli.cli.display import reporting
from topiccli.cli.flags import overrides, takes_settings
from topiccli.cli.printing import choose_format, show

EXAMPLE = "topiccli evaluate model new-articles/"


@takes_settings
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
    from topiccli.config.loading import given_settings
    from topiccli.corpus.vectors.encoded import Encoding
    from topiccli.model.model import load
    from topiccli.runtime.machine import usable_threads
    from topiccli.workflows import evaluate as workflow
    from topiccli.workflows.reading import read_batches

    format = choose_format(format, output)
    given = given_settings(None, overrides(flags))
    with reporting(quiet) as progress:
        fitted = load(model)
        encoding = Encoding(threads, progress, earlier=[fitted])
        batches = read_batches(
            fitted.vectorizer, inputs, given, output, progress, encoding=encoding
        )
        view = workflow.evaluate(
            fitted, batches, usable_threads(threads), inputs, given.get("labels")
        )
    show(view, format, output)
