"""One score for each document, from whatever the model has: its text, its topics, its vectors."""

import logging
from typing import NamedTuple

import numpy as np

from topiccli.analysis.own_text import has_words, why_no_text, without_masks
from topiccli.analysis.search.query import Query, read_query
from topiccli.analysis.search.words import WordScores, searched_blocks, word_scores
from topiccli.analysis.topics.top_words import word_probabilities
from topiccli.corpus.vectors.compact import unit_rows
from topiccli.errors import InputError
from topiccli.kernels.portable import products
from topiccli.messages import quoted, some_of
from topiccli.model.model import Model
from topiccli.storage.blobs import blocks_of
from topiccli.text.cleaning.masking import masked

log = logging.getLogger(__name__)

LONGEST_QUERY = 2000
_FEEDBACK_DOCUMENTS = 20
_FEEDBACK_WEIGHT = 0.4
_WORDS_IN_A_LONG_QUERY, _WORDS_IN_A_SHORT_QUERY = 0.15, 0.5
"""The weight of the words beside the meaning. A lone word is mostly meant as it stands."""


class Scored(NamedTuple):
    scores: np.ndarray  # a document each; 0 or less if it does not match
    query: Query
    words: WordScores | None  # None if the model holds no text


def score_documents(model: Model, text: str) -> Scored:
    """Return how well each document matches a query, and log what could not be looked for."""
    if not text.strip() or len(text) > LONGEST_QUERY:
        raise InputError(f"A query needs some text, of at most {LONGEST_QUERY:,} characters.")
    query = read_query(text, model.vectorizer)
    public = masked(text, model.vectorizer.person_names)
    vector = _vector_of(model, without_masks(public))  # The documents' vectors know what is masked.
    table = model.documents
    if not has_words(table):
        scores = _by_topics(model, text) if vector is None else by_meaning(model, vector)
        log.warning(
            "%s %s. Documents are ranked by their %s alone, and may lack the words.",
            model.name,
            why_no_text(table),
            "topics" if vector is None else "meaning",
        )
        return Scored(scores, query, None)
    if vector is None and not (query.keys or query.literals):
        raise InputError(f"The query {quoted(text)} has no word or number to look for.")

    words = word_scores(query, searched_blocks(table, query.reading), len(table))
    if public != text:
        log.warning("The query has a private detail. The model's text has those masked.")
    elif absent := [word for word in (*query.keys, *query.literals) if word not in words.weights]:
        log.info("No document has %s.", some_of(absent))
    return Scored(combined(model, query, words, vector), query, words)


def combined(
    model: Model, query: Query, words: WordScores, vector: np.ndarray | None
) -> np.ndarray:
    """Return the scores by words, mixed with those by meaning if the query has a vector."""
    scores = _with_feedback(model, words.scores)
    if vector is None:
        return scores
    terms = max(1, len(query.keys) + len(query.literals))
    weight = _WORDS_IN_A_LONG_QUERY + (_WORDS_IN_A_SHORT_QUERY - _WORDS_IN_A_LONG_QUERY) / terms
    return weight * scores + (1 - weight) * by_meaning(model, vector)


def by_meaning(model: Model, vector: np.ndarray) -> np.ndarray:
    """Return the cosine of each document's vector with a compact one."""
    assert model.documents.vectors is not None
    direction = unit_rows(vector[None])
    blocks = blocks_of(model.documents.vectors)
    return np.concatenate([products(unit_rows(block), direction)[:, 0] for block in blocks])


def _with_feedback(model: Model, scores: np.ndarray) -> np.ndarray:
    """Lower the matches whose topics are unlike those of the best ones. None is added or lost."""
    best = np.argsort(-scores, kind="stable")[:_FEEDBACK_DOCUMENTS]
    subject = (np.square(scores[best, None]) * np.sqrt(model.theta[best])).sum(axis=0)
    if not subject.any():
        return scores
    subject /= np.sqrt(np.square(subject).sum())
    likeness = [(np.sqrt(block) * subject).sum(axis=1) for block in blocks_of(model.theta)]
    return scores * (1 - _FEEDBACK_WEIGHT + _FEEDBACK_WEIGHT * np.concatenate(likeness))


def _by_topics(model: Model, text: str) -> np.ndarray:
    """Return the mean of log p(w|d) / p(w) over the query's words (Wei and Croft, 2006)."""
    columns = sorted(set(model.vectorizer.columns_of(text)))
    if not columns:
        raise InputError(
            f"{model.name} {why_no_text(model.documents)}. Only the words of its topics can be"
            f" searched for, and {quoted(text)} has none of them."
        )
    topics = model.topics
    lifts = topics.phi[:, columns].T / word_probabilities(topics)[columns, None]
    means = [np.log(products(block, lifts) + 1e-9).mean(axis=1) for block in blocks_of(model.theta)]
    return np.concatenate(means) * model.has_shares


def _vector_of(model: Model, text: str) -> np.ndarray | None:
    """Return the query's vector, or None if the model has no encoder at hand."""
    if model.documents.vectors is None:
        return None
    from topiccli.corpus.vectors.sources import encode_texts

    try:
        vectors = encode_texts(model.vectorizer, [text])
    except InputError as error:
        log.warning("%s Until then the search is by words alone.", error)
        return None
    if vectors is None:
        log.info("A query has no vector like your own, so the search is by words alone.")
        return None
    return vectors[0]
