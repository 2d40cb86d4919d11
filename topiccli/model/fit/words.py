"""How well a document's main topic predicts its words.

A known word scores 1 + log(N p), where N is the number of training tokens and p mixes the topic's
φ with the word's overall frequency. An unknown word scores 0. A document's score is the mean.
"""

from typing import NamedTuple

import numpy as np

from topiccli.corpus.counts import Counts
from topiccli.corpus.vectorizer import Vectorizer
from topiccli.kernels import portable
from topiccli.model.topics import Topics

BACKGROUND = 0.3
"""The share of a document's words that are expected to come from outside its main topic."""


class Learned(NamedTuple):
    """What some documents put into the model themselves, or their sources did."""

    word_tokens: np.ndarray  # for each cell of the documents' counts: the tokens of its word
    topic_shares: np.ndarray  # for each document: θ of its main topic
    lengths: np.ndarray  # for each document: all the tokens


def word_scores(
    topics: Topics,
    vectorizer: Vectorizer,
    counts: Counts,
    tokens: np.ndarray,
    main_topics: np.ndarray,
    learned: Learned | None = None,
) -> np.ndarray:
    """Return each document's score. `tokens` counts its unknown words too.

    With `learned`, it is the score under the model as it would be without those tokens.
    """
    documents = counts.cell_documents()
    total = topics.mass.sum()
    in_topic = topics.phi[main_topics[documents], counts.words].astype(np.float64)
    overall = vectorizer.term_frequencies[counts.words] / total
    if learned:
        # The topic's part in each of the document's tokens, with the other topics as one.
        shares = learned.topic_shares[documents]
        claimed = shares * in_topic
        own = learned.word_tokens * claimed / np.maximum(claimed + (1 - shares) * overall, 1e-30)
        mass = topics.mass[main_topics] + (0 if topics.beta is None else topics.beta.sum())
        rest = np.maximum(mass - learned.topic_shares * learned.lengths, 1)
        in_topic = np.maximum(in_topic * mass[documents] - own, 0) / rest[documents]
        others = np.maximum(total - learned.lengths, 1)
        overall = np.maximum(overall * total - learned.word_tokens, 0) / others[documents]
    chances = (1 - BACKGROUND) * in_topic + BACKGROUND * overall
    sums = np.bincount(documents, counts.counts * token_scores(chances * total), counts.documents)
    return sums / np.maximum(tokens, 1)


def token_scores(expected: np.ndarray) -> np.ndarray:
    """Return the score of known words that are expected so often in as much text as was learned."""
    return 1 + portable.log(np.maximum(expected, 0.5))
