"""The `infer` command."""

import sys
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import chain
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
    from topiccli.analysis.topics.explanations import MAIN_TOPICS
    from topiccli.config.loading import given_settings
    from topiccli.model.model import load
    from topiccli.present.table import Table
    from topiccli.present.tables.inferred import Extras
    from topiccli.workflows.infer import infer_rows, own_rows

    if keep_columns and scheduler:
        raise InputError("--keep-columns does not go with --scheduler. Leave one out.")
    rows_of = own_rows if keep_columns else partial(infer_rows, scheduler=scheduler)
    on_terminal = output is None and sys.stdout.isatty()
    format = choose_format(format, output, "table" if on_terminal else "csv")
    # Rows that reach the terminal, at once or through a pipe, would run into a progress bar.
    piped = output is None and not sys.stdout.seekable()
    may_collide = (on_terminal or piped) and sys.stderr.isatty()
    with reporting(quiet) as progress:
        columns, batches = rows_of(
            load(model),
            inputs,
            given_settings(None, overrides(flags)),
            Extras(top or 0, MAIN_TOPICS if explain else 0, predict or 0, similar or 0),
            format,
            output=output,
            threads=threads,
            progress=ignore if may_collide else progress,
        )
        with closing(batches):
            # Input that cannot be read at all must fail before the header is out.
            pages = _flushed(chain([next(batches, [])], batches))
            parts = pages if format == "table" else [chain.from_iterable(pages)]
            show((Table("documents", columns, rows) for rows in parts), format, output)


def _flushed(batches: Iterator[list[list[Any]]]) -> Iterator[list[list[Any]]]:
    """Send each batch down the pipe before waiting for the input of the next."""
    for rows in batches:
        yield rows
        sys.stdout.flush()
