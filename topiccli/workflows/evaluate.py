"""Scoring a model on text, in one streaming pass."""

import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from topiccli.config.loading import given_settings
from topiccli.corpus.counts import Counts
from topiccli.errors import InputError
from topiccli.machine import usable_threads
from topiccli.metrics.coherence import coherence
from topiccli.metrics.perplexity import Completion
from topiccli.model.folder import load
from topiccli.model.names import named_topics
from topiccli.present.evaluation import TextScores, evaluation
from topiccli.present.table import Findings, short
from topiccli.progress import OnProgress, Progress, ignore
from topiccli.workflows.prepare import Inputs
from topiccli.workflows.reading import read_batches

log = logging.getLogger(__name__)

_FEW_DOCUMENTS_A_TOPIC = 20


def evaluate(
    path: Path,
    inputs: Inputs,
    *,
    output: Path | None = None,
    threads: int | None = None,
    progress: OnProgress = ignore,
    **settings: Any,
) -> Findings:
    """`output` is where the findings will go, and so is never read as input."""
    model = load(path)
    topics, learned = named_topics(model), np.sort(model.fingerprints[~model.held_out])
    completion = Completion(topics, usable_threads(threads))
    seen = Counter[str]()

    def scored_batches() -> Iterator[Counts]:
        for batch in read_batches(model, inputs, given_settings(None, settings), output):
            completion.add(batch.counts)
            known = batch.counts.lengths()
            prints = batch.fingerprints[known > 0]
            repeats = learned.searchsorted(prints, "right") > learned.searchsorted(prints)
            seen.update(
                documents=len(known),
                trained_on=int(repeats.sum()),
                tokens=int(batch.tokens.sum()),
                known=int(known.sum()),
            )
            progress(Progress("Scoring documents", seen["documents"]))
            yield batch.counts

    coherences = coherence(topics, scored_batches())
    if completion.perplexity is None:
        raise InputError(
            f"Nothing can be scored: no document has two words that {path} knows"
            f" (documents: {seen['documents']:,}, tokens: {seen['tokens']:,}, known tokens:"
            f" {seen['known']:,}). Give text like the training text."
        )
    unknown_share = short(1 - seen["known"] / seen["tokens"])
    counted = seen["documents"], seen["trained_on"], seen["tokens"]
    text = TextScores(*counted, unknown_share, short(completion.perplexity))
    _caution(text, len(topics))
    return evaluation(model, topics, text, coherences)


def _caution(text: TextScores, topics: int) -> None:
    if text.trained_on:
        log.warning(
            "The model was trained on %s of these %s documents, which makes its perplexity look"
            " better than it is. For a fair figure, give only text that it has not seen.",
            f"{text.trained_on:,}",
            f"{text.documents:,}",
        )
    if text.documents < _FEW_DOCUMENTS_A_TOPIC * topics and text.trained_on < text.documents:
        log.info("So few documents make npmi and umass rough; training_npmi is steadier.")
