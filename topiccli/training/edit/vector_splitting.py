"""Dividing topics by their documents' vectors. Words would divide a topic by language or style."""

from typing import NamedTuple

import numpy as np

from topiccli.engines.embedding.discriminant import Discriminant
from topiccli.engines.embedding.graph import WordVotes
from topiccli.engines.embedding.start import cast_ballots
from topiccli.engines.start.plan import LAYOUT_RUNS
from topiccli.engines.start.pooling import pool_documents
from topiccli.engines.start.sample import rows_for_layouts
from topiccli.errors import InputError
from topiccli.messages import option
from topiccli.model.model import Model
from topiccli.storage.blobs import blocks_of


class Halves(NamedTuple):
    """The new numbers of the two topics that a split makes."""

    larger: int
    smaller: int


def split_discriminant(
    model: Model, regrouped: Discriminant, splits: dict[int, Halves]
) -> Discriminant:
    """Return the discriminant fitted anew, with a class for each half of the split topics.

    `regrouped` is the model's own with the new numbers, and `splits` goes by the old ones.
    """
    table, seed = model.documents, model.config.model.seed
    assert table.vectors is not None
    is_usable = table.is_learned & table.has_vector
    top_topics = np.concatenate([block.argmax(axis=1) for block in blocks_of(model.theta)])

    is_other = is_usable & ~np.isin(top_topics, list(splits))
    rows = rows_for_layouts(is_other, None, len(model.topics), seed)
    classes = regrouped.scores(table.vectors[rows]).argmax(axis=1)
    is_kept = ~np.isin(regrouped.topics[classes], list(splits.values()))
    all_rows, all_classes = [rows[is_kept]], [classes[is_kept]]
    class_topics = regrouped.topics.tolist()
    for topic, halves in splits.items():
        rows = rows_for_layouts(is_usable & (top_topics == topic), None, 2, seed)
        sides = _bisected(table.vectors[rows], topic, seed)
        first_tokens, second_tokens = np.bincount(sides, table.tokens[rows])
        all_rows.append(rows)
        all_classes.append(len(class_topics) + sides)
        class_topics += halves if first_tokens >= second_tokens else reversed(halves)

    fitted = Discriminant.fit(table.vectors[np.concatenate(all_rows)], np.concatenate(all_classes))
    return fitted._replace(topics=np.array(class_topics, np.int64)[fitted.topics])


def smaller_shares(model: Model, discriminant: Discriminant, halves: Halves) -> np.ndarray:
    """Return how much of each document goes to the smaller half. With no vector it is a half."""
    assert model.documents.vectors is not None
    is_half = np.isin(discriminant.topics, halves)
    is_smaller = discriminant.topics[is_half] == halves.smaller
    pair = Discriminant(discriminant.weights[is_half], is_smaller.astype(np.int64))
    blocks = (pair.probabilities(block, 2)[:, 1] for block in blocks_of(model.documents.vectors))
    return np.where(model.documents.has_vector, np.concatenate(list(blocks)), 0.5)


def _bisected(vectors: np.ndarray, topic: int, seed: int) -> np.ndarray:
    """Return 0 or 1 for each vector, by a vote of layouts."""
    if len(np.unique(vectors, axis=0)) > 1:
        anchors = np.full(len(vectors), -1)
        ballots = cast_ballots(vectors, WordVotes.none(len(vectors)), anchors, 2, seed, LAYOUT_RUNS)
        sides = pool_documents(ballots, 2)
        if sides.min() != sides.max():
            return sides
    raise InputError(
        f"{option('split', topic)}: the topic has too few different documents to divide."
    )
