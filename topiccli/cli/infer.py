"""The `infer` command."""

import sys
from typing import Annotated, Any

from topiccli.cli import options
from topiccli.cli.display import reporting
from topiccli.cli.flags import overrides, takes_settings
from topiccli.cli.printing import choose_format, show
from topiccli.errors import InputError
from topiccli.progress import ignore

EXAMPLE = "topiccli infer model new-articles/ -o theta.csv"


@takes_settings
def infer(
    model: options.ModelPath,
    inputs: options.Inputs,
    top: Annotated[int | None, options.count("--top", "Only the N largest topics.")] = None,
    explain: Annotated[
        bool, options.switch("--explain", help="Add the words behind each main topic.")
    ] = False,
    predict: Annotated[int | None, options.count("--predict", "Add the N likeliest words.")] = None,
    similar: Annotated[
        int | None, options.count("--similar", "Add the N nearest training documents.")
    ] = None,
    keep_columns: Annotated[
        bool, options.switch("--keep-columns", help="Give your table back with the topics added.")
    ] = False,
    format: options.Format = None,
    output: options.OutputFile = None,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    quiet: options.Quiet = False,
    **flags: Any,
) -> None:
    """Give the topic shares of new text or a store."""
    from topiccli.analysis.topics.explanations import Extras
    from topiccli.config.loading import given_settings
    from topiccli.model.model import load
    from topiccli.runtime.machine import usable_threads
    from topiccli.workflows.infer.files import infer_files, infer_keeping_columns
    from topiccli.workflows.infer.new_text import NewText

    if keep_columns and scheduler:
        raise InputError("--keep-columns does not go with --scheduler. Leave one out.")
    on_terminal = output is None and sys.stdout.isatty()
    format = choose_format(format, output, "table" if on_terminal else "csv")
    # Rows that reach the terminal, at once or through a pipe, would run into a progress bar.
    is_piped = output is None and not sys.stdout.seekable()
    may_collide = (on_terminal or is_piped) and sys.stderr.isatty()
    extras = Extras(top=top or 0, explain=explain, predict=predict or 0, similar=similar or 0)
    with reporting(quiet) as progress:
        fitted = load(model)
        text = NewText(inputs, given_settings(None, overrides(flags)), output)
        cores = usable_threads(threads)
        shown_progress = ignore if may_collide else progress
        if keep_columns:
            inferring = infer_keeping_columns(fitted, text, extras, cores, shown_progress)
        else:
            inferring = infer_files(fitted, text, extras, cores, scheduler, shown_progress)
        with inferring as view:
            show(view, format, output)
