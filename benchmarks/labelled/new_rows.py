"""Are new rows placed as well as those that were trained on?

Each fifth of the rows is new to one model and trains the other four, so both accuracies are over
the same rows and the same models. Topics are matched to labels on the training rows.
"""

from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.labelled.corpus import Labelled

FOLDS = 5


class Accuracies(NamedTuple):
    trained: float
    new: float


def accuracies(corpus: Labelled, vectors: np.ndarray, seed: int, threads: int) -> Accuracies:
    from topiccli import TopicModel

    _, labels = np.unique(corpus.labels, return_inverse=True)
    trained, new = [], []
    for fold in range(FOLDS):
        is_new = np.arange(len(labels)) % FOLDS == fold
        model = TopicModel(corpus.topics, seed=seed + fold, threads=threads)
        topics = np.empty(len(labels), np.int64)
        for rows, place in ((~is_new, model.fit_transform), (is_new, model.transform)):
            theta = place(list(compress(corpus.texts, rows)), embeddings=vectors[rows])
            topics[rows] = theta.argmax(axis=1)
        shared = np.zeros((corpus.topics, corpus.topics))
        np.add.at(shared, (topics[~is_new], labels[~is_new]), 1)
        _, label_of = linear_sum_assignment(shared, maximize=True)
        is_right = label_of[topics] == labels
        trained.append(is_right[~is_new].mean())
        new.append(is_right[is_new].mean())
    return Accuracies(float(np.mean(trained)), float(np.mean(new)))
