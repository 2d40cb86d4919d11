"""Theta for new text, a batch at a time."""

import logging
import os
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from topiccli.analysis.inferred import Extras, Inferred, Layout
from topiccli.analysis.tables import Column
from topiccli.config.loading import given_settings
from topiccli.corpus.counts import Counts
from topiccli.engines.inference import Inference
from topiccli.errors import InputError
from topiccli.machine import usable_threads
from topiccli.model.folder import Model, load
from topiccli.model.names import named_topics
from topiccli.progress import OnProgress, Progress, ignore
from topiccli.workflows.prepare import Inputs, as_inputs
from topiccli.workflows.reading import Batch, read_batches

log = logging.getLogger(__name__)

Rows = list[list[Any]]
_THETA_CELLS = 2**19


def infer(
    model: Model | str | os.PathLike[str],
    inputs: Inputs,
    *,
    threads: int | None = None,
    **settings: Any,
) -> Iterator[Inferred]:
    """Yield each document's topics as it is read. `settings` say how to read, as `lines=True`."""
    model = model if isinstance(model, Model) else load(model)
    batches = read_batches(model, inputs, given_settings(None, settings))
    inference = Inference(model.phi, model.topics.alpha)
    fitted = _fitted(inference, len(model.topics), batches, usable_threads(threads))
    return (result for results, _, _ in fitted for result in results)


def infer_rows(
    path: Path,
    inputs: Inputs,
    extras: Extras,
    format: str,
    *,
    output: Path | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    progress: OnProgress = ignore,
    **settings: Any,
) -> tuple[list[Column], Generator[Rows, None, None]]:
    """The columns of the `infer` command, and its rows in batches."""
    model, given, sources = load(path), given_settings(None, settings), as_inputs(inputs)
    if output and output.is_file() and output.resolve() in (Path(s).resolve() for s in sources):
        raise InputError(f"{output} is an input, and would be lost. Give -o another name.")
    layout = Layout(model, named_topics(model), extras, format)
    batches = read_batches(model, sources, given, output)
    inference = Inference(model.phi, model.topics.alpha)
    fitted = _fitted(inference, len(model.topics), batches, usable_threads(threads))
    pages = ((layout.rows(*piece), _tally(piece[0])) for piece in fitted)
    return layout.columns(), _reported(pages, progress)


def _fitted(
    inference: Inference, topics: int, batches: Iterable[Batch], threads: int
) -> Iterator[tuple[list[Inferred], np.ndarray, Counts]]:
    """Batches are cut again so that their theta stays small, however many topics there are."""
    for batch in batches:
        for start, counts in batch.counts.batches(documents=max(1, _THETA_CELLS // topics)):
            span = slice(start, start + counts.documents)
            theta = inference.theta(counts, threads)
            facts = zip(
                batch.ids[span],
                batch.tokens[span].tolist(),
                counts.lengths().tolist(),
                theta.argmax(axis=1).tolist(),
                theta,
                strict=True,
            )
            results = [
                Inferred(id, "ok", tokens, known, top, row)
                if known
                else Inferred(id, "unknown_words" if tokens else "empty", tokens, 0, None, row)
                for id, tokens, known, top, row in facts
            ]
            yield results, theta, counts


def _tally(results: list[Inferred]) -> Counter[str]:
    tally = Counter(result.status for result in results)
    tally["tokens"] = sum(result.tokens for result in results)
    tally["known"] = sum(result.known_tokens for result in results)
    return tally


def _reported(
    pages: Iterable[tuple[Rows, Counter[str]]], progress: OnProgress
) -> Generator[Rows, None, None]:
    total, documents = Counter[str](), 0
    for rows, tally in pages:
        total += tally
        documents += len(rows)
        progress(Progress("Inferring", documents))
        yield rows
    facts = [f"{documents:,} document{'' if documents == 1 else 's'}"]
    facts += [f"{total['empty']:,} empty"] if total["empty"] else []
    facts += [f"{total['unknown_words']:,} with no known word"] if total["unknown_words"] else []
    known = total["known"] / total["tokens"] if total["tokens"] else None
    coverage = "" if known is None else f" The model knows {known:.0%} of the tokens."
    log.info("Inferred %s.%s", ", ".join(facts), coverage)
