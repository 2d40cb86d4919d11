"""`topiccli train`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from topiccli.cli import options
from topiccli.cli.display import reporting
from topiccli.cli.options import MODEL, setting
from topiccli.cli.topics import print_topics

log = logging.getLogger(__name__)

EXAMPLE = "topiccli train articles/ -k 20 -o model"

Output = Annotated[
    Path, typer.Option("-o", "--output", metavar="MODEL", help="The folder to write.")
]
Topics = Annotated[
    int | None, setting(MODEL, "-k", "--topics", metavar="K", help="The number of topics (20).")
]
Tolerance = Annotated[
    float | None,
    setting(MODEL, "--tolerance", metavar="F", help="Stop at this gain; 0 runs every iteration."),
]
Seed = Annotated[
    int | None, setting(MODEL, "--seed", metavar="N", help="Seed of all randomness (0).")
]
Alpha = Annotated[
    str | None,
    setting(MODEL, "--alpha", metavar="A,...", help="Prior per topic: one number, or K of them."),
]
Beta = Annotated[float | None, setting(MODEL, "--beta", metavar="B", help="Prior per word (0.01).")]
FixedPriors = Annotated[
    bool | None, setting(MODEL, "--fixed-priors", help="Do not learn alpha and beta.")
]
StartFrom = Annotated[
    Path | None,
    setting(MODEL, "--from", metavar="MODEL", help="Start from its topics and keep their numbers."),
]
Update = Annotated[
    Path | None,
    setting(MODEL, "--update", metavar="MODEL", help="Add only the new text to this LDA model."),
]


def train(
    context: typer.Context,
    inputs: options.Inputs,
    output: Output,
    config: options.ConfigFile = None,
    assignments: options.Assignments = None,
    algorithm: options.Algorithm = None,
    topics: Topics = None,
    iterations: options.Iterations = None,
    tolerance: Tolerance = None,
    seed: Seed = None,
    alpha: Alpha = None,
    beta: Beta = None,
    fixed_priors: FixedPriors = None,
    start_from: StartFrom = None,
    update: Update = None,
    lines: options.Lines = None,
    encoding: options.Encoding = None,
    on_error: options.OnError = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    include: options.Include = None,
    exclude: options.Exclude = None,
    metadata: options.Metadata = None,
    chunk: options.Chunk = None,
    pretokenized: options.Pretokenized = None,
    stopwords: options.Stopwords = None,
    user_words: options.UserWords = None,
    phrases: options.Phrases = None,
    stem: options.Stem = None,
    min_docs: options.MinDocs = None,
    max_share: options.MaxShare = None,
    max_words: options.MaxWords = None,
    force: options.Force = False,
    threads: options.Threads = None,
    scheduler: options.Scheduler = None,
    quiet: options.Quiet = False,
) -> None:
    """Find the topics of text or a store, save the model and print them."""
    from topiccli.workflows import train as workflow

    with reporting(quiet) as progress:
        model = workflow.train(
            inputs,
            output,
            config=config,
            threads=threads,
            force=force,
            start_from=start_from,
            update=update,
            scheduler=scheduler,
            progress=progress,
            **options.overrides(context),
        )
    with reporting(quiet):
        try:
            print_topics(model)
        except BrokenPipeError:
            pass
        except OSError as error:  # The result is the model, and it is there.
            log.warning("The topics were not printed: %s: %s.", error.filename, error.strerror)
