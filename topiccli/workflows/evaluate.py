"""Scoring a model on a text, and saying how far the scores can be trusted."""

import logging
from collections.abc import Iterable, Sequence

import numpy as np

from topiccli.analysis.quality import evaluation
from topiccli.analysis.quality.agreement import LabelTally
from topiccli.corpus.batches import Batch
from topiccli.errors import InputError
from topiccli.messages import counted
from topiccli.model.model import Model
from topiccli.present.tables.agreement import with_agreement
from topiccli.present.tables.evaluation import evaluation_view
from topiccli.present.view import View
from topiccli.workflows.inputs import training_inputs

log = logging.getLogger(__name__)

_FEW_DOCUMENTS_A_TOPIC = 20


def evaluate(
    model: Model,
    batches: Iterable[Batch],
    threads: int,
    inputs: Sequence[str] = (),
    labels: str | None = None,
) -> View:
    """Return the scores on the batches. `inputs` are their paths, for a suggested `edit`.

    With the name of a column of `labels`, it also tells how the topics agree with that.
    """
    tally = LabelTally(model, labels, threads) if labels else None
    found = evaluation.evaluate(model, tally.watching(batches) if tally else batches, threads)
    text = found.text
    model.priors.report_lacking(text.lacking_metadata, text.documents)
    if found.perplexity is None:
        raise InputError(
            f"Nothing can be scored: no document has two words that {model.name} knows"
            f" (documents: {text.documents:,}, tokens: {text.tokens:,}, known tokens:"
            f" {text.known_tokens:,}). Give text like the training text."
        )
    overlap = f"The model was trained on {text.trained_on:,} of these {text.documents:,} documents"
    if not found.is_held_out:
        log.warning(
            "%s, which makes its perplexity look better than it is. For a fair figure, give text"
            " that it has not seen.",
            overlap,
        )
    elif text.trained_on:
        log.info("%s, so the perplexity is that of the others.", overlap)
    if text.trained_on < text.documents < _FEW_DOCUMENTS_A_TOPIC * len(model.topics):
        log.info("So few documents make npmi and umass rough; training_npmi is steadier.")
    is_own_text = text.trained_on >= np.count_nonzero(model.documents.tokens)
    view = evaluation_view(model, found, inputs if is_own_text else training_inputs(model))
    if tally is None:
        return view
    agreement = tally.agreement()
    if agreement.has_those:
        log.warning("The model was given all of these codes, so it agrees better than it would.")
    elif coded := agreement.coded_in_training:
        log.info("The agreement leaves out %s that it learned from.", counted(coded, "coded row"))
    return with_agreement(view, agreement, model.named_topics)
