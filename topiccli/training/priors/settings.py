"""From a request to the settings of an engine, with the kind of start that it asks for."""

import numpy as np

from topiccli.corpus.corpus import Corpus
from topiccli.engines.document_priors import DocumentPriors
from topiccli.engines.engine import EngineSettings, StartKind
from topiccli.training.priors.parent import (
    PARENT_WEIGHT,
    added_counts,
    inherited_alpha,
    inherited_beta_scale,
    parent_counts,
    parent_pseudocounts,
)
from topiccli.training.priors.seed_guide import seed_guide, without_other_subjects
from topiccli.training.priors.seeds import seed_counts
from topiccli.training.priors.word_beta import word_beta
from topiccli.training.request import Request


def engine_settings(
    request: Request, corpus: Corpus, document_priors: DocumentPriors | None = None
) -> EngineSettings:
    model, training, parent = request.config.model, request.config.training, request.parent
    alpha = inherited_alpha(request)
    if alpha is None:
        alpha = np.resize(model.alpha or [min(0.1, 4 / model.topics)], model.topics)
    beta = word_beta(request, corpus) * inherited_beta_scale(request)

    seeds = seed_counts(request, corpus) if model.seed_words else None
    prior_counts, guide_counts = seeds, None
    if parent and request.is_update:
        kind = StartKind.UPDATE
        prior_counts = parent_counts(parent, corpus)
        prior_counts *= np.float32(1 - training.forgetting)
        if seeds is not None:
            guide_counts = seed_guide(request, corpus, seeds, prior_counts)
    elif parent:
        kind = StartKind.FROM_MODEL
        guide_counts = parent_pseudocounts(parent, corpus)
        if seeds is not None:
            guide_counts = without_other_subjects(guide_counts, request, corpus, seeds)
            guide_counts += seed_guide(request, corpus, seeds, guide_counts)
    elif seeds is not None:
        kind = StartKind.SEEDED
        guide_counts = seed_guide(request, corpus, seeds)
    else:
        kind = StartKind.FRESH
    if request.added:
        subjects = added_counts(request, corpus)
        subjects *= np.float32(PARENT_WEIGHT)
        if guide_counts is not None:
            subjects += guide_counts
        guide_counts = subjects
    return EngineSettings(
        topics=model.topics,
        seed=model.seed,
        alpha=alpha,
        beta=beta,
        learn_priors=not model.fixed_priors,
        training=training,
        start_kind=kind,
        prior_counts=prior_counts,
        guide_counts=guide_counts,
        document_priors=document_priors,
    )
