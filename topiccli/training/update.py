"""The last step of an update: the model of the batch, with the documents of its parent."""

import logging
from dataclasses import replace

import numpy as np
from msgspec import structs

from topiccli.analysis.quality.perplexity import corpus_batches
from topiccli.corpus.corpus import Corpus
from topiccli.corpus.update.merge import merge_arrays, merged_table
from topiccli.corpus.update.plan import UpdatePlan
from topiccli.messages import counted
from topiccli.model.fit.judge import UNMEASURED
from topiccli.model.model import Model
from topiccli.storage.blobs import Derived, Draft, Files
from topiccli.storage.layout import FIT, THETA
from topiccli.training.request import Request
from topiccli.training.resources import Resources

log = logging.getLogger(__name__)


def inferred_only(request: Request, corpus: Corpus, resources: Resources) -> Model:
    """Return the model of a batch that has rows to add or remove, but no token to learn from.

    Its topics are the parent's.
    """
    parent = request.updated
    assert parent
    results = Draft(resources.draft("results").folder, parent.results)
    is_known = np.arange(corpus.sizes["words"]) < parent.sizes["words"]
    with (
        results.rows(THETA, np.float32, (len(parent.topics),)) as add_theta,
        results.rows(FIT, np.float64) as add_fit,
    ):
        for batch in corpus_batches(corpus, np.ones(len(corpus.documents), bool), is_known):
            inferred = parent.infer(batch, resources.threads)
            add_theta(inferred.theta)
            add_fit(inferred.fit)
    lineage = parent.fingerprints.lineage
    batch_model = replace(
        parent,
        vectorizer=corpus.vectorizer.configured(parent.config),
        documents=corpus.documents,
        results=results.files,
        fingerprints=structs.replace(request.fingerprints(corpus), lineage=lineage),
        path=None,
        manifest=None,
        seconds=None,
    )
    return with_summed_frequencies(parent, batch_model)


def added_to_parent(parent: Model, batch: Model, plan: UpdatePlan, resources: Resources) -> Model:
    """Return the updated model: the topics of `batch`, and the documents of both."""
    if plan.edited:
        log.info(
            "Edited, and so in the place of an earlier form: %s.", counted(plan.edited, "document")
        )
    log.info(
        "The model had %s, and has %s.",
        counted(len(parent.documents), "row"),
        f"{len(plan.order):,}",
    )

    draft = resources.draft("merged")
    names = batch.vectorizer.person_names
    documents = merged_table(parent.documents, batch.documents, plan, names, draft)
    results = Draft(draft.folder, batch.results)
    unmeasured = Derived.of_array(lambda: np.full(len(parent.documents), UNMEASURED))
    merge_arrays(Files({FIT: unmeasured} | parent.results), batch.results, plan, results)
    return replace(batch, documents=documents, results=results.files)


def with_summed_frequencies(parent: Model, batch: Model) -> Model:
    """Return the model of a batch, with the word frequencies of both."""
    old, new = parent.vectorizer, batch.vectorizer
    new_words = (0, len(new.words) - len(old.words))
    vectorizer = new.recounted(
        new.term_frequencies + np.pad(old.term_frequencies, new_words),
        new.document_frequencies + np.pad(old.document_frequencies, new_words),
    )
    return replace(batch, vectorizer=vectorizer)
