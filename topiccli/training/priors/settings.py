"""From a request to the settings of an engine, with the kind of start that it asks for."""

from dataclasses import replace

import numpy as np

from topiccli.corpus.corpus import Corpus
from topiccli.engines.document_priors import DocumentPriors
from topiccli.engines.engine import EngineSettings, StartKind
from topiccli.kernels.layout import aligned_zeros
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

OLD_WEIGHT = 0.3
"""What an earlier token counts for while an update assigns the new ones."""
EXTRA_SMOOTHING = 0.5
"""What those draws add to each word's β, as a share of it."""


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


def first_counts(settings: EngineSettings) -> np.ndarray:
    """Return the counts that a chain with added topics starts from.

    From chance, any old topic that is nearly empty would take some of a new subject, and keep it.
    """
    assert settings.guide_counts is not None
    table = aligned_zeros(settings.guide_counts.shape)
    table[:, : settings.topics] = settings.beta[:, None]
    table += settings.guide_counts
    if settings.prior_counts is not None:
        table += settings.prior_counts
    return table


def loosened(settings: EngineSettings) -> EngineSettings:
    """Return the settings that a Gibbs chain runs with. An update's lean less on the old counts.

    Those were assigned with less text to go by, and can never be assigned again. At full weight
    they would hold every later batch to the first one's mistakes. φ still has all of them.
    """
    old = settings.prior_counts
    if settings.start_kind is not StartKind.UPDATE or not settings.learn_priors or old is None:
        return settings
    prior_counts, guide_counts = aligned_zeros(old.shape), aligned_zeros(old.shape)
    np.multiply(old, np.float32(OLD_WEIGHT), out=prior_counts)
    guide_counts[:, : settings.topics] = EXTRA_SMOOTHING * settings.beta[:, None]
    if settings.guide_counts is not None:
        guide_counts += settings.guide_counts
    return replace(settings, prior_counts=prior_counts, guide_counts=guide_counts)
