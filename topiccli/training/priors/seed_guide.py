"""The counts that hold a seeded topic to the subject of its seed words.

A few words alone are too weak to decide which subject a topic takes up, so the draws also lean on
the words that occur with them. A topic tends to grow to an even share of the text, and if its
subject is rarer than that it would fill up with another. So the rarer the subject, the more those
counts weigh, until the topic is a poor home for any other word.
"""

from typing import NamedTuple

import numpy as np

from topiccli.corpus.corpus import Corpus
from topiccli.corpus.documents import DocumentTable
from topiccli.corpus.vectors.compact import unit_rows
from topiccli.engines.start.sample import rows_for_layouts
from topiccli.kernels import portable
from topiccli.kernels.layout import aligned_zeros
from topiccli.training.priors.seeds import SEED_SHARE, seeded_topics
from topiccli.training.request import Request

REACH = 2
"""A subject is taken to have up to so many times the tokens of the documents with its seeds."""
HOLD = 4
"""The least guiding count, for each token by which a subject falls short of an even share."""
MOST_INHERITED = 5
"""A topic with over so many times the tokens of the documents with some seeds is not about them."""
FEWEST_EXAMPLES = 10
"""The vectors of fewer documents with seeds cannot show how large their subject is."""


class Company(NamedTuple):
    """What the documents that have some seed words hold."""

    tokens: float  # or, with vectors, those of all the documents like them, if that is more
    excess: np.ndarray  # each word's tokens there, beyond chance


def company_of(is_seed: np.ndarray, corpus: Corpus) -> Company:
    """Return the company of the marked words. A document with few of them counts in part."""
    totals = corpus.vectorizer.term_frequencies
    observed = np.zeros(len(totals))
    has_seeds = []
    for batch in corpus.batches_of(corpus.documents.is_learned):
        documents = batch.cell_documents()
        hits = np.bincount(documents, batch.counts * is_seed[batch.words], batch.documents)
        weights = np.minimum(hits / np.maximum(SEED_SHARE * batch.lengths(), 1), 1)
        observed += np.bincount(batch.words, batch.counts * weights[documents], len(totals))
        has_seeds.append(weights == 1)
    tokens = float(observed.sum())
    excess = np.maximum(observed - totals * (tokens / max(totals.sum(), 1)), 0)
    if corpus.documents.vectors is not None:
        is_example = corpus.documents.is_learned.copy()
        is_example[corpus.documents.is_learned] = np.concatenate(has_seeds)
        tokens = max(tokens, _share_like(is_example, corpus.documents) * totals.sum())
    return Company(tokens, excess)


def _share_like(is_example: np.ndarray, table: DocumentTable) -> float:
    """Return the share of the tokens that are on the examples' subject, as their vectors show it.

    A third of a subject lies as near to its centre as the best third of the examples. So the rest
    of it is three times the others that lie so near (Elkan and Noto 2008). Further out, other
    subjects would be counted too.
    """
    assert table.vectors is not None
    is_usable = table.is_learned & table.has_vector
    rows = rows_for_layouts(is_usable, np.where(is_example, 0, -1), topics=1, seed=0)
    is_example = is_example[rows]
    if np.count_nonzero(is_example) < FEWEST_EXAMPLES:
        return 0
    points = unit_rows(table.vectors[rows])
    points = points - points.mean(axis=0, dtype=np.float64)
    examples = points[is_example]
    nearness = portable.products(points, examples.mean(axis=0)[None])[:, 0]
    # An example must not count its own part of the centre.
    own_parts = np.square(examples).sum(axis=1)
    nearness[is_example] = (len(examples) * nearness[is_example] - own_parts) / (len(examples) - 1)
    shares = table.tokens[rows] / max(table.tokens[rows].sum(), 1)
    least = np.sort(nearness[is_example])[2 * len(examples) // 3]
    others = 3 * shares[(nearness >= least) & ~is_example].sum()
    # A subject is held small only if it is surely rare, so a standard error is added.
    return float(shares[is_example].sum() + others * (1 + np.sqrt(3 / len(examples))))


def shortfall(company: Company, corpus: Corpus, topics: int) -> float:
    """Return by how many tokens a subject falls short of an even share of the text, or 0."""
    return max(corpus.vectorizer.term_frequencies.sum() / topics - REACH * company.tokens, 0)


def rare_topics(request: Request, corpus: Corpus) -> tuple[int, ...]:
    """Return the seeded topics of a fresh run whose subjects fall short of an even share."""
    model = request.config.model
    rare = []
    for topic, words in enumerate(model.seed_words.values()):
        is_seed = np.zeros(corpus.sizes["words"], bool)
        is_seed[[column for word in words for column in corpus.vectorizer.columns_of(word)]] = True
        if shortfall(company_of(is_seed, corpus), corpus, model.topics):
            rare.append(topic)
    return tuple(rare)


def seed_guide(
    request: Request, corpus: Corpus, seeds: np.ndarray, inherited: np.ndarray | None = None
) -> np.ndarray:
    """Return the guiding counts of the seeded topics, words x width, given their `seed_counts`.

    `inherited` are an earlier model's counts. What a topic has of them is held too.
    """
    table = aligned_zeros(seeds.shape)
    for topic in seeded_topics(request):
        company = company_of(seeds[:, topic] > 0, corpus)
        subject = company.excess + seeds[:, topic]
        if inherited is not None:
            subject += inherited[:, topic]
        least = HOLD * shortfall(company, corpus, request.config.model.topics)
        total = subject.sum()
        table[:, topic] = company.excess + subject * (max(least - total, 0) / (total or 1))
    return table


def without_other_subjects(
    counts: np.ndarray, request: Request, corpus: Corpus, seeds: np.ndarray
) -> np.ndarray:
    """Empty each topic of the parent's counts that is far too large for the new seeds it gets."""
    parent = request.parent
    assert parent
    tokens = corpus.vectorizer.term_frequencies.sum()
    for topic, label in zip(seeded_topics(request), request.config.model.seed_words, strict=True):
        if label not in parent.config.model.seed_words:
            company = company_of(seeds[:, topic] > 0, corpus)
            if parent.topics.shares[topic] * tokens > MOST_INHERITED * company.tokens:
                counts[:, topic] = 0
    return counts
