"""Seed words: which topic each label gets, and the counts that draw its words there."""

import logging

import numpy as np

from topiccli.analysis.topics.matching import best_pairs
from topiccli.config.settings import named
from topiccli.corpus.corpus import Corpus
from topiccli.errors import InputError
from topiccli.kernels.layout import aligned_zeros, width_of
from topiccli.messages import option, some_of
from topiccli.training.request import Request

log = logging.getLogger(__name__)

SEED_WEIGHT = 0.5
"""A seed word's extra prior in its topic, as a share of its tokens in the corpus."""
LEAST_SEED_COUNT = 5
SEED_SHARE = 0.02
"""A document is wholly on a seeded subject when this share of it is seed words."""


def seeded_topics(request: Request) -> list[int]:
    """Return each label's topic: the first ones, or those of the parent that suit its words."""
    seeds, parent = request.config.model.seed_words, request.parent
    if parent is None or not seeds:
        return list(range(len(seeds)))
    topics = parent.topics
    # Where the words say nothing, the smallest topic that has no label gives way.
    tie_breakers = -1e-3 * (topics.shares + np.not_equal(topics.labels, ""))
    scores = np.tile(tie_breakers, (len(seeds), 1))
    for row, (label, words) in zip(scores, seeds.items(), strict=True):
        columns = [column for word in words for column in parent.vectorizer.columns_of(word)]
        joint = topics.phi[:, columns] * topics.shares[:, None]
        row += (joint / joint.sum(axis=0)).sum(axis=1) / len(words)  # the mean p(k|w)
        row += len(seeds) * np.equal(topics.labels, label)  # A topic with this label keeps it.
    return [match.b for match in best_pairs(scores)]


def seed_counts(request: Request, corpus: Corpus) -> np.ndarray:
    """Return the extra prior of the seed words, words x width."""
    model, vectorizer = request.config.model, corpus.vectorizer
    table = aligned_zeros((corpus.sizes["words"], width_of(model.topics)))
    for topic, (label, words) in zip(seeded_topics(request), model.seed_words.items(), strict=True):
        columns_of = {word: vectorizer.columns_of(word) for word in words}
        columns = [column for own in columns_of.values() for column in own]
        if not columns and "seed_words" not in request.inherited:
            raise InputError(
                f"{named('seed_words')}: no word of '{label}' is in the vocabulary. Choose words"
                f" that the text has, or keep them with {option('user_words')}."
            )
        if unknown := [word for word in words if not columns_of[word]]:
            message = "Seed words of '%s' that are not in the vocabulary: %s."
            log.warning(message, label, some_of(unknown, 20))
        counts = SEED_WEIGHT * vectorizer.term_frequencies[columns]
        table[columns, topic] = np.maximum(counts, LEAST_SEED_COUNT)
    return table


def seed_anchors(request: Request, corpus: Corpus) -> np.ndarray:
    """Return the label that each document is clearly about by its seed words, or -1."""
    seeds = list(request.config.model.seed_words.values())
    is_seed = np.zeros((len(seeds), corpus.sizes["words"]), bool)
    for row, words in zip(is_seed, seeds, strict=True):
        row[[column for word in words for column in corpus.vectorizer.columns_of(word)]] = True
    anchors = []
    for _, batch in corpus.counts.batches():
        documents = batch.cell_documents()
        hits = np.array(
            [
                np.bincount(documents, batch.counts * own[batch.words], batch.documents)
                for own in is_seed
            ]
        )
        most = hits.max(axis=0)
        is_clear = (most >= SEED_SHARE * batch.lengths()) & (2 * most > hits.sum(axis=0))
        anchors.append(np.where(is_clear, hits.argmax(axis=0), -1))
    return np.concatenate(anchors)
