"""What a document's vector adds to its fit: how near it lies to the others of its main topic.

The rank of that and the rank of its words are multiplied, as in Fisher's method. They are not
independent, so the product has a scale of its own.
"""

from typing import NamedTuple

import numpy as np

from topiccli.corpus.vectors.compact import unit_rows
from topiccli.model.fit.scale import Scale
from topiccli.runtime.threads import row_slices
from topiccli.storage.blobs import Draft, Files
from topiccli.storage.layout import FIT_CENTRES, FIT_JOINT_SCALE, FIT_VECTOR_SCALE

_WORD_DOUBT = 0.05
"""Added to the rank of the words, so that unfamiliar wording alone cannot refuse a document."""
_VECTOR_DOUBT = 0.002


class VectorEvidence(NamedTuple):
    centres: np.ndarray  # topics x dimensions: the sum of the unit vectors of each one's documents
    scale: Scale  # of `vector_scores`
    joint_scale: Scale  # of `joint_scores`, at any length

    @classmethod
    def read(cls, files: Files) -> "VectorEvidence":
        return cls(
            centres=files.array(FIT_CENTRES),
            scale=Scale(files.array(FIT_VECTOR_SCALE)),
            joint_scale=Scale(files.array(FIT_JOINT_SCALE)),
        )

    def write(self, draft: Draft) -> None:
        draft.write_array(FIT_CENTRES, self.centres)
        draft.write_array(FIT_VECTOR_SCALE, self.scale.quantiles)
        draft.write_array(FIT_JOINT_SCALE, self.joint_scale.quantiles)

    def scores(self, vectors: np.ndarray, main_topics: np.ndarray) -> np.ndarray:
        """Return the `vector_scores` of new documents."""
        scores = np.zeros(len(vectors))
        for rows in row_slices(*vectors.shape):
            scores[rows] = vector_scores(unit_rows(vectors[rows]), self.centres[main_topics[rows]])
        return scores

    def fit(self, word_fit: np.ndarray, scores: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        """Return the fit by both. A document with no known word or no vector has the other's."""
        vector_fit = self.scale.fit(scores, tokens)
        joint_fit = self.joint_scale.fit(joint_scores(word_fit, vector_fit), tokens)
        return np.select([scores == 0, word_fit == 0], [word_fit, vector_fit], joint_fit)


def vector_scores(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Return 2 plus the cosine of each unit vector to its own centre, or 0 for a row of zeros."""
    centres = centres.astype(np.float64)
    lengths = np.sqrt(np.square(centres).sum(axis=1))
    cosines = (points * centres).sum(axis=1) / np.maximum(lengths, 1e-3)
    return np.where(points.any(axis=1), 2 + cosines, 0)


def joint_scores(word_fit: np.ndarray, vector_fit: np.ndarray) -> np.ndarray:
    return (word_fit + _WORD_DOUBT) * (vector_fit + _VECTOR_DOUBT)
