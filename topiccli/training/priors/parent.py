"""What a fit takes over from the earlier model that it starts from or updates."""

import logging

import numpy as np

from topiccli.corpus.alignment import align
from topiccli.corpus.corpus import Corpus
from topiccli.engines.engine import column_sums
from topiccli.errors import InputError
from topiccli.kernels.layout import aligned_zeros, width_of
from topiccli.messages import option
from topiccli.model.model import Model
from topiccli.training.request import Request

log = logging.getLogger(__name__)

PARENT_WEIGHT = 3
"""What a token of the model that a fit starts from counts for in a draw, against a new one."""
MOST_UNMATCHED = 0.1
"""If a larger share of the earlier tokens finds no word in the new vocabulary, the user is told."""


def inherited_alpha(request: Request) -> np.ndarray | None:
    """Return the α that an earlier model learned, or None if there is none or another is asked."""
    parent = request.parent
    if parent is None or parent.topics.alpha is None or not _inherits_priors(request):
        return None
    asks_for_another = request.config.model.alpha not in ((), parent.config.model.alpha)
    return None if asks_for_another else np.array(parent.topics.alpha)


def inherited_beta_scale(request: Request) -> float:
    """Return the factor of the config's beta that an earlier model learned, or else 1."""
    parent = request.parent
    if parent is None or not _inherits_priors(request):
        return 1.0
    asks_for_another = request.config.model.beta != parent.config.model.beta
    return 1.0 if asks_for_another else float(parent.provenance.beta_scale or 1)


def _inherits_priors(request: Request) -> bool:
    return request.is_update or not request.config.model.fixed_priors


def warn_of_lost_words(parent: Model, corpus: Corpus) -> None:
    """Warn if the new vocabulary lacks much of the parent's text. To lack all is an error later."""
    old_terms, new_terms, _ = align(parent.vectorizer, corpus.vectorizer)
    is_matched = np.isin(old_terms, new_terms)
    unmatched = np.average(~is_matched, weights=parent.vectorizer.term_frequencies)
    if is_matched.any() and unmatched > MOST_UNMATCHED:
        log.warning(
            "Words that made up %.0f%% of the text of %s are not in the new vocabulary, so its"
            " topics may change.",
            100 * unmatched,
            parent.name,
        )


def parent_counts(parent: Model, corpus: Corpus) -> np.ndarray:
    """Return its n[w,k] over the new vocabulary. Words of one stem share counts by frequency."""
    old_terms, new_terms, term_count = align(parent.vectorizer, corpus.vectorizer)
    if not np.isin(old_terms, new_terms).any():
        raise InputError(
            f"{parent.name} shares no word with this text. Train without {option('start_from')}."
        )

    frequencies = np.maximum(corpus.vectorizer.term_frequencies, 1)
    shares_of_term = frequencies / np.bincount(new_terms, frequencies)[new_terms]
    table = aligned_zeros((len(new_terms), width_of(len(parent.topics))))
    for topic in range(len(parent.topics)):
        counts = parent.topics.word_counts(topic)
        counts[counts < 1e-6] = 0  # What is left of beta after float32's rounding.
        table[:, topic] = np.bincount(old_terms, counts, term_count)[new_terms] * shares_of_term
    return table


def added_counts(request: Request, corpus: Corpus) -> np.ndarray:
    """Return n[w,k] of the added topics, if their subjects' documents lay wholly in them."""
    table = aligned_zeros((corpus.sizes["words"], width_of(request.config.model.topics)))
    for added in request.added:
        table[:, added.topic] = corpus.counts.gather(added.rows).word_totals()
    return table


def parent_pseudocounts(parent: Model, corpus: Corpus) -> np.ndarray:
    """Return its counts as the draws weigh them, first scaled down if they outweigh the text."""
    table = parent_counts(parent, corpus)
    old_tokens = column_sums(table, len(parent.topics)).sum()
    new_tokens = corpus.vectorizer.term_frequencies.sum()
    table *= np.float32(PARENT_WEIGHT * min(1, new_tokens / old_tokens))
    return table
