"""How far each topic of a model comes back in the short chains that voted on it.

A topic is compared with its closest counterpart in each chain, by its documents and by its words.
Both are measured from what chance and common words would give, which counts as 0.
"""

from collections.abc import Iterator

import numpy as np

from topiccli.analysis.topics.top_words import top_words, word_probabilities
from topiccli.engines.engine import Vote
from topiccli.engines.signatures import SIGNATURE_WORDS, Signatures
from topiccli.engines.start.pooling import cosines_of
from topiccli.model.topics import Topics

DOCUMENTS_A_TOPIC = 5
"""With fewer, some of a chain's topics have the same documents by luck, so they count for less."""
LEAST_CEILING = 0.5
"""A topic that is seldom a document's largest gains at most a factor of 2 for that."""


def stability(topics: Topics, theta: np.ndarray, vote: Vote) -> np.ndarray:
    """Return each topic's agreement with half of the voters, from 0 to 1.

    It is the half that agrees about as well as a run with another seed does. A chain is far noisier
    than a whole run, so of chains that is the better half. Layouts all start from one graph of
    neighbours, which another seed changes, so of layouts it is the worse.
    """
    if len(topics) == 1:
        return np.ones(1)
    weight = min(len(vote.rows) / (DOCUMENTS_A_TOPIC * len(topics)), 1)
    by_words = _word_agreements(topics, vote.signatures)
    by_documents = _document_agreements(theta[vote.rows], vote.document_topics)
    closest = [
        (words + weight * documents).max(axis=1) / (1 + weight)
        for words, documents in zip(by_words, by_documents, strict=True)
    ]
    ascending = np.sort(closest, axis=0)
    middle = len(closest) // 2
    half = ascending[:middle] if vote.voters == "layout" else ascending[middle:]
    return np.clip(half.mean(axis=0), 0, 1)


def _document_agreements(theta: np.ndarray, clusterings: np.ndarray) -> Iterator[np.ndarray]:
    """Yield for each voter, topics x its topics, how far the two have the same documents.

    That is the correlation of a topic's shares with membership of the voter's topic. A voter
    names only one topic a document, so 1 is what the model's own largest topics would score.
    """
    largest = theta.argmax(axis=1)
    centred = theta - theta.mean(axis=0, dtype=np.float64).astype(np.float32)
    centred /= np.sqrt(np.square(centred).sum(axis=0, dtype=np.float64)) + 1e-12
    ceilings = np.maximum(_correlations(centred, largest).diagonal(), LEAST_CEILING)
    for clusters in clusterings:
        yield np.minimum(_correlations(centred, clusters) / ceilings[:, None], 1)


def _correlations(centred: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Return topics x clusters, given shares whose columns have the mean 0 and the length 1."""
    documents, topic_count = centred.shape
    sizes = np.bincount(clusters, minlength=topic_count)
    members = np.split(np.argsort(clusters, kind="stable"), np.cumsum(sizes)[:-1])
    sums = np.array([centred[rows].sum(axis=0) for rows in members])
    return sums.T / np.sqrt(np.maximum(sizes * (1 - sizes / documents), 0.5))


def _word_agreements(topics: Topics, voted: Signatures) -> Iterator[np.ndarray]:
    """Yield for each voter, topics x its topics, the cosines of the words that set them apart."""
    size = len(topics)
    common = word_probabilities(topics)
    own = _beyond(_signatures(topics), common)
    voted = _beyond(voted, common)
    for first in range(0, len(voted.words), size):
        both = Signatures.joined([own, voted.take(slice(first, first + size))])
        yield cosines_of(both, rows=size)[:, size:]


def _signatures(topics: Topics) -> Signatures:
    words = np.zeros((len(topics), SIGNATURE_WORDS), np.uint32)
    counts = np.zeros(words.shape)
    for topic in range(len(topics)):
        top = top_words(topics, topic, SIGNATURE_WORDS)
        words[topic, : len(top)] = top
        counts[topic, : len(top)] = topics.word_counts(topic)[top]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return Signatures(words, np.sqrt(shares).astype(np.float32))


def _beyond(signatures: Signatures, common: np.ndarray) -> Signatures:
    """Return them less the signature that the whole corpus has, as unit vectors again."""
    baseline = np.sqrt(common / np.sort(common)[-SIGNATURE_WORDS:].sum())
    excess = np.maximum(signatures.weights - baseline[signatures.words], 0)
    lengths = np.sqrt(np.square(excess).sum(axis=1, keepdims=True))
    return Signatures(signatures.words, (excess / np.maximum(lengths, 1e-6)).astype(np.float32))
