"""Pages: inferred documents with their explanations, few enough to hold at once."""

import logging
from collections.abc import Generator, Iterable, Iterator

import numpy as np

from topiccli.analysis.topics.explanations import MAIN_TOPICS, BatchExplainer, Extras
from topiccli.corpus.batches import Batch
from topiccli.corpus.build.segments import BLANK
from topiccli.messages import counted
from topiccli.model.inferred import InferenceTotals
from topiccli.model.model import Model
from topiccli.present.tables.inferred import InferredPage
from topiccli.progress import OnProgress, Progress

log = logging.getLogger(__name__)

BATCH_CELLS = 2**19
_CELLS_AN_ENTRY = 10  # An entry of a ranked list takes the memory of about so many shares.


def page_documents(model: Model, extras: Extras) -> int:
    """Return how many documents keep a page small, however many numbers each of them gets."""
    entries = extras.top + extras.predict + extras.similar
    if extras.explain:
        entries += MAIN_TOPICS
    return max(1, BATCH_CELLS // (len(model.topics) + _CELLS_AN_ENTRY * entries))


def pieces(batches: Iterable[Batch], documents: int) -> Iterator[Batch]:
    """Yield the batches, cut to at most so many documents."""
    for batch in batches:
        yield from batch.split(documents)


def pages_of(
    model: Model, extras: Extras, batches: Iterable[Batch], threads: int
) -> Generator[InferredPage, None, None]:
    explainer = BatchExplainer(model, extras)
    for batch in pieces(batches, page_documents(model, extras)):
        yield page_of(model, explainer, batch, threads)


def page_of(model: Model, explainer: BatchExplainer, batch: Batch, threads: int) -> InferredPage:
    inferred = model.infer(batch, threads)
    return InferredPage(inferred, explainer.explain(inferred))


def with_summary(
    model: Model, pages: Iterable[InferredPage], progress: OnProgress
) -> Iterator[InferredPage]:
    """Yield the pages, and after the last one log how much of the text the model knew."""
    total = InferenceTotals()
    blank = 0
    for page in pages:
        blank += int(np.count_nonzero(page.inferred.batch.fingerprints == BLANK))
        total.add(page.inferred.totals())
        progress(Progress("Inferring", total.documents))
        yield page
    model.priors.report_lacking(total.lacking_metadata, total.documents)
    facts = [counted(total.documents, "document")]
    if total.empty:
        facts.append(f"{total.empty:,} empty")
    if total.unknown_words:
        facts.append(f"{total.unknown_words:,} with no known word")
    if total.no_fit:
        facts.append(f"{total.no_fit:,} with no topic that fits")
    summary = f"Inferred {', '.join(facts)}."
    if wordless := total.empty - blank:
        summary += f" Not blank, but with only stop words, marks or a non-answer: {wordless:,}."
    if total.tokens:
        summary += f" The model knows {total.known_tokens / total.tokens:.0%} of the tokens."
    log.info("%s", summary)
